//! The kinds of work, and what a copy or a combination needs beside `x`.

use std::sync::Arc;

use stridelab::error::Result;
use stridelab::layout::{Order, dense_strides, lined_up, with_shape};
use stridelab::plan::Switch;
use stridelab::{Binary, DType, Storage, View, named_enum};

named_enum! {
    Kind, "kind" { Reduce = "reduce", Copy = "copy", Combine = "combine", Fused = "fused", }
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Reduce => "Reduce",
            Self::Copy => "Copy",
            Self::Combine => "Combine with y",
            Self::Fused => "Combine, then reduce",
        }
    }

    pub fn reduces(self) -> bool {
        matches!(self, Self::Reduce | Self::Fused)
    }

    /// Whether a switch changes how this kind of work is done.
    pub fn heeds(self, switch: Switch) -> bool {
        match switch {
            Switch::Squash | Switch::Reorder => true,
            Switch::PlainRun | Switch::Block4 | Switch::BlockedSum => self.reduces(),
            Switch::Tiling => self != Self::Reduce,
        }
    }

    pub fn combines(self) -> bool {
        matches!(self, Self::Combine | Self::Fused)
    }
}

/// What is `None` follows `x`.
#[derive(Clone, Debug, PartialEq)]
pub struct Zip {
    pub op: Binary,
    /// By default, `y` is one row of `x`.
    pub y_shape: Option<Vec<u64>>,
    /// By default, those of C order. The offset is always the smallest valid one.
    pub y_strides: Option<Vec<i64>>,
    /// The values that code gives `y`.
    pub y_given: Option<Arc<Storage>>,
    /// The type of a copy.
    pub to: Option<DType>,
    pub out_strides: Option<Vec<i64>>,
}

impl Default for Zip {
    fn default() -> Self {
        Self { op: Binary::Add, y_shape: None, y_strides: None, y_given: None, to: None, out_strides: None }
    }
}

impl Zip {
    pub fn y(&self, x_shape: &[u64]) -> Result<View> {
        let shape = self.y_shape.clone().unwrap_or_else(|| x_shape.last().copied().into_iter().collect());
        let strides = self.y_strides.clone().map_or_else(|| dense_strides(&shape, Order::C), Ok)?;
        Ok(View::new(&shape, &strides, 0)?.at_lowest_offset())
    }

    /// Gives `y` another shape, with strides of the same pattern if it keeps its rank.
    pub fn reshape_y(&mut self, x_shape: &[u64], shape: Vec<u64>) {
        self.y_strides = self.y_strides.as_ref().and_then(|_| restrided(&self.y(x_shape).ok()?, &shape));
        self.y_shape = Some(shape);
    }

    /// Keeps the result's strides in their pattern, when its shape changes.
    pub(super) fn reshape_result(&mut self, old: &[u64], new: &[u64]) {
        self.out_strides =
            self.out_strides.as_ref().and_then(|strides| restrided(&View::new(old, strides, 0).ok()?, new));
    }

    /// Gives `y` the new sizes of `x` where they would clash.
    pub(super) fn follow(&mut self, old: &[u64], new: &[u64]) {
        let Ok(y) = self.y(old) else { return };
        let size = |(axis, &own): (usize, &u64)| match lined_up(new, y.rank(), axis) {
            Some(now) if own != 1 && now != 1 => now,
            _ => own,
        };
        if self.y_shape.is_some() {
            self.reshape_y(old, y.shape().iter().enumerate().map(size).collect());
        } else if new.is_empty() != old.is_empty() {
            self.y_strides = None;
        }
    }
}

fn restrided(view: &View, shape: &[u64]) -> Option<Vec<i64>> {
    (view.rank() == shape.len()).then(|| with_shape(view, shape))?.map(|view| view.strides().to_vec())
}
