//! A small array beside its view, and the route from the first element to a chosen one through each and through memory.

use stridelab::View;
use stridelab::job::Contents;

use super::svg::{Rect, Svg};
use crate::explore::{Focus, Pointer, Scene};
use crate::state::Subject;
use crate::words::format::{counted, signed, value};
use crate::words::{Rich, rich, styled};

const LONGEST_SIDE: u64 = 12;
const MOST_SLOTS: u64 = 36;
const CELL_HEIGHT: f64 = 46.0;
/// The room for the arrow between two arrays.
const BETWEEN: f64 = 130.0;

/// One of the arrays.
struct Side {
    name: String,
    subject: Subject,
    view: View,
    /// Whether it lies in the buffer that the other panels show, as `x` does not once it has been copied.
    is_current: bool,
    /// The coordinates of the element that is pointed at.
    target: Option<Vec<u64>>,
}

/// `None` where an array is too large or of too high a rank for this picture.
fn sides(scene: &Scene, focus: &Focus) -> Option<Vec<Side>> {
    let origin = scene.subject.origin.as_ref().filter(|origin| !origin.derivation.steps.is_empty());
    let slot = focus.slot.filter(|_| !scene.results_hidden);
    let side = |name: &str, subject: Subject, slot: Option<i64>| {
        let view = subject.view().ok()?;
        let fits = view.rank() <= 2
            && view.shape().iter().all(|size| (1..=LONGEST_SIDE).contains(size))
            && view.buffer_length() <= MOST_SLOTS;
        let target = slot.and_then(|slot| view.elements_at(slot, 1)?.pop());
        fits.then(|| Side { name: name.into(), subject, view, is_current: true, target })
    };
    let mut own = side(origin.map_or("x", |origin| origin.expression.trim()), scene.subject.clone(), slot)?;
    own.target = slot.and(focus.element).map(|element| scene.plan.job.coordinates(element.output, element.index));
    let Some(origin) = origin else { return Some(vec![own]) };
    let copies = Contents { copies: origin.derivation.copies().cloned().collect(), ..scene.contents.clone() };
    let base = side("x", scene.subject.base(), slot.map(|slot| copies.source_of(slot)))?;
    Some(vec![Side { is_current: copies.copies.is_empty(), ..base }, own])
}

impl Side {
    /// Rows, then columns. A vector is one row.
    fn grid(&self) -> [u64; 2] {
        let mut sizes = self.view.shape().iter().rev().copied();
        let columns = sizes.next().unwrap_or(1);
        [sizes.next().unwrap_or(1), columns]
    }

    /// Each step to the target: its axis, and the coordinates before and after it.
    fn route(&self) -> Vec<(usize, Vec<u64>, Vec<u64>)> {
        let mut at = vec![0; self.view.rank()];
        let axes = self.target.iter().flatten().enumerate().flat_map(|(axis, &steps)| (0..steps).map(move |_| axis));
        let step = |axis: usize| {
            let from = at.clone();
            at[axis] += 1;
            (axis, from, at.clone())
        };
        axes.map(step).collect()
    }

    fn formula(&self) -> Rich {
        let Some(target) = &self.target else { return Rich::default() };
        let each = |text: &dyn Fn(usize) -> String| {
            (0..target.len()).map(|axis| styled(self.subject.hue(axis), text(axis))).collect::<Vec<_>>()
        };
        let stride = |axis: usize| match self.view.strides()[axis] {
            stride @ ..0 => format!("({})", signed(stride)),
            stride => stride.to_string(),
        };
        let start = (self.view.offset() != 0 || target.is_empty()).then(|| self.view.offset().into());
        let terms =
            Rich::joined(start.into_iter().chain(each(&|axis| format!("{}·{}", target[axis], stride(axis)))), " + ");
        rich![
            "[",
            Rich::joined(each(&|axis| target[axis].to_string()), ", "),
            "] → ",
            terms,
            " = ",
            styled("b", self.view.offset_of(target))
        ]
    }

    fn cell(&self, svg: &mut Svg, pointer: Pointer, at: Rect, offset: i64) {
        let lit = self.target.as_ref().is_some_and(|target| self.view.offset_of(target) == offset);
        let draw = |svg: &mut Svg| {
            svg.rect(if lit { "now" } else { "cell" }, at, 5.0);
            let (text, size) = (
                value(self.subject.contents().at(offset), (at.width / 9.0) as usize),
                if at.width < 34.0 { "xs" } else { "lg" },
            );
            svg.text(
                &format!("m {size} {}", if lit { "b on" } else { "i2" }),
                (at.middle(), at.baseline() + 1.0),
                text,
            );
        };
        if self.is_current { svg.target(pointer, draw) } else { draw(svg) }
    }
}

/// Whether the scene is small enough for these pictures.
pub fn fits(scene: &Scene) -> bool {
    if scene.is_zip() {
        return false;
    }
    sides(scene, &Focus::default()).is_some()
}

pub fn grids(scene: &Scene, focus: &Focus, width: f64) -> Svg {
    let Some(sides) = sides(scene, focus) else { return Svg::default() };
    let (mut svg, abreast) = (Svg::default(), sides.len() == 2 && width >= 620.0);
    let room = if abreast { (width - BETWEEN) / 2.0 } else { width };
    let tallest = sides.iter().map(|side| side.grid()[0]).max().unwrap_or(1);
    let height = CELL_HEIGHT.min(280.0 / tallest as f64);
    for (place, side) in sides.iter().enumerate() {
        let (left, top) = if abreast { (place as f64 * (room + BETWEEN), 0.0) } else { (0.0, svg.height) };
        let rows = if abreast { tallest } else { side.grid()[0] };
        let (middle, concealed) = (left + room / 2.0, place > 0 && scene.results_hidden);
        svg.text(
            if side.name.chars().count() > 20 { "m md" } else { "m xl" },
            (middle, top + 22.0),
            side.name.chars().take(44).collect::<String>(),
        );
        svg.text(
            "m sm i2",
            (middle, top + 46.0),
            if concealed { "shape ?  strides ?".into() } else { side.subject.layout_line() },
        );
        let frame = Rect::new(left, top + 84.0, room, rows as f64 * height);
        if concealed {
            svg.rect("hollow dash", Rect::new(middle - 80.0, frame.y, 160.0, frame.height), 8.0);
            svg.text("xl i3", (middle, frame.baseline() + 4.0), "?");
        } else {
            grid(&mut svg, scene, side, frame, height, place + 1 == sides.len());
        }
        svg.text("m md", (middle, frame.bottom() + 28.0), side.formula());
        svg.height = frame.bottom() + 44.0;
        if abreast && place == 0 {
            let (y, copied) = (
                frame.y + frame.height / 2.0,
                scene.subject.origin.iter().flat_map(|origin| origin.derivation.copies()).map(View::count).sum::<u64>(),
            );
            svg.arrow("i3", (room + 20.0, y), (room + BETWEEN - 20.0, y));
            let cost = if scene.results_hidden {
                "?".into()
            } else {
                counted(copied * scene.subject.dtype.size() as u64, "byte") + " copied"
            };
            svg.text("i3", (width / 2.0, y + 22.0), cost);
        }
    }
    svg
}

fn grid(svg: &mut Svg, scene: &Scene, side: &Side, frame: Rect, height: f64, is_own: bool) {
    let ([rows, columns], rank) = (side.grid(), side.view.rank());
    let width = ((frame.width - 48.0) / columns as f64).min(70.0);
    let (left, top) =
        (frame.middle() - width * columns as f64 / 2.0, frame.y + (frame.height - rows as f64 * height) / 2.0);
    let cell = |coordinates: &[u64]| {
        let mut inner_first = coordinates.iter().rev().map(|&at| at as f64);
        let (column, row) = (inner_first.next().unwrap_or(0.0), inner_first.next().unwrap_or(0.0));
        Rect::new(left + column * width, top + row * height, width - 4.0, height - 4.0)
    };
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let coordinates = &[row, column][2 - rank..];
        let (at, offset) = (cell(coordinates), side.view.offset_of(coordinates));
        side.cell(
            svg,
            if is_own { Pointer::Element(scene.plan.job.element(coordinates)) } else { Pointer::Slot(offset) },
            at,
            offset,
        );
        if row == 0 && rank > 0 {
            svg.text(&format!("m {}", side.subject.hue(rank - 1)), (at.middle(), top - 14.0), column);
        }
        if column == 0 && rank > 1 {
            svg.text(&format!("m {}", side.subject.hue(0)), (left - 19.0, at.baseline()), row);
        }
    }
    if rank > 0 {
        svg.line(
            &format!("s {}", side.subject.hue(rank - 1)),
            [(left, top - 8.0), (left + width * columns as f64 - 4.0, top - 8.0)],
        );
    }
    if rank > 1 {
        svg.line(
            &format!("s {}", side.subject.hue(0)),
            [(left - 8.0, top), (left - 8.0, top + height * rows as f64 - 4.0)],
        );
    }
    // Arrows would cover the values of narrow cells.
    for (axis, from, to) in side.route().into_iter().filter(|_| width >= 40.0) {
        let (from, to) = (cell(&from), cell(&to));
        let (x, y) =
            if axis + 1 == rank { ((width / 2.0 - 9.0).min(15.0), 0.0) } else { (0.0, (height / 2.0 - 9.0).min(11.0)) };
        let centre = |at: Rect, sign: f64| (at.middle() + sign * x, at.y + at.height / 2.0 + sign * y);
        svg.arrow(&side.subject.hue(axis), centre(from, 1.0), centre(to, -1.0));
    }
}

pub fn ribbons(scene: &Scene, focus: &Focus, width: f64) -> Svg {
    const HOPS: f64 = 72.0;
    let Some(sides) = sides(scene, focus) else { return Svg::default() };
    let mut svg = Svg::default();
    let shown = &sides[..if scene.results_hidden { 1 } else { sides.len() }];
    let slots = shown.iter().map(|side| side.view.buffer_length()).max().unwrap_or(1);
    let pitch = (width / slots as f64).min(72.0);
    let buffers: Vec<&[Side]> = if sides[0].is_current { vec![shown] } else { shown.chunks(1).collect() };
    for (number, sharing) in buffers.into_iter().enumerate() {
        let top = svg.height + HOPS;
        let slot = |offset: i64| {
            Rect::new((width - slots as f64 * pitch) / 2.0 + offset as f64 * pitch, top, pitch - 3.0, 50.0)
        };
        let last = &sharing[sharing.len() - 1];
        if number > 0 {
            svg.text("l b", (0.0, svg.height + 12.0), "The copy");
        }
        for offset in 0..sharing.iter().map(|side| side.view.buffer_length()).max().unwrap_or(0) as i64 {
            let (at, is_lit) = (
                slot(offset),
                sharing
                    .iter()
                    .position(|side| side.target.as_ref().is_some_and(|target| side.view.offset_of(target) == offset)),
            );
            let is_used =
                scene.results_hidden || last.view.elements_at(offset, 1).is_some_and(|found| !found.is_empty());
            if is_used || is_lit.is_some() {
                is_lit.map_or(last, |place| &sharing[place]).cell(&mut svg, Pointer::Slot(offset), at, offset);
            } else {
                svg.rect("hollow", at, 5.0);
            }
            svg.text(
                if is_lit.is_some() { "l m tiny on" } else { "l m tiny i3" },
                (at.x + (pitch / 12.0).floor(), top + 12.0),
                offset,
            );
        }
        for (side, up) in sharing.iter().zip([1.0, -1.0]) {
            let y = if up > 0.0 { top - 2.0 } else { top + 52.0 };
            for (axis, from, to) in side.route() {
                let (from, to, hue) = (side.view.offset_of(&from), side.view.offset_of(&to), side.subject.hue(axis));
                let nudge = if to < from { -4.0 } else { 4.0 };
                let (start, end) = (slot(from).middle() + nudge, slot(to).middle() - nudge);
                let lift = up * (14.0 + (end - start).abs() / 7.0).min(HOPS - 24.0);
                svg.hop(&hue, (start, y), (end, y), lift);
                svg.text(
                    &format!("m halo {hue}"),
                    ((start + end) / 2.0, y - lift - up * 12.0 + 4.0),
                    format!("{:+}", to - from).replace('-', "−"),
                );
            }
        }
        svg.height = top + 56.0 + if sharing.len() > 1 { HOPS } else { 8.0 };
    }
    svg
}
