//! Lessons: their format, the engine's answers to them, a learner's own, and a class's.

mod answers;
mod attempt;
mod capture;
mod check;
mod course;
mod facts;
mod feedback;
mod format;
mod goal;
mod hand_in;
mod judge;
mod lesson;
mod marks;
mod markup;
mod practice;
mod typed;

pub use answers::Answers;
pub use capture::{TEMPLATE, captured};
pub use course::{Course, UNITS, built_in_lessons, lessons_of};
pub use facts::{Fact, fact};
pub use format::LONGEST_LESSON;
pub use goal::Measure;
pub use judge::{Judge, Judgement};
pub use lesson::{Kind, LISTING, Lesson, Part, line_in};
pub use marks::{Marks, marks};
pub use markup::{marked, unmarked};
pub use practice::practice;
