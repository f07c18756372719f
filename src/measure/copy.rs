use bytemuck::Pod;

use crate::error::Result;
use crate::job::{Data, Host, Job, Pace, Storage, check_bytes};
use crate::layout::{Axes, Order, View};
use crate::plan::squash;
use crate::walk::{Odometer, Wheel};

const PACE_INTERVAL: u64 = 1 << 15;

/// Copies the view so that the reduced axes are last and contiguous, as NumPy's `argmax` does first.
/// Returns the copy, and the same job posed on the copy.
pub async fn copy_reduced_last(job: &Job, data: Data<'_>, host: &dyn Host) -> Result<(Storage, Job)> {
    job.check_runnable(&[data.length()])?;
    let count = job.view.count();
    check_bytes("copy", count, data.dtype())?;
    let mut storage = Storage::zeroed(data.dtype(), count)?;
    match data.dtype().size() {
        _ if count == 0 => {}
        1 => copy::<u8>(job, data, storage.bytes_mut(), host).await?,
        2 => copy::<u16>(job, data, storage.bytes_mut(), host).await?,
        4 => copy::<u32>(job, data, storage.bytes_mut(), host).await?,
        _ => copy::<u64>(job, data, storage.bytes_mut(), host).await?,
    }
    let view = View::contiguous(&[job.outputs, job.depth])?;
    Ok((storage, job.over(view, Axes::from_iter([1]))?))
}

async fn copy<E: Pod>(job: &Job, data: Data<'_>, to: &mut [u8], host: &dyn Host) -> Result<()> {
    let (from, pace) = (data.elements::<E>(), Pace::new(host, PACE_INTERVAL));
    let mut loops = squash(job, Order::C, [true; 2]).loops;
    let (length, stride) = loops.pop().map_or((1, 0), |run| (run.size as usize, run.stride()));
    let wheels: Vec<_> = loops.iter().map(|each| Wheel::new(each.size, [each.stride()])).collect();
    let mut odometer = Odometer::new(wheels, Order::C, [job.view.offset()]);
    for run in bytemuck::cast_slice_mut::<_, E>(to).chunks_exact_mut(length) {
        let mut at = odometer.offsets[0];
        for part in run.chunks_mut(PACE_INTERVAL as usize) {
            if stride == 1 {
                part.copy_from_slice(&from[at as usize..][..part.len()]);
            } else {
                (0..).zip(part.iter_mut()).for_each(|(place, item)| *item = from[(at + place * stride) as usize]);
            }
            at += part.len() as i64 * stride;
            if pace.is_due_after(part.len() as u64) {
                host.pause().await?;
            }
        }
        odometer.step();
    }
    Ok(())
}
