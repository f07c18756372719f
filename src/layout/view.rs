use crate::error::{ErrorCode, Result, invalid};
use crate::named_enum;

pub const MAX_RANK: usize = 32;
/// The largest count, stride or reach: JavaScript's numbers are exact up to here.
pub const MAX_COUNT: u64 = 1 << 53;

named_enum! {
    /// Which end of a shape varies fastest: the last axis in C order, the first in F order.
    Order, "order" {
        C = "c",
        F = "f",
    }
}

/// A shape, strides and an offset over a buffer, all counted in elements.
///
/// Strides may be negative, zero or overlapping. A view is checked once, when it is made, so that no later
/// arithmetic on it can overflow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    shape: Vec<u64>,
    strides: Vec<i64>,
    offset: i64,
}

impl View {
    /// Fails if the ranks differ or pass 32, or if a count or reach passes 2⁵³.
    pub fn new(shape: &[u64], strides: &[i64], offset: i64) -> Result<Self> {
        check_shape(shape)?;
        if strides.len() != shape.len() {
            let message = format!("the shape has rank {} but the strides have rank {}", shape.len(), strides.len());
            return Err(invalid(message));
        }
        let magnitudes = || strides.iter().map(|stride| u128::from(stride.unsigned_abs()));
        let span: u128 = magnitudes().zip(shape).map(|(step, size)| step * u128::from(size.saturating_sub(1))).sum();
        let reach = magnitudes().fold(span.max(offset.unsigned_abs().into()), u128::max);
        let view = Self { shape: shape.to_vec(), strides: strides.to_vec(), offset };
        let reach = if reach > MAX_COUNT.into() { reach } else { view.extent().1.unsigned_abs().into() };
        if reach > MAX_COUNT.into() {
            let message = format!("the view reaches across {reach} elements; the limit is 2^53 ({MAX_COUNT})");
            return Err(ErrorCode::TooLarge.because(message));
        }
        Ok(view)
    }

    /// The view of a whole array in C order.
    pub fn contiguous(shape: &[u64]) -> Result<Self> {
        Self::new(shape, &dense_strides(shape, Order::C)?, 0)
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// How far the offset moves for one step along each axis.
    pub fn strides(&self) -> &[i64] {
        &self.strides
    }

    /// Where the element with all coordinates zero lies.
    pub fn offset(&self) -> i64 {
        self.offset
    }

    /// The number of axes.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements.
    pub fn count(&self) -> u64 {
        self.shape.iter().product()
    }

    #[doc(hidden)]
    pub fn offset_of(&self, coordinates: &[u64]) -> i64 {
        self.offset + coordinates.iter().zip(&self.strides).map(|(&at, stride)| at as i64 * stride).sum::<i64>()
    }

    /// The lowest and highest offsets that a non-empty view touches.
    #[doc(hidden)]
    pub fn extent(&self) -> (i64, i64) {
        self.shape.iter().zip(&self.strides).fold((self.offset, self.offset), |(low, high), (size, stride)| {
            let span = size.saturating_sub(1) as i64 * stride;
            (low + span.min(0), high + span.max(0))
        })
    }

    /// The length of the shortest buffer that holds the view.
    #[doc(hidden)]
    pub fn buffer_length(&self) -> u64 {
        if self.count() == 0 { 0 } else { (self.extent().1 + 1).max(0) as u64 }
    }

    /// The same pattern at the smallest offset that keeps it inside a buffer.
    #[doc(hidden)]
    pub fn at_lowest_offset(&self) -> Self {
        Self { offset: self.offset - self.extent().0, ..self.clone() }
    }

    #[doc(hidden)]
    pub fn check_inside(&self, length: u64) -> Result<()> {
        let (low, high) = self.extent();
        let message = if self.count() == 0 {
            return Ok(());
        } else if low < 0 {
            let needed = self.offset - low;
            format!("the view reaches offset {low}, before the buffer starts; it needs an offset of at least {needed}")
        } else if high as u64 >= length {
            format!("the view reaches offset {high}, but the buffer has only {length} elements")
        } else {
            return Ok(());
        };
        Err(ErrorCode::OutOfBounds.because(message))
    }
}

/// The strides of a gapless array.
pub fn dense_strides(shape: &[u64], order: Order) -> Result<Vec<i64>> {
    check_shape(shape)?;
    let faster = |axis: usize| if order == Order::C { &shape[axis + 1..] } else { &shape[..axis] };
    Ok((0..shape.len()).map(|axis| faster(axis).iter().map(|&size| size.max(1) as i64).product()).collect())
}

fn check_shape(shape: &[u64]) -> Result<()> {
    if shape.len() > MAX_RANK {
        return Err(ErrorCode::TooLarge.because(format!("rank {} is above the limit of {MAX_RANK}", shape.len())));
    }
    // Empty axes count as 1: reducing them away leaves the other axes as outputs.
    let count = shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size.max(1)));
    if count.is_none_or(|count| count > MAX_COUNT) {
        let message = format!("the sizes {shape:?} multiply to more than 2^53 ({MAX_COUNT}) elements");
        return Err(ErrorCode::TooLarge.because(message));
    }
    Ok(())
}
