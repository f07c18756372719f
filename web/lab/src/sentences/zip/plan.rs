//! The decisions of a plan in which several arrays have a say.

use stridelab::job::{Job, Operand};
use stridelab::plan::{Choice, Loop, Plan, Planner, Verdict};

use crate::state::Subject;
use crate::words::format::signed;
use crate::words::{Rich, Term, rich, styled, term};

/// From this many elements, PyTorch copies a plain transpose in blocks.
const PYTORCH_BLOCKS_FROM: u64 = 3600;

/// `None` where the verdict reads as it does for one array.
pub fn merge_test(subject: &Subject, outer: &Loop, inner: &Loop, verdict: Verdict) -> Option<(Rich, Rich)> {
    let names = rich![subject.loop_name(outer), " and ", subject.loop_name(inner)];
    match verdict {
        Verdict::Merged => Some((
            rich![names, " are ", term(Term::Squash, "merged"), format!(" into a loop of {}", outer.size * inner.size)],
            "In every array, a step on the one lands just past the other.".into(),
        )),
        Verdict::StrideDiffers(array)
            if array != Operand::Index && (array != Operand::Output || !subject.kind.reduces()) =>
        {
            let equation =
                format!("{} ≠ {} × {}", signed(outer.strides[array]), inner.size, signed(inner.strides[array]));
            Some((
                rich![styled("m b", equation), format!(" {} keeps the loops apart", subject.array_name(array))],
                rich![names, " merge only if every array agrees."],
            ))
        }
        Verdict::StrideDiffers(_) | Verdict::KindsDiffer => None,
    }
}

/// How each input is brought into the order of a tile, by its name.
pub fn chosen_loads<'a>(subject: &'a Subject, plan: &Plan) -> Vec<(&'a str, Choice<&'static str>)> {
    let loads = plan.tiling().into_iter().flat_map(|tiling| Operand::INPUTS.into_iter().zip(&tiling.loads));
    loads
        .map(|(input, load)| {
            (subject.array_name(input), Choice { value: load.value.name(), reason: load.reason.clone() })
        })
        .collect()
}

pub fn library_note(job: &Job, planner: Planner) -> String {
    let (view, is_dense) = (&job.view, job.destination().is_some_and(|to| !to.is_given && to.dtype == job.dtype));
    let is_transpose = view.rank() == 2 && view.strides() == [1, view.shape()[0] as i64];
    match (&job.second, job.destination()) {
        (Some(_), None) => "These are the loops that build the temporary, which a second pass then reduces.".into(),
        (Some(_), Some(to)) if !to.is_given => {
            "It makes the result dense in the order of these loops, which need not be C order.".into()
        }
        (None, _) if planner == Planner::PyTorch && is_transpose && is_dense && view.count() >= PYTORCH_BLOCKS_FROM => {
            let side = if job.dtype.size() == 1 { 120 } else { 60 };
            format!("A plain transpose of this size skips these loops: PyTorch copies it in blocks of {side} × {side}.")
        }
        _ => "This is the iterator's plan, before buffering and vectors.".into(),
    }
}
