//! Deals numbered chunks out to threads from one counter, and stops them all when the host wants a pause.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::pool::with_helpers;
use crate::error::Result;
use crate::job::Pace;

/// Hands one thread's chunks to its argument, which answers with the number of elements in each.
pub type Hand<'a> = &'a dyn Fn(&mut dyn FnMut(u64) -> u64);

pub struct Dealer {
    chunks: u64,
    threads: u64,
    claimed: AtomicU64,
    pausing: AtomicBool,
}

impl Dealer {
    pub fn new(chunks: u64, threads: u64) -> Self {
        Self { chunks, threads, claimed: 0.into(), pausing: false.into() }
    }

    /// Calls `work` on each thread, and again after each pause, until every chunk has been handed out.
    pub async fn run(&self, pace: &Pace<'_>, work: &(dyn Fn(Hand<'_>) + Sync)) -> Result<()> {
        while !self.run_until_pause(pace, work) {
            pace.host.pause().await?;
        }
        Ok(())
    }

    /// Says whether the run is finished.
    #[inline(never)]
    fn run_until_pause(&self, pace: &Pace<'_>, work: &(dyn Fn(Hand<'_>) + Sync)) -> bool {
        self.pausing.store(false, Relaxed);
        with_helpers(self.threads - 1, &|| work(&|take| self.deal(None, take)), &|| {
            if self.threads > 1 {
                pace.host.meanwhile();
            }
            work(&|take| self.deal(Some(pace), take));
        });
        self.claimed.load(Relaxed) >= self.chunks
    }

    /// Only the caller's thread may ask the host for the `pace`. It reckons that each thread has done as much as it has.
    #[inline(never)]
    fn deal(&self, pace: Option<&Pace<'_>>, take: &mut dyn FnMut(u64) -> u64) {
        while !self.pausing.load(Relaxed) {
            let number = self.claimed.fetch_add(1, Relaxed);
            if number >= self.chunks {
                return;
            }
            let elements = take(number);
            if pace.is_some_and(|pace| pace.is_due_after(elements * self.threads)) {
                self.pausing.store(true, Relaxed);
            }
        }
    }
}
