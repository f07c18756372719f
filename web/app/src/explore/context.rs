use leptos::prelude::*;
use stridelab_lab::explore::{Focus, Moment};

/// What every panel of Explore draws from.
#[derive(Clone, Copy)]
pub struct Live {
    pub moment: Memo<Moment>,
    pub focus: Memo<Focus>,
    /// Whether height is scarce, as in a low window or in large type.
    pub short: Signal<bool>,
}

pub fn live() -> Live {
    expect_context()
}
