//! Each decision of a plan, in words and with its equation.

use stridelab::internals::{
    Decision, Direction, Libnd4jPlan, Loop, Planner, Repartition, Result, StridelabPlan, Tuning, Verdict, Walker,
};

use crate::draw::format::{counted, listed, signed};
use crate::draw::{Rich, rich, styled, term};
use crate::explore::scene::{Route, Scene};
use crate::glossary::Term;
use crate::state::Subject;

/// A claim and its reason for each stage but the first, by stage.
pub fn all(scene: &Scene, plan: &Result<Repartition>) -> Vec<(usize, (Rich, Rich))> {
    let plan = match plan {
        Ok(plan) => plan,
        Err(error) => return vec![(0, (format!("{error}.").into(), "Copy or flip the array first.".into()))],
    };
    let stages = plan.stages.iter().enumerate();
    stages.filter_map(|(at, stage)| Some((at, reason(&scene.subject, &stage.decision)?))).collect()
}

fn reason(subject: &Subject, decision: &Decision) -> Option<(Rich, Rich)> {
    let axes = |axes: &[usize]| subject.axis_list(axes.iter().copied(), ", ");
    Some(match decision {
        Decision::Start => return None,
        Decision::Split => (
            rich!["Kept first: ", subject.axis_list(subject.axes_where(|axis| !axis.reduced), ", ")],
            "The reduced axes follow. Blocks read size:stride.".into(),
        ),
        Decision::DropUnitAxes(dropped) => {
            (rich!["Drop ", axes(dropped)], "An axis of size 1 never moves the offset.".into())
        }
        Decision::Flip(flipped) => {
            (rich!["Turn ", axes(flipped), " round"], "From the other end, a negative stride is positive.".into())
        }
        Decision::FlipForTies(flipped) => (
            rich!["Turn ", axes(flipped), " round"],
            "A lane keeps the first of equal values, so the tie's winner must come first.".into(),
        ),
        Decision::Order(rule) => ("Reorder".into(), (*rule).into()),
        Decision::Skip(why) => (rich!["No ", term(Term::Squash, "squashing")], (*why).into()),
        Decision::Test { outer, inner, verdict } => test(subject, outer, inner, *verdict),
    })
}

fn test(subject: &Subject, outer: &Loop, inner: &Loop, verdict: Verdict) -> (Rich, Rich) {
    let (outer_name, inner_name) = (subject.loop_name(outer), subject.loop_name(inner));
    let equation = |sign: &str, left: i64, right: i64| {
        let side = |each: &Loop, text: String| styled(format!("m b {}", subject.loop_hue(each)), text);
        rich![
            side(outer, signed(left)),
            styled("m", format!(" {sign} ")),
            side(inner, format!("{} × {}", inner.size, signed(right))),
            " "
        ]
    };
    match verdict {
        Verdict::Merged => (
            rich![
                equation("=", outer.stride, inner.stride),
                term(Term::Squash, "merged"),
                format!(" into a loop of {}", outer.size * inner.size)
            ],
            rich!["A step on ", outer_name, " lands just past ", inner_name, "."],
        ),
        Verdict::StrideDiffers => {
            let miss = outer.stride - inner.span();
            let how =
                format!("{} {}", counted(miss.unsigned_abs(), "slot"), if miss > 0 { "beyond" } else { "short of" });
            (
                rich![equation("≠", outer.stride, inner.stride), "stays apart"],
                rich!["A step on ", outer_name, format!(" lands {how} the end of "), inner_name, "."],
            )
        }
        Verdict::KindsDiffer => {
            (rich![outer_name, " and ", inner_name, " stay apart"], "One is kept and the other reduced.".into())
        }
        Verdict::LogicalDiffers => {
            let space = if inner.reduced { "index" } else { "output" };
            (
                rich![equation("≠", outer.logical, inner.logical), format!("in the {space}: stays apart")],
                rich!["In memory ", outer_name, " would merge, but the ", space, " counts in C order."],
            )
        }
    }
}

/// What the planner goes on to choose, each with its rule.
pub fn choices(scene: &Scene, planner: Planner) -> Vec<Rich> {
    let mut choices = match planner {
        _ if scene.problem.view.count() == 0 => return vec!["There are no elements, so no kernel runs.".into()],
        Planner::NumPy => return vec!["This is the iterator's plan for sum, before buffering and vectors. NumPy's argmax copies the array instead.".into()],
        Planner::PyTorch => return vec!["This is the iterator's plan for sum. The kernel may still read memory in another order.".into()],
        Planner::Libnd4j => libnd4j(scene, &scene.tuning),
        Planner::Stridelab => stridelab(scene, &scene.tuning),
    };
    let full_size = scene.walk.full_size_tuning();
    let real = if planner == Planner::Libnd4j { libnd4j(scene, &full_size) } else { stridelab(scene, &full_size) };
    let names = |choices: &[(Rich, String, String)]| listed(choices.iter().map(|choice| &choice.1));
    if names(&real) != names(&choices) && scene.walk.walker != Walker::WebGpu {
        choices.push(("With full-size thresholds".into(), String::new(), names(&real)));
    }
    choices
        .into_iter()
        .map(|(what, name, rule)| {
            rich![what, if name.is_empty() { "" } else { " " }, styled("b ink", name), ": ", rule]
        })
        .collect()
}

fn libnd4j(scene: &Scene, tuning: &Tuning) -> Vec<(Rich, String, String)> {
    let plan = Libnd4jPlan::new(&scene.problem.view, scene.problem.axes, tuning);
    let mut choices =
        vec![(term(Term::Movement, "Movement"), plan.movement.value.to_string(), plan.movement.rule.clone())];
    choices.extend(
        plan.kernels().map(|kernel| (term(Term::Kernel, "Kernel"), kernel.value.to_string(), kernel.rule.clone())),
    );
    choices.push(("On".into(), counted(plan.threads.value, "thread"), plan.threads.rule));
    choices
}

fn stridelab(scene: &Scene, tuning: &Tuning) -> Vec<(Rich, String, String)> {
    if let Route::Gpu(_, dispatch) = &scene.route {
        let (first, passes) = (dispatch.first, 1 + usize::from(dispatch.second.is_some()));
        let sharing = format!("teams of {}, and {} for each output", first.team, counted(first.splits, "team"));
        return vec![
            (term(Term::Kernel, "Kernel"), dispatch.shape.value.name().into(), dispatch.shape.rule.clone()),
            (
                "On".into(),
                format!(
                    "{} in {passes} pass{}",
                    counted(first.workgroups(), "workgroup"),
                    if passes == 1 { "" } else { "es" }
                ),
                sharing,
            ),
        ];
    }
    let plan = StridelabPlan::new(&scene.problem, tuning);
    let direction = match plan.tiling.direction.value {
        Direction::Along => "lanes along a run",
        Direction::Across if plan.tiling.mixed => "mixed lanes",
        Direction::Across => "lanes across outputs",
    };
    let threads = match scene.walk.walker {
        Walker::Simd => (1, format!("simd takes the {} in turn", counted(plan.grid.pieces(), "piece"))),
        _ => {
            let rule = format!(
                "{} on offer for {}, and at most one for every {} elements",
                tuning.threads,
                counted(plan.grid.pieces(), "piece"),
                tuning.thread_share
            );
            (plan.threads(scene.problem.view.count(), tuning), rule)
        }
    };
    vec![
        (term(Term::Kernel, "Kernel"), direction.into(), plan.tiling.direction.rule),
        ("On".into(), counted(threads.0, "thread"), threads.1),
    ]
}
