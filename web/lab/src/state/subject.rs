use std::sync::Arc;

use stridelab::error::{Result, invalid};
use stridelab::job::{Contents, Fill, Job, Params};
use stridelab::layout::{Axes, broadcast_shape};
use stridelab::ops::Number;
use stridelab::{Condition, DType, ErrorCode, Op, Storage, View};

use super::axis::{Axis, HUES};
use super::origin::Origin;
use super::zip::{Kind, Zip};
use crate::words::format::counted;

/// What is done, and to what. The axes are those of `x`.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub axes: Vec<Axis>,
    /// Whether the strides follow the sizes, as they do until one is typed.
    pub strides_follow: bool,
    /// `None` follows the negative strides.
    pub offset: Option<i64>,
    /// Whether the offset is only what Flip and Step 2 left, so that it follows the strides again at their next change.
    pub offset_is_leftover: bool,
    pub dtype: DType,
    pub kind: Kind,
    pub zip: Zip,
    pub op: Op,
    pub p: f64,
    pub ddof: f64,
    pub condition: Condition,
    pub value: f64,
    pub eps: f64,
    pub keepdims: bool,
    pub fill: Fill,
    pub seed: u32,
    /// Typed values by offset.
    pub cells: Vec<(i64, Number)>,
    /// The name of a person's own values, or empty. It outlives `given` in a link.
    pub file: String,
    /// What tells those values from any others of that name. Empty in a link from before there was one.
    pub file_id: String,
    pub given: Option<Arc<Storage>>,
    /// How many values of their own a person has brought, in `given` or as `cells`. No layout may reach past them.
    pub own_values: Option<u64>,
    /// The copies that earlier view expressions made of the buffer.
    pub copies: Vec<View>,
    /// What sentences call `x`, `y` and the result.
    pub names: [String; 3],
    /// Present while the layout is what a view expression made of it.
    pub origin: Option<Arc<Origin>>,
}

impl Default for Subject {
    /// The opening example, which has one merge that succeeds and one that fails.
    fn default() -> Self {
        let axes = [(2, 24, true), (3, 8, false), (2, 4, true), (4, 1, true)].into_iter().enumerate();
        let axes = axes.map(|(hue, (size, stride, reduced))| Axis { size, stride, reduced, ..Axis::new(hue) });
        Self {
            axes: axes.collect(),
            strides_follow: true,
            offset: None,
            offset_is_leftover: false,
            dtype: DType::F32,
            kind: Kind::Reduce,
            zip: Zip::default(),
            op: Op::ArgMax,
            p: 3.0,
            ddof: 0.0,
            condition: Condition::Gt,
            value: 0.0,
            eps: Params::DEFAULT_EPS,
            keepdims: false,
            fill: Fill::Random,
            seed: 7,
            cells: Vec::new(),
            file: String::new(),
            file_id: String::new(),
            given: None,
            own_values: None,
            copies: Vec::new(),
            names: ["x", "y", "z"].map(String::from),
            origin: None,
        }
    }
}

impl Subject {
    pub fn shape(&self) -> Vec<u64> {
        self.axes.iter().map(|axis| axis.size).collect()
    }

    pub fn strides(&self) -> Vec<i64> {
        self.axes.iter().map(|axis| axis.stride).collect()
    }

    pub fn axes_where(&self, test: impl Fn(&Axis) -> bool) -> impl Iterator<Item = usize> {
        (0..self.axes.len()).filter(move |&axis| test(&self.axes[axis]))
    }

    pub fn locked(&self) -> Axes {
        self.axes_where(|axis| axis.locked).collect()
    }

    pub fn view(&self) -> Result<View> {
        let (shape, strides) = (self.shape(), self.strides());
        let lowest = || View::new(&shape, &strides, 0).map(|view| view.at_lowest_offset().offset());
        let view = View::new(&shape, &strides, self.offset.map_or_else(lowest, Ok)?)?;
        view.check_inside(view.buffer_length())?;
        Ok(view)
    }

    pub fn y(&self) -> Result<View> {
        self.zip.y(&self.shape())
    }

    /// The shape that the loops go over.
    pub fn job_shape(&self) -> Result<Vec<u64>> {
        if self.kind.combines() { broadcast_shape(&self.shape(), self.y()?.shape()) } else { Ok(self.shape()) }
    }

    /// With the axes of its job: `x` is stretched, and axes that only `y` has are kept and come first.
    pub fn stretched(&self) -> Self {
        let mut stretched = self.clone();
        let Ok(job) = self.job() else { return stretched };
        while stretched.axes.len() < job.view.rank() {
            let is_free = |hue: &usize| stretched.axes.iter().all(|axis| axis.hue != *hue);
            stretched.axes.insert(0, Axis::new((0..HUES).find(is_free).unwrap_or(stretched.axes.len() % HUES)));
        }
        for (place, axis) in stretched.axes.iter_mut().enumerate() {
            (axis.size, axis.stride) = (job.view.shape()[place], job.view.strides()[place]);
            axis.reduced = job.axes.contains(place);
        }
        stretched
    }

    /// The contents of each input. `y` has the same fill as `x`, with the next seed.
    pub fn all_contents(&self) -> Vec<Contents> {
        let y = self.kind.combines().then(|| Contents {
            given: self.zip.y_given.clone(),
            ..Contents::new(self.fill, self.seed.wrapping_add(1), self.dtype)
        });
        [self.contents()].into_iter().chain(y).collect()
    }

    pub fn job(&self) -> Result<Job> {
        let Self { p, ddof, condition, value, eps, .. } = *self;
        let params =
            Params { p: Some(p), ddof: Some(ddof), condition: Some(condition), value: Some(value), eps: Some(eps) };
        let (x, strides) = (self.view()?, self.zip.out_strides.as_deref());
        let combination = |strides| Job::combine(self.zip.op, [&x, &self.y()?], [self.dtype; 2], strides);
        let reduced = |added: usize| self.axes_where(|axis| axis.reduced).map(|axis| axis + added).collect();
        let job = match self.kind {
            Kind::Reduce => Job::new(x, reduced(0), self.op, self.dtype, params)?,
            Kind::Copy => Job::copy(x, self.dtype, self.zip.to.unwrap_or(self.dtype), strides)?,
            Kind::Combine => combination(strides)?,
            Kind::Fused => {
                combination(None).and_then(|job| job.reduced(reduced(job.view.rank() - x.rank()), self.op, params))?
            }
        };
        job.check_answerable()?;
        self.check_within_own_values()?;
        Ok(job)
    }

    pub fn contents(&self) -> Contents {
        let copies = self
            .copies
            .iter()
            .chain(self.origin.iter().flat_map(|origin| origin.derivation.copies()))
            .cloned()
            .collect();
        Contents {
            given: self.given.clone(),
            typed: self.cells.clone(),
            copies,
            ..Contents::new(self.fill, self.seed, self.dtype)
        }
    }

    /// Lets go of what only code can give it, which no address holds.
    pub fn leave_code(&mut self) {
        (self.given, self.zip.y_given, self.names) = (None, None, Self::default().names);
    }

    /// The sum of all its elements, for a layout that came with no work.
    pub(super) fn summed(&self) -> Self {
        let axes = self.axes.iter().map(|axis| Axis { reduced: true, ..axis.clone() }).collect();
        Self { axes, kind: Kind::Reduce, op: Op::Sum, ..self.clone() }
    }

    /// Whether the builder has changed it. Given values are left out, since NaN differs from itself.
    pub(super) fn is_rebuilt(&self, before: &Self) -> bool {
        let [mut own, mut before] = [self.clone(), before.clone()];
        own.leave_code();
        before.leave_code();
        own != before
    }

    /// Whether the typed cells are the whole of a person's values.
    pub fn has_pasted_cells(&self) -> bool {
        self.own_values.is_some() && self.file.is_empty()
    }

    pub(super) fn check_within_own_values(&self) -> Result<()> {
        let Some(mut length) = self.own_values else { return Ok(()) };
        let is_typed = |offset: &u64| self.cells.iter().any(|(at, _)| *at as u64 == *offset);
        if let Some(gap) = (0..if self.has_pasted_cells() { length } else { 0 }).find(|offset| !is_typed(offset)) {
            return Err(invalid(format!("slot {gap} is one of your own values, so it needs a number")));
        }
        for view in self.contents().copies.iter().chain([&self.view()?]) {
            if view.buffer_length() > length {
                return Err(ErrorCode::OutOfBounds.because(format!(
                    "this layout needs {}, but your own array has {}. To go further, forget them under Type and values",
                    counted(view.buffer_length(), "slot"),
                    counted(length, "value")
                )));
            }
            length = view.count();
        }
        Ok(())
    }
}
