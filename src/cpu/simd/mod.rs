//! The Stridelab plan on the CPU: chunks claimed from a counter, by one thread or by several, and merged in order.
//!
//! - Kernels read four long streams. Zen 3 serves four half as fast again as one, Zen 5 serves streams of 16 KiB a
//!   quarter slower than long ones, and Ice Lake halves its speed when they share a page. So buffers start on a page,
//!   rows are taken far apart, and large arrays get wide tiles.
//! - Timed runs unroll the commonest loops, and fold lines where the plan has them; a walk takes the plain loop.
//! - Code that is repeated for each fold stays small. The browser optimises a function only once it is hot, on the
//!   cores that the kernels are using, and again whenever a dynamic call in it meets a new target.

mod across;
mod along;
mod chunk;
mod interleaved;
mod lines;
mod mixed;
mod reduce;
mod schedule;
mod tables;
mod tiles;
mod watch;

pub use along::RunFold;
pub use reduce::reduce;
