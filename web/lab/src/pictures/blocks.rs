//! Three rows of blocks: the axes, their new order, and the loops.

use stridelab::plan::{Decision, Loop, Repartition, Verdict};

use super::svg::{Rect, Svg};
use super::zip;
use crate::state::{Kind, Subject, loop_letter};
use crate::words::format;

const BLOCK_HEIGHT: f64 = 28.0;
const ROW: f64 = 52.0;
const TOP: f64 = 16.0;

/// Where the blocks of one row lie. A merged loop covers the places of all its axes.
struct Geometry {
    left: f64,
    pitch: f64,
    gap: f64,
}

impl Geometry {
    fn blocks(&self, loops: &[Loop], row: usize) -> Vec<Rect> {
        let mut x = self.left;
        let place = |each: &Loop| {
            let width = each.members.len() as f64 * self.pitch;
            x += width;
            Rect::new(x - width, TOP + ROW * row as f64, width - self.gap, BLOCK_HEIGHT)
        };
        loops.iter().map(place).collect()
    }

    /// Each axis's share of its block.
    fn shares(&self, loops: &[Loop], row: usize) -> Vec<(usize, Rect)> {
        let split = |(each, block): (&Loop, Rect)| {
            let width = block.width / each.members.len() as f64;
            let members = each.members.iter().enumerate();
            members
                .map(|(place, member)| (member.axis, Rect { x: block.x + width * place as f64, width, ..block }))
                .collect::<Vec<_>>()
        };
        loops.iter().zip(self.blocks(loops, row)).flat_map(split).collect()
    }
}

pub fn draw(subject: &Subject, plan: &Repartition, stage: usize, animated: bool, width: f64) -> Svg {
    if subject.kind != Kind::Reduce && !plan.stages[0].loops.is_empty() {
        return zip::merges(subject, plan, stage, width);
    }
    let (mut svg, stages) = (Svg::default(), &plan.stages);
    let rank = stages[0].loops.len();
    svg.height = TOP + 2.0 * ROW + BLOCK_HEIGHT + 18.0;
    if rank == 0 {
        svg.text("l i2", (0.0, 40.0), "One element needs no loops.");
        return svg;
    }
    let left = if width / rank as f64 > 70.0 { 46.0 } else { 0.0 };
    let gap = ((width - left) / rank as f64 / 5.0).min(16.0);
    let geometry = Geometry { left, pitch: ((width - left + gap) / rank as f64).min(110.0), gap };
    let ordered = stages
        .iter()
        .position(|stage| matches!(stage.decision, Decision::Test { .. }))
        .map_or(stages.len() - 1, |first| first - 1);
    let finished = stage + 1 == stages.len();
    let mut rows = vec![("Axes", &stages[0].loops)];
    rows.extend((stage > 0 || finished).then(|| ("Order", &stages[stage.min(ordered)].loops)));
    rows.extend((stage > ordered || finished).then(|| ("Loops", &stages[stage].loops)));

    for (row, pair) in rows.windows(2).enumerate() {
        let above = geometry.shares(pair[0].1, row);
        for (axis, to) in geometry.shares(pair[1].1, row + 1) {
            if let Some((_, from)) = above.iter().find(|share| share.0 == axis) {
                svg.flow(&format!("flow {}", subject.hue(axis)), *from, to);
            }
        }
    }
    for (row, &(name, loops)) in rows.iter().enumerate() {
        let blocks = geometry.blocks(loops, row);
        if left > 0.0 {
            svg.text("l i3", (0.0, TOP + ROW * row as f64 + 18.0), name);
        }
        let moving = animated && stage > 0 && row + 1 == rows.len();
        let before = if moving {
            geometry.shares(&stages[stage - 1].loops, if stage == 1 || stage == ordered + 1 { row - 1 } else { row })
        } else {
            Vec::new()
        };
        for (place, (each, &at)) in loops.iter().zip(&blocks).enumerate() {
            let letter = if row == 2 && finished { loop_letter(loops, place) + " " } else { String::new() };
            let from = before.iter().find(|share| share.0 == each.members[0].axis).map_or(at, |share| share.1);
            let slide = format!("--from:translate({:.0}px,{:.0}px)", from.x - at.x, from.y - at.y);
            svg.group(if moving { "style" } else { "data-still" }, &slide, |svg| {
                block(svg, subject, each, at, &letter)
            });
            if row == 2 && each.members.len() > 1 {
                slide_together(&mut svg, subject, (&geometry.shares(rows[1].1, 1), &geometry.shares(loops, 2)), each);
            }
            if row == 0 {
                let name = subject.axis_name(place);
                svg.text(
                    &format!("xs {}", subject.hue(place)),
                    (at.middle(), 10.0),
                    if name.len() as f64 * 5.6 < geometry.pitch { name } else { place.to_string() },
                );
            }
        }
        if row > 0 && row + 1 == rows.len() {
            kinds(&mut svg, loops, &blocks);
        }
    }
    for decision in stages[..=stage].iter().map(|stage| &stage.decision) {
        let Decision::Test { outer, verdict, .. } = decision else { continue };
        let (row, sign) = if *verdict == Verdict::Merged { (1, "=") } else { (2, "≠") };
        let boundary = outer.members[outer.members.len() - 1].axis;
        let share = geometry.shares(rows[row].1, row).into_iter().find(|share| share.0 == boundary);
        if let Some((_, at)) = share.filter(|_| *verdict != Verdict::KindsDiffer && gap >= 6.0) {
            svg.dot("solid ink", (at.right() + gap / 2.0, at.y + BLOCK_HEIGHT / 2.0), 8.0);
            svg.text("inv b", (at.right() + gap / 2.0, at.baseline()), sign);
        }
    }
    svg
}

type Shares<'a> = &'a [(usize, Rect)];

/// The axes of a merged loop leave their places in the order, and close the gaps between them.
fn slide_together(svg: &mut Svg, subject: &Subject, (apart, together): (Shares<'_>, Shares<'_>), merged: &Loop) {
    for member in &merged.members {
        let [from, to] = [apart, together].map(|shares| shares.iter().find(|share| share.0 == member.axis));
        if let (Some(from), Some(to)) = (from, to) {
            svg.fly(&format!("tint2 ring {}", subject.hue(member.axis)), from.1, to.1);
        }
    }
}

fn block(svg: &mut Svg, subject: &Subject, each: &Loop, at: Rect, letter: &str) {
    let (hue, room) = (subject.loop_hue(each), ((at.width - 6.0) / 6.7) as usize);
    svg.rect(&format!("paper ring {hue}"), at, 5.0);
    let (size, stride) = (each.size as i64, each.stride());
    let brief = |room| format!("{}:{}", format::fitted(size, room), format::fitted(stride, room));
    let labels = [format!("{letter}{}", brief(20)), brief(20), brief(4)];
    match labels.into_iter().find(|label| label.chars().count() <= room) {
        Some(label) => svg.text(&format!("m xs b {hue}"), (at.middle(), at.baseline()), label),
        None if room >= 2 => {
            svg.text(&format!("m tiny {hue}"), (at.middle(), at.y + 12.0), format::fitted(size, room));
            svg.text(&format!("m tiny {hue}"), (at.middle(), at.y + 23.0), format::fitted(stride, room));
        }
        None => {}
    }
}

/// Says under each stretch of blocks whether it is kept or reduced.
fn kinds(svg: &mut Svg, loops: &[Loop], blocks: &[Rect]) {
    let placed: Vec<_> = loops.iter().zip(blocks).collect();
    for stretch in placed.chunk_by(|a, b| a.0.reduced == b.0.reduced) {
        let (first, last, name) =
            (stretch[0].1, stretch[stretch.len() - 1].1, if stretch[0].0.reduced { "reduced" } else { "kept" });
        let name = if last.right() - first.x < 40.0 { &name[..1] } else { name };
        svg.text("xs i3", ((first.x + last.right()) / 2.0, first.bottom() + 14.0), name);
    }
}
