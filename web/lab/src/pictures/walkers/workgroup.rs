//! `webgpu`: one workgroup's invocations side by side, from their loads down through the tree.

use stridelab::plan::{Dispatch, GpuKernel};
use stridelab::trace::Step;
use stridelab::walk::{Combining, Event, Running};

use super::parts::{loaded, pill, row_label};
use crate::explore::Moment;
use crate::pictures::svg::{Rect, Svg};
use crate::pictures::tracks::window;
use crate::words::format;

const CELL: f64 = 30.0;
const LOAD_ROWS: usize = 3;
const LEVEL: f64 = 66.0;

fn starts_workgroup(step: &Step) -> bool {
    matches!(step.event, Event::Workgroup { .. })
}

struct Columns {
    left: f64,
    pitch: f64,
}

impl Columns {
    fn at(&self, invocation: usize, y: f64) -> Rect {
        let margin = if self.pitch > 60.0 { 6.0 } else { 2.0 };
        Rect::new(self.left + self.pitch * invocation as f64 + margin, y, self.pitch - 2.0 * margin - 2.0, CELL)
    }
}

pub fn draw(svg: &mut Svg, moment: &Moment, dispatch: &Dispatch, width: f64) {
    let (scene, (pass, second_pass)) = (&*moment.scene, moment.current_pass(dispatch));
    let steps = &scene.trace.steps;
    let start = steps[..=moment.index].iter().rposition(starts_workgroup).unwrap_or(0);
    let end = (start + 1..steps.len()).find(|&at| starts_workgroup(&steps[at])).unwrap_or(steps.len());
    let is_level = |at: &usize| matches!(steps[*at].event, Event::Combine { what: Combining::Tree { .. }, .. });
    let levels: Vec<usize> = (start..end).filter(is_level).collect();
    let loads: Vec<usize> = (start..end).filter(|at| !steps[*at].invocations.is_empty() && !is_level(at)).collect();
    let invocations = (pass.teams_per_group * pass.team_size) as usize;
    let left = if width < 420.0 { 62.0 } else { 104.0 };
    let columns = Columns { left, pitch: ((width - left) / invocations as f64).min(110.0) };
    let note = |text: &str| if width < 420.0 { String::new() } else { text.to_owned() };

    let top = overview(svg, moment, dispatch, second_pass, width) + 8.0;
    let done = loads.iter().filter(|&&at| at <= moment.index).count();
    let skipped = done.saturating_sub(LOAD_ROWS);
    let own_top = top + 20.0 + loads.len().min(LOAD_ROWS) as f64 * (CELL + 5.0) + 8.0;
    svg.height = own_top + LEVEL * levels.len() as f64 + CELL + 4.0;
    for (team, member) in
        (0..pass.teams_per_group).flat_map(|team| (0..pass.team_size).map(move |member| (team, member)))
    {
        let band = columns.at(pass.invocation(team, member) as usize, top);
        svg.rect(
            "lane",
            Rect::new(band.middle() - columns.pitch / 2.0 + 1.0, top, columns.pitch - 2.0, own_top + CELL + 6.0 - top),
            8.0,
        );
        let name = if pass.teams_per_group > 1 && columns.pitch > 70.0 {
            format!("team {team}, t = {member}")
        } else {
            format!("t = {member}")
        };
        svg.text("xs i3", (band.middle(), top + 13.0), name);
    }

    let mut states = vec![Running::Empty; invocations];
    for (row, &at) in loads.iter().enumerate() {
        let (step, y) = (&steps[at], top + 20.0 + row.saturating_sub(skipped) as f64 * (CELL + 5.0));
        let visible = (skipped..skipped + LOAD_ROWS).contains(&row);
        if visible {
            row_label(svg, y, format!("Load {}", row + 1), &note(if row == 0 { "" } else { "one grid stride on" }));
        }
        for (place, &cell) in step.invocations.iter().enumerate() {
            match &step.event {
                _ if at > moment.index && visible => svg.rect("hollow", columns.at(cell, y), 4.0),
                Event::Read { elements, states: after, .. } if at <= moment.index => {
                    states[cell] = after[place];
                    visible
                        .then(|| loaded(svg, scene, columns.at(cell, y), elements[place].offset, at == moment.index));
                }
                Event::Combine { parts, results, .. } if at <= moment.index => {
                    states[cell] = results[place];
                    visible.then(|| pill(svg, scene, columns.at(cell, y), parts[place], at == moment.index));
                }
                _ => {}
            }
        }
    }
    row_label(svg, own_top, "Own", &note(&scene.state_legend()));
    states.iter().enumerate().for_each(|(cell, &state)| pill(svg, scene, columns.at(cell, own_top), state, false));

    let spacing = if pass.kernel == GpuKernel::Rows { 1 } else { pass.teams_per_group as usize };
    let mut live = pass.team_size;
    for (level, &at) in levels.iter().enumerate() {
        let Event::Combine { what: Combining::Tree { distance, fold }, results, .. } = &steps[at].event else {
            continue;
        };
        let (y, reached) = (own_top + LEVEL * (level + 1) as f64, at <= moment.index);
        let name = if width < 420.0 {
            ""
        } else if *fold {
            "Fold "
        } else {
            "Tree "
        };
        row_label(
            svg,
            y,
            format!("{name}{live} → {distance}"),
            &note(if *fold { "to a power of two" } else { "after a barrier" }),
        );
        for cell in (0..pass.teams_per_group)
            .flat_map(|team| (0..*distance).map(move |member| pass.invocation(team, member) as usize))
        {
            let (to, joined) = (columns.at(cell, y), steps[at].invocations.iter().position(|&each| each == cell));
            let class = if reached { "s i2" } else { "edge dash" };
            svg.line(class, [(to.middle(), y - LEVEL + CELL), (to.middle(), y)]);
            if let Some(place) = joined {
                let partner = columns.at(cell + *distance as usize * spacing, y);
                svg.link(class, (partner.middle(), y - LEVEL + CELL), (to.middle() + to.width / 5.0, y));
                states[cell] = results[place];
            }
            if reached {
                pill(svg, scene, to, states[cell], joined.is_some() && at == moment.index);
            } else {
                svg.rect("hollow", to, CELL / 2.0);
            }
        }
        live = *distance;
    }
}

/// Every workgroup of both passes as a small box, with the current one lit. Returns where it ends.
fn overview(svg: &mut Svg, moment: &Moment, dispatch: &Dispatch, second_pass: bool, width: f64) -> f64 {
    let (group, mut x) = (moment.step().map_or(0, |step| step.group), 0.0);
    for (is_second, pass) in [(false, Some(dispatch.first)), (true, dispatch.second)] {
        let Some(pass) = pass else {
            svg.text(
                "l xs i3",
                (x, 14.0),
                if width - x > 250.0 { "Each output fits one workgroup: no second pass." } else { "" },
            );
            break;
        };
        svg.text("l xs i3", (x, 14.0), if is_second { "Pass 2" } else { "Pass 1" });
        x += 40.0;
        let current = is_second == second_pass;
        for shown in
            window(pass.workgroups(), ((width / 2.0 - 80.0) / 36.0).max(1.0) as u64, if current { group } else { 0 })
        {
            let label = shown.map_or("…".into(), |shown| format::fitted(shown as i64, 3));
            let at = Rect::new(
                x,
                1.0,
                (label.chars().count() as f64 * 6.7 + 6.0).max(if shown.is_some() { 20.0 } else { 0.0 }),
                18.0,
            );
            let now = current && shown == Some(group);
            if shown.is_some() {
                svg.rect(if now { "now" } else { "cell" }, at, 4.0);
            }
            svg.text(if now { "m xs on" } else { "m xs i3" }, (at.middle(), 14.0), label);
            x = at.right() + 2.0;
        }
        x += 16.0;
    }
    20.0
}
