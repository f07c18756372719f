//! The ways in which NumPy and PyTorch make one view from another.

use super::axes::Axes;
use super::properties::Properties;
use super::view::{MAX_COUNT, Order, View, dense_strides};
use crate::error::{ErrorCode, Result, invalid};

/// A view made from another.
#[derive(Clone, Debug, PartialEq)]
pub struct Derived {
    pub view: View,
    /// For each axis, the axis of the other view that it stands for.
    pub origins: Vec<Option<usize>>,
    /// Present if the view lies in a new buffer, which holds the elements of this view in C order.
    pub copy_of: Option<View>,
    /// Why a reshape could not keep the buffer.
    pub clash: Option<Clash>,
}

/// Two axes that a reshape must join, although `outer` lacks the stride that is `needed` to continue `inner`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clash {
    pub outer: usize,
    pub inner: usize,
    pub needed: i128,
}

impl Clash {
    pub fn explain(self, view: &View) -> String {
        let Self { outer, inner, needed } = self;
        let (size, stride, actual) = (view.shape()[inner], view.strides()[inner], view.strides()[outer]);
        format!("axis {outer} cannot merge with axis {inner}: its stride is {actual}, not {size} × {stride} = {needed}")
    }
}

/// One item between the brackets of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    At(i64),
    Slice { start: Option<i64>, stop: Option<i64>, step: i64 },
    NewAxis,
    Rest,
}

impl Pick {
    pub const WHOLE: Self = Self::Slice { start: None, stop: None, step: 1 };
}

#[derive(Clone, Copy)]
struct Line {
    size: u64,
    stride: i64,
    origin: Option<usize>,
}

const NEW_AXIS: Line = Line { size: 1, stride: 0, origin: None };

/// An axis as Python names it, where −1 is the last.
pub fn axis_in(given: i64, rank: usize) -> Result<usize> {
    Axes::new(Some(&[given]), rank).map(|_| given.rem_euclid(rank as i64) as usize)
}

/// The same for a list, which may name no axis twice.
pub fn axes_in(given: &[i64], rank: usize) -> Result<Vec<usize>> {
    Axes::new(Some(given), rank)?;
    given.iter().map(|&axis| axis_in(axis, rank)).collect()
}

fn assemble(lines: &[Line], offset: i64) -> Result<Derived> {
    let (shape, strides): (Vec<_>, Vec<_>) = lines.iter().map(|line| (line.size, line.stride)).unzip();
    let origins = lines.iter().map(|line| line.origin).collect();
    Ok(Derived { view: View::new(&shape, &strides, offset)?, origins, copy_of: None, clash: None })
}

/// Operations on one view. They are apart from `View` because none of them is promised.
#[derive(Clone, Copy)]
pub struct Derive<'a>(pub &'a View);

impl Derive<'_> {
    fn lines(self) -> Vec<Line> {
        let line = |(axis, (&size, &stride))| Line { size, stride, origin: Some(axis) };
        self.0.shape().iter().zip(self.0.strides()).enumerate().map(line).collect()
    }

    pub fn same(self) -> Result<Derived> {
        assemble(&self.lines(), self.0.offset())
    }

    /// Takes these axes in this order. Any that are left out must have size 1.
    pub fn permute(self, order: impl IntoIterator<Item = usize>) -> Result<Derived> {
        let lines = self.lines();
        assemble(&order.into_iter().map(|axis| lines[axis]).collect::<Vec<_>>(), self.0.offset())
    }

    pub fn swap(self, first: usize, second: usize) -> Result<Derived> {
        let mut lines = self.lines();
        lines.swap(first, second);
        assemble(&lines, self.0.offset())
    }

    /// `places` are axes of the result.
    pub fn insert_axes(self, places: &[usize]) -> Result<Derived> {
        let pick = |axis| if places.contains(&axis) { Pick::NewAxis } else { Pick::WHOLE };
        self.index(&(0..self.0.rank() + places.len()).map(pick).collect::<Vec<_>>())
    }

    /// Applies one pick to each of some axes.
    pub fn pick(self, axes: &[usize], pick: Pick) -> Result<Derived> {
        let each = |axis| if axes.contains(&axis) { pick } else { Pick::WHOLE };
        self.index(&(0..self.0.rank()).map(each).collect::<Vec<_>>())
    }

    pub fn index(self, picks: &[Pick]) -> Result<Derived> {
        let (old, rank) = (self.lines(), self.0.rank());
        let used = picks.iter().filter(|pick| matches!(pick, Pick::At(_) | Pick::Slice { .. })).count();
        if used > rank {
            return Err(invalid(format!("{used} indices are too many for a rank-{rank} array")));
        }
        if picks.iter().filter(|pick| **pick == Pick::Rest).count() > 1 {
            return Err(invalid("an index can hold only one ..."));
        }
        let (mut lines, mut offset, mut axis) = (Vec::new(), self.0.offset(), 0);
        for &pick in picks {
            match pick {
                Pick::NewAxis => lines.push(NEW_AXIS),
                Pick::Rest => {
                    lines.extend(&old[axis..axis + rank - used]);
                    axis += rank - used;
                }
                Pick::At(at) => {
                    let size = old[axis].size as i64;
                    if !(-size..size).contains(&at) {
                        let message = format!("index {at} is outside axis {axis}, of size {size}");
                        return Err(ErrorCode::OutOfBounds.because(message));
                    }
                    offset += at.rem_euclid(size) * old[axis].stride;
                    axis += 1;
                }
                Pick::Slice { start, stop, step } => {
                    let (first, size) = slice(old[axis].size as i64, start, stop, step)?;
                    // A step that passes the end may be far too large to multiply by.
                    let stride = old[axis].stride * if size > 1 { step } else { step.signum() };
                    lines.push(Line { size, stride, ..old[axis] });
                    offset += first * old[axis].stride;
                    axis += 1;
                }
            }
        }
        lines.extend(&old[axis..]);
        assemble(&lines, offset)
    }

    pub fn broadcast(self, shape: &[u64]) -> Result<Derived> {
        let (old, rank) = (self.lines(), self.0.rank());
        let Some(added) = shape.len().checked_sub(rank) else {
            return Err(invalid(format!("a rank-{rank} array cannot be broadcast to rank {}", shape.len())));
        };
        let line = |(place, &size): (usize, &u64)| match place.checked_sub(added).map(|axis| (axis, old[axis])) {
            None => Ok(Line { size, ..NEW_AXIS }),
            Some((_, line)) if line.size == size => Ok(line),
            Some((_, line)) if line.size == 1 => Ok(Line { size, stride: 0, ..line }),
            Some((axis, line)) => {
                Err(invalid(format!("axis {axis} has size {}; only size 1 can be broadcast to {size}", line.size)))
            }
        };
        assemble(&shape.iter().enumerate().map(line).collect::<Result<Vec<_>>>()?, self.0.offset())
    }

    /// Each window is an axis and a length, and adds an axis at the end. The windows start `hop` apart.
    pub fn windows(self, windows: &[(usize, u64)], hop: u64) -> Result<Derived> {
        let (mut lines, old) = (self.lines(), self.0.strides());
        for &(axis, length) in windows {
            let Some(slack) = lines[axis].size.checked_sub(length) else {
                let size = lines[axis].size;
                return Err(invalid(format!("a window of {length} does not fit axis {axis}, of size {size}")));
            };
            lines[axis].size = slack / hop + 1;
            lines[axis].stride *= if slack >= hop { hop as i64 } else { 1 };
            lines.push(Line { size: length, stride: old[axis], origin: None });
        }
        assemble(&lines, self.0.offset())
    }

    /// The diagonal that lies `shift` above the main one becomes the last axis.
    pub fn diagonal(self, shift: i64, rows: usize, columns: usize) -> Result<Derived> {
        let mut lines = self.lines();
        let (down, across) = (lines[rows], lines[columns]);
        let (skipped_rows, skipped_columns) = (shift.min(0).unsigned_abs(), shift.max(0) as u64);
        let size = down.size.saturating_sub(skipped_rows).min(across.size.saturating_sub(skipped_columns));
        let start = || skipped_rows as i64 * down.stride + skipped_columns as i64 * across.stride;
        lines.retain(|line| line.origin != down.origin && line.origin != across.origin);
        lines.push(Line { size, stride: down.stride + across.stride, origin: None });
        assemble(&lines, self.0.offset() + if size > 0 { start() } else { 0 })
    }

    pub fn restride(self, shape: &[u64], strides: &[i64], offset: i64) -> Result<Derived> {
        let view = View::new(shape, strides, offset)?;
        view.check_inside(MAX_COUNT)?;
        Ok(Derived { origins: vec![None; shape.len()], view, copy_of: None, clash: None })
    }

    /// A gapless copy in this order, or for `None` in the order that the strides have.
    pub fn copy(self, order: Option<Order>) -> Result<Derived> {
        let mut slowest_first: Vec<usize> = (0..self.0.rank()).collect();
        match order {
            Some(Order::C) => {}
            Some(Order::F) => slowest_first.reverse(),
            None => slowest_first.sort_by_cached_key(|&axis| -self.0.strides()[axis].abs()),
        }
        self.copy_in(slowest_first)
    }

    /// A gapless copy whose axes lie in this order.
    pub fn copy_in(self, slowest_first: Vec<usize>) -> Result<Derived> {
        let source = self.permute(slowest_first.clone())?.view;
        let mut lines = self.lines();
        for (axis, stride) in slowest_first.into_iter().zip(dense_strides(source.shape(), Order::C)?) {
            lines[axis].stride = stride;
        }
        Ok(Derived { copy_of: Some(source), ..assemble(&lines, 0)? })
    }

    /// Copies only if the view is not contiguous in this order already.
    pub fn contiguous(self, order: Order) -> Result<Derived> {
        let Properties { c_contiguous, f_contiguous, .. } = Properties::of(self.0);
        if if order == Order::C { c_contiguous } else { f_contiguous } { self.same() } else { self.copy(Some(order)) }
    }

    /// One size may be −1. It copies if no strides over the same buffer give the elements in that order.
    pub fn reshape(self, sizes: &[i64], order: Order) -> Result<Derived> {
        let shape = resolve(sizes, self.0.count())?;
        let dense = dense_strides(&shape, order)?;
        let mut lines: Vec<_> =
            shape.iter().zip(dense).map(|(&size, stride)| Line { size, stride, origin: None }).collect();
        if self.0.count() == 0 {
            return assemble(&lines, self.0.offset());
        }
        let (mut old, mut new) = (self.lines(), lines.clone());
        old.retain(|line| line.size > 1);
        if order == Order::F {
            old.reverse();
            new.reverse();
        }
        let clash = regroup(&old, &mut new);
        if order == Order::F {
            new.reverse();
        }
        if clash.is_none() {
            return assemble(&new, self.0.offset());
        }
        lines.iter_mut().zip(new).for_each(|(line, regrouped)| line.origin = regrouped.origin);
        Ok(Derived { copy_of: self.copy(Some(order))?.copy_of, clash, ..assemble(&lines, 0)? })
    }
}

/// The first index and the length of a slice, by Python's rules.
pub fn slice(size: i64, start: Option<i64>, stop: Option<i64>, step: i64) -> Result<(i64, u64)> {
    if step == 0 {
        return Err(invalid("a slice cannot have a step of 0"));
    }
    let (low, high) = if step > 0 { (0, size) } else { (-1, size - 1) };
    let clamped = |at: i64| if at < 0 { at + size } else { at }.clamp(low, high);
    let (from, to) = if step > 0 { (low, high) } else { (high, low) };
    let (from, to) = (start.map_or(from, clamped), stop.map_or(to, clamped));
    let length = (((to - from) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs());
    Ok((if length == 0 { 0 } else { from }, length))
}

fn resolve(sizes: &[i64], count: u64) -> Result<Vec<u64>> {
    if let Some(size) = sizes.iter().find(|&&size| size < -1) {
        return Err(invalid(format!("a size cannot be {size}")));
    }
    let open = sizes.iter().filter(|&&size| size == -1).count();
    let known = sizes.iter().filter(|&&size| size >= 0).fold(1u64, |known, &size| known.saturating_mul(size as u64));
    match open {
        0 if known == count => {}
        0 => return Err(invalid(format!("{count} elements do not fit a shape that holds {known}"))),
        1 if known > 0 && count.is_multiple_of(known) => {}
        1 => return Err(invalid(format!("{count} elements cannot be divided by {known}, so -1 has no value"))),
        _ => return Err(invalid(format!("only one size can be -1, not {open}"))),
    }
    Ok(sizes.iter().map(|&size| if size < 0 { count / known } else { size as u64 }).collect())
}

/// Gives `new` its strides from the fastest axis out, joining old axes wherever a new one lies across several.
/// Both are slowest first, hold the same number of elements, and `old` has no axis of size 1.
fn regroup(old: &[Line], new: &mut [Line]) -> Option<Clash> {
    let (mut waiting, mut clash) = (old.iter().rev(), None);
    // The stretch of old axes in hand: the elements left in it, the stride between them, and its outermost axis.
    let (mut left, mut stride, mut outermost) = (1u64, 1i64, None::<&Line>);
    for line in new.iter_mut().rev() {
        while !left.is_multiple_of(line.size) {
            let outer = waiting.next()?;
            match outermost.filter(|_| left > 1) {
                None => (stride, line.origin) = (outer.stride, outer.origin.filter(|_| outer.size == line.size)),
                Some(inner) => {
                    let needed = i128::from(inner.size) * i128::from(inner.stride);
                    if needed != outer.stride.into() && clash.is_none() {
                        clash = Some(Clash { outer: outer.origin?, inner: inner.origin?, needed });
                    }
                }
            }
            (left, outermost) = (left * outer.size, Some(outer));
        }
        line.stride = stride;
        left /= line.size;
        stride =
            Some(stride.saturating_mul(line.size as i64)).filter(|next| next.unsigned_abs() <= MAX_COUNT).unwrap_or(0);
    }
    clash
}
