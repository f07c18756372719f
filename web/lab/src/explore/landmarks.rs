//! The steps that the timeline's button jumps to.

use stridelab::plan::{Method, Target};
use stridelab::walk::Event;

use super::scene::Scene;

pub fn landmark_name(scene: &Scene) -> &'static str {
    let stores = scene.plan.job.destination().is_some();
    match scene.walk.walker {
        Target::Naive if stores => "Next row",
        Target::Simd | Target::Threads if stores => "Next tile",
        Target::WebGpu if stores => "Next group",
        Target::Naive => "Next output",
        Target::Odometer => "Next carry",
        Target::Simd => "Next fold",
        Target::Threads => "Next piece",
        Target::WebGpu => "Next level",
    }
}

pub fn next_landmark(scene: &Scene, from: usize) -> usize {
    let steps = &scene.trace.steps;
    let is_landmark = |&at: &usize| match (scene.walk.walker, &steps[at].event) {
        (Target::Naive, Event::Store { elements, .. }) => {
            elements[0].output.is_multiple_of(scene.plan.job.view.shape().last().copied().unwrap_or(1))
        }
        (Target::Odometer, Event::Store { .. }) => {
            steps.get(at + 1).is_some_and(|next| next.kept_turns.iter().any(|turn| turn.wrapped > 0))
        }
        (_, event) if scene.plan.job.destination().is_some() => {
            matches!(event, Event::Chunk { .. } | Event::Workgroup { .. })
        }
        (Target::Naive, event) => matches!(event, Event::SubArray { .. }),
        // A carry is shown at the step before it, with its arrows; a turn after a plain run is one too.
        (Target::Odometer, _) => steps.get(at + 1).and_then(|next| next.reduced_turn).is_some_and(|turn| {
            turn.wrapped > 0 || matches!(&scene.plan.method, Method::Odometer(method) if method.plain_run)
        }),
        (Target::Threads, event) => matches!(event, Event::Chunk { .. }),
        (_, event) => matches!(event, Event::Combine { .. }),
    };
    (from + 1..steps.len()).find(is_landmark).unwrap_or(steps.len())
}
