//! Everything that is on screen, as one plain value. The address holds it, and every panel is drawn from it.

mod address;
mod axis;
mod built_in;
mod code;
mod editor;
mod edits;
mod naming;
mod origin;
mod own_values;
mod page;
mod shelf;
mod subject;
mod typed;
mod views;
mod walk;
mod zip;

pub use address::escaped;
pub use axis::{Axis, HUES};
pub use built_in::{DOORS, EXAMPLES, LESSONS, QUESTIONS};
pub use code::{Code, Drawn, Script, Sight, reduction_call, type_in};
pub use editor::Editor;
pub use naming::{loop_letter, planner_name, rung_name, switch_name};
pub use origin::Origin;
pub use page::{Bookmark, Desk, Panel, SPEEDS, Section, State, Sweep, Tab, Units};
pub use shelf::Shelf;
pub use subject::Subject;
pub use typed::{LARGEST, integer, integers, number};
pub use walk::{CACHES, MOST_THREADS, WORKGROUP_SIZES, Walk};
pub use zip::{Kind, Zip};
