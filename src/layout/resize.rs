//! Grow and Shrink: new sizes under the same pattern of stride order, signs, steps, broadcasts and merges.

use super::axes::Axes;
use super::properties::Properties;
use super::view::View;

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

/// The axes that lie inside the one in hand.
#[derive(Clone, Copy)]
struct Inner {
    /// Of the outermost of them.
    size: i64,
    stride: i64,
    /// From their first element to their last.
    reach: i64,
}

impl Inner {
    const NONE: Self = Self { size: 1, stride: 1, reach: 0 };

    /// The stride that would merge with the outermost.
    fn span(self) -> Option<i64> {
        self.size.checked_mul(self.stride)
    }

    fn with_axis(self, size: u64, stride: i64) -> Option<Self> {
        let size = size.max(1) as i64;
        Some(Self { size, stride, reach: self.reach.checked_add((size - 1).checked_mul(stride)?)? })
    }
}

/// Gives each axis, from the smallest stride up, the same relation to the axes inside it as before.
fn rebuild(view: &View, shape: &[u64], widest_step: i64) -> Option<View> {
    let mut order: Vec<usize> = (0..view.rank()).filter(|&axis| view.strides()[axis] != 0).collect();
    order.sort_by_key(|&axis| (view.strides()[axis].abs(), view.shape()[axis]));
    let may_overlap = Properties::of(view).overlapping != Some(false);
    let mut strides = vec![0; view.rank()];
    let (mut old, mut new) = (Inner::NONE, Inner::NONE);
    for axis in order {
        let was = view.strides()[axis].abs();
        let stride = restride(was, old, new, may_overlap, widest_step)?;
        strides[axis] = stride * view.strides()[axis].signum();
        if view.shape()[axis] > 1 || shape[axis] > 1 {
            (old, new) = (old.with_axis(view.shape()[axis], was)?, new.with_axis(shape[axis], stride)?);
        }
    }
    Some(View::new(shape, &strides, 0).ok()?.at_lowest_offset())
}

/// The stride that stands to the `new` inner axes as `was` stood to the `old` ones.
fn restride(was: i64, old: Inner, new: Inner, may_overlap: bool, widest_step: i64) -> Option<i64> {
    let (old_span, new_span) = (old.span()?, new.span()?);
    let stays_clear = was > old.reach || !may_overlap;
    let stride = if was % old_span == 0 {
        new_span.checked_mul((was / old_span).min(widest_step))?
    } else if was > old_span {
        new_span.checked_add((was - old_span).min(widest_step))?
    } else if stays_clear {
        // As after every other element of an odd row: past the last element, and short of a merge.
        let past = new.reach.checked_add((was - old.reach).clamp(1, widest_step))?;
        past + i64::from(past == new_span)
    } else {
        // A sliding window: it keeps its hop, and must still overlap.
        new.stride.checked_mul((was / old.stride).min(new.size - 1).max(1))?
    };
    Some(if stays_clear { stride.max(new.reach.checked_add(1)?) } else { stride })
}
