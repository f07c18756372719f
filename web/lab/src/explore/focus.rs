//! Pointing at a cell in one panel lights the same element in the others.

use stridelab::walk::Element;

use super::moment::Moment;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointer {
    Element(Element),
    Slot(i64),
    Output(u64),
}

impl Pointer {
    /// Where a shape in a picture holds its pointer's name.
    pub const ATTRIBUTE: &str = "data-at";

    pub fn name(self) -> String {
        match self {
            Self::Element(Element { offset, output, index }) => format!("element {offset} {output} {index}"),
            Self::Slot(offset) => format!("slot {offset}"),
            Self::Output(output) => format!("output {output}"),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match *name.split(' ').collect::<Vec<_>>() {
            ["element", offset, output, index] => Some(Self::Element(Element {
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

/// What the panels light: what is pointed at, else what is selected, else the walk's own place.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    /// The slot that is pointed at or selected.
    pub slot: Option<i64>,
    /// The element whose offset is spelled out.
    pub element: Option<Element>,
    pub outputs: Vec<u64>,
    /// The element that a window over a large array keeps in view. Pointing does not move it.
    pub anchor: Option<Element>,
    pub anchor_slot: i64,
}

impl Focus {
    pub fn new(moment: &Moment, pointer: Option<Pointer>, selected: Option<i64>) -> Self {
        let job = &moment.scene.plan.job;
        let element_in = |offset| Some(job.element(job.view.elements_at(offset, 1)?.first()?));
        let selected = selected.filter(|&offset| (offset as u64) < job.view.buffer_length());
        let anchor = selected.and_then(element_in).or(moment.cursor);
        let anchor_slot = selected.or(anchor.map(|element| element.offset)).unwrap_or(0);
        let (slot, element, outputs) = match pointer.or(selected.map(Pointer::Slot)) {
            Some(Pointer::Element(element)) => (Some(element.offset), Some(element), vec![element.output]),
            Some(Pointer::Slot(offset)) => {
                (Some(offset), element_in(offset), element_in(offset).iter().map(|element| element.output).collect())
            }
            Some(Pointer::Output(output)) => (None, None, vec![output]),
            None => (None, moment.cursor, moment.outputs()),
        };
        Self { slot, element, outputs, anchor, anchor_slot }
    }
}
