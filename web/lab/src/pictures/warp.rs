//! A warp's threads, and under them the sectors that one load of theirs touches.

use stridelab::gpu::warp::{Access, WARP};

use super::svg::{Rect, Svg};
use crate::explore::{WarpKernel, Warps};
use crate::words::format::grouped;

const WIDEST_SECTOR: f64 = 112.0;

/// Where the sectors lie. Those that are not neighbours in memory have a wider gap between them.
struct Sectors {
    boxes: Vec<(i64, Rect)>,
    slots_each: i64,
}

impl Sectors {
    fn new(load: &Access, width: f64, top: f64, height: f64) -> Self {
        let numbers = Vec::from_iter(load.sectors());
        let pitch = (width / numbers.len() as f64).min(WIDEST_SECTOR);
        let (left, margin) = ((width - pitch * numbers.len() as f64) / 2.0, (pitch / 8.0).clamp(1.0, 8.0));
        let seam = (margin / 3.0).max(1.0);
        let at = |(place, &number): (usize, &i64)| {
            let [before, after] =
                [number - 1, number + 1].map(|next| if numbers.contains(&next) { seam } else { margin });
            (number, Rect::new(left + pitch * place as f64 + before, top, pitch - before - after, height))
        };
        Self { boxes: numbers.iter().enumerate().map(at).collect(), slots_each: load.slots_per_sector() }
    }

    /// Some neighbouring slots of one sector.
    fn slots(&self, first: i64, count: u64) -> Option<Rect> {
        let (_, sector) = self.boxes.iter().find(|(number, _)| *number == first / self.slots_each)?;
        let each = sector.width / self.slots_each as f64;
        Some(Rect::new(
            sector.x + each * (first % self.slots_each) as f64,
            sector.y,
            (each * count as f64).max(2.0),
            sector.height,
        ))
    }
}

pub fn draw(warps: &Warps, kernel: &WarpKernel, round: usize, width: f64, short: bool) -> Svg {
    let (cell, reach) = if short { (18.0, 24.0) } else { (24.0, 44.0) };
    let (mut svg, load, pitch) = (Svg::default(), kernel.load(round), width / WARP as f64);
    let hue = kernel.neighbours_loop().map_or("neutral".into(), |each| warps.subject.loop_hue(each));
    let sectors = load.as_ref().map(|load| Sectors::new(load, width, cell + reach, cell));
    svg.height = 2.0 * cell + reach + 16.0;
    sectors.iter().flat_map(|it| &it.boxes).for_each(|&(_, at)| svg.rect("paper pill", at, 2.0));
    for thread in 0..WARP {
        let at = Rect::new(pitch * thread as f64 + 1.0, 0.0, pitch - 2.0, cell);
        let slots =
            load.as_ref().zip(sectors.as_ref()).and_then(|(load, it)| it.slots(load.offsets[thread]?, load.width));
        svg.rect(if slots.is_some() { "cell" } else { "hollow" }, at, 3.0);
        if pitch >= 18.0 {
            svg.text("m xs i2", (at.middle(), at.baseline()), thread.to_string());
        }
        if let Some(slots) = slots {
            svg.link(&format!("{hue} s"), (at.middle(), at.bottom()), (slots.middle(), slots.y));
            svg.rect(if slots.width < 6.0 { "now thin" } else { "now" }, slots, 0.0);
        }
    }
    if let Some((load, sectors)) = load.zip(sectors) {
        label_ends(&mut svg, &load, &sectors);
    }
    svg
}

fn label_ends(svg: &mut Svg, load: &Access, sectors: &Sectors) {
    let (slots, y) = (load.slots(), svg.height - 3.0);
    let (Some(first), Some(last)) = (slots.first(), slots.last()) else { return };
    let (left, right) = (sectors.boxes[0].1.x, sectors.boxes[sectors.boxes.len() - 1].1.right());
    let [low, high] = [first, last].map(|&slot| grouped(slot as u64));
    if right - left > 300.0 {
        svg.text("l xs i3", (left, y), format!("slot {low}"));
        svg.text("r xs i3", (right, y), format!("slot {high}"));
    } else {
        let text = if first == last { format!("slot {low}") } else { format!("slots {low} to {high}") };
        svg.text("xs i3", ((left + right) / 2.0, y), text);
    }
}

/// The timeline: a mark for each load.
pub fn plot(warps: &Warps, round: usize, width: f64) -> Svg {
    let (mut svg, last) = (Svg::default(), warps.last_round());
    let at = |round: usize| (8.0 + (width - 16.0) * round as f64 / last.max(1) as f64, 24.0);
    svg.line("hair w", [at(0), at(last)]);
    (0..=last).for_each(|each| svg.dot("bar3", at(each), 2.0));
    svg.dot("now", at(round), 7.0);
    svg.height = 48.0;
    svg
}
