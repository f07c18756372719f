//! How sentences name outputs, and whoever holds a state for one.

use stridelab::trace::{Scope, Step};
use stridelab::walk::Running;

use crate::explore::Scene;
use crate::words::format::{counted, listed};
use crate::words::{Rich, rich, styled};

/// A sentence on what a step does, and a quieter one on where that leaves things.
pub type Said = (Rich, Rich);

pub fn output_name(scene: &Scene, output: u64) -> Rich {
    if scene.plan.job.outputs == 1 {
        "the output".into()
    } else {
        styled(scene.output_hue(), format!("output {output}"))
    }
}

pub fn outputs_name(scene: &Scene, outputs: &[u64]) -> Rich {
    match outputs {
        &[only] => output_name(scene, only),
        few if few.len() <= 4 => styled(scene.output_hue(), format!("outputs {}", listed(few))),
        many => styled(scene.output_hue(), counted(many.len(), "output")),
    }
}

/// Whose partial result a step works on, if it is not the output's own accumulator.
pub fn partial_owner(step: &Step) -> Option<String> {
    match step.scope {
        Scope::Output => None,
        Scope::Share => Some(format!("thread {}'s partial result", step.thread)),
        Scope::Chunk => Some(format!("piece {}'s partial result", step.group)),
        Scope::Workgroup => Some(format!("workgroup {}'s partial result", step.group)),
    }
}

/// "…now holds…", of the accumulator that a step changes for this output.
pub fn now_holds(scene: &Scene, step: &Step, output: u64, state: Running) -> Rich {
    let holder = match partial_owner(step) {
        None => output_name(scene, output),
        Some(owner) if scene.plan.job.outputs == 1 => owner.into(),
        Some(owner) => rich![owner, " for ", output_name(scene, output)],
    };
    rich![holder, " now holds ", scene.spelled(state)]
}

/// A sentence on the first accumulator that the step changes, with a space before it. Empty if it changes none.
pub fn outcome(scene: &Scene, step: &Step) -> Rich {
    let told = |&(output, state)| rich![" So ", now_holds(scene, step, output, state), "."];
    step.accumulators.first().map(told).unwrap_or_default()
}
