//! `simd`: the loads into one vector of lanes, the lanes' states, and the fold or spill that ends them.

use stridelab::internals::{Combining, Direction, Event, Reading, Running, Spot, Step, StridelabPlan};

use super::{loaded, pill, row_label};
use crate::draw::{Rect, Svg, format};
use crate::explore::Moment;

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
    is_its_own: &dyn Fn(&Spot) -> bool,
    empties: &dyn Fn(u64) -> bool,
) -> Vec<(&'a [Spot], &'a [Running], Reading)> {
    let mut found = Vec::new();
    for step in steps.iter().rev() {
        match &step.event {
            Event::Read { how: how @ (Reading::Along { .. } | Reading::Across), spots, states }
                if is_its_own(&spots[0]) =>
            {
                found.insert(0, (spots.as_slice(), states.as_slice(), *how));
            }
            Event::Combine { outputs, .. } if empties(outputs[0]) && !found.is_empty() => break,
            Event::Piece { .. } => break,
            _ => {}
        }
    }
    found
}

pub fn draw(svg: &mut Svg, moment: &Moment, plan: &StridelabPlan, width: f64) {
    let scene = &*moment.scene;
    let (steps, across) = (&scene.trace.steps[..=moment.index], plan.tiling.direction.value == Direction::Across);
    let pitch = ((width - LABELS) / 4.0).min(128.0);
    let column = |lane: usize, y: f64| Rect::new(LABELS + pitch * lane as f64 + 5.0, y, pitch - 13.0, CELL);
    svg.height = AFTER_TOP + CELL + 4.0;

    let vector_work = |step: &&Step| {
        matches!(
            step.event,
            Event::Piece { .. }
                | Event::Combine { what: Combining::Lanes | Combining::Spill, .. }
                | Event::Read { how: Reading::Along { .. } | Reading::Across, .. }
        )
    };
    let latest = steps.iter().rev().find(vector_work).map(|step| &step.event);
    let is_now = latest.zip(moment.event()).is_some_and(|(latest, now)| std::ptr::eq(latest, now));
    let of_output = |output: u64| loads(steps, &|spot| spot.output == output, &|emptied| emptied == output);
    let (loads, outputs) = match latest {
        Some(Event::Read { spots, .. }) => {
            let (tiling, loops) = (&plan.tiling, scene.loops());
            let row_stride = tiling.rows.map_or(tiling.width(loops) as i64, |place| loops[place].stride);
            let is_above =
                |spot: &Spot| (spots[0].offset - spot.offset).unsigned_abs().is_multiple_of(row_stride.unsigned_abs());
            let loads = if tiling.mixed { loads(steps, &is_above, &|_| true) } else { of_output(spots[0].output) };
            (loads, spots.iter().map(|spot| spot.output).collect())
        }
        // Lanes that are being sorted out come from several vectors.
        Some(Event::Combine { outputs, .. }) if plan.tiling.mixed => (Vec::new(), outputs.clone()),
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
    for (row, (spots, ..)) in loads.iter().enumerate().skip(skipped) {
        let y = LOADS_TOP + (row - skipped) as f64 * (CELL + 5.0);
        let verb = if plan.tiling.lane_stride == 1 { "Load" } else { "Gather" };
        row_label(
            svg,
            y,
            format!("{verb} {}", row + 1),
            &format!("from offset {}", format::fitted(spots[0].offset, 5)),
        );
        for (lane, spot) in spots.iter().enumerate() {
            loaded(svg, scene, column(lane, y), spot.offset, reading && row + 1 == loads.len());
        }
    }

    let (name, states) = match (latest, loads.last()) {
        (Some(Event::Combine { parts, .. }), _) => ("Lanes".into(), parts.as_slice()),
        (_, Some((_, states, Reading::Along { accumulator }))) => (format!("Accumulator {accumulator}"), *states),
        (_, Some((_, states, _))) => ("Lanes".into(), *states),
        _ => ("Lanes".into(), [Running::Empty; 4].as_slice()),
    };
    let values_only = !across && scene.problem.recipe().fold.is_indexed();
    row_label(svg, LANES_TOP, name, if values_only { "values, no indices" } else { scene.state_legend() });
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
    let Some(Event::Read { how: how @ (Reading::Tail | Reading::Rescan), spots, states }) = moment.event() else {
        return;
    };
    let (name, note) = if *how == Reading::Tail { ("Tail", "one at a time") } else { ("Rescan", "for the index") };
    row_label(svg, AFTER_TOP, name, note);
    let pitch = ((width - LABELS - 90.0) / spots.len() as f64).min(60.0);
    for (place, spot) in spots.iter().enumerate() {
        let wins =
            *how == Reading::Tail || matches!(states[0], Running::Winner { index, .. } if index as u64 == spot.index);
        let at = Rect::new(LABELS + pitch * place as f64, AFTER_TOP, pitch - 2.0, CELL);
        if pitch > 18.0 {
            loaded(svg, &moment.scene, at, spot.offset, wins && !moment.scene.results_hidden);
        } else {
            svg.rect(if wins && !moment.scene.results_hidden { "now" } else { "cell" }, at, 2.0);
        }
    }
    pill(
        svg,
        &moment.scene,
        Rect::new(LABELS + pitch * spots.len() as f64 + 6.0, AFTER_TOP, 82.0, CELL),
        states[0],
        false,
    );
}
