use super::step::Step;
use crate::walk::{Combining, Event};

/// Hands each chunk to whichever thread is free first, as the shared counter does, and sorts the steps by time.
/// A merge also waits for the merge before it.
pub fn side_by_side(steps: &mut [Step], threads: u64) {
    let mut free_at = vec![0; threads as usize];
    let (mut thread, mut merged_at) = (0, 0);
    for step in steps.iter_mut() {
        match step.event {
            Event::Chunk { .. } => thread = (0..free_at.len()).min_by_key(|&thread| free_at[thread]).unwrap_or(0),
            Event::Combine { what: Combining::Chunks { .. }, .. } => {
                free_at[thread] = free_at[thread].max(merged_at);
                merged_at = free_at[thread] + 1;
            }
            _ => {}
        }
        (step.thread, step.tick) = (thread as u64, free_at[thread]);
        free_at[thread] += 1;
    }
    steps.sort_by_key(|step| (step.tick, step.thread));
}
