//! What the builder's buttons do.

use stridelab::error::Result;
use stridelab::gpu::shader::check_type;
use stridelab::layout::{MAX_RANK, Order, dense_strides, resize, with_shape};
use stridelab::{DType, ErrorCode, View};

use super::axis::{Axis, HUES};
use super::subject::Subject;

pub const MOST_CELLS: usize = 256;

impl Subject {
    pub(super) fn adopt(&mut self, view: &View) {
        for (axis, (&size, &stride)) in self.axes.iter_mut().zip(view.shape().iter().zip(view.strides())) {
            (axis.size, axis.stride) = (size, stride);
        }
        self.set_offset(view.offset());
    }

    /// The smallest valid offset is not pinned, so that it goes on following the strides.
    pub fn set_offset(&mut self, offset: i64) {
        (self.offset, self.offset_is_leftover) = (None, false);
        if self.view().is_ok_and(|view| view.offset() != offset) {
            self.offset = Some(offset);
        }
    }

    /// Keeps the first element where an edit has put it. That pins no offset that was not pinned before.
    fn leave_offset(&mut self, offset: i64) {
        let was_chosen = self.offset.is_some() && !self.offset_is_leftover;
        self.set_offset(offset);
        self.offset_is_leftover = self.offset.is_some() && !was_chosen;
    }

    fn unpin_leftover_offset(&mut self) {
        if std::mem::take(&mut self.offset_is_leftover) {
            self.offset = None;
        }
    }

    /// Changes the sizes, with strides that follow them if they still do.
    fn reshape(&mut self, shape: &[u64]) -> Result<()> {
        let view = self.view()?;
        self.unpin_leftover_offset();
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
        self.unpin_leftover_offset();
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
        self.leave_offset(last);
        Ok(())
    }

    pub fn take_every_other(&mut self, axis: usize) -> Result<()> {
        let (offset, Axis { size, stride, .. }) = (self.view()?.offset(), &mut self.axes[axis]);
        (*size, *stride) = (size.div_ceil(2), *stride * 2);
        self.leave_offset(offset);
        Ok(())
    }

    pub fn broadcast(&mut self, axis: usize) -> Result<()> {
        let size = self.axes[axis].size.max(2);
        self.set_size(axis, 1)?;
        (self.axes[axis].size, self.axes[axis].stride) = (size, 0);
        Ok(())
    }

    pub fn swap_with_next(&mut self, axis: usize) -> Result<()> {
        self.axes.swap(axis, axis + 1);
        Ok(())
    }

    pub fn transpose(&mut self) -> Result<()> {
        self.axes.reverse();
        Ok(())
    }

    /// Grows or shrinks to about this many elements.
    pub fn resize(&mut self, elements: u64) -> Result<()> {
        let (x, stretched) = (self.view()?, self.stretched());
        let (old, resized) = (self.job_shape()?, resize(&stretched.view()?, stretched.locked(), elements));
        self.zip.reshape_result(&old, resized.shape());
        if !self.kind.combines() {
            self.adopt(&resized);
            return Ok(());
        }
        // Each input takes the new sizes, except where it is stretched.
        let sizes = |view: &View| -> Vec<u64> {
            let new = &resized.shape()[resized.rank() - view.rank()..];
            view.shape().iter().zip(new).map(|(&own, &new)| if own == 1 { 1 } else { new }).collect()
        };
        self.zip.reshape_y(x.shape(), sizes(&self.y()?));
        let too_large = || ErrorCode::TooLarge.because(format!("this layout cannot be brought to {elements} elements"));
        self.adopt(&with_shape(&x, &sizes(&x)).ok_or_else(too_large)?);
        Ok(())
    }

    /// With no sizes, `y` goes back to following `x`.
    pub fn set_y_shape(&mut self, sizes: Option<Vec<i64>>) {
        match sizes {
            Some(sizes) => self.zip.reshape_y(&self.shape(), sizes.into_iter().map(|size| size as u64).collect()),
            None => (self.zip.y_shape, self.zip.y_strides) = (None, None),
        }
    }

    /// After an edit of `before`, brings along whichever of `y` and the result it has left behind.
    pub(super) fn follow_shapes(&mut self, before: &Self) {
        if self.zip.y_shape == before.zip.y_shape && self.shape() != before.shape() {
            self.zip.follow(&before.shape(), &self.shape());
        }
        if let (Ok(old), Ok(new), true) =
            (before.job_shape(), self.job_shape(), self.zip.out_strides == before.zip.out_strides)
            && old != new
        {
            self.zip.reshape_result(&old, &new);
        }
    }

    /// With f32 in place of a type that WebGPU lacks.
    pub fn on_gpu(&self) -> Self {
        let drawn = |dtype| if check_type(dtype).is_ok() { dtype } else { DType::F32 };
        let mut subject = Self { dtype: drawn(self.dtype), ..self.clone() };
        subject.zip.to = subject.zip.to.map(drawn);
        subject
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
        self.cells.push((offset, self.dtype.parse_value(text)?));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::editor::Editor;
    use crate::state::page::State;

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
        let stepped = |it: &mut Subject| it.flip(1).and(it.take_every_other(1));
        assert_eq!(after("shape=4,6", |it| stepped(it).and(it.set_size(1, 2))).2, 2);
        assert_eq!(after("shape=4,6", |it| stepped(it).and(it.set_size(1, 9))).2, 16);
        assert_eq!(after("shape=4,3&strides=-6,1&offset=20", |it| it.set_size(1, 2)).2, 20);
        assert_eq!(after("shape=4&offset=9", |it| it.flip(0).and(it.set_size(0, 2))).2, 12);
        assert_eq!(after("shape=3&strides=-2&offset=5&leftover=1", |it| it.set_size(0, 2)).2, 2);
    }

    #[test]
    fn y_and_the_result_follow_the_shape_of_x() {
        let edited = |address: &str, edit: &dyn Fn(&mut Subject) -> Result<()>| {
            let mut editor = Editor::new(State::from_address(address).unwrap());
            editor.apply(|state| edit(&mut state.subject)).unwrap();
            let subject = editor.state.subject;
            (subject.shape(), subject.y().unwrap().shape().to_vec(), subject.zip.y_strides, subject.zip.out_strides)
        };
        let crossed = "shape=3,4&kind=combine&y_shape=3,4&y_strides=1,3&out_strides=1,3";
        assert_eq!(
            edited(crossed, &|it| it.set_size(0, 5)),
            (vec![5, 4], vec![5, 4], Some(vec![1, 5]), Some(vec![1, 5]))
        );
        assert_eq!(edited(crossed, &Subject::add_axis).3, None);
        assert_eq!(edited("shape=3,4&kind=combine&y_shape=3,1", &Subject::transpose).1, [4, 1]);
        let (x, y, ..) = edited("shape=2,1,4&kind=combine&y_shape=2,4&locked=2", &|it| it.resize(1 << 12));
        assert_eq!((x, y), (vec![32, 1, 4], vec![32, 4]));
    }

    #[test]
    fn axes_come_and_go_without_leaving_gaps() {
        assert_eq!(after("shape=3,4", Subject::add_axis).1, [8, 2, 1]);
        assert_eq!(after("shape=2,3,4", |it| it.remove_axis(1)).1, [4, 1]);
        assert_eq!(after("shape=2,3,4", |it| it.broadcast(1)).1, [4, 0, 1]);
    }
}
