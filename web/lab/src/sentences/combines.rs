//! Steps that combine states.

use stridelab::plan::{GpuMethod, Method};
use stridelab::trace::Step;
use stridelab::walk::{Combining, Running};

use super::names::{Said, outcome, outputs_name, partial_owner};
use crate::explore::Moment;
use crate::words::format::counted;
use crate::words::{Rich, rich};

pub fn combine(
    moment: &Moment,
    step: &Step,
    what: Combining,
    (outputs, parts, result): (&[u64], usize, Running),
) -> Said {
    let scene = &*moment.scene;
    let (giving, named) = (scene.spelled(result), outputs_name(scene, outputs));
    let ties = if scene.plan.job.recipe().fold.is_indexed() {
        " In a tie the index decides, not the order of arrival."
    } else {
        ""
    };
    let partial = partial_owner(step).map_or(String::new(), |owner| format!(" This is {owner}."));
    match what {
        Combining::Quarters => {
            (rich!["The four quarters merge, giving ", giving, "."], rich!["They merge in order.", ties, partial])
        }
        Combining::Shares => (
            rich![format!("The {parts} threads' results merge, giving "), giving, "."],
            rich!["They merge in order.", ties],
        ),
        Combining::Lanes => (
            rich!["The four lanes fold into one, giving ", giving, "."],
            rich!["This horizontal fold is slow, so it comes only once for each block.", outcome(scene, step)],
        ),
        Combining::Spill if scene.mixes_lanes() => (
            rich![if parts == 1 { "A lane joins " } else { "Four lanes join " }, named, "."],
            rich!["Mixed lanes are sorted out only once, after all their rows.", ties, partial],
        ),
        Combining::Spill => (
            rich!["The lanes spill into ", named, "."],
            rich!["Lanes across outputs need no horizontal fold.", outcome(scene, step)],
        ),
        Combining::Chunks { chunk } => (
            rich![format!("Piece {chunk} joins the result for "), named, "."],
            rich!["Pieces merge in their own order, so the answer never depends on timing.", outcome(scene, step)],
        ),
        Combining::Partials => (partials_loaded(parts), after_partials(moment).into()),
        Combining::Tree { distance, fold: true } => (
            format!("The team is not a power of two, so it first folds down to {distance}.").into(),
            rich![format!("Members from {distance} up hand their states to the first few."), ties],
        ),
        Combining::Tree { distance: 1, .. } => {
            let opening = if parts == 1 {
                "The last pair joins, giving "
            } else {
                "Each team's last pair joins, the first giving "
            };
            (rich![opening, giving, "."], rich!["Member 0 now speaks for its team.", ties, partial])
        }
        Combining::Tree { distance, .. } => (
            format!("The tree halves: {} states become {distance}.", 2 * distance).into(),
            rich![format!("After a barrier, each member joins the one {distance} further on."), ties],
        ),
    }
}

fn partials_loaded(count: usize) -> Rich {
    let who = if count == 1 { "An invocation loads" } else { "The invocations load" };
    format!("{who} {}.", counted(count, "partial result")).into()
}

fn after_partials(moment: &Moment) -> &'static str {
    let Method::Gpu(GpuMethod { dispatch, .. }) = &moment.scene.plan.method else { return "" };
    match moment.current_pass(dispatch).0.team_size {
        1 => "One invocation joins all those of an output, so it needs no tree.",
        _ => "Each joins its own, and then a tree joins the team's.",
    }
}
