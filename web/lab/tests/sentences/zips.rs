//! What Explore says and draws for copies, combinations and fused reductions.

use std::rc::Rc;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use stridelab::job::Operand;
use stridelab::layout::lined_up;
use stridelab::ops::Number;
use stridelab::plan::{Planner, Target};
use stridelab::walk::{Element, Event};
use stridelab::{Binary, View};
use stridelab_lab::explore::{Focus, Moment, Scene};
use stridelab_lab::pictures;
use stridelab_lab::sentences::{headline::headline, listing::listing, reasons};
use stridelab_lab::state::{Kind, State};
use stridelab_lab::words::format::separated;

use crate::oracle::{self, Value};
use crate::rules::{Rule, Rules, list, number, rounds_to, whole};
use crate::world::scene_at;

/// A shape of up to 150 elements in some order, with some axes stretched, reversed or stepped.
fn addresses() -> impl Strategy<Value = String> {
    let lie = || (0..4usize, select(&[1, 1, 1, 1, 1, -1, 2][..]), prop::bool::weighted(0.75));
    let axis = (select(&[1i64, 2, 3, 3, 4, 4, 5, 8, 9][..]), lie(), lie(), any::<bool>());
    let work = (
        select(&Kind::ALL[1..]),
        select(Binary::ALL),
        select(&["f32", "f32", "i32", "u8"][..]),
        select(&["sum", "argmax"][..]),
    );
    let walk = (
        select(Target::ALL),
        select(&["", "plain_run", "plain_run,block4", "tiling", "squash,reorder"][..]),
        0..4usize,
    );
    (prop::collection::vec(axis, 0..4), work, walk).prop_map(
        |(mut axes, (kind, combine, dtype, op), (walker, off, extra))| {
            axes.truncate(if axes.iter().map(|axis| axis.0).product::<i64>() > 150 { 2 } else { 3 });
            let layout = |lies: Vec<(i64, usize, i64)>| {
                let inside = |own: usize| {
                    (0..lies.len()).filter(|&other| (lies[other].1, own) < (lies[own].1, other)).collect::<Vec<_>>()
                };
                let stride = |own: usize| {
                    lies[own].2 * inside(own).iter().map(|&it| lies[it].0 * lies[it].2.abs()).product::<i64>()
                };
                (separated(lies.iter().map(|lie| lie.0), ","), separated((0..lies.len()).map(stride), ","))
            };
            let (shape, strides) = layout(axes.iter().map(|&(size, x, ..)| (size, x.0, x.1)).collect());
            let (y_shape, y_strides) =
                layout(axes.iter().map(|&(size, _, y, _)| (if y.2 { size } else { 1 }, y.0, y.1)).collect());
            let (_, gapped) = layout(axes.iter().map(|&(size, _, y, _)| (size, 3 - y.0, y.1.abs())).collect());
            let extra =
                [format!("&out_strides=({gapped})"), "&to=f16".into()].into_iter().nth(extra).unwrap_or_default();
            let reduced = separated((0..axes.len()).filter(|&axis| axes[axis].3), ",");
            format!(
                "shape={shape}&strides={strides}&y_shape=({y_shape})&y_strides=({y_strides})&axes={reduced}&kind={kind}\
             &combine={combine}&dtype={dtype}&op={op}&walker={walker}&off={off}{extra}"
            )
        },
    )
}

fn scenes(count: usize) -> impl Iterator<Item = (String, Arc<Scene>)> {
    let chosen =
        ["shape=3,4&kind=combine", "shape=9,9&strides=1,9&kind=copy&walker=simd", "shape=70&kind=fused&op=sum"];
    let (mut runner, strategy) = (TestRunner::deterministic(), addresses());
    let random = (0..count).map(move |_| strategy.new_tree(&mut runner).unwrap().current());
    chosen.into_iter().map(String::from).chain(random).map(|address| (address.clone(), scene_at(&address)))
}

/// One step, and the facts that follow from the address alone.
struct Said {
    moment: Moment,
    state: Rc<State>,
}

impl Said {
    fn coordinates(&self, element: Element) -> Vec<u64> {
        self.moment.scene.plan.job.coordinates(element.output, element.index)
    }

    fn offset(&self, array: &str, element: Element) -> i64 {
        let (subject, at) = (&self.state.subject, self.coordinates(element));
        let shape = subject.job_shape().unwrap();
        let view = match (array, &subject.zip.out_strides) {
            ("x", _) => subject.view(),
            ("y", _) => subject.y(),
            (_, Some(strides)) => View::new(&shape, strides, 0),
            _ => View::contiguous(&shape),
        }
        .unwrap();
        let step =
            |axis| lined_up(view.shape(), shape.len(), axis).filter(|&size| size > 1).map_or(0, |_| at[axis] as i64);
        view.offset()
            + (0..shape.len())
                .map(|axis| step(axis) * lined_up(view.strides(), shape.len(), axis).unwrap_or(0))
                .sum::<i64>()
    }

    fn input(&self, array: &str, offset: i64) -> Value {
        match self.state.subject.all_contents()[usize::from(array == "y")].at(offset) {
            Number::Int(x) if self.moment.scene.plan.job.input_type().integer_range().is_some() => {
                Value::Whole(x.into())
            }
            other => Value::Float(other.to_f64()),
        }
    }

    fn made(&self, element: Element) -> f64 {
        let (job, of) = (&self.moment.scene.plan.job, |array| self.input(array, self.offset(array, element)));
        match &job.second {
            Some(second) => oracle::combine(second.op.name(), of("x"), of("y"), second.dtype.name()).float(),
            None => oracle::cast(of("x"), job.result_type().name()).float(),
        }
    }

    fn are_made(&self, text: &str) -> bool {
        let (shown, now) = (list(text), self.moment.now());
        shown.len() == now.len().min(8)
            && shown.iter().zip(now).all(|(&shown, &element)| rounds_to(shown, self.made(element)))
    }

    /// `7 + 400 = 407`, `maximum(7, 400) = 400`, `7, cast to 7,` or `7`.
    fn is_working(&self, text: &str) -> bool {
        let is_figure = |word: &&str| word.ends_with(|last: char| last.is_ascii_digit() || last == '∞' || last == 'N');
        let figures: Vec<f64> = text.split([' ', '(', ')', ',']).filter(is_figure).map(number).collect();
        let (element, (result, inputs)) = (self.moment.now()[0], figures.split_last().unwrap());
        let is_input = |(array, &shown): (&str, &f64)| shown == self.input(array, self.offset(array, element)).float();
        rounds_to(*result, self.made(element)) && ["x", "y"].into_iter().zip(inputs).all(is_input)
    }

    /// `x at 1, y at 2 and z at 3`, each with its name and its number.
    fn each(&self, text: &str, test: impl Fn(&str, i64) -> bool) -> bool {
        let items: Vec<Vec<&str>> =
            text.split(", ").flat_map(|it| it.split(" and ")).map(|it| it.split(' ').collect()).collect();
        items.len() == self.moment.scene.plan.job.arrays().len()
            && items.iter().all(|words| test(words[0], whole(words[2])))
    }

    fn stand_at(&self, text: &str) -> bool {
        let steps = &self.moment.scene.trace.steps[self.moment.index..];
        let element = *steps.iter().find_map(|step| step.elements().first()).unwrap();
        self.each(text, |array, offset| self.offset(array, element) == offset)
    }

    fn change(&self, array: &str) -> i64 {
        self.offset(array, self.moment.coming()[0]) - self.offset(array, self.moment.now()[0])
    }

    fn is_carry(&self, clauses: &str) -> bool {
        let is_true = |clause: &str| {
            let mut arrays = clause.split([' ', ',']).filter(|word| ["x", "y", "z"].contains(word));
            arrays.all(|array| match clause.rsplit(' ').next().unwrap() {
                "on" => self.change(array) > 0,
                "back" => self.change(array) < 0,
                "again" => self.has_been_at(array, self.offset(array, self.moment.coming()[0])),
                _ => self.change(array) == 0,
            })
        };
        clauses.split(", and ").all(is_true)
    }

    fn has_been_at(&self, array: &str, offset: i64) -> bool {
        let job = &self.moment.scene.plan.job;
        let earlier =
            |&(output, index): &(u64, u64)| self.offset(array, job.element(&job.coordinates(output, index))) == offset;
        // A thread's share may start in the middle of a row.
        self.moment.visited.iter().any(earlier) || self.moment.step().unwrap().thread > 0
    }

    fn loads(&self, array: &str, count: &str) -> bool {
        matches!(self.moment.event(), Some(Event::Load { input, offsets }) if ["x", "y"][*input] == array && offsets.len() as i64 == whole(count))
    }

    fn loaded(&self) -> Vec<i64> {
        if let Some(Event::Load { offsets, .. }) = self.moment.event() { offsets.clone() } else { Vec::new() }
    }

    /// Whether the tile loads this array before it uses it.
    fn is_loaded_ahead(&self, array: &str) -> bool {
        let steps = &self.moment.scene.trace.steps[..self.moment.index];
        let loads =
            steps.iter().filter(|step| step.group == self.moment.step().unwrap().group).filter_map(|step| match &step
                .event
            {
                Event::Load { input, offsets } if ["x", "y"][*input] == array => Some(offsets),
                _ => None,
            });
        let loaded: Vec<_> = loads.flatten().collect();
        self.moment.now().iter().all(|&element| loaded.contains(&&self.offset(array, element)))
    }

    fn groups(&self) -> u64 {
        self.moment.scene.trace.steps.iter().map(|step| step.group + 1).max().unwrap()
    }

    fn is_group(&self, text: &str) -> bool {
        self.moment.step().unwrap().group as i64 == whole(text)
    }
}

const RULES: &[Rule<Said>] = &[
    (r"(?:Every wheel starts at 0|Thread \d+ seeks to its share), with (.+)", |it, c| it.stand_at(c[0])),
    ("The elements of .+ start with (.+)", |it, c| it.stand_at(c[0])),
    ("(?:Division finds|The offsets have) (.+)", |it, c| it.stand_at(c[0])),
    ("The next step moves (.+)", |it, c| it.each(&c[0].replace('+', ""), |array, by| it.change(array) == by)),
    ("The row ends: (.+)", |it, c| it.is_carry(c[0])),
    (r"(.+) goes to z\((.*)\)", |it, c| {
        it.is_working(c[0]) && list(c[1]).into_iter().map(|at| at as u64).eq(it.coordinates(it.moment.now()[0]))
    }),
    ("(.+) is folded at once", |it, c| it.is_working(c[0])),
    ("(.+) go(?:es)? to slots? (.+) of z", |it, c| {
        it.are_made(c[0])
            && list(c[1]).into_iter().eq(it.moment.now().iter().take(8).map(|&element| it.offset("z", element) as f64))
    }),
    ("(.+) go(?:es)? to the stage", |it, c| it.are_made(c[0])),
    ("The fold takes (.+) from the stage", |it, c| it.are_made(c[0])),
    ("The pairs give (.+), to be folded at once", |it, c| it.are_made(c[0])),
    ("Here (.+)", |it, c| {
        c[0].split(" and ").all(|part| part.contains("comes from") == it.is_loaded_ahead(&part[..1]))
    }),
    ("Thread # is free, so it claims (?:tile|piece) #", |it, c| {
        it.moment.step().unwrap().thread as i64 == whole(c[0]) && it.is_group(c[1])
    }),
    ("Work on (?:tile|piece) # starts", |it, c| it.is_group(c[0])),
    ("The whole array is one (?:tile|piece)", |it, _| it.groups() == 1),
    ("The plan has # (?:tile|piece)s?; this one holds # elements?(?:, as (.+))?", |it, c| {
        let sides: f64 = list(&c[2].replace('×', "")).into_iter().product();
        it.groups() as i64 == whole(c[0])
            && it.moment.tile().len() as i64 == whole(c[1])
            && (c[2].is_empty() || sides == number(c[1]))
    }),
    ("Workgroup # takes a tile of up to # × #", |it, c| {
        it.is_group(c[0]) && it.moment.tile().len() as i64 <= whole(c[1]) * whole(c[2])
    }),
    ("Workgroup # takes up to # elements", |it, c| it.is_group(c[0]) && it.moment.tile().len() as i64 <= whole(c[1])),
    ("The workgroup reads # slots? of (.) into its own memory", |it, c| it.loads(c[1], c[0])),
    ("A block of (.), # slots? in all, is transposed in registers", |it, c| it.loads(c[0], c[1])),
    ("The value # of (.) is repeated along its run", |it, c| {
        it.loads(c[1], "1") && it.input(c[1], it.loaded()[0]).float() == number(c[0])
    }),
    ("A vector of the row is shuffled out of # slots? of (.)", |it, c| it.loads(c[1], c[0])),
    ("Short runs of (.) are copied side by side, from # slots?", |it, c| it.loads(c[0], c[1])),
    ("From (.), # slots? (?:is|are) gathered singly", |it, c| it.loads(c[0], c[1])),
    ("It loads (.+)", |it, c| list(c[0]).into_iter().eq(it.loaded().into_iter().take(8).map(|at| at as f64))),
    ("Thread #", |it, c| it.moment.step().unwrap().thread as i64 == whole(c[0])),
    // What an accumulator holds is the fold's own sentence, which the tests of reductions cover.
    ("So .+ now holds .+", |it, _| it.moment.scene.plan.job.is_fused()),
    (r"[^\d]+|A stride of 0 needs only one load", |_, _| true),
];

#[test]
fn every_headline_of_a_zip_is_true() {
    let rules = Rules::new(RULES);
    for (address, scene) in scenes(500) {
        let state = Rc::new(State::from_address(&address).unwrap());
        for (index, step) in scene.trace.steps.iter().enumerate().take(80) {
            let is_the_folds =
                matches!(step.event, Event::Combine { .. } | Event::Partials { .. } | Event::Write { .. });
            if is_the_folds || (scene.plan.job.is_fused() && matches!(step.event, Event::Workgroup { .. })) {
                continue;
            }
            let said = Said { moment: Moment::new(scene.clone(), index), state: state.clone() };
            let (first, second) = headline(&said.moment);
            rules.assert_true(&said, &format!("{} {}", first.text(), second.text()), &|| {
                format!("#{address}&step={index}")
            });
        }
    }
    rules.assert_all_met();
}

#[test]
fn the_drawn_moves_lead_to_the_next_element_in_every_array() {
    let mut checked = 0;
    for (address, scene) in scenes(300).filter(|(_, scene)| scene.walk.walker == Target::Odometer) {
        for moment in (0..scene.trace.steps.len())
            .map(|index| Moment::new(scene.clone(), index))
            .filter(|it| !it.moves().is_empty())
        {
            let [from, to] =
                [moment.cursor.unwrap(), moment.coming()[0]].map(|element| scene.plan.job.offsets(element));
            for array in scene.plan.job.arrays() {
                let change: i64 = moment.moves().iter().map(|each| each.change_in(scene.plan.loops(), array)).sum();
                assert_eq!(from[array] + change, to[array], "#{address}&step={}", moment.index);
                checked += usize::from(array == Operand::Output);
            }
        }
    }
    assert!(checked > 300, "only {checked} moves");
}

#[test]
fn a_refused_merge_names_an_array_that_disagrees() {
    let scene = scene_at("shape=3,4&kind=combine");
    let (_, (claim, _)) = reasons::all(&scene, &scene.repartition_by(Planner::Libnd4j)).pop().unwrap();
    assert_eq!(claim.text(), "0 ≠ 4 × 1 y keeps the loops apart");
    let code: Vec<_> = listing(&Moment::new(scene, 8))
        .lines
        .into_iter()
        .map(|(code, _, is_current)| (code.text(), is_current))
        .collect();
    assert_eq!(code[4..], [("    ox += 1; oy += 1; oz += 1".into(), false), ("  oy -= 4".into(), true)]);
}

#[test]
fn every_picture_of_a_zip_can_be_drawn() {
    let vast = [
        "shape=90000000,90000000&strides=1,90000000&kind=copy",
        "shape=30000,1,64&y_shape=30000,64&kind=fused&axes=2",
        "shape=0,3&kind=combine",
    ];
    let walked = vast.iter().flat_map(|vast| Target::ALL.iter().map(move |walker| format!("{vast}&walker={walker}")));
    for (address, scene) in walked.map(|address| (address.clone(), scene_at(&address))).chain(scenes(150)) {
        for (index, width) in [(0, 900.0), (1, 340.0), (7, 700.0), (scene.trace.steps.len().saturating_sub(1), 900.0)] {
            let moment = Moment::new(scene.clone(), index.min(scene.trace.steps.len().saturating_sub(1)));
            let focus = Focus::new(&moment, None, None);
            let drawn = [
                pictures::array::draw(&moment, &focus, width, false),
                pictures::memory::draw(&moment, &focus, width, false),
            ];
            assert!(
                drawn.iter().all(|svg| svg.height > 0.0 && !svg.shapes.is_empty())
                    && !listing(&moment).lines.is_empty(),
                "#{address}"
            );
        }
        for plan in Planner::ALL.iter().filter_map(|&planner| scene.repartition_by(planner).ok()) {
            assert!(
                (0..plan.stages.len())
                    .all(|stage| pictures::blocks::draw(&scene.subject, &plan, stage, true, 400.0).height > 0.0)
            );
        }
        assert!(
            scene.plan.job.outputs == 0
                || Planner::ALL
                    .iter()
                    .all(|&planner| reasons::choices(&scene, planner).iter().all(|line| line.length() > 0))
        );
    }
}
