//! A checked piece of work, the buffers that it reads and writes, and the host that may pause it.

mod buffers;
mod contents;
mod data;
mod folding;
mod limits;
mod operand;
mod pace;
mod params;
mod storage;
mod values;
mod work;

pub use buffers::{Buffers, ValueAt};
pub use contents::{Contents, Fill};
pub use data::{Data, Inputs, Scalar};
pub use limits::{MAX_RUN_ELEMENTS, check_bytes};
pub use operand::{Operand, PerOperand, unpaired};
pub use pace::{Host, Pace, Task, Uninterrupted, finish_now};
pub use params::Params;
pub use storage::{Storage, bytes_to_write};
pub use values::Values;

pub use work::{Destination, Goal, Job, Second};
