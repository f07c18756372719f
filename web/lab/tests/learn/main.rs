//! Lessons: both formats, the course, the judge of code, practice and hand-ins.

mod course;
mod format_1;
mod format_2;
mod hand_ins;
mod practice;
