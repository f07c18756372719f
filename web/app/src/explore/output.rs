//! The outputs, drawn under the array.

use super::Moment;
use super::pointing::{Focus, Pointer};
use super::tracks::window;
use crate::draw::{Rect, Rich, Svg, rich, styled};

const LABEL: f64 = 52.0;
const CELL: f64 = 28.0;
const FUNNEL: f64 = 20.0;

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
            svg.text("i3", (at.middle(), at.bottom() + 17.0), caption(moment, output));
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
    let outputs = scene.problem.outputs;
    svg.text("l b", (0.0, y + 18.0), "Output");
    svg.height += CELL + 36.0;
    if outputs == 0 {
        return svg.text("l i3", (LABEL, y + 18.0), "There are none.");
    }
    let pitch = (scene.place(false, outputs - 1).length() as f64 * 6.7 + 12.0).max(48.0);
    let fitting = ((width - LABEL) / pitch) as u64;
    let shown = if outputs <= fitting { outputs } else { (((width - LABEL - 32.0) / pitch) as u64).max(1) };
    let anchor = focus.anchor.map(|spot| spot.output).or(moment.outputs().first().copied()).unwrap_or(0);
    let mut x = LABEL;
    for output in window(outputs, shown, anchor) {
        let Some(output) = output else {
            svg.text("i3", (x + 7.0, y + 18.0), "…");
            x += 16.0;
            continue;
        };
        let at = Rect::new(x, y, pitch - 2.0, CELL);
        cell(svg, moment, focus, output, at);
        svg.text("m xs i3", (at.middle(), at.bottom() + 13.0), scene.place(false, output));
        x += pitch;
    }
    focused_caption(svg, moment, focus);
}

fn cell(svg: &mut Svg, moment: &Moment, focus: &Focus, output: u64, at: Rect) {
    let scene = &moment.scene;
    let written = moment.written.get(&output);
    let just_written =
        matches!(moment.event(), Some(stridelab::internals::Event::Write { outputs, .. }) if outputs.contains(&output));
    let (fill, ink) = match () {
        () if just_written => ("now".into(), "on"),
        () if focus.outputs.contains(&output) => (format!("{} tint2", scene.output_hue()), "ink"),
        () => ("cell".into(), if written.is_some() { "ink" } else { "i3" }),
    };
    let text = written.map_or("–".into(), |&value| scene.result(value, (at.width / 7.6) as usize));
    Pointer::Output(output).target(svg, |svg| {
        svg.rect(&fill, at, 4.0);
        svg.text(&format!("m b {ink}"), (at.middle(), at.baseline()), text);
    });
}

fn focused_caption(svg: &mut Svg, moment: &Moment, focus: &Focus) {
    if let Some(&output) = focus.outputs.first() {
        svg.text("l i3", (LABEL, svg.height - 5.0), rich![format!("output {output}: "), caption(moment, output)]);
    }
}

fn caption(moment: &Moment, output: u64) -> Rich {
    let (scene, written) = (&moment.scene, moment.written.get(&output));
    let lead = if written.is_some() { "" } else { "so far " };
    match (moment.leader(output), written, moment.running.get(&output)) {
        (Some(index), ..) => {
            let offset = scene.problem.view.offset_of(&scene.problem.coordinates(output, index));
            rich![lead, styled("m ink", scene.element(offset, 8)), " at ", scene.place(true, index)]
        }
        (_, Some(&value), _) => rich![format!("{} is ", scene.subject.op), styled("m ink", scene.result(value, 10))],
        (_, _, Some(&state)) => rich![scene.state_name(), " so far ", styled("m ink", scene.brief(state, 10).0)],
        _ if moment.visited.range((output, 0)..(output + 1, 0)).next().is_some() => "under way".into(),
        _ => "waiting".into(),
    }
}
