//! NumPy's broadcasting, and the layout of a destination.

use super::view::View;
use crate::error::{ErrorCode, Result, invalid};

/// Lines the shapes up from the right. A missing axis, or one of size 1, takes the other's size.
pub fn broadcast_shape(x: &[u64], y: &[u64]) -> Result<Vec<u64>> {
    let rank = x.len().max(y.len());
    let size = |axis: usize| match [x, y].map(|shape| lined_up(shape, rank, axis).unwrap_or(1)) {
        [1, size] | [size, 1] => Ok(size),
        [a, b] if a == b => Ok(a),
        [a, b] => Err(ErrorCode::ShapeMismatch.because(format!(
            "the shapes clash on axis {axis}, where x has {a} and y has {b}. Lined up from the right, \
             sizes must be equal or 1:\n{}",
            both_lined_up(x, y)
        ))),
    };
    (0..rank).map(size).collect()
}

/// The item for one axis of a higher rank. `None` where the list has no such axis.
pub fn lined_up<T: Copy>(items: &[T], rank: usize, axis: usize) -> Option<T> {
    (axis + items.len()).checked_sub(rank).map(|own| items[own])
}

fn both_lined_up(x: &[u64], y: &[u64]) -> String {
    let rank = x.len().max(y.len());
    let text = |shape, axis| lined_up(shape, rank, axis).map_or("–".into(), |size: u64| size.to_string());
    let width = |axis| text(x, axis).chars().count().max(text(y, axis).chars().count());
    let row = |shape| (0..rank).map(|axis| format!(" {:>1$}", text(shape, axis), width(axis))).collect::<String>();
    format!("x{}\ny{}", row(x), row(y))
}

impl View {
    /// The same elements under a shape that `broadcast_shape` has given. A stretched axis has stride 0.
    #[doc(hidden)]
    pub fn stretched(&self, shape: &[u64]) -> Result<Self> {
        let stride = |axis: usize| {
            let is_own = lined_up(self.shape(), shape.len(), axis) == Some(shape[axis]);
            lined_up(self.strides(), shape.len(), axis).filter(|_| is_own).unwrap_or(0)
        };
        Self::new(shape, &(0..shape.len()).map(stride).collect::<Vec<_>>(), self.offset())
    }

    /// A view to write through, in which no two elements share a slot.
    #[doc(hidden)]
    pub fn destination(shape: &[u64], strides: &[i64]) -> Result<Self> {
        if strides.len() != shape.len() {
            let (rank, given) = (shape.len(), strides.len());
            return Err(invalid(format!("the result has rank {rank}, but its strides have rank {given}")));
        }
        if let Some((axis, stride)) = strides.iter().enumerate().find(|(_, stride)| **stride <= 0) {
            return Err(invalid(format!("the result's strides must be positive, but axis {axis} has {stride}")));
        }
        let view = Self::new(shape, strides, 0)?;
        let mut axes: Vec<usize> = (0..shape.len()).filter(|&axis| shape[axis] > 1 && view.count() > 0).collect();
        axes.sort_by_key(|&axis| strides[axis]);
        let mut reach = 0;
        for axis in axes {
            let stride = strides[axis];
            if stride <= reach {
                return Err(invalid(format!(
                    "the result would overlap itself: axis {axis} has stride {stride}, but the axes inside it \
                     reach offset {reach}, so it needs at least {}",
                    reach + 1
                )));
            }
            reach += (shape[axis] as i64 - 1) * stride;
        }
        Ok(view)
    }
}
