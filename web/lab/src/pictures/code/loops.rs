//! A person's own loop: its arrays, the memory that it is in, and its offsets over time.

use stridelab::code::ArrayId;

use super::ribbon;
use crate::explore::Replay;
use crate::pictures::grid::{DIGIT, Grid, lay_out};
use crate::pictures::look::Look;
use crate::pictures::svg::{Rect, Svg};
use crate::pictures::timeline::plot_offsets;
use crate::pictures::tracks::Wanted;
use crate::words::format::{fitted, value, with_sign};

const TITLE: f64 = 22.0;
const BETWEEN: f64 = 24.0;
const HOPS: f64 = 48.0;

/// The memory and the slot to look at: that of this step, or at the end what has gone wrong.
fn focus(replay: &Replay) -> Option<(usize, i64)> {
    let memory_of =
        |array| replay.run.routine.memories.iter().position(|it| it.buffer == Some(replay.script.array(array).buffer));
    let landing = replay.landing().and_then(|(array, slot)| Some((memory_of(array)?, slot)));
    let at_the_end = landing.or(replay.difference()).filter(|_| replay.has_ended());
    replay.now().map(|(access, site)| (site.memory, access.offset)).or(at_the_end)
}

fn look(replay: &Replay, memory: usize, slot: i64) -> Look {
    let visited = replay.visited.contains(&(memory, slot));
    Look { now: focus(replay) == Some((memory, slot)), shares_output: visited, visited, ..Look::default() }
}

fn cell_width(replay: &Replay, memory: usize) -> f64 {
    let (last, sites) = (replay.run.routine.memories[memory].length as i64 - 1, &replay.run.routine.sites);
    let seen = replay.run.steps.iter().filter(|access| sites[access.site].memory == memory).map(|access| access.value);
    let values = seen.rev().take(64).chain(replay.values(memory)(last));
    values.map(|it| value(it, 6).chars().count()).max().unwrap_or(1) as f64 * DIGIT + 6.0
}

/// Arrays of several axes go two abreast where there is room.
pub fn arrays(replay: &Replay, width: f64, short: bool) -> Svg {
    let (mut svg, mut all) = (Svg::default(), replay.arrays());
    all.retain(|&(array, _)| replay.script.array(array).view.count() > 0);
    let is_tall = |array: ArrayId| replay.script.array(array).view.rank() > 1;
    for row in all.chunk_by(|a, b| is_tall(a.0) && is_tall(b.0) && width > 470.0).flat_map(|run| run.chunks(2)) {
        let (top, share) =
            (if svg.shapes.is_empty() { 0.0 } else { svg.height + 8.0 }, (width + BETWEEN) / row.len() as f64);
        for (place, &(own, memory)) in row.iter().enumerate() {
            svg.place((place as f64 * share, top), array(replay, own, memory, (share - BETWEEN, short)));
        }
    }
    svg
}

fn array(replay: &Replay, array: ArrayId, memory: usize, room: (f64, bool)) -> Svg {
    let (subject, view, values) =
        (replay.script.layout(array), &replay.script.array(array).view, replay.values(memory));
    let slot = focus(replay)
        .filter(|it| it.0 == memory)
        .map(|it| it.1)
        .or(replay.latest(memory, replay.step).map(|it| it.offset));
    let own = replay
        .now()
        .filter(|(_, site)| site.array.is_some_and(|it| replay.is_same(it, array)))
        .map(|it| it.0.coordinates.clone());
    let cursor = own.or(slot.and_then(|slot| view.elements_at(slot, 1)?.pop())).unwrap_or(vec![0; view.rank()]);
    let wanted = cursor.iter().map(|&at| Wanted::around(at, [])).collect();
    let grid = Grid {
        subject: &subject,
        wanted,
        lit: cursor,
        least_cell_width: cell_width(replay, memory),
        scale: if room.1 { 1.0 } else { 1.3 },
    };
    let mut svg = Svg { height: TITLE, ..Svg::default() };
    svg.text("l m md b", (0.0, 14.0), replay.name(array));
    let hue = subject.axes.len().checked_sub(1).map_or("neutral".into(), |last| subject.hue(last));
    lay_out(&mut svg, &grid, room, &mut |svg, coordinates, at| {
        let slot = view.offset_of(coordinates);
        let text = values(slot).map_or(String::new(), |held| value(held, (at.width / DIGIT) as usize));
        look(replay, memory, slot).draw(svg, at, &hue, text);
    });
    svg
}

/// The name of the buffer that `memory` draws.
pub fn memory_name(replay: &Replay) -> String {
    replay
        .cache_view()
        .buffers
        .get(memory_in_hand(replay))
        .map_or(String::new(), |(name, _)| format!("the buffer of {name}"))
}

fn memory_in_hand(replay: &Replay) -> usize {
    focus(replay).map_or(replay.arrays().first().map_or(1, |first| first.1), |(memory, _)| memory)
}

pub fn memory(replay: &Replay, width: f64) -> Svg {
    let (mut svg, memory) = (Svg::default(), memory_in_hand(replay));
    let Some(length) = replay.run.routine.memories.get(memory).map(|it| it.length as i64).filter(|&it| it > 0) else {
        return svg;
    };
    let (slot, values) = (focus(replay).map(|it| it.1), replay.values(memory));
    let before = replay
        .latest(memory, replay.step.saturating_sub(1))
        .map(|access| access.offset)
        .filter(|_| replay.difference().is_none() || !replay.has_ended());
    // A slot outside the buffer gets a cell at the end that it lies beyond.
    let outside = slot.filter(|slot| !(0..length).contains(slot));
    let (room, left) =
        (width - if outside.is_some() { 76.0 } else { 0.0 }, if outside.is_some_and(|it| it < 0) { 76.0 } else { 0.0 });
    let wanted: Vec<_> =
        slot.map(|slot| slot.clamp(0, length - 1)).into_iter().chain(before).chain([0, length - 1]).collect();
    let least = cell_width(replay, memory).max(fitted(length, 6).len() as f64 * 6.2 + 8.0).max(26.0);
    let mut cells = ribbon::cells(&mut svg, length, &wanted, Rect::new(left, HOPS, room, 0.0), least);
    let end = if left > 0.0 { 0.0 } else { cells.last().map_or(room, |last| last.1.right()) + 16.0 };
    cells.extend(outside.map(|slot| (slot, Rect::new(end, HOPS, 60.0, ribbon::HEIGHT))));
    cells.iter_mut().for_each(|(_, at)| at.height = 28.0);
    for &(slot, at) in &cells {
        let text = values(slot)
            .filter(|_| Some(slot) != outside)
            .map_or("?".into(), |held| value(held, (at.width / DIGIT) as usize));
        look(replay, memory, slot).draw(&mut svg, at, "neutral", text);
        svg.text("m tiny i3", (at.middle(), at.bottom() + 13.0), fitted(slot, 6));
    }
    let find = |slot: Option<i64>| cells.iter().find(|cell| Some(cell.0) == slot).copied();
    if let (Some(from), Some(to), true) = (find(before), find(slot), before != slot) {
        let lift = (13.0 + (to.1.x - from.1.x).abs() / 8.0).min(26.0);
        svg.hop("ink", (from.1.middle(), HOPS - 2.0), (to.1.middle(), HOPS - 2.0), lift);
        svg.text(
            "m halo",
            ((from.1.middle() + to.1.middle()) / 2.0, HOPS - lift - 10.0),
            with_sign(to.0.saturating_sub(from.0)),
        );
    }
    svg.height = HOPS + 46.0;
    svg
}

/// That of the largest array.
pub fn plot(replay: &Replay, width: f64) -> Svg {
    let routine = &replay.run.routine;
    let memory = (1..routine.memories.len()).rev().max_by_key(|&memory| routine.memories[memory].length);
    let own = replay.run.steps.iter().zip(1..).filter(|(access, _)| Some(routine.sites[access.site].memory) == memory);
    plot_offsets(
        &Vec::from_iter(own.map(|(access, step)| (step, access.offset))),
        replay.step,
        replay.last_step(),
        width,
    )
}
