//! One quick pass over a buffer, to learn that no element is large or small enough to take a fold out of range.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::pool::with_helpers;
use crate::error::Result;
use crate::job::{Data, Pace};
use crate::ops::{DType, Finish, Map};
use crate::plan::{Method, Plan};

/// The elements that a thread claims at a time, and those between two chances to pause.
const CHUNK: usize = 1 << 18;
const ROUND: usize = 1 << 24;

/// The top 32 bits of a float sort as its magnitude does, once the sign is gone.
const fn top(x: f64) -> u32 {
    (x.to_bits() >> 32) as u32
}

/// A block of anything less adds up within f32.
const LARGE_F32: Range<u32> = 1e30f32.to_bits()..f32::INFINITY.to_bits();
/// Between these two, the squares of any number of elements, or of their differences, add up within f64.
const LARGE_F64: Range<u32> = top(1e140)..top(f64::INFINITY);
const SMALL_F64: Range<u32> = 1..top(1e-120);

/// Whether the kernels' results can all be taken as they are. Gaps in the view count too, which errs towards no.
pub async fn is_tame(plan: &Plan, data: Data<'_>, pace: &Pace<'_>) -> Result<bool> {
    let (job, recipe) = (&plan.job, plan.job.recipe());
    let threads = if let Method::Vector(method) = &plan.method { method.threads.value } else { 1 };
    // How large is too large depends on the power, and the powers cost more than a second look does.
    if recipe.map == Map::Power {
        return Ok(false);
    }
    let takes_root = matches!(recipe.finish, Finish::SquareRoot | Finish::Deviation);
    let (low, high) = job.view.extent();
    for start in (low as usize..=high as usize).step_by(ROUND) {
        let end = (start + ROUND).min(high as usize + 1);
        let (claimed, is_wild) = (AtomicUsize::new(start), AtomicBool::new(false));
        let work = || {
            while let Some(first) = Some(claimed.fetch_add(CHUNK, Relaxed)).filter(|&first| first < end) {
                is_wild.fetch_or(has_wild_element(data, first..end.min(first + CHUNK), takes_root), Relaxed);
            }
        };
        with_helpers((threads - 1).min(((end - start) / CHUNK / 2) as u64), &work, &work);
        if is_wild.into_inner() {
            return Ok(false);
        }
        if pace.is_due_after((end - start) as u64) {
            pace.host.pause().await?;
        }
    }
    Ok(true)
}

fn has_wild_element(data: Data<'_>, places: Range<usize>, takes_root: bool) -> bool {
    match data.dtype() {
        DType::BF16 => any_within(&data.elements::<u16>()[places], LARGE_F32, |bits| u32::from(bits) << 16),
        DType::F32 => any_within(&data.elements::<u32>()[places], LARGE_F32, |bits| bits),
        DType::F64 => {
            let elements = &data.elements::<u64>()[places];
            let top_or_one = |bits: u64| (bits >> 32) as u32 | u32::from(bits as u32 != 0);
            any_within(elements, LARGE_F64, |bits| (bits >> 32) as u32)
                || (takes_root && any_within(elements, SMALL_F64, top_or_one))
        }
        _ => true,
    }
}

/// Memory serves four streams faster than one, and a minimum vectorises where a search does not.
fn any_within<E: Copy>(elements: &[E], magnitudes: Range<u32>, top: impl Fn(E) -> u32) -> bool {
    let past_start = |x: E| (top(x) & (u32::MAX >> 1)).wrapping_sub(magnitudes.start);
    let quarter = elements.len() / 4;
    let [a, b, c, d] = [0, 1, 2, 3].map(|stream| &elements[stream * quarter..][..quarter]);
    let fours =
        (0..quarter).map(|at| past_start(a[at]).min(past_start(b[at])).min(past_start(c[at]).min(past_start(d[at]))));
    let rest = elements[4 * quarter..].iter().map(|&x| past_start(x));
    fours.fold(u32::MAX, u32::min).min(rest.fold(u32::MAX, u32::min)) < magnitudes.end - magnitudes.start
}
