use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use wide::u64x2;

use crate::cpu::pool::with_helpers;

/// One MiB.
const CHUNK_WORDS: usize = 1 << 17;
/// Several streams keep more loads in flight than one, so no kernel should beat this.
const STREAMS: usize = 4;

/// Reads every word once and does next to nothing with it. Timing this gives the machine's read bandwidth.
pub fn read_through(words: &[u64], threads: u64) {
    let claimed = AtomicUsize::new(0);
    let work = || {
        while let Some(chunk) = words.chunks(CHUNK_WORDS).nth(claimed.fetch_add(1, Relaxed)) {
            std::hint::black_box(checksum(chunk));
        }
    };
    with_helpers(threads.min((words.len() / CHUNK_WORDS) as u64).saturating_sub(1), &work, &work);
}

/// Timing this gives the ceiling of a copy or a combination.
pub fn copy_through(from: &[u64], to: &mut [u64], threads: u64) {
    let helpers = threads.min((from.len() / CHUNK_WORDS) as u64).saturating_sub(1);
    let chunks = Mutex::new(from.chunks(CHUNK_WORDS).zip(to.chunks_mut(CHUNK_WORDS)));
    let claim = || chunks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((from, to)) = claim() {
            to.copy_from_slice(from);
        }
    };
    with_helpers(helpers, &work, &work);
}

fn checksum(words: &[u64]) -> u64 {
    let lines = words.as_chunks::<2>().0.as_chunks::<4>().0;
    let each = lines.len() / STREAMS;
    let mut totals = [u64x2::splat(0); 4];
    for line in 0..each {
        for stream in 0..STREAMS {
            totals
                .iter_mut()
                .zip(&lines[stream * each + line])
                .for_each(|(total, &pair)| *total ^= u64x2::from_array(pair));
        }
    }
    let rest = words[each * STREAMS * 8..].iter().copied();
    totals.iter().flat_map(|total| total.to_array()).chain(rest).fold(0, |sum, word| sum ^ word)
}
