//! `simd`: the loads into one vector of lanes, the lanes' states, and the fold or spill that ends them.

use stridelab::plan::VectorMethod;
use stridelab::trace::Step;
use stridelab::walk::{Combining, Element, Event, Reading, Running};

use super::parts::{loaded, pill, row_label};
use crate::explore::Moment;
use crate::pictures::svg::{Rect, Svg};
use crate::words::format;

const LABELS: f64 = 104.0;
const LOAD_ROWS: usize = 4;
const CELL: f64 = 30.0;
const LOADS_TOP: f64 = 20.0;
const LANES_TOP: f64 = LOADS_TOP + LOAD_ROWS as f64 * (CELL + 5.0) + 10.0;
const FOLD_TOP: f64 = LANES_TOP + CELL + 40.0;
const AFTER_TOP: f64 = FOLD_TOP + CELL + 14.0;

/// The latest vector loads into one vector of lanes, since it was last emptied. `is_its_own` knows a load by its first
/// element, and `empties` knows a combination by its first output.
fn loads<'a>(
    steps: &'a [Step],
    is_its_own: &dyn Fn(&Element) -> bool,
    empties: &dyn Fn(u64) -> bool,
) -> Vec<(&'a [Element], &'a [Running], Reading)> {
    let mut found = Vec::new();
    for step in steps.iter().rev() {
        match &step.event {
            Event::Read { how: how @ (Reading::Along { .. } | Reading::Across), elements, states }
                if is_its_own(&elements[0]) =>
            {
                found.insert(0, (elements.as_slice(), states.as_slice(), *how));
            }
            Event::Combine { outputs, .. } if empties(outputs[0]) && !found.is_empty() => break,
            Event::Chunk { .. } => break,
            _ => {}
        }
    }
    found
}

pub fn draw(svg: &mut Svg, moment: &Moment, method: &VectorMethod, width: f64) {
    let scene = &*moment.scene;
    let (steps, across) = (&scene.trace.steps[..=moment.index], !method.kernel.value.is_along());
    let pitch = ((width - LABELS) / 4.0).min(128.0);
    let column = |lane: usize, y: f64| Rect::new(LABELS + pitch * lane as f64 + 5.0, y, pitch - 13.0, CELL);
    svg.height = AFTER_TOP + CELL + 4.0;

    let vector_work = |step: &&Step| {
        matches!(
            step.event,
            Event::Chunk { .. }
                | Event::Combine { what: Combining::Lanes | Combining::Spill, .. }
                | Event::Read { how: Reading::Along { .. } | Reading::Across, .. }
        )
    };
    let latest = steps.iter().rev().find(vector_work).map(|step| &step.event);
    let is_now = latest.zip(moment.event()).is_some_and(|(latest, now)| std::ptr::eq(latest, now));
    let of_output = |output: u64| loads(steps, &|element| element.output == output, &|emptied| emptied == output);
    let (loads, outputs) = match latest {
        Some(Event::Read { elements, .. }) => {
            let row_stride = method.tile.row_stride(scene.plan.loops());
            let is_above = |element: &Element| {
                (elements[0].offset - element.offset).unsigned_abs().is_multiple_of(row_stride.unsigned_abs())
            };
            let loads = if method.kernel.value.is_mixed() {
                loads(steps, &is_above, &|_| true)
            } else {
                of_output(elements[0].output)
            };
            (loads, elements.iter().map(|element| element.output).collect())
        }
        // Lanes that are being sorted out come from several vectors.
        Some(Event::Combine { outputs, .. }) if method.kernel.value.is_mixed() => (Vec::new(), outputs.clone()),
        Some(Event::Combine { outputs, .. }) => (of_output(outputs[0]), outputs.clone()),
        _ => Default::default(),
    };
    let reading = is_now && matches!(latest, Some(Event::Read { .. }));
    for lane in 0..4 {
        let band = column(lane, 0.0);
        svg.rect("lane", Rect::new(band.x - 5.0, 0.0, band.width + 10.0, LANES_TOP + CELL + 6.0), 8.0);
        let name = match outputs.get(lane).filter(|_| across) {
            Some(&output) => {
                format!("{} {}", if pitch > 80.0 { "output" } else { "out" }, format::fitted(output as i64, 5))
            }
            None => format!("lane {lane}"),
        };
        svg.text("xs i3", (band.middle(), 13.0), name);
    }
    let skipped = loads.len().saturating_sub(LOAD_ROWS);
    for (row, (elements, ..)) in loads.iter().enumerate().skip(skipped) {
        let y = LOADS_TOP + (row - skipped) as f64 * (CELL + 5.0);
        let verb = if method.tile.lane_stride == 1 { "Load" } else { "Gather" };
        row_label(
            svg,
            y,
            format!("{verb} {}", row + 1),
            &format!("from offset {}", format::fitted(elements[0].offset, 5)),
        );
        for (lane, element) in elements.iter().enumerate() {
            loaded(svg, scene, column(lane, y), element.offset, reading && row + 1 == loads.len());
        }
    }

    let (name, states) = match (latest, loads.last()) {
        (Some(Event::Combine { parts, .. }), _) => ("Lanes".into(), parts.as_slice()),
        (_, Some((_, states, Reading::Along { accumulator }))) => (format!("Accumulator {accumulator}"), *states),
        (_, Some((_, states, _))) => ("Lanes".into(), *states),
        _ => ("Lanes".into(), [Running::Empty; 4].as_slice()),
    };
    let values_only = !across && scene.plan.job.recipe().fold.is_indexed();
    row_label(svg, LANES_TOP, name, &if values_only { "values, no indices".into() } else { scene.state_legend() });
    states.iter().enumerate().for_each(|(lane, &state)| pill(svg, scene, column(lane, LANES_TOP), state, false));

    row_label(
        svg,
        FOLD_TOP,
        if across { "Spill" } else { "Fold" },
        if across { "lane by lane" } else { "4 lanes into 1" },
    );
    let results = if let Some(Event::Combine { results, .. }) = latest { results.as_slice() } else { &[] };
    for lane in 0..states.len() {
        let to = if across {
            column(lane, FOLD_TOP)
        } else {
            Rect { x: column(0, 0.0).x + 1.5 * pitch, ..column(0, FOLD_TOP) }
        };
        svg.link(
            if results.is_empty() { "edge dash" } else { "s i2" },
            (column(lane, 0.0).middle(), LANES_TOP + CELL),
            (to.middle(), to.y),
        );
        match results.get(if across { lane } else { 0 }) {
            Some(&state) => pill(svg, scene, to, state, is_now),
            None => svg.rect("hollow", to, CELL / 2.0),
        }
    }
    scalar_work(svg, moment, width);
}

/// The last row: a tail element, or the second look at a winning block.
fn scalar_work(svg: &mut Svg, moment: &Moment, width: f64) {
    let Some(Event::Read { how: how @ (Reading::Tail | Reading::Rescan), elements, states }) = moment.event() else {
        return;
    };
    let (name, note) = if *how == Reading::Tail { ("Tail", "one at a time") } else { ("Rescan", "for the index") };
    row_label(svg, AFTER_TOP, name, note);
    let pitch = ((width - LABELS - 90.0) / elements.len() as f64).min(60.0);
    for (place, element) in elements.iter().enumerate() {
        let wins = *how == Reading::Tail
            || matches!(states[0], Running::Winner { index, .. } if index as u64 == element.index);
        let at = Rect::new(LABELS + pitch * place as f64, AFTER_TOP, pitch - 2.0, CELL);
        if pitch > 18.0 {
            loaded(svg, &moment.scene, at, element.offset, wins && !moment.scene.results_hidden);
        } else {
            svg.rect(if wins && !moment.scene.results_hidden { "now" } else { "cell" }, at, 2.0);
        }
    }
    pill(
        svg,
        &moment.scene,
        Rect::new(LABELS + pitch * elements.len() as f64 + 6.0, AFTER_TOP, 82.0, CELL),
        states[0],
        false,
    );
}
