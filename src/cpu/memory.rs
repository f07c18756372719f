//! Where whole vectors are moved from. A run has slices, and a zip's walk has memory that reports each load.

#![expect(unsafe_code, reason = "a bounds check for every vector halves the speed, so there is one for every row")]

use bytemuck::Pod;
use wide::u8x16;

/// The lowest and the highest of some offsets.
#[derive(Clone, Copy)]
pub struct Reach(pub i64, pub i64);

impl Reach {
    pub fn of(offsets: impl IntoIterator<Item = i64>) -> Self {
        offsets.into_iter().fold(Self(i64::MAX, i64::MIN), |Self(low, high), at| Self(low.min(at), high.max(at)))
    }

    /// That of each of these offsets, plus `at`, plus anything from 0 to `more`.
    #[inline(always)]
    pub fn from(self, at: i64, more: i64) -> Self {
        Self(self.0 + at + more.min(0), self.1 + at + more.max(0))
    }
}

pub trait Memory: Sync {
    /// An unsigned integer of the elements' size.
    type Word: Pod + Sync;

    const LANES: usize = size_of::<u8x16>() / size_of::<Self::Word>();

    fn element(&self, at: i64) -> Self::Word;

    /// Whether a whole vector can be loaded at each of these offsets.
    fn holds(&self, offsets: Reach) -> bool;

    /// # Safety
    ///
    /// The offset must lie within a reach that it `holds`.
    unsafe fn vector(&self, at: i64) -> u8x16;

    /// As many neighbours as `spare` has room for, where they lie if that can be.
    fn run<'a>(&'a self, at: i64, spare: &'a mut [Self::Word]) -> &'a [Self::Word];

    /// Ends one step's calls of `element` and `vector`.
    #[inline(always)]
    fn loaded(&self) {}
}

impl<W: Pod + Sync> Memory for &[W] {
    type Word = W;

    #[inline(always)]
    fn element(&self, at: i64) -> W {
        self[at as usize]
    }

    #[inline(always)]
    fn holds(&self, Reach(low, high): Reach) -> bool {
        low >= 0 && high + Self::LANES as i64 <= self.len() as i64
    }

    #[inline(always)]
    unsafe fn vector(&self, at: i64) -> u8x16 {
        debug_assert!(self.holds(Reach(at, at)));
        // SAFETY: The caller has made sure that all of its lanes lie in the slice.
        unsafe { self.as_ptr().add(at as usize).cast::<u8x16>().read_unaligned() }
    }

    #[inline(always)]
    fn run<'a>(&'a self, at: i64, spare: &'a mut [W]) -> &'a [W] {
        &self[at as usize..][..spare.len()]
    }
}

/// # Safety
///
/// `to` must have room for a whole vector at `at`.
#[inline(always)]
pub unsafe fn store<W: Pod>(to: &mut [W], at: usize, vector: u8x16) {
    debug_assert!(at * size_of::<W>() + size_of::<u8x16>() <= size_of_val(to));
    // SAFETY: The caller has made sure of the room, and any bits are valid words.
    unsafe { to.as_mut_ptr().add(at).cast::<u8x16>().write_unaligned(vector) }
}
