//! Which segments of its buffers a chunk lies in. It reaches across less than one, so it touches two at most.

use std::ops::RangeInclusive;

use super::gpu::{Gpu, GpuBuffer};
use crate::job::Operand;
use crate::plan::{Chunk, Plan};

pub struct Placed {
    pub segments: RangeInclusive<usize>,
    /// Where the chunk starts, counted from the first of them.
    pub offset: i64,
    /// The elements in a segment.
    pub boundary: u64,
}

/// Both inputs as a launch binds them. With one input, that stands for the second too.
pub struct Bound<'a> {
    pub segments: [&'a wgpu::Buffer; 4],
    pub offsets: [i64; 2],
    pub boundary: u64,
    pub straddles: bool,
}

impl Gpu {
    pub(super) fn place(&self, plan: &Plan, chunk: &Chunk, array: Operand) -> Placed {
        let (offset, boundary) =
            (plan.repartition.offsets(&chunk.starts)[array], self.limits.segment_bytes / plan.job.size_of(array));
        let spans =
            || plan.loops().iter().zip(&chunk.sizes).map(|(each, &size)| (size as i64 - 1) * each.strides[array]);
        let ends = [spans().map(|span| span.min(0)).sum(), spans().map(|span| span.max(0)).sum()];
        let [low, high] = ends.map(|end: i64| (offset + end) as u64 / boundary);
        Placed { segments: low as usize..=high as usize, offset: offset - (low * boundary) as i64, boundary }
    }

    pub(super) fn bind<'a>(&self, inputs: &[&'a GpuBuffer], plan: &Plan, chunk: &Chunk) -> Bound<'a> {
        let [x, y] = Operand::INPUTS.map(|input| self.place(plan, chunk, input));
        let ends = |buffer: &'a GpuBuffer, placed: &Placed| {
            [*placed.segments.start(), *placed.segments.end()].map(|segment| &*buffer.segments[segment])
        };
        let ([x_low, x_high], [y_low, y_high]) = (ends(inputs[0], &x), ends(inputs[inputs.len() - 1], &y));
        Bound {
            segments: [x_low, x_high, y_low, y_high],
            offsets: [x.offset, y.offset],
            boundary: x.boundary,
            straddles: x.segments.start() != x.segments.end(),
        }
    }
}
