use super::view::{Order, View};

/// What kind of layout a view is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Properties {
    pub c_contiguous: bool,
    pub f_contiguous: bool,
    /// Some slot between the lowest and the highest offset is unused.
    pub gapped: bool,
    /// Two elements share a slot, broadcasting aside. `None` where finding out would take too long.
    pub overlapping: Option<bool>,
    pub broadcast: bool,
    pub reversed: bool,
}

/// How many candidates a search among interleaved strides may try.
const SEARCH_BUDGET: u32 = 20_000;

impl Properties {
    pub fn of(view: &View) -> Self {
        if view.count() == 0 {
            return Self { c_contiguous: true, f_contiguous: true, overlapping: Some(false), ..Self::default() };
        }
        let moving = moving_axes(view);
        let mut reach = 0;
        let mut gapped = false;
        for &(size, stride) in &moving {
            gapped |= stride > reach + 1;
            reach += (size - 1) * stride;
        }
        let any_stride = |test: fn(i64) -> bool| long_axes(view).any(|(_, stride)| test(stride));
        Self {
            c_contiguous: is_contiguous(view, Order::C),
            f_contiguous: is_contiguous(view, Order::F),
            gapped,
            overlapping: overlaps(&moving),
            broadcast: any_stride(|stride| stride == 0),
            reversed: any_stride(|stride| stride < 0),
        }
    }
}

impl View {
    /// Up to `limit` elements that lie at `offset`, as coordinates, with broadcast axes at zero.
    /// `None` where the search would take too long.
    #[doc(hidden)]
    pub fn elements_at(&self, offset: i64, limit: usize) -> Option<Vec<Vec<u64>>> {
        if self.count() == 0 {
            return Some(Vec::new());
        }
        let mut order: Vec<usize> = (0..self.rank()).filter(|&axis| self.strides()[axis] != 0).collect();
        order.sort_by_key(|&axis| self.strides()[axis].abs());
        let terms: Vec<_> =
            order.iter().map(|&axis| Term::new(0, self.shape()[axis] as i64 - 1, self.strides()[axis].abs())).collect();
        let to_coordinates = |counts: Vec<i64>| {
            let mut coordinates = vec![0; self.rank()];
            for (&axis, count) in order.iter().zip(counts) {
                let flipped = self.strides()[axis] < 0;
                coordinates[axis] = if flipped { self.shape()[axis] - 1 - count as u64 } else { count as u64 };
            }
            coordinates
        };
        Some(solutions(&terms, offset - self.extent().0, limit)?.into_iter().map(to_coordinates).collect())
    }
}

fn long_axes(view: &View) -> impl DoubleEndedIterator<Item = (i64, i64)> {
    view.shape().iter().zip(view.strides()).filter(|(size, _)| **size > 1).map(|(&size, &stride)| (size as i64, stride))
}

/// Sizes and absolute strides of the axes that move the offset, smallest stride first.
fn moving_axes(view: &View) -> Vec<(i64, i64)> {
    let mut axes: Vec<_> = long_axes(view).filter(|axis| axis.1 != 0).map(|(size, step)| (size, step.abs())).collect();
    axes.sort_by_key(|axis| axis.1);
    axes
}

fn is_contiguous(view: &View, order: Order) -> bool {
    let fits = |expected: i64, (size, stride): (i64, i64)| (stride == expected).then_some(expected * size);
    match order {
        Order::C => long_axes(view).rev().try_fold(1, fits).is_some(),
        Order::F => long_axes(view).try_fold(1, fits).is_some(),
    }
}

/// Two elements meet when some non-zero difference of coordinates moves the offset by nothing.
fn overlaps(moving: &[(i64, i64)]) -> Option<bool> {
    let slots: i64 = 1 + moving.iter().map(|(size, stride)| (size - 1) * stride).sum::<i64>();
    if moving.iter().map(|axis| axis.0).product::<i64>() > slots {
        return Some(true);
    }
    let terms: Vec<_> = moving.iter().map(|&(size, stride)| Term::new(1 - size, size - 1, stride)).collect();
    solutions(&terms, 0, 2).map(|found| found.len() > 1)
}

/// `count × stride`, for any count from `least` to `most`.
struct Term {
    least: i64,
    most: i64,
    stride: i64,
}

impl Term {
    fn new(least: i64, most: i64, stride: i64) -> Self {
        Self { least, most, stride }
    }
}

/// Up to `limit` choices of counts that make the terms add up to `target`. Terms come smallest stride first.
fn solutions(terms: &[Term], target: i64, limit: usize) -> Option<Vec<Vec<i64>>> {
    let mut search = Search { counts: vec![0; terms.len()], found: Vec::new(), limit, budget: SEARCH_BUDGET };
    search.descend(terms, target)?;
    Some(search.found)
}

struct Search {
    counts: Vec<i64>,
    found: Vec<Vec<i64>>,
    limit: usize,
    budget: u32,
}

impl Search {
    fn descend(&mut self, terms: &[Term], target: i64) -> Option<()> {
        let Some((term, smaller)) = terms.split_last() else {
            self.found.extend((target == 0).then(|| self.counts.clone()));
            return Some(());
        };
        let low: i64 = smaller.iter().map(|term| term.least * term.stride).sum();
        let high: i64 = smaller.iter().map(|term| term.most * term.stride).sum();
        let first = term.least.max(-(high - target).div_euclid(term.stride));
        let last = term.most.min((target - low).div_euclid(term.stride));
        for count in first..=last {
            if self.found.len() >= self.limit {
                break;
            }
            self.budget = self.budget.checked_sub(1)?;
            self.counts[smaller.len()] = count;
            self.descend(smaller, target - count * term.stride)?;
        }
        Some(())
    }
}
