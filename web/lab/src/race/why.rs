//! Why one walker is slower than another, from the plans that were timed.

use stridelab::plan::{Loop, Plan, Target, Tuning};

use super::setup::Setup;
use crate::words::format::{bytes, grouped};

const CACHE_LINE: u64 = 64;
/// A shorter inner loop spends much of its time on carrying.
const SHORT_RUN: u64 = 16;

/// The innermost loop of a walker, and the furthest that a step of it moves in an array, in bytes.
pub fn inner_loop(setup: &Setup, walker: Target) -> Option<(Loop, u64)> {
    let (job, mut tuning) = (setup.job().ok()?, Tuning::default());
    tuning.off = setup.off.clone();
    let inner = Plan::new(&job, walker, &tuning).repartition.loops.last()?.clone();
    let jump = job.arrays().into_iter().map(|array| inner.strides[array].unsigned_abs() * job.size_of(array)).max()?;
    Some((inner, jump))
}

/// What the odometer does at each step, as the end of a sentence.
pub fn odometer_does(setup: &Setup) -> Option<String> {
    Some(match inner_loop(setup, Target::Odometer)? {
        (_, jump @ CACHE_LINE..) => format!("jumps {} at each step", bytes(jump)),
        (Loop { size: size @ ..SHORT_RUN, .. }, _) => format!("ends its inner loop every {size} elements"),
        (Loop { size, .. }, _) => format!("takes runs of {} elements one by one", grouped(size)),
    })
}

pub fn why(setup: &Setup, winner: Target) -> Option<String> {
    let odometer = odometer_does(setup)?;
    let (jump, own) = (inner_loop(setup, Target::Odometer)?.1, inner_loop(setup, winner)?.1);
    let contrast = match winner {
        Target::Naive | Target::Odometer => return Some(format!("The odometer {odometer}.")),
        Target::WebGpu => "shares the elements among many invocations",
        _ if jump < CACHE_LINE => "takes a vector at a time",
        _ if own < CACHE_LINE => "goes along memory a vector at a time",
        _ if setup.subject.kind.reduces() => "jumps too, but gathers the elements into vectors",
        _ => "moves a vector at a time",
    };
    Some(format!("The odometer {odometer}, while {} {contrast}.", winner.name()))
}
