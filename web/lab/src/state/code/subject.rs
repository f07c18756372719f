//! An array of the code, as the subject that the builder shows and a walk takes.

use std::sync::Arc;

use stridelab::code::{Array, ArrayId, Made, Source};
use stridelab::job::Fill;
use stridelab::layout::{Order, dense_strides};
use stridelab::ops::Number;
use stridelab::{DType, Storage, View};

use super::script::Script;
use crate::state::axis::Axis;
use crate::state::subject::Subject;
use crate::state::zip::Kind;

/// The most slots whose values are worked out for a walk at each keystroke.
const MOST_GIVEN: u64 = 1 << 14;

impl Script {
    /// The array's axes, with no values.
    pub fn layout(&self, array: ArrayId) -> Subject {
        laid_out(&self.array(array).view, &self.hues[array], self.array(array).dtype)
    }

    /// The work that makes an array, and whether its inputs hold the code's own values. `None` if it cannot be walked.
    pub fn work(&self, array: ArrayId) -> Option<(Subject, bool)> {
        let (own, inputs) = (self.array(array), self.array(array).inputs());
        let mut subject = self.layout(*inputs.first()?);
        let mut is_exact = true;
        match own.made {
            Made::New | Made::Scalar => return None,
            Made::From(source, ref derived) => {
                let (listed, from) = (derived.copy_of.as_ref()?, &self.array(source).view);
                let keeps_places =
                    own.view.shape() == from.shape() && derived.clash.is_none() && listed.offset() == from.offset();
                if keeps_places && derived.origins.iter().zip(0..).all(|(origin, axis)| *origin == Some(axis)) {
                    subject.zip.out_strides = Some(own.view.strides().iter().map(|&stride| stride.max(1)).collect());
                } else if listed != from {
                    subject = laid_out(listed, &Vec::from_iter(0..listed.rank()), subject.dtype);
                }
                subject.zip.to = Some(own.dtype).filter(|&to| to != subject.dtype);
            }
            Made::Combine(op, dtype, [x, y]) => {
                let (shift, y_view) = (own.view.rank() - subject.axes.len(), &self.array(y).view);
                subject.axes.iter_mut().zip(&self.hues[array][shift..]).for_each(|(axis, &hue)| axis.hue = hue);
                (subject.kind, subject.dtype, subject.zip.op) = (Kind::Combine, dtype, op);
                (subject.zip.y_shape, subject.zip.y_strides) =
                    (Some(y_view.shape().into()), Some(y_view.strides().into()));
                subject.zip.out_strides = Some(own.view.strides().into());
                subject.zip.y_given = self.given(y, y_view.extent().0, dtype);
                is_exact = subject.zip.y_given.is_some() && !self.is_random(y) && !self.is_random(x);
            }
            Made::Reduce { op, axes, keepdims, params, .. } => {
                subject.axes.iter_mut().enumerate().for_each(|(place, axis)| axis.reduced = axes.contains(place));
                (subject.kind, subject.op, subject.keepdims) = (Kind::Reduce, op, keepdims);
                (subject.p, subject.ddof) = (params.p.unwrap_or(subject.p), params.ddof.unwrap_or(0.0));
            }
        }
        is_exact &= self.fill(&mut subject, inputs[0]);
        subject.names = self.names([inputs[0], inputs[inputs.len() - 1], array]);
        subject.job().ok().map(|_| (subject, is_exact))
    }

    fn is_random(&self, array: ArrayId) -> bool {
        self.program.buffers[self.array(array).buffer].is_random
    }

    /// The slots from `first` to the array's last. A constant needs only one, since given values repeat.
    fn given(&self, array: ArrayId, first: i64, dtype: DType) -> Option<Arc<Storage>> {
        let Array { buffer, view, .. } = self.array(array);
        let is_constant = matches!(self.program.buffers[*buffer].source, Source::Ramp { step: Number::Int(0), .. });
        let length = if is_constant { 1 } else { view.buffer_length().checked_sub(first.try_into().ok()?)? };
        let elements = (length <= MOST_GIVEN).then(|| self.program.elements(*buffer))??;
        let mut values = Storage::zeroed(dtype, length).ok()?;
        (0..length as usize).for_each(|at| values.set(at, dtype.cast(elements.at(first + at as i64))));
        Some(Arc::new(values))
    }

    /// Gives the subject the array's values, if it can, and says whether they are the real ones.
    fn fill(&self, subject: &mut Subject, array: ArrayId) -> bool {
        subject.given = self.given(array, 0, subject.dtype);
        let (buffers, mut copies) = (&self.program.buffers, Vec::new());
        let mut buffer = &buffers[self.array(array).buffer];
        while let Source::Copy(earlier, view) = &buffer.source
            && buffer.dtype == subject.dtype
        {
            copies.insert(0, view.clone());
            buffer = &buffers[*earlier];
        }
        let counts = matches!(buffer.source, Source::Ramp { start: Number::Int(0), step: Number::Int(1) })
            && buffer.dtype == subject.dtype;
        if counts {
            subject.fill = Fill::Counting;
            subject.copies = if subject.given.is_some() { Vec::new() } else { copies };
        }
        (counts || subject.given.is_some()) && !self.is_random(array)
    }

    /// What sentences call the inputs and the result: a name, or an input's own code if that is short, or else its part.
    fn names(&self, [x, y, z]: [ArrayId; 3]) -> [String; 3] {
        const LONGEST: usize = 11;
        let short = |name: &String| {
            if name.chars().count() > LONGEST { format!("{name:.0$}…", LONGEST - 1) } else { name.clone() }
        };
        let name = |array: ArrayId| self.array(array).name.as_ref().map(short);
        let code =
            |array| self.label(array).filter(|code| (1..=LONGEST).contains(&code.chars().count())).map(String::from);
        let [x, y] =
            [(x, "input"), (y, "other")].map(|(array, part)| name(array).or(code(array)).unwrap_or(part.into()));
        // A name that is assigned to itself stands for two arrays.
        let z = name(z).filter(|own| ![&x, &y].contains(&own)).unwrap_or("result".into());
        [x, y, z]
    }
}

fn laid_out(view: &View, hues: &[usize], dtype: DType) -> Subject {
    let axes = hues.iter().map(|&hue| Axis::new(hue % crate::state::axis::HUES)).collect();
    let strides_follow = dense_strides(view.shape(), Order::C).is_ok_and(|dense| dense == view.strides());
    let mut subject =
        Subject { axes, strides_follow, dtype, kind: Kind::Copy, op: stridelab::Op::Sum, ..Subject::default() };
    subject.adopt(view);
    subject
}
