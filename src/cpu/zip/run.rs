//! Hands a zip's plan to its backend.

use bytemuck::Pod;

use super::elementwise::Elementwise;
use super::scalar::Scalar;
use super::sink::{Shared, Sink, Writer};
use super::tiler::{Tiler, Tiles};
use crate::cpu::dealer::{Dealer, Hand};
use crate::cpu::memory::Memory;
use crate::error::{ErrorCode, Result};
use crate::job::{Inputs, Pace};
use crate::plan::zip::{TileMethod, ZipMethod};
use crate::plan::{Method, Plan};
use crate::walk::{Event, Probe, Unwatched};

/// Makes a sink for each thread.
type Sinks<'a> = &'a (dyn Fn() -> Box<dyn Sink + 'a> + Sync);

pub async fn run(plan: &Plan, inputs: Inputs<'_>, destination: &mut [u8], pace: &Pace<'_>) -> Result<()> {
    async fn of_words<W: Pod + Sync>(plan: &Plan, inputs: Inputs<'_>, sinks: Sinks<'_>, pace: &Pace<'_>) -> Result<()> {
        traverse(plan, inputs.all().iter().map(|data| data.elements::<W>()).collect(), sinks, pace, &Unwatched).await
    }
    let (elementwise, destination) = (Elementwise::new(&plan.job, plan.job.result_type()), Shared::new(destination));
    let sinks: Sinks<'_> = &|| Box::new(Writer::new(&elementwise, destination));
    match plan.job.input_type().size() {
        1 => of_words::<u8>(plan, inputs, sinks, pace).await,
        2 => of_words::<u16>(plan, inputs, sinks, pace).await,
        4 => of_words::<u32>(plan, inputs, sinks, pace).await,
        _ => of_words::<u64>(plan, inputs, sinks, pace).await,
    }
}

pub async fn traverse<M: Memory, P: Probe>(
    plan: &Plan,
    inputs: Vec<M>,
    sinks: Sinks<'_>,
    pace: &Pace<'_>,
    probe: &P,
) -> Result<()> {
    match &plan.method {
        Method::Empty => Ok(()),
        Method::Zip(ZipMethod::Naive) => {
            Scalar { plan, inputs: &inputs, sink: &mut *sinks(), pace, probe }.naive().await
        }
        Method::Zip(ZipMethod::Odometer) => {
            Scalar { plan, inputs: &inputs, sink: &mut *sinks(), pace, probe }.odometer().await
        }
        Method::Zip(ZipMethod::Tiles(method)) => {
            each_tile(plan, method, &Tiler::new(&method.tiling, inputs), sinks, pace, probe).await
        }
        Method::Zip(ZipMethod::Gpu(_)) | Method::Naive | Method::Odometer(_) | Method::Vector(_) | Method::Gpu(_) => {
            Err(ErrorCode::Unsupported.because("the plan is not of a zip on the CPU"))
        }
    }
}

async fn each_tile<P: Probe>(
    plan: &Plan,
    method: &TileMethod,
    tiler: &dyn Tiles,
    sinks: Sinks<'_>,
    pace: &Pace<'_>,
    probe: &P,
) -> Result<()> {
    let work = |hand: Hand<'_>| {
        let (mut scratch, mut sink) = (vec![0; tiler.scratch_words()], sinks());
        hand(&mut |number| {
            probe.report(|| Event::Chunk { chunk: number });
            let tile = method.grid.chunk(plan.loops(), number);
            tiler.run(plan.repartition.offsets(&tile.starts), &tile.sizes, &mut scratch, &mut *sink);
            tile.sizes.iter().product()
        });
    };
    // A walk takes the tiles in turn.
    Dealer::new(method.grid.chunks, if P::WATCHING { 1 } else { method.threads.value }).run(pace, &work).await
}
