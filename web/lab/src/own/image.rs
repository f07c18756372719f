//! A person's own array, and its result, as pictures. That takes axes named H and W, and C for any channels.

use stridelab::error::Result;
use stridelab::ops::Number;
use stridelab::{DType, Op, Storage, View};

use crate::state::Subject;
use crate::words::format;

/// The longest side of a picture as it is painted, which is twice as long as it is shown.
const SIDE: u64 = 320;

/// The axes that run down, across and through the channels.
fn picture_axes(subject: &Subject) -> Option<(usize, usize, Option<usize>)> {
    let sides: Vec<usize> = subject.axes_where(|axis| matches!(axis.name.as_str(), "H" | "W")).collect();
    let channels = subject.axes_where(|axis| axis.name == "C" && axis.size <= 4).next();
    let fits = sides.len() == 2 && subject.axes.len() == 2 + usize::from(channels.is_some());
    (fits && subject.given.is_some() && !subject.shape().contains(&0)).then(|| (sides[0], sides[1], channels))
}

pub fn is_picture(subject: &Subject) -> bool {
    picture_axes(subject).is_some()
}

#[derive(Default)]
pub struct Image {
    pub rgba: Vec<u8>,
    pub width: u32,
    /// The values that are black and white, unless those are 0 and 255.
    range: Option<(f64, f64)>,
}

impl Image {
    pub fn of_array(subject: &Subject) -> Result<Self> {
        let contents = subject.contents();
        Ok(Self::new(subject, &subject.view()?, subject.dtype == DType::U8, &|at| contents.at(at).to_f64()))
    }

    pub fn of_result(subject: &Subject, result: &Storage) -> Result<Self> {
        let as_is = subject.dtype == DType::U8 && matches!(subject.op, Op::Mean | Op::Max | Op::Min);
        let view = View::contiguous(&subject.job()?.result_shape(true))?;
        Ok(Self::new(subject, &view, as_is, &|at| result.get(at as usize).to_f64()))
    }

    /// Values from 0 to 255 are shown `as_is`, and any others are stretched to that range.
    fn new(subject: &Subject, view: &View, as_is: bool, value: &dyn Fn(i64) -> f64) -> Self {
        let Some((pixels, width)) = pixels(subject, view, value) else { return Self::default() };
        let finite = pixels.as_flattened().iter().filter(|sample| sample.is_finite());
        let widen = |(low, high): (f64, f64), &sample: &f64| (low.min(sample), high.max(sample));
        let (low, high) = if as_is { (0.0, 255.0) } else { finite.fold((f64::MAX, f64::MIN), widen) };
        let level = |sample: f64| (255.0 * (sample - low) / (high - low)).round() as u8;
        let rgba = pixels.into_iter().flat_map(|[red, green, blue]| [level(red), level(green), level(blue), 255]);
        Self { rgba: rgba.collect(), width, range: (!as_is && low <= high).then_some((low, high)) }
    }

    /// What follows the caption.
    pub fn remark(&self) -> String {
        let figure = |value| format::value(Number::Float(value), 7);
        self.range
            .map_or(String::new(), |(low, high)| format!(", from {} (black) to {} (white)", figure(low), figure(high)))
    }
}

/// Red, green and blue of evenly spaced pixels, and how many make a row.
fn pixels(subject: &Subject, view: &View, value: &dyn Fn(i64) -> f64) -> Option<(Vec<[f64; 3]>, u32)> {
    let (down, across, channels) = picture_axes(subject)?;
    // A reduced side keeps its length, so that each result lies where its pixels did.
    let (height, width) = (subject.axes[down].size, subject.axes[across].size);
    let step = height.max(width).div_ceil(SIDE);
    let along = |axis: usize, at: u64| at.min(view.shape()[axis] - 1) as i64 * view.strides()[axis];
    // Two channels are grey and alpha.
    let colours = channels.filter(|&axis| view.shape()[axis] > 2);
    let mut pixels = Vec::new();
    for row in (0..height).step_by(step as usize) {
        for column in (0..width).step_by(step as usize) {
            let offset = view.offset() + along(down, row) + along(across, column);
            pixels.push([0, 1, 2].map(|colour| value(offset + colours.map_or(0, |axis| along(axis, colour)))));
        }
    }
    Some((pixels, width.div_ceil(step) as u32))
}
