//! `threads`: each thread's pieces in its own lane of a timeline, and the partial results merging in order.

use stridelab::plan::VectorMethod;
use stridelab::walk::{Combining, Event, Running};

use super::parts::{pill, row_label};
use crate::explore::Moment;
use crate::pictures::svg::{Rect, Svg};
use crate::words::format;

const LABELS: f64 = 76.0;
/// The ticks on one page of the timeline.
const PAGE: usize = 60;
const CELL: f64 = 30.0;

pub fn draw(svg: &mut Svg, moment: &Moment, method: &VectorMethod, width: f64) {
    let (scene, Some(now)) = (&*moment.scene, moment.step()) else { return };
    let steps = &scene.trace.steps;
    let threads = method.threads.value;
    let row = if threads > 4 { 28.0 } else { 48.0 };
    let ticks = (steps[steps.len() - 1].tick + 1).min(PAGE);
    let (first, pitch) = (now.tick / PAGE * PAGE, (width - LABELS) / ticks as f64);
    let x = |tick: usize| LABELS + pitch * (tick - first) as f64;
    let on_page = |at: &usize| (first..first + PAGE).contains(&steps[*at].tick);
    for thread in 0..threads {
        let y = 6.0 + row * thread as f64;
        svg.text(
            if thread == now.thread { "l b" } else { "l i3" },
            (0.0, y + row / 2.0 + 2.0),
            format!("Thread {thread}"),
        );
        svg.rect("lane", Rect::new(LABELS, y, width - LABELS, row - 4.0), 4.0);
        let own: Vec<usize> = (0..steps.len()).filter(|&at| steps[at].thread == thread).filter(on_page).collect();
        for piece in own.chunk_by(|&a, &b| steps[a].group == steps[b].group) {
            let (from, to) = (x(steps[piece[0]].tick), x(steps[piece[piece.len() - 1]].tick + 1));
            let started = piece[0] <= moment.index;
            svg.rect(
                &if started { format!("{} tint", scene.output_hue()) } else { "cell".into() },
                Rect::new(from, y, to - from - 2.0, row - 4.0),
                4.0,
            );
            for &at in piece {
                let tall = !matches!(
                    steps[at].event,
                    Event::Read { .. }
                        | Event::Combine { what: Combining::Lanes | Combining::Spill, .. }
                        | Event::Chunk { .. }
                );
                let height = if tall || at == moment.index { (row - 20.0).min(22.0) } else { row / 5.0 };
                let class = if at == moment.index {
                    "now"
                } else if at < moment.index {
                    "bar"
                } else {
                    "bar3"
                };
                svg.rect(
                    class,
                    Rect::new(x(steps[at].tick) + 1.0, y + row - 6.0 - height, (pitch - 4.0).max(2.0), height),
                    2.0,
                );
            }
            if to - from > 16.0 {
                let name = if to - from > 56.0 { "piece " } else { "" };
                svg.text(
                    if started { "l xs b" } else { "l xs i3" },
                    (from + 4.0, y + 11.0),
                    format!("{name}{}", steps[piece[0]].group),
                );
            }
        }
    }
    let y = 6.0 + row * threads as f64;
    svg.text(
        "l xs i3",
        (LABELS, y + 10.0),
        if width > 480.0 {
            "Time runs to the right. A tall mark is a merge or a write."
        } else {
            "Tall marks merge or write."
        },
    );
    svg.height = y + 26.0 + 2.0 * CELL + 26.0;
    merges(svg, moment, method, (y + 26.0, width));
}

/// For the first output of the piece in hand: each piece's partial result, and the total after it has joined.
fn merges(svg: &mut Svg, moment: &Moment, method: &VectorMethod, (y, width): (f64, f64)) {
    let (scene, splits) = (&*moment.scene, method.grid.splits);
    if splits == 1 {
        return svg.text("l i2", (0.0, y + 17.0), "No two pieces share an output, so nothing is merged.");
    }
    let current = moment.step().map_or(0, |step| step.group);
    let merged = |wanted: u64| -> Option<(Running, Running, bool)> {
        scene.trace.steps[..=moment.index].iter().enumerate().find_map(|(at, step)| match &step.event {
            Event::Combine { what: Combining::Chunks { chunk }, parts, results, .. } if *chunk == wanted => {
                Some((parts[0], results[0], at == moment.index))
            }
            _ => None,
        })
    };
    let shown = splits.min(((width - LABELS) / 70.0) as u64).max(1);
    let (first_split, pitch) = (current / splits * splits, ((width - LABELS) / shown as f64).min(110.0));
    let first = first_split + (current - first_split) / shown * shown;
    let lower = y + CELL + 22.0;
    row_label(svg, y, "Partials", &scene.state_name());
    row_label(svg, lower, "Merged", "in order");
    for piece in first..(first + shown).min(first_split + splits) {
        let part = Rect::new(LABELS + pitch * (piece - first) as f64, y, pitch - 12.0, CELL);
        let total = Rect { y: lower, ..part };
        let class = if merged(piece).is_some() { "s i2" } else { "edge dash" };
        svg.line(class, [(part.middle(), part.bottom()), (part.middle(), lower)]);
        if piece > first {
            svg.line(class, [(total.x - 12.0, lower + CELL / 2.0), (total.x, lower + CELL / 2.0)]);
        }
        if let Some((partial, so_far, now)) = merged(piece) {
            pill(svg, scene, part, partial, false);
            pill(svg, scene, total, so_far, now);
        } else {
            [part, total].into_iter().for_each(|at| svg.rect("hollow", at, CELL / 2.0));
            svg.text("xs i3", (part.middle(), part.baseline()), format!("piece {}", format::fitted(piece as i64, 3)));
        }
    }
}
