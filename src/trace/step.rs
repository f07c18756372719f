use crate::job::Operand;
use crate::ops::Number;
use crate::plan::Plan;
use crate::walk::{Element, Event, Running, Turn};

#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// Whether the walk ended within its limit of steps.
    pub complete: bool,
}

impl Trace {
    /// Each output that the first `steps` steps have written, with its value.
    pub fn written(&self, steps: usize) -> impl Iterator<Item = (u64, Number)> {
        self.steps.iter().take(steps).flat_map(|step| {
            let (outputs, values) = match &step.event {
                Event::Write { outputs, values } => (outputs.clone(), values.as_slice()),
                Event::Store { elements, values, staged: false } => {
                    (elements.iter().map(|element| element.output).collect(), values.as_slice())
                }
                _ => Default::default(),
            };
            outputs.into_iter().zip(values.iter().copied())
        })
    }
}

/// Whose accumulators a step works on. All but the output's hold partial results, which are merged later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Output,
    /// One of `odometer`'s threads.
    Share,
    Chunk,
    Workgroup,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Never `Turn`, `Invocations` or `Accumulated`, which are folded into the fields below.
    pub event: Event,
    /// How the reduced and the kept wheels turned since the last step.
    pub reduced_turn: Option<Turn>,
    pub kept_turns: Vec<Turn>,
    /// On the GPU, which of the workgroup's states each element or part goes to.
    pub invocations: Vec<usize>,
    /// The outputs whose accumulators this step changes, and what those then hold.
    pub accumulators: Vec<(u64, Running)>,
    pub scope: Scope,
    pub thread: u64,
    /// The chunk, or the workgroup.
    pub group: u64,
    /// When the step happens, if every step takes one tick and threads work side by side.
    pub tick: usize,
    /// Whether a result that this step writes left its type's range on the way, and was computed again with scaling.
    pub rescaled: bool,
}

impl Step {
    /// The elements that it folds or stores.
    pub fn elements(&self) -> &[Element] {
        if let Event::Read { elements, .. } | Event::Store { elements, .. } = &self.event { elements } else { &[] }
    }

    /// The slots of the job's own arrays that it reads or writes. Tiles and stages are not among those.
    pub fn touches(&self, plan: &Plan) -> Vec<(Operand, i64)> {
        let arrays = match &self.event {
            Event::Load { input, offsets } => return offsets.iter().map(|&at| (Operand::INPUTS[*input], at)).collect(),
            Event::Read { elements, .. } if !plan.job.is_fused() => {
                return elements.iter().map(|element| (Operand::Input, element.offset)).collect();
            }
            Event::Read { .. } if plan.staging().is_some() => Vec::new(),
            _ => plan.job.arrays().into_iter().filter(|&array| !plan.loads_ahead(array)).collect(),
        };
        let offsets: Vec<_> = self.elements().iter().map(|&element| plan.job.offsets(element)).collect();
        arrays.into_iter().flat_map(|array| offsets.iter().map(move |at| (array, at[array]))).collect()
    }
}
