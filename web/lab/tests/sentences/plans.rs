//! What Plan says of each decision and choice.

use std::collections::BTreeSet;

use stridelab::plan::{Plan, Planner};
use stridelab::trace::Trace;
use stridelab::walk::{Event, Reading};
use stridelab_lab::sentences::reasons;

use crate::rules::{Rule, Rules, list, whole};
use crate::world::{World, worlds};

struct Planned {
    world: std::rc::Rc<World>,
    planner: Planner,
}

/// The axes in `axis 1`, `axes 0·2` or `no axes`.
fn axes_in(name: &str) -> Vec<usize> {
    list(name.trim_start_matches(|letter: char| !letter.is_ascii_digit()))
        .into_iter()
        .map(|axis| axis as usize)
        .collect()
}

impl Planned {
    fn axis(&self, axis: usize) -> (i64, i64, bool) {
        let (size, stride, reduced) = self.world.scene.subject.axes[axis].as_walked();
        let address = &self.world.address;
        let is_plain_kernel = address.contains("walker=webgpu") && address.contains("_per_output");
        let turns_round = self.planner == Planner::Stridelab && !address.contains("reorder") && !is_plain_kernel;
        (size as i64, if turns_round { stride.abs() } else { stride }, reduced)
    }

    /// The size and the stride of the loop that these axes make.
    fn merged(&self, name: &str) -> (i64, i64) {
        let axes = axes_in(name);
        (axes.iter().map(|&axis| self.axis(axis).0).product(), self.axis(axes[axes.len() - 1]).1)
    }

    /// Whether `outer = size × stride` quotes these loops.
    fn quotes(&self, numbers: &[&str], outer: &str, inner: &str) -> bool {
        (whole(numbers[0]), (whole(numbers[1]), whole(numbers[2]))) == (self.merged(outer).1, self.merged(inner))
    }
}

/// Each is a claim and its reason, joined by a bar.
const DECISIONS: &[Rule<Planned>] = &[
    (r"Kept first: (.+)\|The reduced axes follow. Blocks read size:stride.", |it, c| {
        axes_in(c[0]) == it.world.scene.subject.axes_where(|axis| !axis.reduced).collect::<Vec<_>>()
    }),
    (r"Drop (.+)\|An axis of size 1 never moves the offset.", |it, c| {
        axes_in(c[0]).iter().all(|&axis| it.axis(axis).0 == 1)
    }),
    (r"Turn (.+) round\|From the other end.+", |it, c| {
        axes_in(c[0]).iter().all(|&axis| it.world.scene.subject.axes[axis].stride < 0)
    }),
    (r"Turn (.+) round\|A lane keeps the first of equal values.+", |it, c| {
        it.world.scene.plan.job.recipe().fold.is_indexed() && axes_in(c[0]).iter().all(|&axis| it.axis(axis).2)
    }),
    (r"Reorder\|(\w+) .+", |it, c| {
        c[0] == if it.planner == Planner::Libnd4j { "With" } else { stridelab_lab::state::planner_name(it.planner) }
    }),
    (r"No squashing\|(Squashing is switched off.)?.*", |it, c| {
        if c[0].is_empty() { it.planner == Planner::Libnd4j } else { it.world.address.contains("squash") }
    }),
    (r"# = # × # merged into a loop of #\|A step on (.+) lands just past (.+).", |it, c| {
        it.quotes(c, c[4], c[5])
            && whole(c[0]) == whole(c[1]) * whole(c[2])
            && whole(c[3]) == it.merged(c[4]).0 * whole(c[1])
    }),
    (
        r"# ≠ # × # stays apart\|A step on (.+) lands # slots? (beyond|short of|away from) the end of (.+).",
        |it, c| {
            let (step, end) = (whole(c[0]), whole(c[1]) * whole(c[2]));
            let is_on_the_way = (step.min(0)..=step.max(0)).contains(&end) && end != 0;
            let falls_short = (end.min(0)..=end.max(0)).contains(&step);
            let direction = if is_on_the_way {
                "beyond"
            } else if falls_short {
                "short of"
            } else {
                "away from"
            };
            it.quotes(c, c[3], c[6]) && (step - end).abs() == whole(c[4]) && step != end && c[5] == direction
        },
    ),
    (r"(.+) and (.+) stay apart\|One is kept and the other reduced.", |it, c| {
        it.axis(axes_in(c[0])[0]).2 != it.axis(axes_in(c[1])[0]).2
    }),
    (
        r"# ≠ # × # in the (index|output): stays apart\|In memory (.+) would merge, but the \w+ counts in C order.",
        |it, c| whole(c[0]) != whole(c[1]) * whole(c[2]) && it.axis(axes_in(c[4])[0]).2 == (c[3] == "index"),
    ),
    (r"PyTorch has no negative strides, and axis # has stride #.\|.+", |it, c| {
        it.axis(whole(c[0]) as usize).1 == whole(c[1]) && whole(c[1]) < 0
    }),
    ("# ax[ie]s becomes? # loops?", |it, c| {
        let loops = it.world.scene.repartition_by(it.planner).unwrap().loops.len();
        [it.world.scene.subject.axes.len(), loops] == [0, 1].map(|group| whole(c[group]) as usize)
    }),
];

#[test]
fn every_decision_is_true() {
    let rules = Rules::new(DECISIONS);
    for world in worlds(1500).map(std::rc::Rc::new) {
        for &planner in Planner::ALL {
            let (scene, planned) = (&world.scene, Planned { world: world.clone(), planner });
            let plan = scene.repartition_by(planner);
            let said = reasons::all(scene, &plan)
                .into_iter()
                .map(|(_, (claim, why))| format!("{}|{}", claim.text(), why.text()));
            for text in said.chain(plan.is_ok().then(|| reasons::tally(scene, &plan))) {
                assert_eq!(rules.holds(&planned, &text), Some(true), "#{}&planner={planner}: {text}", world.address);
            }
        }
    }
    rules.assert_all_met();
}

/// What a walk shows of the kernel and the workers that made it.
struct Walked {
    trace: Trace,
    plan: Plan,
}

impl Walked {
    fn loads(&self) -> impl Iterator<Item = (Reading, &[stridelab::walk::Element])> {
        self.trace.steps.iter().filter_map(|step| {
            if let Event::Read { how, elements, .. } = &step.event { Some((*how, &elements[..])) } else { None }
        })
    }

    fn has(&self, reading: Reading) -> bool {
        self.loads().any(|(how, _)| how == reading)
    }

    fn count(&self, test: impl Fn(&Event) -> bool) -> i64 {
        self.trace.steps.iter().filter(|step| test(&step.event)).count() as i64
    }

    fn fastest_is(&self, kind: &str) -> bool {
        self.plan.loops().last().is_none_or(|each| each.reduced == (kind == "reduced"))
    }

    /// Whether the innermost loops have this many elements together.
    fn starts_with_run_of(&self, width: &str) -> bool {
        let mut widths = self.plan.loops().iter().rev().scan(1, |width, each| {
            *width *= each.size as i64;
            Some(*width)
        });
        widths.any(|own| own == whole(width))
    }
}

const CHOICES: &[Rule<Walked>] = &[
    ("Kernel lanes along a run: (.+)|Kernel lanes across outputs: (.+)", |it, c| {
        let is_along = it.loads().any(|(how, _)| matches!(how, Reading::Along { .. }));
        let fits = if c[0].is_empty() { !is_along } else { !it.has(Reading::Across) };
        fits && match *c.concat().split([' ', ',']).collect::<Vec<_>>() {
            ["the", "fastest", "loop", "is", "only", width, ..] => it.starts_with_run_of(width),
            ["the", "fastest", "loop", "is", kind] => it.fastest_is(kind),
            _ => it.plan.loops().is_empty(),
        }
    }),
    ("Kernel (?:interleaved outputs|mixed lanes|bundled runs): the fastest loop is only # wide, .+", |it, c| {
        it.starts_with_run_of(c[0])
    }),
    (r"A timed run takes # lanes of (\w+) at a time, in their own type. A walk draws four.", |it, c| {
        let (dtype, is_drawn) = (it.plan.job.dtype, |how| matches!(how, Reading::Along { .. } | Reading::Across));
        (whole(c[0]), c[1]) == (16, dtype.name())
            && dtype.size() < 4
            && it.loads().all(|(how, elements)| !is_drawn(how) || elements.len() <= 4)
    }),
    (
        "Kernel a thread for each output: whatever the layout, each invocation loops over one output's elements",
        |it, _| {
            let is_apart = |elements: &[stridelab::walk::Element]| {
                elements.iter().map(|element| element.output).collect::<BTreeSet<_>>().len() == elements.len()
            };
            it.loads().all(|(_, elements)| is_apart(elements))
        },
    ),
    ("Kernel a block for each output: whatever the layout, a workgroup strides over one output's .+", |it, _| {
        it.loads().all(|(_, elements)| elements.iter().all(|element| element.output == elements[0].output))
    }),
    (r"Kernel (rows|columns): the fastest loop is (\w+), .+", |it, c| {
        it.fastest_is(c[1]) && (c[0] == "rows") == (c[1] == "reduced")
    }),
    (r"Kernel \w+?(_block4|_merge4)?(_strided)?: (?:one|#) reduced loops?, inner stride #; .+", |it, c| {
        let reduced: Vec<_> = it.plan.loops().iter().filter(|each| each.reduced).collect();
        let is_quoted = reduced.len().max(1) as i64 == if c[2].is_empty() { 1 } else { whole(c[2]) }
            && reduced.last().map_or(1, |each| each.stride()) == whole(c[3]);
        is_quoted && (c[0] != "_block4" || it.has(Reading::Block))
    }),
    ("Movement scalar: nothing is kept, so there is one output", |it, _| it.plan.job.outputs == 1),
    (r"Movement rank1_stride.: one kept loop, with stride # in the input and # in the output", |it, c| {
        let strides = it.plan.loops()[0].strides;
        [strides[stridelab::job::Operand::Input], strides[stridelab::job::Operand::Output]]
            == [whole(c[0]), whole(c[1])]
    }),
    (r"Movement \w+: (?:# kept loops|the input is labelled f).+", |it, c| {
        let kept = it.plan.loops().iter().filter(|each| !each.reduced).count() as i64;
        if c[0].is_empty() { kept > 1 } else { kept == whole(c[0]) }
    }),
    ("On # threads?: .+", |it, c| {
        it.trace.steps.iter().map(|step| step.thread).collect::<BTreeSet<_>>().len() as i64 == whole(c[0])
    }),
    ("On # workgroups? in # pass(?:es)?: teams of #, and # teams? for each output", |it, c| {
        let has_second = it.count(|event| matches!(event, Event::Workgroup { second_pass: true, .. })) > 0;
        let sharing = it.count(
            |event| matches!(event, Event::Workgroup { second_pass: false, outputs, .. } if outputs.contains(&0)),
        );
        let team =
            it.loads().map(|(_, elements)| elements.iter().filter(|element| element.output == 0).count() as i64).max();
        let counts = [
            it.count(|event| matches!(event, Event::Workgroup { second_pass: false, .. })),
            1 + i64::from(has_second),
            sharing,
        ];
        counts == [0, 1, 3].map(|group| whole(c[group])) && team <= Some(whole(c[2]))
    }),
];

#[test]
fn every_choice_is_true_of_the_walk_and_names_what_a_timed_run_would_use() {
    let rules = Rules::new(CHOICES);
    for World { address, scene, offsets } in worlds(1500).filter(|world| world.scene.trace.complete) {
        let Some(planner) = Planner::of(scene.plan.target).filter(|_| !offsets.concat().is_empty()) else { continue };
        let said: Vec<_> = reasons::choices(&scene, planner).iter().map(|choice| choice.text()).collect();
        let walked = Walked { trace: scene.trace.clone(), plan: scene.plan.clone() };
        for text in said.iter().filter(|text| !text.starts_with("A timed run uses")) {
            assert_eq!(rules.holds(&walked, text), Some(true), "#{address}: {text}");
        }
        let timed = match Plan::new(&scene.plan.job, scene.plan.target, &scene.walk.full_size_tuning()).method {
            stridelab::plan::Method::Vector(method) => method.kernel.value.name(),
            stridelab::plan::Method::Gpu(method) => method.dispatch.kernel.value.name(),
            _ => continue,
        };
        assert!(
            said[0].contains(&format!("uses {timed},")) || said[0].starts_with(&format!("Kernel {timed}:")),
            "#{address}: {said:?}"
        );
    }
    rules.assert_all_met();
}
