//! The merge test as a table: a column for each axis, a row for each array, and a box round each loop.

use stridelab::job::Operand;
use stridelab::plan::{Decision, Loop, Repartition, Verdict};

use crate::pictures::grid::{DIGIT, name_room};
use crate::pictures::svg::{Rect, Svg};
use crate::state::Subject;
use crate::words::format;

const ROW: f64 = 24.0;
const TOP: f64 = 18.0;

pub fn merges(subject: &Subject, plan: &Repartition, stage: usize, width: f64) -> Svg {
    let (mut svg, stages) = (Svg::default(), &plan.stages[..=stage]);
    let names = name_room(subject).max(38.0);
    let is_test = |decision: &Decision| matches!(decision, Decision::Test { .. });
    let axes = stages.iter().rfind(|stage| !is_test(&stage.decision)).map_or(&[][..], |stage| &stage.loops);
    let stores = !subject.kind.reduces() || plan.stages[0].loops.iter().all(|each| !each.reduced);
    let arrays =
        [Some(Operand::Input), subject.kind.combines().then_some(Operand::Second), stores.then_some(Operand::Output)];
    let arrays: Vec<Operand> = arrays.into_iter().flatten().collect();
    let (pitch, height) =
        (((width - names) / axes.len().max(1) as f64).min(100.0), ROW * (arrays.len() + 1) as f64 + 6.0);
    let (gap, baseline) = ((pitch / 4.0).min(24.0), |row: usize| TOP + ROW * row as f64 + 19.0);
    let left = |place: usize| names + pitch * place as f64;
    svg.text("l i3", (0.0, baseline(0)), "size");
    (1..).zip(&arrays).for_each(|(row, &array)| svg.text("l m b", (0.0, baseline(row)), subject.array_name(array)));

    let mut first = 0;
    for each in &stages[stage].loops {
        let at = Rect::new(left(first), TOP, pitch * each.members.len() as f64 - gap, height);
        svg.rect(&format!("paper ring w {}", subject.loop_hue(each)), at, 6.0);
        if !stores && at.width > 44.0 {
            svg.text("xs i3", (at.middle(), at.bottom() + 14.0), if each.reduced { "reduced" } else { "kept" });
        }
        first += each.members.len();
    }
    let room = ((pitch - gap) / DIGIT) as usize;
    for (place, each) in axes.iter().enumerate().filter(|_| room >= 1) {
        let (x, axis, hue) = (left(place) + (pitch - gap) / 2.0, each.members[0].axis, subject.loop_hue(each));
        let name = Some(subject.axis_name(axis)).filter(|name| name.len() as f64 * 5.6 < pitch);
        svg.text(&format!("xs {hue}"), (x, 11.0), name.unwrap_or(axis.to_string()));
        svg.text(&format!("m b {hue}"), (x, baseline(0)), format::fitted(each.size as i64, room));
        for (row, &array) in (1..).zip(&arrays) {
            svg.text(&format!("m {hue}"), (x, baseline(row)), format::fitted(each.strides[array], room));
        }
    }
    for (outer, inner) in stages.iter().filter_map(|stage| tested(&stage.decision)).filter(|_| gap >= 10.0) {
        let Some(place) = axes.iter().position(|axis| axis.members.last() == outer.members.last()) else { continue };
        for (row, &array) in (1..).zip(&arrays) {
            let (class, sign) = if outer.follows(inner, array) { ("i3", "=") } else { ("md b", "≠") };
            svg.text(class, (left(place + 1) - gap / 2.0, baseline(row)), sign);
        }
    }
    svg.height = TOP + height + if stores { 4.0 } else { 20.0 };
    svg
}

/// The two loops whose strides a decision compares.
fn tested(decision: &Decision) -> Option<(&Loop, &Loop)> {
    match decision {
        Decision::Test { outer, inner, verdict } if *verdict != Verdict::KindsDiffer => Some((outer, inner)),
        _ => None,
    }
}
