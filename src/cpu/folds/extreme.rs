//! Both folds seek the largest key, where a key is the element under an exclusive or: that turns a minimum into a
//! maximum and an unsigned order into a signed one. NaN beats every number.

use std::cmp::Ordering;

use bytemuck::cast;

use super::{Fold, Join, Rows, each_lane};
use crate::cpu::lanes::{Indices, LANES, Lane, Vector};
use crate::ops::Number;
use crate::walk::Running;

#[derive(Clone, Copy)]
pub struct Extreme<T> {
    pub flip: T,
}

impl<T: Lane> Extreme<T> {
    #[inline(always)]
    pub fn keys(&self, x: Vector<T>) -> Vector<T> {
        x ^ self.flip.splat()
    }
}

impl<T: Lane> Fold for Extreme<T> {
    type Item = T;
    type Cell = T;
    type Lanes = Vector<T>;

    #[inline(always)]
    fn empty(&self) -> T {
        T::LOWEST
    }

    #[inline(always)]
    fn see(&self, cell: &mut T, x: T, _: i32) {
        *cell = self.merge(*cell, x.xor(self.flip));
    }

    #[inline(always)]
    fn merge(&self, a: T, b: T) -> T {
        if b > a || b.is_nan() { b } else { a }
    }

    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Vector<T> {
        T::LOWEST.splat()
    }

    #[inline(always)]
    fn start_with(&self, row: Vector<T>) -> Vector<T> {
        T::larger(self.keys(row), self.keys(row))
    }

    #[inline(always)]
    fn absorb(&self, lanes: Vector<T>, x: Vector<T>) -> Vector<T> {
        T::larger(lanes, self.keys(x))
    }

    #[inline(always)]
    fn spill(&self, lanes: Vector<T>, _: Rows) -> [T; LANES] {
        T::unload(lanes)
    }

    #[inline(always)]
    fn value(&self, cell: T) -> Number {
        cell.xor(self.flip).number()
    }

    fn show(&self, cell: T) -> Running {
        Running::Extreme(self.value(cell))
    }
}

impl<T: Lane> Join for Extreme<T> {
    #[inline(always)]
    fn join(&self, a: Vector<T>, b: Vector<T>) -> Vector<T> {
        T::larger(a, b)
    }

    #[inline(always)]
    fn collapse(&self, lanes: Vector<T>, _: usize) -> T {
        let turned = |vector: Vector<T>, by: usize| T::load(each_lane(|lane| T::unload(vector)[lane ^ by]));
        let halves = T::larger(lanes, turned(lanes, 2));
        T::unload(T::larger(halves, turned(halves, 1)))[0]
    }
}

/// A key and its index, both in lanes of one type so that four winners are two vectors.
#[derive(Clone, Copy)]
pub struct Winner<T>([T; 2]);

impl<T: Lane> Winner<T> {
    #[inline(always)]
    pub fn new(key: T, index: i32) -> Self {
        Self([key, T::from_index(index)])
    }

    #[inline(always)]
    pub fn key(&self) -> T {
        self.0[0]
    }

    #[inline(always)]
    fn index(&self) -> i32 {
        self.0[1].to_index()
    }

    /// A larger key wins, and between equal keys the lower index, so the order of visits does not matter.
    #[inline(always)]
    pub fn beats(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.key(), other.key());
        match ours.partial_cmp(&theirs) {
            Some(Ordering::Greater) => true,
            Some(Ordering::Less) => false,
            _ if ours.is_nan() == theirs.is_nan() => self.index() < other.index(),
            _ => ours.is_nan(),
        }
    }

    #[inline(always)]
    fn zip(keys: Vector<T>, indices: T::Indices) -> [Self; LANES] {
        let ([a, b, c, d], [i, j, k, l]) = (T::unload(keys), cast::<_, [T; LANES]>(indices));
        let pairs: [[T; 2]; LANES] = cast([T::load([a, i, b, j]), T::load([c, k, d, l])]);
        each_lane(|lane| Self(pairs[lane]))
    }

    #[inline(always)]
    fn unzip(winners: [Self; LANES]) -> (Vector<T>, T::Indices) {
        let [low, high]: [Vector<T>; 2] = cast(each_lane(|lane| winners[lane].0));
        let ([a, i, b, j], [c, k, d, l]) = (T::unload(low), T::unload(high));
        (T::load([a, b, c, d]), cast([i, j, k, l]))
    }
}

#[derive(Clone, Copy)]
pub struct ArgExtreme<T> {
    pub extreme: Extreme<T>,
    /// The key of an element that does not count. If it wins, the answer is −1.
    pub nothing: Option<T>,
}

impl<T: Lane> Fold for ArgExtreme<T> {
    type Item = T;
    type Cell = Winner<T>;
    /// The best keys, and how many rows ago each was found. Ages take fewer instructions to keep than indices.
    type Lanes = (Vector<T>, T::Indices);

    const BLOCKED: bool = false;

    #[inline(always)]
    fn empty(&self) -> Winner<T> {
        Winner::new(T::LOWEST, i32::MAX)
    }

    #[inline(always)]
    fn see(&self, cell: &mut Winner<T>, x: T, index: i32) {
        *cell = self.merge(*cell, Winner::new(x.xor(self.extreme.flip), index));
    }

    #[inline(always)]
    fn merge(&self, a: Winner<T>, b: Winner<T>) -> Winner<T> {
        // Nearly every newcomer loses at this first, well-predicted test.
        if b.key() < a.key() || !b.beats(&a) { a } else { b }
    }

    /// If the first row holds the lowest key, it changes nothing, and its age comes out as zero all the same.
    #[inline(always)]
    fn start(&self, _: Vector<T>) -> Self::Lanes {
        (T::LOWEST.splat(), Indices::all(-1))
    }

    #[inline(always)]
    fn start_with(&self, row: Vector<T>) -> Self::Lanes {
        (self.extreme.start_with(row), Indices::all(0))
    }

    #[inline(always)]
    fn absorb(&self, lanes: Self::Lanes, x: Vector<T>) -> Self::Lanes {
        self.absorb_rows(lanes, [x])
    }

    /// A lane's age is the number of these rows before which its best was already what it ends as.
    #[inline(always)]
    fn absorb_rows<const ROWS: usize>(&self, (mut best, ages): Self::Lanes, rows: [Vector<T>; ROWS]) -> Self::Lanes {
        let mut before = rows;
        for (before, x) in before.iter_mut().zip(rows) {
            (*before, best) = (best, self.extreme.absorb(best, x));
        }
        // A mask is −1, so subtracting it adds one.
        let unbeaten = |row: usize| cast::<_, T::Indices>(T::same_lanes(before[row], best));
        (best, (0..ROWS).fold(ages & unbeaten(0), |ages, row| ages - unbeaten(row)))
    }

    #[inline(always)]
    fn as_constant(&self) -> Option<Self> {
        let seeks_maximum = size_of::<T>() == 4 && self.extreme.flip.to_index() == 0;
        seeks_maximum.then_some(Self { extreme: Extreme { flip: T::zeroed() }, ..*self })
    }

    #[inline(always)]
    fn spill(&self, (best, ages): Self::Lanes, rows: Rows) -> [Winner<T>; LANES] {
        Winner::zip(best, T::Indices::all(rows.index(rows.count as i32 - 1)) - ages * Indices::all(rows.step))
    }

    #[inline(always)]
    fn merge_four(&self, cells: [Winner<T>; LANES], spilled: [Winner<T>; LANES]) -> [Winner<T>; LANES] {
        let ((old, old_indices), (new, new_indices)) = (Winner::unzip(cells), Winner::unzip(spilled));
        // Gives every NaN the same bits.
        let (old, new) = (T::larger(old, old), T::larger(new, new));
        let holds = |best, rival| cast::<_, T::Indices>(T::same_lanes(best, T::larger(best, rival)));
        let unless_beaten = holds(new, old).choose(old_indices.lower(new_indices), old_indices);
        Winner::zip(T::larger(old, new), holds(old, new).choose(unless_beaten, new_indices))
    }

    #[inline(always)]
    fn moved(&self, cell: Winner<T>, by: i32) -> Winner<T> {
        Winner::new(cell.key(), cell.index().wrapping_add(by))
    }

    #[inline(always)]
    fn moved_four(&self, cells: [Winner<T>; LANES], by: i32) -> [Winner<T>; LANES] {
        let (keys, indices) = Winner::unzip(cells);
        Winner::zip(keys, indices + Indices::all(by))
    }

    #[inline(always)]
    fn value(&self, cell: Winner<T>) -> Number {
        let found = !self.nothing.is_some_and(|nothing| cell.key() <= nothing);
        // Indices are negative when they count downwards.
        Number::Int(if found { cell.index().wrapping_abs().into() } else { -1 })
    }

    #[inline(always)]
    fn four_values(&self, cells: [Winner<T>; LANES]) -> [Number; LANES] {
        let (keys, indices) = Winner::unzip(cells);
        let mut indices = indices.higher(T::Indices::all(0) - indices);
        if let Some(nothing) = self.nothing {
            let lost: T::Indices = cast(T::same_lanes(nothing.splat(), T::larger(nothing.splat(), keys)));
            indices = lost.choose(Indices::all(-1), indices);
        }
        each_lane(|lane| Number::Int(cast::<_, [T; LANES]>(indices)[lane].to_index().into()))
    }

    fn show(&self, cell: Winner<T>) -> Running {
        if cell.index() == i32::MAX || self.value(cell) == Number::Int(-1) {
            return Running::Empty;
        }
        Running::Winner { value: self.extreme.value(cell.key()), index: cell.index().into() }
    }
}
