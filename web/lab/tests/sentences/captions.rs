//! The notes beside the pictures.

use std::rc::Rc;

use stridelab::walk::{Event, Reading};
use stridelab_lab::explore::{Focus, Moment};
use stridelab_lab::pictures::{array, memory, walkers};
use stridelab_lab::sentences::captions::{
    memory_note, offset_formula, output_caption, output_label, single_stride_note,
};
use stridelab_lab::sentences::listing::listing;

use crate::rules::{Rule, Rules, list, number, shows, whole};
use crate::world::{World, worlds};

struct Beside {
    world: Rc<World>,
    moment: Moment,
    output: u64,
}

impl Beside {
    fn offsets(&self) -> &[i64] {
        &self.world.offsets[self.output as usize]
    }

    fn is_read(&self, index: usize) -> bool {
        self.moment.visited.contains(&(self.output, index as u64))
    }

    /// The steps between one output's neighbouring elements, if they are all alike.
    fn one_stride(&self) -> Option<i64> {
        let mut steps = self.offsets().windows(2).map(|pair| pair[1] - pair[0]);
        steps.next().filter(|&first| steps.all(|step| step == first))
    }

    /// Whether a figure is one that this output's accumulator, or else a partial result for it, last held.
    fn last_held(&self, figure: &str, is_partial: bool) -> bool {
        let scene = &self.world.scene;
        let steps = scene.trace.steps[..=self.moment.index]
            .iter()
            .rev()
            .filter(|step| (step.scope != stridelab::trace::Scope::Output) == is_partial);
        let mut states =
            steps.flat_map(|step| step.accumulators.iter().rev()).filter(|(output, _)| *output == self.output);
        states.next().is_some_and(|&(_, state)| scene.brief(state, 10).0 == figure)
    }
}

const RULES: &[Rule<Beside>] = &[
    ("output #(?:, at output offset #)?", |it, c| {
        let step =
            if it.world.address.contains("odometer") && it.world.address.contains("output_step=3") { 3 } else { 1 };
        whole(c[0]) as u64 == it.output
            && c[1] == if step == 1 { String::new() } else { (step * it.output).to_string() }
    }),
    (r"((?:merged )?so far )?# at (\(.*\))", |it, c| {
        let index = it.world.index_at(&list(c[2])).unwrap();
        let is_right = if c[0].is_empty() { it.world.result(it.output) == index as f64 } else { it.is_read(index) };
        is_right && shows(number(c[1]), it.world.value(it.offsets()[index]).float())
    }),
    (r"[a-z_12]+ is (\S+)", |it, c| {
        shows(number(&c[0].replace("true", "1").replace("false", "0")) + 0.5, it.world.result(it.output) + 0.5)
    }),
    (r".+ so far (\S+)", |it, c| it.last_held(c[0], false)),
    (r"\w+ \d+'s partial result (\S+)", |it, c| it.last_held(c[0], true)),
    ("(under way)|waiting", |it, c| c[0].is_empty() != (0..it.offsets().len()).any(|index| it.is_read(index))),
    ("offset = (.+) = #", |it, c| {
        let term = |term: &str| list(term).iter().product::<f64>();
        c[0].split(" + ").map(term).sum::<f64>() == number(c[1]) && it.moment.cursor.unwrap().offset == whole(c[1])
    }),
    ("# slots?, # to a cache line", |it, c| {
        it.world.offsets.concat().into_iter().max() == Some(whole(c[0]) - 1)
            && whole(c[1]) as usize * it.world.scene.subject.dtype.size() == 64
    }),
    ("# slots?, 16 to a cache line as f32", |it, c| {
        it.world.offsets.concat().into_iter().max() == Some(whole(c[0]) - 1)
            && it.world.scene.plan.job.dtype.size() == 4
    }),
    ("One stride, #, would reach every element of a TAD", |it, c| it.one_stride() == Some(whole(c[0]))),
    ("No single stride reaches every element of a TAD", |it, _| it.offsets().len() > 1 && it.one_stride().is_none()),
    ("Each TAD is a single element", |it, _| it.offsets().len() == 1),
];

fn walks(count: usize) -> impl Iterator<Item = (Rc<World>, Moment)> {
    let with_elements = worlds(count).filter(|world| world.scene.trace.complete && !world.offsets.concat().is_empty());
    with_elements.map(Rc::new).flat_map(|world| {
        (0..world.scene.trace.steps.len()).map(move |index| (world.clone(), Moment::new(world.scene.clone(), index)))
    })
}

#[test]
fn every_caption_is_true() {
    let rules = Rules::new(RULES);
    for (world, moment) in walks(500) {
        let (scene, output) = (world.scene.clone(), moment.outputs().first().copied().unwrap_or(0));
        let mut said =
            vec![output_label(&scene, output), output_caption(&moment, output).text(), memory_note(&scene).text()];
        said.push(offset_formula(&moment, &Focus::new(&moment, None, None)).text());
        said.extend(world.address.contains("naive").then(|| single_stride_note(&scene)));
        let place = format!("#{}&step={}", world.address, moment.index);
        let beside = Beside { world, moment, output };
        said.iter().for_each(|text| rules.assert_true(&beside, text, &|| place.clone()));
    }
    rules.assert_all_met();
}

#[test]
fn the_best_so_far_never_falls() {
    let mut leaders = std::collections::BTreeMap::new();
    for (world, moment) in walks(800).filter(|(world, _)| world.scene.plan.job.recipe().fold.is_indexed()) {
        if moment.index == 0 {
            leaders.clear();
        }
        for (output, offsets) in (0..).zip(&world.offsets) {
            let (now, before) = (moment.leader(output), leaders.insert(output, moment.leader(output)).flatten());
            let Some(before) = before else { continue };
            let pair = [before.min(now.unwrap()), before.max(now.unwrap())];
            let winner = world.reduce(world.scene.subject.op.name(), pair.map(|index| offsets[index as usize]));
            assert_eq!(Some(pair[winner as usize]), now, "#{}&step={}", world.address, moment.index);
        }
    }
}

#[test]
fn every_step_is_drawn_and_the_listing_marks_its_reads() {
    for (world, moment) in walks(120) {
        let (focus, width) = (Focus::new(&moment, None, None), [340.0, 900.0][moment.index % 2]);
        let pictures = [
            array::draw(&moment, &focus, width, false),
            memory::draw(&moment, &focus, width, false),
            walkers::draw(&moment, width),
        ];
        assert!(pictures.iter().all(|svg| svg.height > 0.0 && !svg.shapes.is_empty()), "#{}", world.address);
        if let Some(Event::Read { how, elements, .. }) = moment.event()
            && *how != Reading::Rescan
        {
            let (lines, first) = (listing(&moment).lines, world.value(elements[0].offset).float());
            let shows_it = lines.iter().any(|(code, live, _)| {
                code.text().contains(['x', 'j']) && live.split(' ').next() == Some(&first.to_string())
            });
            assert!(shows_it && lines.iter().any(|line| line.2), "#{}&step={}", world.address, moment.index);
        }
    }
}
