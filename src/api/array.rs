//! Reductions of `ndarray`'s views, which are read where they lie.

use std::marker::PhantomData;

use bytemuck::Pod;
use ndarray::{ArrayD, ArrayView, AsArray, Dimension};

use super::backend::Backend;
use super::reduction::{Reduced, Reduction, another_type};
use crate::cpu;
use crate::cpu::reader::{Reader, Tile, copy_rows, room_for};
use crate::cpu::source::Source;
use crate::cpu::window::Window;
use crate::error::{Result, invalid};
use crate::job::{Data, Job, Scalar, Uninterrupted, Values, finish_now};
use crate::layout::View;
use crate::ops::{DType, Number};
use crate::plan::Plan;

impl Reduction {
    /// Runs on an array or a view with any strides, and copies none of it. `T` is the type that the op gives.
    ///
    /// Make the reduction with [`Reduction::of`], since the array has a layout of its own.
    pub fn run_array<'a, T: Scalar, A: Scalar, D: Dimension>(
        &self,
        array: impl AsArray<'a, A, D>,
        backend: Backend,
    ) -> Result<ArrayD<T>> {
        let array: ArrayView<'a, A, D> = array.into();
        let job = self.job_over(view_of(&array)?, A::DTYPE)?;
        if job.result_type() != T::DTYPE {
            return Err(another_type::<T>(job.result_type()));
        }
        let values = match array.to_slice_memory_order() {
            Some(dense) => finish_now(cpu::run(
                &Plan::new(&job, backend.target(), &backend.tuning()),
                Data::of(dense),
                &Uninterrupted,
            )),
            None => run_between_gaps(&job, &array, backend),
        };
        into_array(self.shaped(&job, values?))
    }
}

/// Offsets count from the array's lowest address.
fn view_of<A, D: Dimension>(array: &ArrayView<'_, A, D>) -> Result<View> {
    let shape: Vec<u64> = array.shape().iter().map(|&size| size as u64).collect();
    // An axis of one element may have any stride at all.
    let strides: Vec<i64> =
        shape.iter().zip(array.strides()).map(|(&size, &stride)| if size > 1 { stride as i64 } else { 0 }).collect();
    Ok(View::new(&shape, &strides, 0)?.at_lowest_offset())
}

fn into_array<T: Scalar>(reduced: Reduced) -> Result<ArrayD<T>> {
    let shape: Vec<usize> = reduced.shape.iter().map(|&size| size as usize).collect();
    ArrayD::from_shape_vec(shape, reduced.into_vec()?).map_err(|error| invalid(error.to_string()))
}

/// The gaps in a view may be someone else's to write, so no slice may cover them and no lane may read them.
fn run_between_gaps<A: Scalar, D: Dimension>(
    job: &Job,
    array: &ArrayView<'_, A, D>,
    backend: Backend,
) -> Result<Values> {
    let mut tuning = backend.tuning();
    (tuning.vector.mixed.gap, tuning.vector.widest_lined) = (0, 0);
    let lowest = array.as_ptr().wrapping_sub(job.view.offset() as usize).cast();
    let source = Gapped { lowest, slots: job.view.buffer_length(), dtype: A::DTYPE, borrow: PhantomData };
    let plan = Plan::new(job, backend.target(), &tuning);
    cpu::check(&plan, &[source.slots])?;
    finish_now(cpu::run_on(&plan, source, &Uninterrupted))
}

#[derive(Clone, Copy)]
struct Gapped<'a> {
    lowest: *const u8,
    slots: u64,
    dtype: DType,
    borrow: PhantomData<&'a [u8]>,
}

#[expect(unsafe_code, reason = "a view with gaps is no slice, so it is held as a pointer")]
// SAFETY: It stands for an `ArrayView` of a `Sync` type, and only reads.
unsafe impl Sync for Gapped<'_> {}

impl<'a> Gapped<'a> {
    #[inline(always)]
    #[expect(unsafe_code, reason = "only the neighbouring elements of a view with gaps can be borrowed")]
    fn elements<E: Pod>(&self, at: i64, count: usize) -> &'a [E] {
        assert!(size_of::<E>() == self.dtype.size() && (0..=self.slots as i64 - count as i64).contains(&at));
        // SAFETY: The range lies within the view's allocation, and `E` has the size and so the alignment of its type.
        // A plan whose lanes cross no gaps asks only for the view's own elements, which are borrowed for `'a`.
        // `tests/native/arrays.rs` holds the kernels to that.
        unsafe { std::slice::from_raw_parts(self.lowest.cast::<E>().add(at as usize), count) }
    }
}

impl<E: Pod> Reader<E> for Gapped<'_> {
    #[inline(always)]
    fn get(&self, at: i64) -> E {
        self.elements(at, 1)[0]
    }

    fn load<'a>(&'a self, window: &Window, scratch: &'a mut [u64]) -> Tile<'a, E> {
        copy_rows(window, scratch, |at, lanes| match window.lane_stride {
            1 => lanes.copy_from_slice(self.elements(at, lanes.len())),
            stride => (0..).zip(lanes).for_each(|(lane, item)| *item = self.get(at + lane * stride)),
        })
    }

    fn scratch_words(&self, window: &Window) -> usize {
        room_for::<E>(window)
    }
}

impl<'a> Source<'a> for Gapped<'a> {
    fn reader<E: Pod + Sync>(self) -> impl Reader<E> + 'a {
        self
    }

    fn whole(self) -> Option<Data<'a>> {
        None
    }

    fn value_at(self, offset: i64) -> Number {
        self.dtype.number_of(match self.dtype.size() {
            1 => Reader::<u8>::get(&self, offset).into(),
            2 => Reader::<u16>::get(&self, offset).into(),
            4 => Reader::<u32>::get(&self, offset).into(),
            _ => self.get(offset),
        })
    }
}
