//! A layout that a view expression has made from another.

use stridelab::text::Derivation;

use super::axis::{Axis, HUES};

/// The `x` of a view expression, and the way from it to the layout on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    pub expression: String,
    pub derivation: Derivation,
    /// The axes of `x`, none of them reduced.
    pub(super) axes: Vec<Axis>,
    pub(super) strides_follow: bool,
}

impl Origin {
    /// The axes of `x` and those after each step, each with the axis of `x` that it stands for.
    pub fn stages(&self) -> Vec<Vec<(Axis, Option<usize>)>> {
        let mut stages = vec![self.axes.iter().cloned().zip((0..).map(Some)).collect::<Vec<_>>()];
        for step in &self.derivation.steps {
            let (before, made) = (&stages[stages.len() - 1], &step.made);
            let mut taken: Vec<usize> = before.iter().map(|(axis, _)| axis.hue).collect();
            let axis = |place: usize| {
                let (size, stride) = (made.view.shape()[place], made.view.strides()[place]);
                let (own, first) = made.origins[place].map(|origin| before[origin].clone()).unwrap_or_else(|| {
                    taken.push((0..HUES).find(|hue| !taken.contains(hue)).unwrap_or(place % HUES));
                    (Axis::new(taken[taken.len() - 1]), None)
                });
                (Axis { size, stride, ..own }, first)
            };
            stages.push((0..made.view.rank()).map(axis).collect());
        }
        stages
    }

    pub(super) fn last_stage(&self) -> Vec<(Axis, Option<usize>)> {
        self.stages().pop().unwrap_or_default()
    }
}
