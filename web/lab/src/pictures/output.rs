//! The outputs, drawn under the array.

use stridelab::walk::Event;

use super::svg::{Rect, Svg};
use super::tracks::{Wanted, window_over};
use crate::explore::{Focus, Moment, Pointer, Scene};
use crate::sentences::captions::{output_caption, output_label};
use crate::words::rich;

const LABEL: f64 = 52.0;
const CELL: f64 = 28.0;
const FUNNEL: f64 = 20.0;
/// The box for the unused slots between two outputs.
const GAP: f64 = 30.0;
const DIGIT: f64 = 7.2;
/// What keeps a result clear of its neighbours.
const PADDING: f64 = 6.0;

/// The width of a cell that can show any of the scene's results.
pub fn least_width(scene: &Scene) -> f64 {
    scene.longest_result as f64 * DIGIT + PADDING
}

/// Each group is an output, and where its elements start and end.
pub fn under_groups(svg: &mut Svg, moment: &Moment, focus: &Focus, groups: &[(u64, f64, f64)]) {
    let y = svg.height + FUNNEL;
    let roomy = groups.iter().all(|(_, from, to)| to - from >= 150.0);
    svg.text("l b", (0.0, y + 18.0), "Output");
    for &(output, from, to) in groups {
        let width = (to - from).min(64.0);
        let at = Rect::new((from + to - width) / 2.0, y, width, CELL);
        let class =
            if focus.outputs.contains(&output) { format!("{} tint", moment.scene.output_hue()) } else { "lane".into() };
        let neck = Rect::new(at.x + 5.0, y, width - 10.0, 0.0);
        svg.flow(&class, Rect::new(from + 1.0, svg.height + 2.0, to - from - 2.0, 0.0), neck);
        cell(svg, moment, focus, output, at);
        if roomy {
            svg.text("i3", (at.middle(), at.bottom() + 17.0), output_caption(moment, output));
        }
    }
    svg.height = y + CELL + 22.0;
    if !roomy {
        focused_caption(svg, moment, focus);
    }
}

/// The outputs in C order, in one row that follows the cursor.
pub fn strip(svg: &mut Svg, moment: &Moment, focus: &Focus, width: f64) {
    let (scene, y) = (&moment.scene, svg.height);
    let outputs = scene.plan.job.outputs;
    svg.text("l b", (0.0, y + 18.0), "Output");
    svg.height += CELL + 36.0;
    if outputs == 0 {
        return svg.text("l i3", (LABEL, y + 18.0), "There are none.");
    }
    let pitch = (scene.place(false, outputs - 1).length() as f64 * 6.7 + 12.0).max(48.0).max(least_width(scene) + 2.0);
    let gap = if scene.output_gap() > 0 { GAP } else { 0.0 };
    let (cell_width, pitch) = (pitch - 2.0, pitch + gap);
    let fitting = ((width - LABEL) / pitch) as u64;
    let shown = if outputs <= fitting { outputs } else { (((width - LABEL - 32.0) / pitch) as u64).max(1) };
    let anchor = focus.anchor.map(|element| element.output).or(moment.outputs().first().copied()).unwrap_or(0);
    let mut x = LABEL;
    for output in window_over(outputs, shown, Wanted::around(anchor, moment.outputs())) {
        let Some(output) = output else {
            svg.text("i3", (x + 7.0, y + 18.0), "…");
            x += 16.0;
            continue;
        };
        let at = Rect::new(x, y, cell_width, CELL);
        cell(svg, moment, focus, output, at);
        svg.text("m xs i3", (at.middle(), at.bottom() + 13.0), scene.place(false, output));
        if gap > 0.0 && output + 1 < outputs {
            let unused = Rect::new(at.right() + 2.0, y, gap - 2.0, CELL);
            svg.rect("hollow", unused, 4.0);
            svg.text("m xs i3", (unused.middle(), unused.baseline()), format!("×{}", scene.output_gap()));
        }
        x += pitch;
    }
    focused_caption(svg, moment, focus);
}

fn cell(svg: &mut Svg, moment: &Moment, focus: &Focus, output: u64, at: Rect) {
    let scene = &moment.scene;
    let written = moment.written.get(&output);
    let just_written = matches!(moment.event(), Some(Event::Write { outputs, .. }) if outputs.contains(&output));
    let (fill, ink) = match () {
        () if just_written => ("now".into(), "on"),
        () if focus.outputs.contains(&output) => (format!("{} tint2", scene.output_hue()), "ink"),
        () => ("cell".into(), if written.is_some() { "ink" } else { "i3" }),
    };
    let text =
        written.map_or("–".into(), |&value| scene.result(value, (((at.width - PADDING) / DIGIT) as usize).max(4)));
    svg.target(Pointer::Output(output), |svg| {
        svg.rect(&fill, at, 4.0);
        svg.text(&format!("m b {ink}"), (at.middle(), at.baseline()), text);
    });
    if let Some(from) = svg.current.filter(|_| matches!(moment.now(), [only] if only.output == output)) {
        svg.fly("now", from, at);
    }
}

fn focused_caption(svg: &mut Svg, moment: &Moment, focus: &Focus) {
    if let Some(&output) = focus.outputs.first() {
        svg.text(
            "l i3",
            (LABEL, svg.height - 5.0),
            rich![output_label(&moment.scene, output), ": ", output_caption(moment, output)],
        );
    }
}
