use super::svg::Svg;
use crate::explore::Scene;

/// Offset against time: a ramp is memory read in order, and a saw is memory read by jumps.
pub fn plot(scene: &Scene, step: usize, width: f64) -> Svg {
    let steps = &scene.trace.steps;
    let reads = steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.elements().first()?.offset)));
    plot_offsets(&Vec::from_iter(reads), step, steps.len().saturating_sub(1), width)
}

/// Each read is a step and an offset.
pub fn plot_offsets(reads: &[(usize, i64)], step: usize, last_step: usize, width: f64) -> Svg {
    const TOP: f64 = 17.0;
    const BOTTOM: f64 = 42.0;
    let (mut svg, reads) = (Svg { height: 48.0, ..Svg::default() }, || reads.iter().copied());
    let (low, high) = reads().fold((i64::MAX, 0), |(low, high), (_, offset)| (low.min(offset), high.max(offset)));
    let x = |at: usize| 5.0 + (width - 10.0) * at as f64 / last_step.max(1) as f64;
    let point = |(at, offset): (usize, i64)| {
        (x(at), BOTTOM - (BOTTOM - TOP) * (offset - low) as f64 / (high - low).max(1) as f64)
    };
    svg.text("l xs i3", (5.0, 9.0), "offset over time");
    svg.line("s ahead", reads().map(point));
    svg.line("s ink", reads().take_while(|read| read.0 <= step).map(point));
    svg.line("hair w", [(5.0, 46.0), (width - 5.0, 46.0)]);
    svg.line("s w ink", [(5.0, 46.0), (x(step), 46.0)]);
    let y = reads().take_while(|read| read.0 <= step).last().or(reads().next()).map_or(BOTTOM, |read| point(read).1);
    svg.line("s ink", [(x(step), y), (x(step), 46.0)]);
    svg.dot("now", (x(step), y), 5.0);
    svg
}
