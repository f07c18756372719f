//! An array beside the one that it is a view of, over their one memory, with the route to one slot through each.

use stridelab::View;
use stridelab::code::{ArrayId, Elements};

use super::ribbon;
use crate::explore::Pointer;
use crate::pictures::grid::{DIGIT, Grid, lay_out};
use crate::pictures::svg::{Rect, Svg};
use crate::pictures::tracks::Wanted;
use crate::sentences::code::facts;
use crate::state::{Script, Subject};
use crate::words::format::{fitted, signed, value, with_sign};
use crate::words::{Rich, rich, styled};

/// The room for the arrow between two arrays.
const BETWEEN: f64 = 164.0;
const TITLE: f64 = 50.0;
const HOPS: f64 = 62.0;
/// More steps along one axis are drawn as one jump.
const MOST_HOPS: u64 = 4;

struct Side<'a> {
    name: &'a str,
    subject: Subject,
    view: &'a View,
    /// The element in the slot that is pointed at, if this array has one there.
    target: Option<Vec<u64>>,
    /// What stays in view. Pointing does not move it.
    anchor: Vec<u64>,
}

/// The arrays to draw, the source first.
pub struct Pair<'a> {
    sides: Vec<Side<'a>>,
    call: &'a str,
    elements: Option<Elements<'a>>,
    slots: i64,
    slot: i64,
}

impl<'a> Pair<'a> {
    pub fn new(script: &'a Script, array: ArrayId, pointed: Option<i64>) -> Self {
        let own = script.array(array);
        // An element a little way along every axis has a route worth seeing.
        let usual = own.view.offset_of(&Vec::from_iter(
            own.view.shape().iter().zip(1..).map(|(size, most)| size.saturating_sub(1).min(most).min(2)),
        ));
        let slot = pointed.unwrap_or(usual);
        let side = |array: ArrayId, unnamed| {
            let view = &script.array(array).view;
            let element = |slot| view.elements_at(slot, 1).and_then(|mut found| found.pop());
            let anchor = element(usual).unwrap_or(vec![0; view.rank()]);
            Side {
                name: script.label(array).unwrap_or(unnamed),
                subject: script.layout(array),
                view,
                target: element(slot),
                anchor,
            }
        };
        let source = own.inputs().pop().filter(|_| own.is_view()).map(|source| side(source, "before"));
        let sides = source.into_iter().chain([side(array, "after")]).filter(|side| side.view.count() > 0).collect();
        let slots = script.program.buffers[own.buffer].length as i64;
        Self {
            sides,
            call: &script.text[own.place.call.clone()],
            elements: script.program.elements(own.buffer),
            slots,
            slot,
        }
    }

    /// Without its source.
    pub fn alone(script: &'a Script, array: ArrayId) -> Self {
        let mut pair = Self::new(script, array, None);
        pair.sides.drain(..pair.sides.len().saturating_sub(1));
        pair
    }

    pub fn memory_note(&self) -> String {
        match self.sides.as_slice() {
            [source, own] if source.name != own.name => {
                format!("one buffer, shared by {} and {}", source.name, own.name)
            }
            _ => "one buffer".into(),
        }
    }

    fn least_cell_width(&self) -> f64 {
        let length = |slot| self.elements.map_or(1, |elements| value(elements.at(slot), 6).chars().count());
        let longest = (0..self.slots.min(16)).chain([self.slots - 1]).map(length).max().unwrap_or(1);
        longest as f64 * DIGIT + 8.0
    }

    fn cell(&self, svg: &mut Svg, at: Rect, slot: i64, (fill, ink): (&str, &str)) {
        let text =
            self.elements.map_or(String::new(), |elements| value(elements.at(slot), (at.width / DIGIT) as usize));
        let size = if text.chars().count() as f64 * 9.0 < at.width && at.height > 24.0 { "md" } else { "xs" };
        svg.target(Pointer::Slot(slot), |svg| {
            svg.rect(fill, at, 5.0);
            svg.text(&format!("m {size} {ink}"), (at.middle(), at.baseline()), text);
        });
    }

    /// The cells of the view glide from where its source has them.
    pub fn arrays(&self, width: f64, short: bool) -> Svg {
        let (mut svg, is_abreast) = (Svg::default(), self.sides.len() == 2 && width >= 620.0);
        let room = if is_abreast { (width - BETWEEN) / 2.0 } else { width };
        let (mut sources, mut lit) = (Vec::<(i64, Rect)>::new(), Vec::new());
        for (place, side) in self.sides.iter().enumerate() {
            let corner = if is_abreast { (place as f64 * (room + BETWEEN), 0.0) } else { (0.0, svg.height) };
            let cells = self.frame(&mut svg, side, corner, (room, short));
            for &(slot, at) in &cells {
                let draw = |svg: &mut Svg| self.cell(svg, at, slot, ("cell", "i2"));
                match sources.iter().find(|source| source.0 == slot) {
                    Some(&(_, from)) => svg.glide(from, at, draw),
                    None => draw(&mut svg),
                }
            }
            lit.extend(cells.iter().filter(|cell| cell.0 == self.slot).copied());
            sources = cells;
        }
        // Drawn apart, so that pointing leaves the other shapes as they are, and none glides again.
        lit.into_iter().for_each(|(slot, at)| self.cell(&mut svg, at, slot, ("now", "b on")));
        if is_abreast {
            let y = (svg.height + TITLE) / 2.0;
            svg.text("m", (width / 2.0, y - 12.0), if self.call.chars().count() <= 20 { self.call } else { "" });
            svg.arrow("i3", (room + 14.0, y), (room + BETWEEN - 14.0, y));
            svg.text("i3", (width / 2.0, y + 22.0), "0 bytes copied");
        }
        svg
    }

    /// Draws all but the cells of one array, and says where those go.
    fn frame(
        &self,
        svg: &mut Svg,
        side: &Side<'_>,
        (left, top): (f64, f64),
        (width, short): (f64, bool),
    ) -> Vec<(i64, Rect)> {
        let wanted = side.anchor.iter().map(|&at| Wanted::around(at, [])).collect();
        let grid = Grid {
            subject: &side.subject,
            wanted,
            lit: side.anchor.clone(),
            least_cell_width: self.least_cell_width(),
            scale: 1.4,
        };
        let (mut headers, mut cells) = (Svg { height: TITLE, ..Svg::default() }, Vec::new());
        let columns = lay_out(&mut headers, &grid, (width, short), &mut |_, at, rect| {
            cells.push((side.view.offset_of(at), rect))
        });
        let (x, middle, bottom) =
            (left + ((width - columns.right - columns.left) / 2.0).max(0.0), left + width / 2.0, top + headers.height);
        svg.place((x, top), headers);
        svg.text("m lg b", (middle, top + 16.0), side.name);
        let mut line = |y: f64, class: &str, text: Rich| {
            svg.text(
                class,
                (middle, y),
                if text.length() as f64 * 7.3 <= width + 40.0 { text } else { Rich::default() },
            )
        };
        line(top + 38.0, "m i2", facts::layout(&side.subject));
        line(bottom + 26.0, "m", side.formula());
        svg.height = svg.height.max(bottom + 40.0);
        cells.into_iter().map(|(slot, at)| (slot, Rect { x: at.x + x, y: at.y + top, ..at })).collect()
    }

    pub fn memory(&self, width: f64) -> Svg {
        let (mut svg, Some(own)) = (Svg::default(), self.sides.last()) else { return Svg::default() };
        let routes: Vec<_> = self.sides.iter().map(|side| side.route(side.target.as_deref())).collect();
        // Pointing at a slot must not move it, so what is shown goes by the anchors.
        let stops = self
            .sides
            .iter()
            .rev()
            .flat_map(|side| side.route(Some(&side.anchor)))
            .flat_map(|(_, from, to)| [to, from]);
        let mut wanted: Vec<i64> =
            [own.view.offset_of(&own.anchor)].into_iter().chain(stops).chain([0, self.slots - 1]).collect();
        let least = self.least_cell_width().max(fitted(self.slots, 6).len() as f64 * 6.0 + 8.0).max(24.0);
        let lay = |svg: &mut Svg, wanted: &[i64]| {
            ribbon::cells(svg, self.slots, wanted, Rect::new(0.0, HOPS, width, 0.0), least)
        };
        if lay(&mut Svg::default(), &wanted).iter().all(|cell| cell.0 != self.slot) {
            wanted.splice(
                0..0,
                routes.iter().rev().flatten().rev().flat_map(|&(_, from, to)| [to, from]).chain([self.slot]),
            );
        }
        let cells = lay(&mut svg, &wanted);
        for &(slot, at) in &cells {
            let is_used = own.view.elements_at(slot, 1).is_none_or(|found| !found.is_empty());
            let look = if slot == self.slot {
                ("now", "b on")
            } else if is_used {
                ("cell", "i2")
            } else {
                ("hollow", "i3")
            };
            self.cell(&mut svg, at, slot, look);
            svg.text(
                if slot == self.slot { "l m tiny on" } else { "l m tiny i3" },
                (at.x + 3.0, at.y + 10.0),
                fitted(slot, 6),
            );
        }
        let find = |slot: i64| cells.iter().find(|cell| cell.0 == slot).map(|cell| cell.1);
        for ((side, route), up) in self.sides.iter().zip(routes).zip([1.0, -1.0]) {
            svg.text("l m b", (0.0, if up > 0.0 { 10.0 } else { 2.0 * HOPS + ribbon::HEIGHT }), side.name);
            for (axis, from, to) in route {
                if let (Some(start), Some(end)) = (find(from), find(to)) {
                    ribbon::jump(&mut svg, &side.subject.hue(axis), [start, end], up, with_sign(to - from));
                }
            }
        }
        svg.height = HOPS * self.sides.len() as f64 + ribbon::HEIGHT + 6.0;
        svg
    }
}

impl Side<'_> {
    /// Each jump from the first element to a target: its axis, and the slots before and after it.
    fn route(&self, target: Option<&[u64]>) -> Vec<(usize, i64, i64)> {
        let (mut at, mut route) = (self.view.offset(), Vec::new());
        for (axis, &steps) in target.into_iter().flatten().enumerate() {
            let hops = if steps > MOST_HOPS { 1 } else { steps };
            for _ in 0..hops {
                let to = at + (steps / hops) as i64 * self.view.strides()[axis];
                route.push((axis, std::mem::replace(&mut at, to), to));
            }
        }
        route
    }

    fn formula(&self) -> Rich {
        let Some(target) = &self.target else { return "no element lies in this slot".into() };
        let each = |text: &dyn Fn(usize) -> String| {
            Vec::from_iter((0..target.len()).map(|axis| styled(self.subject.hue(axis), text(axis))))
        };
        let start = (self.view.offset() != 0 || target.is_empty()).then(|| self.view.offset().into());
        let terms =
            start.into_iter().chain(each(&|axis| format!("{}·{}", target[axis], signed(self.view.strides()[axis]))));
        let place = Rich::joined(each(&|axis| target[axis].to_string()), ", ");
        rich!["[", place, "] → ", Rich::joined(terms, " + "), " = ", styled("b", self.view.offset_of(target))]
    }
}
