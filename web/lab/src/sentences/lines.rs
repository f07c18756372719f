//! Lines of code, each with its live value.

use stridelab::walk::Event;

use crate::explore::Moment;
use crate::state::loop_letter;
use crate::words::{Rich, rich, styled};

/// Deeper nests stop moving right, so that they stay in the panel.
const DEEPEST: usize = 8;

#[derive(Default)]
pub struct Listing {
    /// The code, its live value, and whether it is the current line.
    pub lines: Vec<(Rich, String, bool)>,
    pub(super) depth: usize,
}

impl Listing {
    pub(super) fn line(&mut self, code: impl Into<Rich>, value: impl ToString, current: bool) {
        self.lines.push((rich!["  ".repeat(self.depth.min(DEEPEST)), code.into()], value.to_string(), current));
    }

    pub(super) fn open(&mut self, code: impl Into<Rich>, value: impl ToString, current: bool) {
        self.line(code, value, current);
        self.depth += 1;
    }

    pub(super) fn close(&mut self) {
        self.depth -= 1;
    }

    /// A line whose value shows only while it is current.
    pub(super) fn action(&mut self, code: impl Into<Rich>, value: Option<String>) {
        self.line(code, value.clone().unwrap_or_default(), value.is_some());
    }
}

impl Moment {
    pub(super) fn write_value(&self) -> Option<String> {
        let Some(Event::Write { values, .. }) = self.event() else { return None };
        Some(self.scene.result(values[0], 8) + if values.len() > 1 { " …" } else { "" })
    }

    pub(super) fn counter(&self, place: usize) -> Rich {
        styled(
            format!("b {}", self.scene.subject.loop_hue(&self.scene.plan.loops()[place])),
            loop_letter(self.scene.plan.loops(), place),
        )
    }

    pub(super) fn open_loop(&self, listing: &mut Listing, place: usize, note: &str) {
        let value = format!("{} = {}", loop_letter(self.scene.plan.loops(), place), self.counters()[place]);
        listing.open(
            rich!["for ", self.counter(place), format!(" in 0..{}{note}:", self.scene.plan.loops()[place].size)],
            value,
            false,
        );
    }
}
