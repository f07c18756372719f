//! The loops that people write, in one typed form that is both stepped and compiled.

#[cfg(feature = "compile")]
mod compiler;
mod form;
mod machine;
mod stepper;
#[cfg(feature = "compile")]
mod wasm;
mod written;

#[cfg(feature = "compile")]
pub use compiler::{Compiled, Compiling};
pub use form::{
    Fault, FaultKind, Instruction, List, Memory, Operator, Register, Routine, Site, Variable, Wire, convert,
};
pub use machine::{Access, Ending, Initial, Machine, Ran, Run, Skipping};
pub use stepper::{MOST_ACCESSES, Stepper};
#[cfg(feature = "compile")]
pub use wasm::IMPORTS;
pub use written::Written;
