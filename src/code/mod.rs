//! Reads NumPy and PyTorch code. It is parsed and modelled, never run as Python, and never guessed at: a line is understood
//! exactly, or is known to raise, or is skipped with its reason.

mod buffer;
mod calls;
mod checks;
pub mod dtypes;
mod effects;
mod elements;
mod evaluator;
mod library;
mod lowering;
mod plain;
mod program;
mod python;
mod reader;
pub mod routine;
mod running;
mod scope;
mod stop;
pub mod syntax;
mod value;

pub use buffer::{Buffer, Source};
pub use calls::{NUMPY_ONLY, PYTORCH_ONLY, has_method};
pub use elements::Elements;
pub use library::Library;
pub use plain::{LONGEST_TEXT, plain, unreadable};
pub use program::{Array, ArrayId, Made, Outcome, Place, Program, Statement, Traits};
pub use reader::{LONGEST_CODE, MOST_LINES, follow_view, whole_number};
pub use stop::{Cause, Reading, Span, Stop};
