//! The accumulator of an index op: the best key so far, and its index.

use std::cmp::Ordering;

use bytemuck::cast;

use super::fold::Rows;
use crate::cpu::lanes::{Indices, LANES, Lane, Vector, each_lane};

pub trait Winner<T: Lane>: Copy + Send + Sync + 'static {
    /// The index of a winner that has seen nothing, which loses every tie.
    const NO_INDEX: i64;

    fn new(key: T, index: i64) -> Self;
    fn key(&self) -> T;
    fn index(&self) -> i64;

    /// A larger key wins, and between equal keys the lower index, so the order of visits does not matter.
    #[inline(always)]
    fn beats(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.key(), other.key());
        match ours.partial_cmp(&theirs) {
            Some(Ordering::Greater) => true,
            Some(Ordering::Less) => false,
            _ if ours.is_nan() == theirs.is_nan() => self.index() < other.index(),
            _ => ours.is_nan(),
        }
    }

    #[inline(always)]
    fn better(self, other: Self) -> Self {
        // Nearly every newcomer loses at this first, well-predicted test.
        if other.key() < self.key() || !other.beats(&self) { self } else { other }
    }

    /// The answer: −1 if the key is no better than `nothing`. Indices are negative when they count downwards.
    #[inline(always)]
    fn answer(&self, nothing: Option<T>) -> i64 {
        if nothing.is_some_and(|nothing| self.key() <= nothing) { -1 } else { self.index().abs() }
    }

    /// Four winners, each found this many rows before the last of `rows`.
    fn from_ages(keys: Vector<T>, ages: T::Indices, rows: Rows) -> [Self; LANES] {
        let row = |lane: usize| rows.count - 1 - cast::<_, [T; LANES]>(ages)[lane].to_index() as usize;
        each_lane(|lane| Self::new(T::unload(keys)[lane], rows.index(row(lane))))
    }

    fn better_four(old: [Self; LANES], new: [Self; LANES]) -> [Self; LANES] {
        each_lane(|lane| old[lane].better(new[lane]))
    }

    fn moved_four(winners: [Self; LANES], by: i64) -> [Self; LANES] {
        each_lane(|lane| Self::new(winners[lane].key(), winners[lane].index() + by))
    }

    fn four_answers(winners: [Self; LANES], nothing: Option<T>) -> [i64; LANES] {
        each_lane(|lane| winners[lane].answer(nothing))
    }
}

/// For walks, whose layouts may be too large to run and so have indices beyond 32 bits.
#[derive(Clone, Copy)]
pub struct WideWinner<T>(T, i64);

impl<T: Lane> Winner<T> for WideWinner<T> {
    const NO_INDEX: i64 = i64::MAX;

    fn new(key: T, index: i64) -> Self {
        Self(key, index)
    }

    fn key(&self) -> T {
        self.0
    }

    fn index(&self) -> i64 {
        self.1
    }
}

/// For runs. The index is an i32 in the bits of a lane, so that four winners are two vectors.
#[derive(Clone, Copy)]
pub struct PackedWinner<T>([T; 2]);

impl<T: Lane> PackedWinner<T> {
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

impl<T: Lane> Winner<T> for PackedWinner<T> {
    const NO_INDEX: i64 = i32::MAX as i64;

    #[inline(always)]
    fn new(key: T, index: i64) -> Self {
        Self([key, T::from_index(index as i32)])
    }

    #[inline(always)]
    fn key(&self) -> T {
        self.0[0]
    }

    #[inline(always)]
    fn index(&self) -> i64 {
        self.0[1].to_index().into()
    }

    #[inline(always)]
    fn from_ages(keys: Vector<T>, ages: T::Indices, rows: Rows) -> [Self; LANES] {
        Self::zip(keys, T::Indices::all(rows.index(rows.count - 1) as i32) - ages * Indices::all(rows.step as i32))
    }

    #[inline(always)]
    fn better_four(old: [Self; LANES], new: [Self; LANES]) -> [Self; LANES] {
        let ((old, old_indices), (new, new_indices)) = (Self::unzip(old), Self::unzip(new));
        // Gives every NaN the same bits.
        let (old, new) = (T::larger(old, old), T::larger(new, new));
        let holds = |best, rival| cast::<_, T::Indices>(T::same_lanes(best, T::larger(best, rival)));
        let unless_beaten = holds(new, old).choose(old_indices.lower(new_indices), old_indices);
        Self::zip(T::larger(old, new), holds(old, new).choose(unless_beaten, new_indices))
    }

    #[inline(always)]
    fn moved_four(winners: [Self; LANES], by: i64) -> [Self; LANES] {
        let (keys, indices) = Self::unzip(winners);
        Self::zip(keys, indices + Indices::all(by as i32))
    }

    #[inline(always)]
    fn four_answers(winners: [Self; LANES], nothing: Option<T>) -> [i64; LANES] {
        let (keys, indices) = Self::unzip(winners);
        let mut indices = indices.higher(T::Indices::all(0) - indices);
        if let Some(nothing) = nothing {
            let lost: T::Indices = cast(T::same_lanes(nothing.splat(), T::larger(nothing.splat(), keys)));
            indices = lost.choose(Indices::all(-1), indices);
        }
        each_lane(|lane| cast::<_, [T; LANES]>(indices)[lane].to_index().into())
    }
}
