use bytemuck::Pod;

use crate::data::Data;
use crate::error::Result;
use crate::layout::{Axes, Order, View};
use crate::pace::{Host, Pace};
use crate::plan::squash;
use crate::problem::{Problem, check_bytes};
use crate::storage::Storage;
use crate::walk::{Odometer, Wheel};

const STRETCH: u64 = 1 << 15;

/// Copies the view so that the reduced axes are last and contiguous, as NumPy's `argmax` does first.
/// Returns the copy, and the same problem posed on the copy.
pub async fn copy_reduced_last(problem: &Problem, data: Data<'_>, host: &dyn Host) -> Result<(Storage, Problem)> {
    problem.check_runnable(data.length())?;
    let count = problem.view.count();
    check_bytes("copy", count, data.dtype())?;
    let mut storage = Storage::zeroed(data.dtype(), count)?;
    match data.dtype().size() {
        _ if count == 0 => {}
        1 => copy::<u8>(problem, data, storage.bytes_mut(), host).await?,
        2 => copy::<u16>(problem, data, storage.bytes_mut(), host).await?,
        4 => copy::<u32>(problem, data, storage.bytes_mut(), host).await?,
        _ => copy::<u64>(problem, data, storage.bytes_mut(), host).await?,
    }
    let view = View::contiguous(&[problem.outputs, problem.depth])?;
    Ok((storage, Problem { view, axes: Axes::from_iter([1]), ..problem.clone() }))
}

async fn copy<E: Pod>(problem: &Problem, data: Data<'_>, to: &mut [u8], host: &dyn Host) -> Result<()> {
    let (from, pace) = (data.elements::<E>(), Pace::new(host, STRETCH));
    let mut loops = squash(&problem.view, problem.axes, Order::C, [true; 2]).loops;
    let (length, stride) = loops.pop().map_or((1, 0), |run| (run.size as usize, run.stride));
    let wheels: Vec<_> = loops.iter().map(|each| Wheel::new(each.size, [each.stride])).collect();
    let mut odometer = Odometer::new(wheels, Order::C, [problem.view.offset()]);
    for run in bytemuck::cast_slice_mut::<_, E>(to).chunks_exact_mut(length) {
        let mut at = odometer.offsets[0];
        for stretch in run.chunks_mut(STRETCH as usize) {
            if stride == 1 {
                stretch.copy_from_slice(&from[at as usize..][..stretch.len()]);
            } else {
                (0..).zip(stretch.iter_mut()).for_each(|(place, item)| *item = from[(at + place * stride) as usize]);
            }
            at += stretch.len() as i64 * stride;
            if pace.is_due_after(stretch.len() as u64) {
                host.pause().await?;
            }
        }
        odometer.step();
    }
    Ok(())
}
