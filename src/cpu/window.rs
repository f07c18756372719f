use crate::plan::vector::Runs;

/// Where a tile lies in the buffer.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub at: i64,
    pub lanes: usize,
    pub lane_stride: i64,
    /// If present, the lanes jump at the end of each run.
    pub runs: Option<Runs>,
    pub rows: usize,
    pub row_stride: i64,
}

impl Window {
    #[inline(always)]
    pub fn is_contiguous(&self) -> bool {
        self.lane_stride == 1 && self.runs.is_none()
    }

    /// `count` of the rows, from `first`.
    #[inline(always)]
    pub fn part(&self, first: usize, count: usize) -> Self {
        Self { at: self.at + first as i64 * self.row_stride, rows: count, ..*self }
    }
}
