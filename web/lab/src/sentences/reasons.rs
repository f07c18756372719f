//! Each decision of a plan, in words and with its equation.

use stridelab::error::Result;
use stridelab::job::Operand;
use stridelab::plan::zip::ZipMethod;
use stridelab::plan::{
    Choice, Decision, Dispatch, GpuMethod, Loop, Method, Plan, Planner, Repartition, Target, Verdict,
};

use super::zip;
use crate::explore::Scene;
use crate::state::{Kind, Subject};
use crate::words::format::{counted, listed, signed};
use crate::words::{Rich, Term, rich, styled, term};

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
            format!(
                "The reduced axes follow.{}",
                if subject.kind == Kind::Reduce { " Blocks read size:stride." } else { "" }
            )
            .into(),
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
        Decision::Test { outer, inner, verdict } => {
            let of_several = (subject.kind != Kind::Reduce).then(|| zip::merge_test(subject, outer, inner, *verdict));
            of_several.flatten().unwrap_or_else(|| test(subject, outer, inner, *verdict))
        }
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
                equation("=", outer.stride(), inner.stride()),
                term(Term::Squash, "merged"),
                format!(" into a loop of {}", outer.size * inner.size)
            ],
            rich!["A step on ", outer_name, " lands just past ", inner_name, "."],
        ),
        Verdict::StrideDiffers(Operand::Input) => (
            rich![equation("≠", outer.stride(), inner.stride()), "stays apart"],
            rich!["A step on ", outer_name, format!(" lands {} the end of ", miss(outer, inner)), inner_name, "."],
        ),
        Verdict::KindsDiffer => {
            (rich![outer_name, " and ", inner_name, " stay apart"], "One is kept and the other reduced.".into())
        }
        Verdict::StrideDiffers(operand) => {
            let space = if operand == Operand::Index { "index" } else { "output" };
            (
                rich![
                    equation("≠", outer.strides[operand], inner.strides[operand]),
                    format!("in the {space}: stays apart")
                ],
                rich!["In memory ", outer_name, " would merge, but the ", space, " counts in C order."],
            )
        }
    }
}

/// How far a step on the outer loop is from where the inner one would go next, in the direction that the inner one goes.
fn miss(outer: &Loop, inner: &Loop) -> String {
    let (step, span) = (outer.stride(), inner.span()[Operand::Input]);
    let direction = match () {
        () if span == 0 || step.signum() == -span.signum() => "away from",
        () if step.abs() > span.abs() => "beyond",
        () => "short of",
    };
    format!("{} {direction}", counted(step.abs_diff(span), "slot"))
}

/// What the planner goes on to choose, each with its reason.
pub fn choices(scene: &Scene, planner: Planner) -> Vec<Rich> {
    let Plan { job, target: walker, .. } = &scene.plan;
    let target = match planner {
        _ if job.view.count() == 0 => return vec!["There are no elements, so no kernel runs.".into()],
        Planner::NumPy | Planner::PyTorch if scene.is_zip() => return vec![zip::library_note(job, planner).into()],
        Planner::NumPy => return vec![NUMPY_NOTE.into()],
        Planner::PyTorch => return vec![PYTORCH_NOTE.into()],
        _ if Planner::of(*walker) == Some(planner) => *walker,
        Planner::Libnd4j => Target::Odometer,
        Planner::Stridelab => Target::Threads,
    };
    let walked = if target == *walker {
        chosen_in(scene, &scene.plan)
    } else {
        chosen_in(scene, &Plan::new(job, target, &scene.tuning()))
    };
    let full_size = Plan::new(job, target, &scene.walk.full_size_tuning());
    let timed = chosen_in(scene, &full_size);
    let names = |chosen: &[Chosen]| listed(chosen.iter().map(|chosen| &chosen.name));
    let differs = names(&timed) != names(&walked);
    let timed = differs
        .then(|| rich!["A timed run uses ", styled("b ink", names(&timed)), ". With a walk's smaller thresholds:"]);
    let line = |Chosen { what, name, reason }| rich![what, " ", styled("b ink", name), ": ", reason];
    timed.into_iter().chain(walked.into_iter().map(line)).chain(lines(&full_size)).collect()
}

fn lines(plan: &Plan) -> Option<Rich> {
    let Method::Vector(method) = &plan.method else { return None };
    let lanes = styled("b ink", format!("{} lanes", method.lines?.length));
    Some(rich![
        "A timed run takes ",
        lanes,
        format!(" of {} at a time, in their own type. A walk draws four.", plan.job.dtype)
    ])
}

const NUMPY_NOTE: &str =
    "This is the iterator's plan for sum, before buffering and vectors. NumPy's argmax copies the array instead.";
const PYTORCH_NOTE: &str = "This is the iterator's plan for sum. The kernel may still read memory in another order.";

struct Chosen {
    what: Rich,
    name: String,
    reason: String,
}

fn chosen_in(scene: &Scene, plan: &Plan) -> Vec<Chosen> {
    let kernel = |name: &dyn ToString, reason: &str| Chosen {
        what: term(Term::Kernel, "Kernel"),
        name: name.to_string(),
        reason: reason.into(),
    };
    let on = |name: String, reason: &str| Chosen { what: "On".into(), name, reason: reason.into() };
    let threads = |threads: &Choice<u64>| on(counted(threads.value, "thread"), &threads.reason);
    let load = |(name, Choice { value, reason }): (&str, Choice<&str>)| Chosen {
        what: format!("{name} comes by").into(),
        name: value.into(),
        reason,
    };
    let chosen = match &plan.method {
        Method::Empty | Method::Naive | Method::Zip(ZipMethod::Naive | ZipMethod::Odometer) => Vec::new(),
        Method::Zip(ZipMethod::Tiles(method)) => vec![threads(&method.threads)],
        Method::Zip(ZipMethod::Gpu(method)) => {
            vec![kernel(&method.dispatch.kernel.value.name(), &method.dispatch.kernel.reason)]
        }
        Method::Odometer(method) => {
            let Choice { value, reason } = method.movement.clone();
            let movement = Chosen { what: term(Term::Movement, "Movement"), name: value.to_string(), reason };
            let kernels = method.kernels().map(|chosen| kernel(&chosen.value, &chosen.reason));
            [movement].into_iter().chain(kernels).chain([threads(&method.threads)]).collect()
        }
        Method::Vector(method) => {
            vec![kernel(&method.kernel.value.name(), &method.kernel.reason), threads(&method.threads)]
        }
        Method::Gpu(GpuMethod { dispatch: Dispatch { kernel: chosen, first, second, .. }, .. }) => {
            let passes = if second.is_some() { "2 passes" } else { "1 pass" };
            let sharing =
                format!("teams of {}, and {} for each output", first.team_size, counted(first.splits, "team"));
            vec![
                kernel(&chosen.value.name(), &chosen.reason),
                on(format!("{} in {passes}", counted(first.workgroups(), "workgroup")), &sharing),
            ]
        }
    };
    zip::chosen_loads(&scene.subject, plan).into_iter().map(load).chain(chosen).collect()
}

pub fn tally(scene: &Scene, plan: &Result<Repartition>) -> String {
    let axes = match scene.plan.job.view.rank() {
        1 => "1 axis becomes".into(),
        rank => format!("{rank} axes become"),
    };
    plan.as_ref().map_or("no plan".into(), |plan| format!("{axes} {}", counted(plan.loops.len(), "loop")))
}

pub fn comparison_title(scene: &Scene) -> Rich {
    rich!["Four plans for ", scene.subject.sentence(), "."]
}

pub fn comparison_legend(scene: &Scene) -> &'static str {
    match scene.is_zip() {
        true => "Each column has a size and every array's stride. A box is one loop, with the outermost on the left.",
        false => "Each block reads size:stride. In the bottom row the outermost loop is on the left.",
    }
}
