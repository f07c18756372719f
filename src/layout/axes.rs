use crate::error::{ErrorCode, Result};

/// The set of reduced axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Axes(u32);

impl Axes {
    /// `None` means every axis, and a negative axis counts from the end.
    pub fn new(listed: Option<&[i64]>, rank: usize) -> Result<Self> {
        let Some(listed) = listed else { return Ok((0..rank).collect()) };
        let mut axes = Self::default();
        for &given in listed {
            let axis = if given < 0 { given + rank as i64 } else { given };
            if !(0..rank as i64).contains(&axis) {
                let message = format!("axis {given} does not exist in a rank-{rank} array");
                return Err(ErrorCode::AxisOutOfRange.because(message));
            }
            if axes.contains(axis as usize) {
                return Err(ErrorCode::DuplicateAxis.because(format!("axis {axis} is named twice")));
            }
            axes.0 |= 1 << axis;
        }
        Ok(axes)
    }

    pub fn contains(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    /// The items of a per-axis list that belong to reduced axes, or to kept ones.
    pub fn select<T: Copy>(self, reduced: bool, items: &[T]) -> Vec<T> {
        items.iter().enumerate().filter(|(axis, _)| self.contains(*axis) == reduced).map(|(_, &item)| item).collect()
    }
}

impl FromIterator<usize> for Axes {
    fn from_iter<I: IntoIterator<Item = usize>>(axes: I) -> Self {
        Self(axes.into_iter().fold(0, |set, axis| set | 1 << axis))
    }
}
