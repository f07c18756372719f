//! Checks the shaders through native wgpu, and times them by timestamp queries beside a plain read of the same buffer.

#[path = "../tests/support/clock.rs"]
mod clock;

use pollster::block_on;
use stridelab::Gpu;
use stridelab::error::Result;
use stridelab::measure::trial::{benchmark, check_cases};

use clock::Clock;

/// A large card's cache can hold an eighth of this.
const BYTES: u64 = 512 << 20;

fn main() -> Result<()> {
    let (gpu, clock) = (block_on(Gpu::open())?, Clock::start());
    let verdict = block_on(check_cases(&gpu, &clock))?;
    println!("{}\n\n{verdict}", gpu.name());
    let table = block_on(benchmark(&gpu, BYTES, &clock))?;
    println!("{table}");
    assert!(verdict.failures.is_empty() && !table.contains("WRONG"), "some results are wrong");
    Ok(())
}
