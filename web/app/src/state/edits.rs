//! What the builder's buttons do.

use stridelab::internals::{MAX_RANK, Number, Order, Result, dense_strides, resize, with_shape};
use stridelab::{DType, ErrorCode, View};

use super::{Axis, HUES, Subject};

pub const MOST_CELLS: usize = 256;
const LONGEST_NAME: usize = 8;

impl Axis {
    /// Commas separate the names in an address.
    pub fn tidy_name(text: &str) -> String {
        text.chars().filter(|letter| *letter != ',' && !letter.is_control()).take(LONGEST_NAME).collect()
    }
}

impl Subject {
    pub(super) fn adopt(&mut self, view: &View) {
        for (axis, (&size, &stride)) in self.axes.iter_mut().zip(view.shape().iter().zip(view.strides())) {
            (axis.size, axis.stride) = (size, stride);
        }
        self.set_offset(view.offset());
    }

    /// The smallest valid offset is not pinned, so that it goes on following the strides.
    pub fn set_offset(&mut self, offset: i64) {
        self.offset = None;
        if self.view().is_ok_and(|view| view.offset() != offset) {
            self.offset = Some(offset);
        }
    }

    /// Changes the sizes, with strides that follow them if they still do.
    fn reshape(&mut self, shape: &[u64]) -> Result<()> {
        let view = self.view()?;
        let in_c_order = dense_strides(view.shape(), Order::C)? == view.strides();
        let dense = dense_strides(shape, Order::C)?;
        let followed =
            if in_c_order { Some(dense) } else { with_shape(&view, shape).map(|view| view.strides().to_vec()) };
        let strides = followed.filter(|_| self.strides_follow).unwrap_or_else(|| self.strides());
        for (axis, (&size, stride)) in self.axes.iter_mut().zip(shape.iter().zip(strides)) {
            (axis.size, axis.stride) = (size, stride);
        }
        Ok(())
    }

    pub fn set_size(&mut self, axis: usize, size: u64) -> Result<()> {
        let mut shape = self.shape();
        shape[axis] = size;
        self.reshape(&shape)
    }

    pub fn set_stride(&mut self, axis: usize, stride: i64) {
        self.axes[axis].stride = stride;
        self.strides_follow = false;
    }

    /// The new axis is the last and the fastest, so that nothing overlaps.
    pub fn add_axis(&mut self) -> Result<()> {
        if self.axes.len() == MAX_RANK {
            return Err(ErrorCode::TooLarge.because(format!("rank {} is above the limit of {MAX_RANK}", MAX_RANK + 1)));
        }
        let hue = (0..HUES).find(|&hue| self.axes.iter().all(|axis| axis.hue != hue)).unwrap_or(self.axes.len() % HUES);
        self.axes.iter_mut().for_each(|axis| axis.stride *= 2);
        self.offset = self.offset.map(|offset| offset * 2);
        self.axes.push(Axis { size: 2, stride: 1, ..Axis::new(hue) });
        Ok(())
    }

    pub fn remove_axis(&mut self, axis: usize) -> Result<()> {
        self.set_size(axis, 1)?;
        self.axes.remove(axis);
        Ok(())
    }

    pub fn set_order(&mut self, order: Order) -> Result<()> {
        let shape = self.shape();
        self.strides_follow = true;
        self.adopt(&View::new(&shape, &dense_strides(&shape, order)?, 0)?);
        Ok(())
    }

    /// The same slots, from the other end.
    pub fn flip(&mut self, axis: usize) -> Result<()> {
        let (offset, Axis { size, stride, .. }) = (self.view()?.offset(), &mut self.axes[axis]);
        let last = offset + size.saturating_sub(1) as i64 * *stride;
        *stride = -*stride;
        self.set_offset(last);
        Ok(())
    }

    pub fn take_every_other(&mut self, axis: usize) -> Result<()> {
        let (offset, Axis { size, stride, .. }) = (self.view()?.offset(), &mut self.axes[axis]);
        (*size, *stride) = (size.div_ceil(2), *stride * 2);
        self.set_offset(offset);
        Ok(())
    }

    pub fn broadcast(&mut self, axis: usize) -> Result<()> {
        let size = self.axes[axis].size.max(2);
        self.set_size(axis, 1)?;
        (self.axes[axis].size, self.axes[axis].stride) = (size, 0);
        Ok(())
    }

    /// Grows or shrinks to about this many elements.
    pub fn resize(&mut self, elements: u64) -> Result<()> {
        self.adopt(&resize(&self.view()?, self.locked(), elements));
        Ok(())
    }

    pub fn set_dtype(&mut self, dtype: DType) {
        self.dtype = dtype;
        self.cells.iter_mut().for_each(|(_, value)| *value = dtype.store(*value));
    }

    /// Empty text gives the slot back to the fill.
    pub fn set_cell(&mut self, offset: i64, text: &str) -> Result<()> {
        self.cells.retain(|(at, _)| *at != offset);
        if text.trim().is_empty() {
            return Ok(());
        }
        if self.cells.len() == MOST_CELLS {
            return Err(ErrorCode::TooLarge.because(format!("at most {MOST_CELLS} cells can be typed")));
        }
        self.cells.push((offset, Number::parse(text, self.dtype)?));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::State;
    use super::*;

    fn after(address: &str, edit: impl Fn(&mut Subject) -> Result<()>) -> (Vec<u64>, Vec<i64>, i64) {
        let mut subject = State::from_address(address).unwrap().subject;
        edit(&mut subject).unwrap();
        (subject.shape(), subject.strides(), subject.view().unwrap().offset())
    }

    #[test]
    fn strides_follow_the_sizes_until_one_is_typed() {
        assert_eq!(after("shape=2,1,4", |it| it.set_size(1, 3)).1, [12, 4, 1]);
        assert_eq!(after("shape=2,3,4", |it| it.set_order(Order::F).and(it.set_size(0, 5))).1, [1, 5, 15]);
        assert_eq!(
            after("shape=2,3,4", |it| it.set_order(Order::F).and(it.set_size(0, 1)).and(it.set_size(0, 7))).1,
            [1, 7, 21]
        );
        assert_eq!(
            after("shape=2,3&op=sum", |it| it.set_order(Order::F).and(it.set_size(0, 0)).and(it.set_size(0, 7))).1,
            [1, 7]
        );
        assert_eq!(after("shape=2,3&strides=10,1", |it| it.set_size(1, 5)).1, [10, 1]);
    }

    #[test]
    fn the_offset_follows_negative_strides() {
        assert_eq!(after("shape=3,4", |it| it.flip(0)), (vec![3, 4], vec![-4, 1], 8));
        assert_eq!(after("shape=3,4", |it| it.flip(0).and(it.set_size(0, 5))).2, 16);
        assert_eq!(after("shape=4", |it| it.flip(0).and(it.take_every_other(0))), (vec![2], vec![-2], 3));
    }

    #[test]
    fn axes_come_and_go_without_leaving_gaps() {
        assert_eq!(after("shape=3,4", Subject::add_axis).1, [8, 2, 1]);
        assert_eq!(after("shape=2,3,4", |it| it.remove_axis(1)).1, [4, 1]);
        assert_eq!(after("shape=2,3,4", |it| it.broadcast(1)).1, [4, 0, 1]);
    }
}
