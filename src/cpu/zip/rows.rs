//! The loads that fill one row at a time. `to` has a vector of room beyond the row's `width`.

#![expect(unsafe_code, reason = "a bounds check for every vector halves the speed, so there is one for every row")]

use bytemuck::{cast_slice_mut, pod_read_unaligned};
use wide::u8x16;

use crate::cpu::memory::{Memory, Reach, store};
use crate::plan::zip::Shuffle;

/// Evenly spaced elements, from each of several starts in turn.
pub struct Runs {
    starts: Vec<i64>,
    reach: Reach,
    length: usize,
    stride: i64,
}

impl Runs {
    pub fn new(starts: Vec<i64>, length: usize, stride: i64) -> Self {
        Self { reach: Reach::of(starts.iter().copied()), starts, length, stride }
    }

    /// Fills each run by whole vectors, of which the last runs over into the place of the next run.
    #[inline(always)]
    fn fill<M: Memory, V: Fn(usize) -> u8x16>(
        &self,
        width: usize,
        to: &mut [M::Word],
        vectors_from: impl Fn(i64) -> V,
    ) {
        assert!(width + M::LANES <= to.len());
        let length = self.length.min(width);
        for (run, &start) in self.starts[..width / length].iter().enumerate() {
            let (vector_at, mut first) = (vectors_from(start), 0);
            while first < length {
                // SAFETY: The vector starts within the width, and there is room for one beyond that.
                unsafe { store(to, run * length + first, vector_at(first)) };
                first += M::LANES;
            }
        }
    }

    #[inline(never)]
    pub fn splat<M: Memory>(&self, memory: &M, at: i64, width: usize, to: &mut [M::Word]) {
        self.fill::<M, _>(width, to, |start| {
            let vector = pod_read_unaligned(bytemuck::cast_slice(&[memory.element(at + start); 16][..M::LANES]));
            memory.loaded();
            move |_| vector
        });
    }

    #[inline(never)]
    pub fn runs<M: Memory>(&self, memory: &M, at: i64, width: usize, to: &mut [M::Word]) {
        if !memory.holds(self.reach.from(at, self.length as i64 - 1)) {
            return self.gather(memory, at, &mut to[..width]);
        }
        // SAFETY: Every offset is that of a start, plus less than the length.
        self.fill::<M, _>(width, to, |start| move |first| unsafe { memory.vector(at + start + first as i64) });
        memory.loaded();
    }

    #[inline(never)]
    pub fn gather<M: Memory>(&self, memory: &M, at: i64, to: &mut [M::Word]) {
        if self.length == 1 {
            to.iter_mut().zip(&self.starts).for_each(|(word, start)| *word = memory.element(at + start));
        } else {
            for (run, start) in to.chunks_mut(self.length).zip(&self.starts) {
                (0..).zip(run).for_each(|(step, word)| *word = memory.element(at + start + step * self.stride));
            }
        }
        memory.loaded();
    }
}

/// A plan's shuffle, with as many terms for every vector and with its picks in bytes.
pub struct ShuffleTable<'a> {
    shuffle: &'a Shuffle,
    table: Vec<(i64, u8x16)>,
    /// That of the loads up to each vector.
    reaches: Vec<Reach>,
}

/// A pick that gives zero.
const NO_BYTE: u8 = 0x80;
const ANY_TERMS: usize = 0;

fn in_bytes(picks: &[Option<u8>], size: usize) -> u8x16 {
    let pick = |byte: usize| Some(picks.get(byte / size).copied()?? * size as u8 + (byte % size) as u8);
    u8x16::from_array(std::array::from_fn(|byte| pick(byte).unwrap_or(NO_BYTE)))
}

impl<'a> ShuffleTable<'a> {
    pub fn new(shuffle: &'a Shuffle, size: usize) -> Self {
        let (mut table, mut reaches) = (Vec::new(), Vec::new());
        for terms in &shuffle.vectors {
            let earlier = reaches.last().into_iter().flat_map(|&Reach(low, high)| [low, high]);
            reaches.push(Reach::of(earlier.chain(terms.iter().map(|term| term.offset))));
            table.extend(terms.iter().map(|term| (term.offset, in_bytes(&term.picks, size))));
            table.resize(table.len().next_multiple_of(shuffle.terms), (terms[0].offset, u8x16::splat(NO_BYTE)));
        }
        Self { shuffle, table, reaches }
    }

    #[inline(never)]
    pub fn shuffle<M: Memory>(&self, memory: &M, mut at: i64, width: usize, to: &mut [M::Word]) {
        let each = self.shuffle.vectors.len() * M::LANES;
        for first in (0..width).step_by(each) {
            let count = each.min(width - first);
            let to = &mut to[first..][..count.next_multiple_of(M::LANES)];
            // SAFETY: It holds the loads of as many vectors as `to` has.
            let vector = move |offset| unsafe { memory.vector(at + offset) };
            match self.shuffle.terms {
                _ if !memory.holds(self.reaches[(count - 1) / M::LANES].from(at, 0)) => {
                    self.pick(memory, at, &mut to[..count])
                }
                1 => self.period::<M, 1>(memory, vector, to),
                2 => self.period::<M, 2>(memory, vector, to),
                3 => self.period::<M, 3>(memory, vector, to),
                4 => self.period::<M, 4>(memory, vector, to),
                _ => self.period::<M, ANY_TERMS>(memory, vector, to),
            }
            at += self.shuffle.period;
        }
    }

    #[inline(always)]
    fn period<M: Memory, const TERMS: usize>(&self, memory: &M, load: impl Fn(i64) -> u8x16, to: &mut [M::Word]) {
        let terms = self.table.chunks_exact(if TERMS == ANY_TERMS { self.shuffle.terms } else { TERMS });
        for (vector, terms) in cast_slice_mut(to).as_chunks_mut().0.iter_mut().zip(terms) {
            let picked = terms.iter().map(|&(offset, picks)| load(offset).shuffle_zeroing(picks));
            *vector = picked.fold(u8x16::splat(0), |all, term| all | term).to_array();
            memory.loaded();
        }
    }

    /// The same elements one by one, where a load would pass the end of the buffer.
    #[cold]
    fn pick<M: Memory>(&self, memory: &M, at: i64, to: &mut [M::Word]) {
        for (lanes, terms) in to.chunks_mut(M::LANES).zip(&self.shuffle.vectors) {
            for term in terms {
                for (word, pick) in lanes.iter_mut().zip(&term.picks) {
                    *word = pick.map_or(*word, |lane| memory.element(at + term.offset + i64::from(lane)));
                }
            }
        }
    }
}
