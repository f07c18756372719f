//! What the editor of lessons writes for a teacher.

use crate::state::{Bookmark, State, Tab};
use crate::words::format::separated;

pub const TEMPLATE: &str = include_str!("../../template.txt");

/// The lines of a lesson that give this scene.
pub fn captured(state: &State) -> String {
    let scene = State {
        tab: Tab::Explore,
        bookmark: Bookmark::default(),
        results_hidden: false,
        embed: false,
        ..state.clone()
    };
    let address = scene.to_address();
    let keys = address.split('&').filter(|pair| !pair.starts_with("code=") && *pair != "step=0");
    let code = state.code.as_ref().map(|code| format!("code:\n```\n{}\n```\n", code.script.text.trim_end()));
    format!("{}show: {}\n", code.unwrap_or_default(), separated(keys, "&"))
}
