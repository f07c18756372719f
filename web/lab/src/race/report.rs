//! What Race says of its measurements.

use stridelab::plan::{Rung, Switch, Target};

use super::heat::Heat;
use super::kernels;
use super::loops::RacedLoop;
use super::outcome::{Check, Contender, Outcome, Timed};
use super::setup::{Setup, TOY};
use super::why::why;
use crate::words::format::{counted, duration, figure, rounded, separated};
use crate::words::{Rich, Term, rich, term};

pub fn headline(heat: Option<&Heat>, busy: bool) -> (String, String) {
    let Some(heat) = heat else {
        return (
            "Race this layout on five backends.".into(),
            "Press Run. Each is timed off the main thread, and its result is checked.".into(),
        );
    };
    let Some((winner, timed)) = heat.winner().filter(|_| heat.is_finished()) else {
        return (
            if busy { "The race is on." } else { "The race did not finish." }.into(),
            "The backends take turns, so that none slows another.".into(),
        );
    };
    if !heat.loops().is_empty() {
        return on_loops(heat);
    }
    if let Some(verdict) = kernels::headline(heat) {
        return verdict;
    }
    let lead = heat.timed(Target::Odometer).map(|odometer| odometer.median / timed.median).filter(|&lead| lead >= 1.05);
    let wins = format!(
        "{} wins{}",
        winner.name(),
        lead.map_or(String::new(), |lead| format!(", {}× as fast as the odometer", figure(lead)))
    );
    let headline = match heat.ceiling.map(|ceiling| heat.setup.gigabytes_per_second(timed.median) / ceiling) {
        _ if winner.is_on_gpu() => format!("{wins}."),
        Some(share) if share > 1.1 => {
            format!("{wins}. The data is in the cache, so it outruns main memory.")
        }
        Some(share) if share >= 0.01 && !heat.setup.subject.kind.reduces() => {
            format!("{wins}, at {:.0}% of the speed of a plain copy.", 100.0 * share)
        }
        Some(share) if share >= 0.01 => {
            format!("{wins}, at {:.0}% of what memory can deliver.", 100.0 * share)
        }
        _ => format!("{wins}."),
    };
    let uploading = heat.outcome(Contender::Uploading).and_then(Outcome::timed);
    let detail = match heat.timed(Target::WebGpu).zip(uploading) {
        _ if let Some(comparison) = against_two_steps(heat) => comparison,
        Some(_) if heat.machine.software_adapter => {
            "The WebGPU adapter here is software, so its time says nothing about a real GPU.".into()
        }
        Some((resident, uploading)) => format!(
            "The GPU takes {} with the data already on it, and {} if that must be sent first.",
            duration(resident.median),
            duration(uploading.median)
        ),
        None => "The GPU has no time here; its rows say why.".into(),
    };
    let why = if let Contender::Backend(backend) = winner { why(&heat.setup, backend) } else { None };
    (headline, separated(why.into_iter().chain([detail]), " "))
}

/// The quickest of a person's loops beside `simd`, and then how each has fared.
fn on_loops(heat: &Heat) -> (String, String) {
    let times = heat.loops().iter().filter_map(|own| Some((own.line, own.timed.as_ref()?.median)));
    let Some((line, time)) = times.clone().min_by(|a, b| a.1.total_cmp(&b.1)) else {
        return ("Your loop did not get to its end.".into(), heat.loops()[0].verdict.clone());
    };
    let is_toy = heat.setup.elements() < TOY;
    let beside = heat
        .timed(Target::Simd)
        .filter(|_| !is_toy)
        .map_or(String::new(), |simd| format!(", {}× the time of simd", figure(time / simd.median)));
    let others = times
        .filter(|it| it.0 != line)
        .map(|(other, slower)| format!("That on line {other} takes {}× as long.", figure(slower / time)));
    let verdicts = heat.loops().iter().filter(|own| own.holds != Some(true)).map(|own| own.verdict.clone());
    let detail = others
        .chain(verdicts)
        .chain(is_toy.then(|| "At this size a backend's time is mostly that of being called.".into()))
        .chain(["It ran as WebAssembly, with a check on every index.".into()]);
    (format!("Your loop on line {line} takes {}{beside}.", duration(time)), separated(detail, " "))
}

fn against_two_steps(heat: &Heat) -> Option<String> {
    let (fused, apart) =
        (heat.timed(Target::Threads).or(heat.timed(Target::Simd))?, heat.outcome(Contender::TwoSteps)?.timed()?);
    let (bytes, [fused, apart]) =
        (rounded(heat.setup.temporary_bytes()), [fused, apart].map(|timed| duration(timed.median)));
    Some(format!("Fused, it takes {fused}. In two steps it takes {apart}, and a temporary of {bytes}B."))
}

pub fn about(contender: Contender, setup: &Setup, heat: Option<&Heat>) -> String {
    let (reduces, threads) = (setup.subject.kind.reduces(), heat.map(|heat| counted(heat.machine.threads, "thread")));
    let software = if heat.is_some_and(|heat| heat.machine.software_adapter) { "software adapter; " } else { "" };
    match contender {
        Contender::TwoSteps => format!("builds a {}B temporary", rounded(setup.temporary_bytes())),
        Contender::Backend(Target::Simd) if !reduces => "tiles and vectors".into(),
        Contender::Backend(Target::Threads) if !reduces => {
            threads.map_or("the same on each core".into(), |it| format!("the same on up to {it}"))
        }
        Contender::Backend(Target::Naive) => "divides at every element".into(),
        Contender::Backend(Target::Odometer) => "adds and carries".into(),
        Contender::Backend(Target::Simd) => "4 lanes".into(),
        Contender::Backend(Target::Threads) => {
            threads.map_or("4 lanes on each core".into(), |it| format!("up to {it}, 4 lanes each"))
        }
        Contender::Backend(Target::WebGpu) => format!("{software}data resident"),
        Contender::Uploading => format!("{software}sent each run"),
        Contender::Kernel(Rung::BlockPerOutput) => "libnd4j's kernel".into(),
        Contender::Kernel(Rung::ThreadPerOutput) => "one loop in each thread".into(),
        Contender::Kernel(Rung::Stridelab) => "follows the layout".into(),
        Contender::CopyFirst => "then simd, as NumPy does".into(),
    }
}

/// A result's mark, and what that means.
pub fn check(heat: &Heat, contender: Contender, timed: &Timed) -> (String, &'static str) {
    let unblocked = heat.setup.off.contains(&Switch::BlockedSum) && heat.setup.sums_floats() && !contender.is_on_gpu();
    match timed.check {
        Some(Check { error: None, .. }) if unblocked => {
            ("overflows".into(), "the sum does not fit the elements' own type")
        }
        Some(Check { error: Some(error), .. }) if unblocked => (
            if error == 0.0 { "error 0".into() } else { format!("error {error:.1e}") },
            "the worst error relative to the blocked sum",
        ),
        Some(Check { agrees: true, .. }) => ("✓".into(), "agrees with the reference"),
        Some(Check { error: None, .. }) => ("✗ differs".into(), "differs from the reference"),
        Some(Check { error: Some(error), .. }) => (format!("✗ off by {error:.1e}"), "differs from the reference"),
        None => ("no reference".into(), "naive passed its time budget"),
    }
}

pub fn loop_check(own: &RacedLoop) -> (String, &'static str) {
    match own.holds {
        Some(true) => ("✓".into(), "its assert holds"),
        Some(false) => ("✗ fails".into(), "its assert fails"),
        None => ("no assert".into(), "no assert has checked it"),
    }
}

/// What follows a pin's name.
pub fn loop_times(heat: &Heat) -> String {
    heat.loops()
        .iter()
        .filter_map(|own| Some(format!("; your loop on line {}, {}", own.line, duration(own.timed.as_ref()?.median))))
        .collect()
}

/// Over `naive`, or among the GPU's kernels over the slowest.
pub fn speed_up(heat: &Heat, timed: &Timed) -> String {
    let kernels = Rung::ALL.iter().filter_map(|&rung| Some(heat.outcome(Contender::Kernel(rung))?.timed()?.median));
    let base = heat.timed(Target::Naive).map(|naive| naive.median).or(kernels.reduce(f64::max));
    base.map_or("–".into(), |base| format!("{}×", figure(base / timed.median)))
}

pub fn spread(timed: &Timed) -> String {
    match timed.samples {
        0 => "one run: the time budget allows no more".into(),
        samples => format!("{samples} samples, from {} to {}", duration(timed.fastest), duration(timed.slowest)),
    }
}

pub fn stopped(heat: &Heat, after: f64, done: f64) -> String {
    let share = 100.0 * done / heat.setup.elements() as f64;
    format!("Stopped at its time budget: {share:.0}% done after {:.1} s.", after / 1e3)
}

pub fn throughput_note(setup: &Setup) -> Rich {
    let bytes = rounded(setup.bytes());
    if !setup.subject.kind.reduces() {
        return format!("{bytes}B read and written a run; longer is faster; the ceiling is a plain copy").into();
    }
    rich![format!("{bytes}B a run; longer is faster; the ceiling is the "), term(Term::Bandwidth, "read bandwidth")]
}

/// `what` is a race or a sweep.
pub fn outdated(what: &str, measured: &Setup, current: &Setup) -> Option<String> {
    let remark = || format!(" The settings have changed since this {what}, which is of {}.", measured.label());
    (!measured.is_same(current)).then(remark)
}

/// `code` is that of the selected loop, at its racing size.
pub fn of_other_code(heat: &Heat, code: Option<&str>) -> Option<String> {
    (heat.own.as_ref().map(|own| own.code.as_str()) != code).then(|| " The code has changed since this race.".into())
}

/// How the raced layout came of the one that was built, if they differ.
pub fn resizing(setup: &Setup, built: &[u64]) -> Option<Rich> {
    let own_values = if setup.subject.given.is_some() { " Your values are repeated or cut to fit." } else { "" };
    (setup.subject.shape() != built).then(|| {
        let (elements, from) = (rounded(setup.elements()), setup.subject.tuple(built.iter().enumerate()));
        rich![elements, " elements, from ", from, " with the same stride order and merges.", own_values]
    })
}

pub fn switch_note(which: Switch, setup: &Setup) -> String {
    match which {
        Switch::Squash => "Merges loops that continue each other".into(),
        Switch::PlainRun => "No carry test in odometer's inner loop".into(),
        Switch::Block4 => "Four cursors at once in odometer".into(),
        Switch::Tiling => "Works in tiles where the arrays lie differently".into(),
        Switch::Reorder => "Puts the smallest stride innermost".into(),
        Switch::BlockedSum if setup.sums_floats() => "Keeps a long sum accurate on the CPU".into(),
        Switch::BlockedSum => format!("No effect on {} of {}", setup.subject.op, setup.subject.dtype),
    }
}
