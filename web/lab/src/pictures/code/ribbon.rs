//! A row of cells, of which a long one shows only stretches.

use crate::pictures::svg::{Rect, Svg};

const ELLIPSIS: f64 = 18.0;
const WIDEST: f64 = 96.0;
pub const HEIGHT: f64 = 42.0;

/// Where each cell goes, with the `wanted` ones among them as far as there is room. It draws the ellipses.
pub fn cells(svg: &mut Svg, length: i64, wanted: &[i64], frame: Rect, least: f64) -> Vec<(i64, Rect)> {
    let fits_all = length as f64 * least <= frame.width;
    let shown =
        if fits_all { (0..length).collect() } else { around(wanted, length, (frame.width / (least + 10.0)) as usize) };
    let gap = |pair: &[i64]| if pair[1] > pair[0] + 1 { ELLIPSIS } else { 0.0 };
    let pitch = ((frame.width - shown.windows(2).map(gap).sum::<f64>()) / shown.len() as f64).min(WIDEST);
    let mut x = frame.x;
    let cell = |(place, &index): (usize, &i64)| {
        let (at, gap) = (Rect::new(x, frame.y, pitch - 2.0, HEIGHT), shown.get(place..place + 2).map_or(0.0, gap));
        if gap > 0.0 {
            svg.text("i3", (x + pitch + gap / 2.0, at.baseline()), "…");
        }
        x += pitch + gap;
        (index, at)
    };
    shown.iter().enumerate().map(cell).collect()
}

/// The wanted places and then their neighbours, as far as there is room, in order.
fn around(wanted: &[i64], length: i64, room: usize) -> Vec<i64> {
    let near = (0..room as i64).flat_map(|distance| wanted.iter().flat_map(move |at| [at + distance, at - distance]));
    let mut shown = Vec::new();
    for place in near.filter(|place| (0..length).contains(place)) {
        if let (Err(at), true) = (shown.binary_search(&place), shown.len() < room.max(4)) {
            shown.insert(at, place);
        }
    }
    shown
}

/// A labelled jump between two cells, above them or with `side` −1 below.
pub fn jump(svg: &mut Svg, hue: &str, [from, to]: [Rect; 2], side: f64, label: String) {
    let (y, nudge) = (if side > 0.0 { from.y - 2.0 } else { from.bottom() + 2.0 }, (to.x - from.x).signum() * 3.0);
    let lift = side * (13.0 + (to.x - from.x).abs() / 8.0).min(40.0);
    svg.hop(hue, (from.middle() + nudge, y), (to.middle() - nudge, y), lift);
    svg.text(&format!("m halo {hue}"), ((from.middle() + to.middle()) / 2.0, y - lift - side * 12.0 + 4.0), label);
}
