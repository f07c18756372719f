//! What is said of a person's own loop: above it, and beside its lines.

use std::collections::BTreeMap;

use stridelab::code::ArrayId;
use stridelab::code::routine::Ending;

use super::tally::{Tally, verdict};
use crate::explore::Replay;
use crate::sentences::names::Said;
use crate::words::format::{counted, grouped, listed, separated, signed, value};
use crate::words::{Rich, rich, styled};

fn element(replay: &Replay, array: ArrayId, coordinates: &[u64]) -> Rich {
    let subject = replay.script.layout(array);
    let each = coordinates.iter().enumerate().map(|(axis, at)| styled(format!("m {}", subject.hue(axis)), at));
    rich![styled("m", format!("{}[", replay.name(array))), Rich::joined(each, ", "), styled("m", "]")]
}

/// `tally` is `None` while a worker is still counting.
pub fn headline(replay: &Replay, tally: Option<&Tally>) -> Said {
    let counted_whole = tally.and_then(|tally| tally.of_line(replay.run.routine.line));
    let verdict = counted_whole.map_or_else(
        || {
            if replay.is_whole() {
                verdict(&replay.script, replay.statement)
            } else {
                "Counting the whole run…".into()
            }
        },
        |it| it.verdict.clone(),
    );
    match (replay.now(), counted_whole) {
        (Some((access, site)), _) => {
            let own = site.array.map(|array| element(replay, array, &access.coordinates)).unwrap_or_default();
            let moved = match replay.latest(site.memory, replay.step - 1).map(|before| access.offset - before.offset) {
                None => format!(", in slot {}.", access.offset),
                Some(0) => ", in the same slot.".into(),
                Some(1) => ", in the next slot.".into(),
                Some(jump) => {
                    format!(", a jump of {} {}.", counted(jump.abs(), "slot"), if jump < 0 { "back" } else { "on" })
                }
            };
            let does = if site.is_write {
                format!("Your loop writes {} to ", value(access.value, 8))
            } else {
                "Your loop reads ".into()
            };
            (rich![does, own, moved], verdict.into())
        }
        _ if replay.has_ended() && replay.run.ending != Ending::Finished => (verdict.into(), landing(replay)),
        _ if replay.has_ended() && replay.difference().is_some() => {
            (verdict.into(), "That element is marked. Press Play to see how it came about.".into())
        }
        _ if replay.has_ended() => ("Your loop has ended.".into(), verdict.into()),
        _ if replay.script.assert_after(replay.statement).is_some_and(|assert| assert.raises()) => {
            (verdict.into(), "Press Play to see how that came about.".into())
        }
        _ if replay.run.steps.is_empty() => (verdict.into(), "It reads and writes no element.".into()),
        (_, Some(whole)) if whole.is_finished => {
            let many = |count: u64, one: &str, more: &str| {
                format!("{} {}", grouped(count), if count == 1 { one } else { more })
            };
            let (accesses, misses) =
                (many(whole.accesses, "time", "times"), many(whole.misses.iter().sum(), "miss", "misses"));
            (
                format!("Your loop goes to memory {accesses}, with {misses} of the cache.").into(),
                format!("{verdict} Press Play to walk it.").into(),
            )
        }
        _ => (
            verdict.into(),
            format!("Press Play to walk its first {} reads and writes.", grouped(replay.run.steps.len() as u64)).into(),
        ),
    }
}

fn landing(replay: &Replay) -> Rich {
    let Some((array, slot)) = replay.landing() else { return Rich::default() };
    let own = replay.script.array(array);
    let length = replay.script.program.buffers[own.buffer].length;
    let what = match own.view.elements_at(slot, 1).and_then(|mut found| found.pop()) {
        _ if slot as u64 >= length => format!("outside the {} of the buffer", counted(length, "slot")).into(),
        Some(coordinates) => rich!["which is ", element(replay, array, &coordinates)],
        None => format!("which is no part of {}", replay.name(array)).into(),
    };
    rich![format!("With no check it would have landed on slot {}, ", signed(slot)), what, "."]
}

/// The line in hand, and the values to show beside each line.
pub fn live_values(replay: &Replay) -> (Option<usize>, BTreeMap<usize, String>) {
    let (routine, mut beside) = (&replay.run.routine, BTreeMap::<usize, Vec<String>>::new());
    let (line, variables, items) = match (replay.now(), &replay.run.ending) {
        (Some((access, site)), _) => (Some(site.line), &access.variables, access.listed.as_slice()),
        (_, Ending::Fault(fault, _)) if replay.has_ended() => {
            (Some(routine.faults[*fault].line), &replay.run.variables, &[][..])
        }
        _ => return (None, BTreeMap::new()),
    };
    for (variable, held) in routine.variables.iter().zip(variables) {
        if let (Some(&first), Some(held)) = (variable.lines.first(), held) {
            beside.entry(first).or_default().push(format!("{} = {}", variable.name, value(*held, 8)));
        }
    }
    for list in &routine.lists {
        if let (Some(&first), Some(held)) = (list.lines.first(), items.get(list.slots.clone())) {
            beside.entry(first).or_default().push(format!("{} = [{}]", list.name, listed(held)));
        }
    }
    if let Some((access, site)) = replay.now() {
        beside.entry(site.line).or_default().push(format!(
            "{} {}",
            if site.is_write { "writes" } else { "reads" },
            value(access.value, 8)
        ));
    }
    (line, beside.into_iter().map(|(line, all)| (line, separated(all, ", "))).collect())
}

/// A bar for each loop, and a remark on them.
pub fn whole_run(tally: &Tally) -> (Vec<(String, [u64; 3])>, String) {
    const MOST_BARS: usize = 6;
    let bars = tally.loops.iter().take(MOST_BARS).map(|own| (format!("line {}", own.line), own.misses)).collect();
    let [_, capacity, conflict] = [0, 1, 2].map(|kind| tally.loops.iter().map(|own| own.misses[kind]).sum::<u64>());
    let remark = match tally.loops.iter().find(|own| !own.is_finished) {
        Some(own) => format!("The count stops after {} reads and writes.", grouped(own.accesses)),
        None if capacity + conflict == 0 => "Every miss is a first touch, so no order of these loops has fewer.".into(),
        None if conflict > capacity => {
            "Beyond first touches, most are conflicts: try tiles, or rows of another length.".into()
        }
        None => "Only first touches cannot be helped. Try the loops in another order, or in tiles that fit the cache."
            .into(),
    };
    (bars, remark)
}

pub fn arrays_note(replay: &Replay) -> String {
    let mut buffers = replay.run.routine.memories.iter().filter_map(|memory| memory.buffer);
    let is_random = buffers.any(|buffer| replay.script.program.buffers[buffer].is_random);
    format!(
        "tinted cells have been read or written{}",
        if is_random { "; random values are seeded stand-ins" } else { "" }
    )
}
