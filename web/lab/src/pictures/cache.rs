//! The cache: every line that it holds, and slot by slot those of the set in hand.

use stridelab::trace::Held;

use super::svg::{Rect, Svg};
use crate::explore::CacheView;
use crate::sentences::cache::MISS_NAMES;
use crate::words::format::{fitted, grouped};

const ROW: f64 = 28.0;
const MOST_ROWS: usize = 8;

pub fn draw(view: &CacheView<'_>, width: f64) -> Svg {
    let (mut svg, model) = (Svg::default(), view.cache.model);
    let set = view.touch().map_or(0, |touch| model.set_of(touch.line));
    if model.sets > 1 {
        overview(&mut svg, view, width);
        svg.text("l i3", (0.0, svg.height + 18.0), format!("set {set}"));
        svg.height += 24.0;
    }
    let ways = &view.cache.sets[set];
    let in_hand = ways.iter().position(|held| view.touch().is_some_and(|touch| touch.line == held.line)).unwrap_or(0);
    let longest = view.buffers.iter().map(|(name, _)| name.chars().count().min(8)).max().unwrap_or(1);
    for way in (0..model.ways as usize).skip(in_hand / MOST_ROWS * MOST_ROWS).take(MOST_ROWS) {
        let left = 66.0 + 6.5 * longest as f64;
        let row = Rect::new(left, svg.height + 1.0, width - left - 1.0, ROW - 5.0);
        match ways.get(way) {
            Some(held) => slots(&mut svg, view, held, row),
            None => svg.rect("hollow", row, 4.0),
        }
        svg.height += ROW;
    }
    svg
}

/// A column for each set. A line is filled as far as it has been used.
fn overview(svg: &mut Svg, view: &CacheView<'_>, width: f64) {
    let model = view.cache.model;
    let (pitch, height) = (width / model.sets as f64, (64.0 / model.ways as f64).clamp(6.0, 22.0));
    for (set, ways) in view.cache.sets.iter().enumerate() {
        let cell = |way: usize| Rect::new(set as f64 * pitch, way as f64 * height + 1.0, pitch - 1.0, height - 1.0);
        svg.rect("cell", Rect { height: height * model.ways as f64 - 1.0, ..cell(0) }, 1.0);
        for (way, held) in ways.iter().enumerate() {
            let (used, slots) = view.use_of(held);
            let is_now = view.touches.iter().any(|touch| touch.line == held.line);
            svg.rect(if is_now { "now" } else { "bar3" }, cell(way), 1.0);
            if !is_now {
                svg.rect(
                    "bar",
                    Rect { width: (cell(way).width * used as f64 / slots as f64).max(1.0), ..cell(way) },
                    1.0,
                );
            }
        }
    }
    svg.height = height * model.ways as f64 + 2.0;
}

fn slots(svg: &mut Svg, view: &CacheView<'_>, held: &Held, row: Rect) {
    let ((name, size), count) = (&view.buffers[held.line.buffer], view.use_of(held).1);
    let now = view.touches.iter().filter(|touch| touch.line == held.line).fold(0, |bytes, touch| bytes | touch.bytes);
    svg.text("l i3", (0.0, row.baseline()), format!("{name:.8} line {}", fitted(held.line.number, 4)));
    let (pitch, last) = (row.width / count as f64, fitted((held.line.number + 1) * count as i64 - 1, 9));
    for slot in 0..count {
        let (at, has) =
            (Rect { x: row.x + slot as f64 * pitch, width: (pitch - 2.0).max(2.0), ..row }, |bytes: u64| {
                bytes >> (slot * size) & 1 == 1
            });
        let (fill, ink) = match (has(now), has(held.used)) {
            (true, _) => ("now", "on b"),
            (_, true) => ("neutral tint2", "ink"),
            _ => ("paper repeat", "i3"),
        };
        svg.rect(fill, at, 3.0);
        if last.len() as f64 * 6.2 + 2.0 < pitch {
            svg.text(
                &format!("m tiny {ink}"),
                (at.middle(), at.baseline() - 1.0),
                (held.line.number * count as i64 + slot as i64).to_string(),
            );
        }
    }
}

/// A bar for each name, with its misses by kind.
pub fn misses(bars: &[(String, [u64; 3])], width: f64) -> Svg {
    const FILLS: [&str; 3] = ["bar3", "bar2", "bar"];
    let (mut svg, left) = (Svg::default(), 64.0);
    let most = bars.iter().map(|(_, misses)| misses.iter().sum::<u64>()).max().unwrap_or(0).max(1);
    let scale = (width - left - 20.0 - 7.3 * grouped(most).len() as f64) / most as f64;
    for (name, misses) in bars {
        let mut at = Rect::new(left, svg.height + 2.0, 0.0, 20.0);
        svg.text("l i2", (0.0, at.baseline()), name.as_str());
        for (count, fill) in misses.iter().zip(FILLS) {
            at = Rect { x: at.right(), width: *count as f64 * scale, ..at };
            svg.rect(fill, at, 0.0);
        }
        svg.text("l m b", (at.right() + 8.0, at.baseline()), grouped(misses.iter().sum()));
        svg.height += 26.0;
    }
    let mut corner = (0.0, svg.height + 5.0);
    for (kind, fill) in FILLS.into_iter().enumerate() {
        let count = if let [(_, only)] = bars { format!("{} ", grouped(only[kind])) } else { String::new() };
        let label = format!("{count}{}", MISS_NAMES[kind]);
        let length = 30.0 + 6.4 * label.len() as f64;
        corner = if corner.0 + length > width + 10.0 { (0.0, corner.1 + 18.0) } else { corner };
        svg.rect(fill, Rect::new(corner.0, corner.1, 10.0, 10.0), 2.0);
        svg.text("l i2", (corner.0 + 15.0, corner.1 + 9.5), label);
        corner.0 += length;
    }
    svg.height = corner.1 + 16.0;
    svg
}
