//! Pointing at a cell in one panel lights the same element in the others.

use leptos::ev::PointerEvent;
use leptos::prelude::*;
use stridelab::internals::Spot;
use wasm_bindgen::JsCast;

use super::Moment;
use crate::draw::{Rect, Svg};
use crate::store::Store;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointer {
    Element(Spot),
    Slot(i64),
    Output(u64),
}

impl Pointer {
    const ATTRIBUTE: &str = "data-at";

    /// Makes what `draw` adds something to point at.
    pub fn target(self, svg: &mut Svg, draw: impl FnOnce(&mut Svg)) {
        let name = match self {
            Self::Element(Spot { offset, output, index }) => format!("element {offset} {output} {index}"),
            Self::Slot(offset) => format!("slot {offset}"),
            Self::Output(output) => format!("output {output}"),
        };
        svg.group(Self::ATTRIBUTE, &name, draw);
    }

    fn under(event: &PointerEvent) -> Option<Self> {
        let element: web_sys::Element = event.target()?.dyn_into().ok()?;
        let name = element.closest(&format!("[{}]", Self::ATTRIBUTE)).ok()??.get_attribute(Self::ATTRIBUTE)?;
        match *name.split(' ').collect::<Vec<_>>() {
            ["element", offset, output, index] => Some(Self::Element(Spot {
                offset: offset.parse().ok()?,
                output: output.parse().ok()?,
                index: index.parse().ok()?,
            })),
            ["slot", offset] => offset.parse().ok().map(Self::Slot),
            ["output", output] => output.parse().ok().map(Self::Output),
            _ => None,
        }
    }
}

pub fn on_over(store: Store) -> impl Fn(PointerEvent) {
    move |event| {
        let pointer = Pointer::under(&event);
        if event.pointer_type() == "mouse" && store.pointer.get_untracked() != pointer {
            store.pointer.set(pointer);
        }
    }
}

/// A press selects, since a redraw may replace the cell before a click could end on it.
pub fn on_down(store: Store) -> impl Fn(PointerEvent) {
    move |event| {
        let Some(pointer) = Pointer::under(&event) else { return };
        let offset = match pointer {
            Pointer::Element(Spot { offset, .. }) | Pointer::Slot(offset) => Some(offset),
            Pointer::Output(_) => None,
        };
        let again = offset.is_some() && store.peek(|state| state.selected == offset);
        store.glance(|state| state.selected = offset.filter(|_| !again));
        store.pointer.set((!again).then_some(pointer));
    }
}

/// What the panels light: what is pointed at, else what is selected, else the walk's own place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// The slot that is pointed at or selected.
    pub slot: Option<i64>,
    /// The element whose offset is spelled out.
    pub element: Option<Spot>,
    pub outputs: Vec<u64>,
    /// The element that a window over a large array keeps in view. Pointing does not move it.
    pub anchor: Option<Spot>,
    pub anchor_slot: i64,
}

impl Focus {
    pub fn new(moment: &Moment, pointer: Option<Pointer>, selected: Option<i64>) -> Self {
        let problem = &moment.scene.problem;
        let element_in = |offset| Some(problem.spot(problem.view.elements_at(offset, 1)?.first()?));
        let selected = selected.filter(|&offset| (offset as u64) < problem.view.buffer_length());
        let anchor = selected.and_then(element_in).or(moment.cursor);
        let anchor_slot = selected.or(anchor.map(|spot| spot.offset)).unwrap_or(0);
        let (slot, element, outputs) = match pointer.or(selected.map(Pointer::Slot)) {
            Some(Pointer::Element(spot)) => (Some(spot.offset), Some(spot), vec![spot.output]),
            Some(Pointer::Slot(offset)) => {
                (Some(offset), element_in(offset), element_in(offset).iter().map(|spot| spot.output).collect())
            }
            Some(Pointer::Output(output)) => (None, None, vec![output]),
            None => (None, moment.cursor, moment.outputs()),
        };
        Self { slot, element, outputs, anchor, anchor_slot }
    }
}

/// How one cell of the array or of memory is drawn.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub now: bool,
    pub next: bool,
    pub pointed: bool,
    pub shares_output: bool,
    pub visited: bool,
    pub leads: bool,
}

impl Look {
    /// The look of whichever of `spots` stands out most. They all lie in one slot.
    pub fn of(spots: &[Spot], moment: &Moment, focus: &Focus) -> Self {
        let any = |test: &dyn Fn(&Spot) -> bool| spots.iter().any(test);
        Self {
            now: any(&|spot| moment.now().contains(spot)),
            next: any(&|spot| moment.coming().contains(spot)),
            pointed: any(&|spot| focus.slot == Some(spot.offset)),
            shares_output: any(&|spot| focus.outputs.contains(&spot.output)),
            visited: any(&|spot| moment.visited.contains(&(spot.output, spot.index))),
            leads: any(&|spot| moment.leader(spot.output) == Some(spot.index)),
        }
    }

    pub fn draw(self, svg: &mut Svg, at: Rect, hue: &str, text: String) {
        let (fill, ink) = match self {
            Self { now: true, .. } => ("now".into(), "on b"),
            Self { shares_output: true, visited: true, .. } => (format!("{hue} tint2"), "ink"),
            Self { shares_output: true, .. } => (format!("{hue} tint"), "ink"),
            _ => ("cell".into(), "i3"),
        };
        let outline = if self.pointed {
            " pointed"
        } else if self.next && !self.now {
            " next"
        } else {
            ""
        };
        svg.rect(&format!("{fill}{outline}"), at, 4.0);
        let size = if at.width < 30.0 || at.height < 22.0 {
            "xs"
        } else if text.chars().count() as f64 * 8.0 < at.width {
            "sm"
        } else {
            "xs"
        };
        svg.text(&format!("m {ink} {size}"), (at.middle(), at.baseline()), text);
        if self.leads {
            let y = (at.baseline() + 3.0).min(at.bottom() - 2.0);
            svg.line(if self.now { "s w on" } else { "s w ink" }, [(at.middle() - 6.0, y), (at.middle() + 5.0, y)]);
        }
    }
}
