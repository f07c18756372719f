//! Grow and Shrink: new sizes under the same pattern of stride order, signs, steps, broadcasts and merges.

use super::{Axes, View};

/// Doubles the unlocked axes, shortest first, while the view and its buffer stay within `target` elements.
/// Size-1 axes stay, as growing one would change the pattern. A last, smaller step lands close to the target.
pub fn grow(view: &View, locked: Axes, target: u64) -> View {
    let fits = |view: &View| view.count() <= target && view.buffer_length() <= target.saturating_mul(4);
    let mut grown = view.clone();
    while view.count() > 0 {
        let free = (0..view.rank()).filter(|&axis| !locked.contains(axis) && view.shape()[axis] > 1);
        // Among equals the axis that is fastest in memory grows first, as it does in real arrays.
        let Some(axis) = free.min_by_key(|&axis| (grown.shape()[axis], view.strides()[axis].abs())) else { break };
        let mut shape = grown.shape().to_vec();
        shape[axis] = (shape[axis] * 2).min(target / (grown.count() / shape[axis]));
        match with_shape(view, &shape).filter(|larger| larger.count() > grown.count() && fits(larger)) {
            Some(larger) => grown = larger,
            None => break,
        }
    }
    grown
}

/// Halves the longest unlocked axis, never below 2, until the view has at most `target` elements.
/// Wide gaps narrow too, if the buffer would otherwise dwarf the view.
pub fn shrink(view: &View, locked: Axes, target: u64) -> View {
    let mut shape = view.shape().to_vec();
    while shape.iter().product::<u64>() > target {
        let free = (0..shape.len()).filter(|&axis| !locked.contains(axis) && shape[axis] > 2);
        let Some(axis) = free.max_by_key(|&axis| shape[axis]) else { break };
        shape[axis] = shape[axis].div_ceil(2);
    }
    let roomy = with_shape(view, &shape).filter(|shrunk| shrunk.buffer_length() <= target.saturating_mul(4));
    roomy.or_else(|| rebuild(view, &shape, 2)).unwrap_or_else(|| view.clone())
}

/// Grows or shrinks to about `target` elements.
pub fn resize(view: &View, locked: Axes, target: u64) -> View {
    let shrunk = shrink(view, locked, target);
    if view.count() < target { grow(&shrunk, locked, target) } else { shrunk }
}

/// The same pattern with other sizes, unless that passes a limit.
pub fn with_shape(view: &View, shape: &[u64]) -> Option<View> {
    rebuild(view, shape, i64::MAX)
}

/// Gives each axis, from the smallest stride up, the same relation to the axis inside it as before.
fn rebuild(view: &View, shape: &[u64], widest_step: i64) -> Option<View> {
    let mut order: Vec<usize> = (0..view.rank()).filter(|&axis| view.strides()[axis] != 0).collect();
    order.sort_by_key(|&axis| (view.strides()[axis].abs(), view.shape()[axis]));
    let mut strides = vec![0; view.rank()];
    let (mut old_inner, mut new_inner) = ((1, 1), (1, 1));
    for axis in order {
        let old = view.strides()[axis].abs();
        let old_span = old_inner.0 * old_inner.1;
        let new_span: i64 = i64::checked_mul(new_inner.0, new_inner.1)?;
        let new = if old % old_span == 0 {
            new_span.checked_mul((old / old_span).min(widest_step))?
        } else if old > old_span {
            let padding = (old - old_span).min(widest_step);
            new_span.checked_add(padding)?
        } else {
            // A sliding window: it keeps its hop, and must still overlap.
            let hop = (old / old_inner.1).min(new_inner.0 - 1).max(1);
            new_inner.1.checked_mul(hop)?
        };
        strides[axis] = new * view.strides()[axis].signum();
        if view.shape()[axis] > 1 || shape[axis] > 1 {
            (old_inner, new_inner) = ((view.shape()[axis].max(1) as i64, old), (shape[axis].max(1) as i64, new));
        }
    }
    Some(View::new(shape, &strides, 0).ok()?.at_lowest_offset())
}
