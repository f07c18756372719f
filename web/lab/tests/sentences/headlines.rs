//! The headline of every step, and the line under it.

use std::collections::BTreeSet;
use std::rc::Rc;

use stridelab::plan::{Method, Target};
use stridelab::trace::Step;
use stridelab::walk::{Combining, Element, Event, Reading};
use stridelab_lab::explore::Moment;
use stridelab_lab::sentences::headline::headline;

use crate::rules::{Rule, Rules, list, number, shows, whole};
use crate::states::{self, is_fold_of};
use crate::world::{World, worlds};

/// One step of a world's walk.
struct At {
    world: Rc<World>,
    index: usize,
}

fn first_reads<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<Element> {
    let first_time = steps.into_iter().filter(|step| !matches!(step.event, Event::Read { how: Reading::Rescan, .. }));
    first_time.flat_map(Step::elements).copied().collect()
}

fn distinct(elements: &[Element]) -> usize {
    elements.iter().map(|element| element.output).collect::<BTreeSet<_>>().len()
}

impl At {
    fn steps(&self) -> &[Step] {
        &self.world.scene.trace.steps
    }

    fn step(&self) -> &Step {
        &self.steps()[self.index]
    }

    fn now(&self) -> &[Element] {
        self.step().elements()
    }

    fn next(&self) -> Option<&Event> {
        self.steps().get(self.index + 1).map(|step| &step.event)
    }

    fn coming(&self) -> Element {
        first_reads(&self.steps()[self.index + 1..])[0]
    }

    fn is_complete(&self) -> bool {
        self.world.scene.trace.complete
    }

    fn is_indexed(&self) -> bool {
        ["arg", "first", "last"].iter().any(|word| self.world.scene.subject.op.name().contains(word))
    }

    /// The outputs of this step, as often as it has each.
    fn outputs(&self) -> Vec<u64> {
        match &self.step().event {
            Event::Combine { outputs, .. }
            | Event::Write { outputs, .. }
            | Event::Partials { outputs, .. }
            | Event::Workgroup { outputs, .. } => outputs.clone(),
            Event::SubArray { output, .. } => vec![*output],
            _ => self.now().iter().map(|element| element.output).collect(),
        }
    }

    fn names(&self, name: &str, outputs: &[u64]) -> bool {
        let outputs: BTreeSet<_> = outputs.iter().copied().collect();
        match name.split_once(' ').unwrap() {
            ("the", _) => self.world.offsets.len() == 1,
            ("output" | "outputs", listed) => {
                list(listed).into_iter().map(|output| output as u64).collect::<BTreeSet<_>>() == outputs
            }
            (count, _) => whole(count) as usize == outputs.len(),
        }
    }

    fn names_outputs(&self, name: &str) -> bool {
        self.names(name, &self.outputs())
    }

    fn reads(&self, values: &str) -> bool {
        let is_shown = |(shown, element): (f64, &Element)| {
            self.world.is_placed(element) && shows(shown, self.world.value(element.offset).float())
        };
        list(values).len() == self.now().len() && list(values).into_iter().zip(self.now()).all(is_shown)
    }

    fn lanes_are(&self, apart: &str, values: &str) -> bool {
        let apart = if apart.is_empty() { 1 } else { whole(apart) };
        self.reads(values)
            && self.now().len() == 4
            && self.now().windows(2).all(|pair| pair[1].offset - pair[0].offset == apart)
    }

    /// What the steps up to this one have read for an output.
    fn read_for(&self, output: u64, is_wanted: impl Fn(&Step) -> bool) -> Vec<Element> {
        let read = first_reads(self.steps()[..=self.index].iter().filter(|step| is_wanted(step)));
        read.into_iter().filter(|element| element.output == output).collect()
    }

    /// The steps of this one's piece or workgroup, which other threads' may lie between.
    fn group(&self) -> Vec<&Step> {
        let starts = |step: &&Step| matches!(step.event, Event::Chunk { .. } | Event::Workgroup { .. });
        let own = |step: &&Step| step.thread == self.step().thread;
        let start = (0..=self.index).rfind(|&at| starts(&&self.steps()[at]) && own(&&self.steps()[at])).unwrap();
        [&self.steps()[start]]
            .into_iter()
            .chain(self.steps()[start + 1..].iter().filter(own).take_while(|step| !starts(step)))
            .collect()
    }

    fn is_second_pass(&self) -> bool {
        matches!(self.group()[0].event, Event::Workgroup { second_pass: true, .. })
    }

    /// Whether a state is what an output, or the named owner of a partial result, has taken in.
    fn holds(&self, owner: &str, number: &str, output: &str, state: &str) -> bool {
        let output = output.strip_prefix("output ").map_or(0, |output| whole(output) as u64);
        let elements = match (owner, &self.step().event) {
            ("thread", _) => self.read_for(output, |step| step.thread as i64 == whole(number)),
            ("piece" | "workgroup", _) => self.read_for(output, |step| step.group as i64 == whole(number)),
            (_, Event::Combine { what: Combining::Chunks { chunk }, .. }) => {
                self.read_for(output, |step| step.group <= *chunk)
            }
            _ => self.read_for(output, |_| true),
        };
        if !matches!(self.step().event, Event::Read { how: Reading::Rescan, .. }) {
            return is_fold_of(&self.world, state, elements);
        }
        // Up to three rows that were read with this one have not been settled yet, so its own must be beaten or equalled.
        let named = elements.iter().find(|element| state.ends_with(&format!("index {}", element.index)));
        is_fold_of(&self.world, state, named.into_iter().chain(self.now()).copied().collect())
    }

    /// For a merge whose detail may say that it is a partial result.
    fn gives(&self, state: &str) -> bool {
        let owner = match self.world.scene.plan.target {
            Target::Odometer if self.world.offsets.len() == 1 => ("thread", self.step().thread),
            Target::WebGpu if !self.is_second_pass() => ("workgroup", self.step().group),
            _ => ("", 0),
        };
        self.holds(owner.0, &owner.1.to_string(), &format!("output {}", self.outputs()[0]), state)
    }

    /// The elements in the lanes that this step folds. Four streams are folded one after another.
    fn in_lanes(&self) -> Vec<Element> {
        let (group, is_fold) =
            (self.group(), |step: &&&Step| matches!(step.event, Event::Combine { what: Combining::Lanes, .. }));
        let (before, after) = group.split_at(group.iter().position(|step| std::ptr::eq(*step, self.step())).unwrap());
        let stream = before.iter().rev().take_while(is_fold).count();
        let has_streams = stream + after.iter().take_while(is_fold).count() == 4;
        let loads = before.iter().rev().skip(stream).map_while(|step| match step.event {
            Event::Read { how: Reading::Along { accumulator }, .. } => {
                Some((!has_streams || accumulator == stream).then_some(*step))
            }
            _ => None,
        });
        first_reads(loads.flatten())
    }

    fn moves_by(&self, moves: &[&str]) -> bool {
        let change = |words: &&str| match words.split_once(' ').unwrap() {
            ("back", slots) => -whole(slots),
            ("forward", slots) => whole(slots),
            _ => 0,
        };
        self.now()[0].offset + moves.iter().map(change).sum::<i64>() == self.coming().offset
    }

    /// How many of the plan's loops go back to 0 before the next read.
    fn wraps(&self) -> usize {
        let plan = &self.world.scene.plan;
        let counters = plan.repartition.counters(&plan.job.coordinates(self.coming().output, self.coming().index));
        counters.iter().rev().take_while(|&&counter| counter == 0).count()
    }

    fn has_plain_run(&self) -> bool {
        !self.world.address.contains("plain_run") && self.world.address.contains("off=")
    }

    /// The states that this level of the tree joins in each team.
    fn pairs(&self) -> i64 {
        (self.outputs().len() / self.outputs().iter().collect::<BTreeSet<_>>().len()) as i64
    }

    fn workgroups_of(&self, output: u64) -> Vec<u64> {
        let has_it = |step: &&Step| matches!(&step.event, Event::Workgroup { second_pass: false, outputs, .. } if outputs.contains(&output));
        self.steps().iter().filter(has_it).map(|step| step.group).collect()
    }

    fn is_partial(&self) -> bool {
        let own = first_reads(
            self.steps().iter().filter(|step| (step.group, step.thread) == (self.step().group, self.step().thread)),
        );
        own.iter().filter(|element| element.output == self.outputs()[0]).count() < self.world.offsets[0].len()
    }

    fn count_of(&self, test: impl Fn(&Event) -> bool) -> i64 {
        self.steps().iter().filter(|step| test(&step.event)).count() as i64
    }
}

const STARTS: &[Rule<At>] = &[
    ("There are no outputs, so there is nothing to do|A kept axis has size 0", |at, _| at.world.offsets.is_empty()),
    ("The sub-array of (.+) starts at offset #", |at, c| {
        at.names_outputs(c[0]) && at.world.offsets[at.outputs()[0] as usize][0] == whole(c[1])
    }),
    ("libnd4j calls it a TAD|Each of its elements is found by division", |at, _| {
        at.world.scene.plan.target == Target::Naive
    }),
    ("Every wheel starts at 0, and the offset at #", |at, c| at.index == 0 && at.coming().offset == whole(c[0])),
    ("Press Play, or step with →|The odometer finds each element by addition alone", |at, _| at.index == 0),
    ("Thread # seeks to (element|output) #, at offset #, for its share of #", |at, c| {
        let own = first_reads(at.steps().iter().filter(|step| step.thread as i64 == whole(c[0])));
        let earlier = first_reads(&at.steps()[..at.index]);
        let count = |elements: &[Element]| if c[1] == "element" { elements.len() } else { distinct(elements) } as i64;
        (count(&earlier), at.coming().offset) == (whole(c[2]), whole(c[3]))
            && (count(&own) == whole(c[4]) || !at.is_complete())
    }),
    ("The seek is the only division|Here the threads' shares run one after another", |at, _| {
        at.steps().is_sorted_by_key(|step| step.thread)
    }),
    ("Thread # is free, so it claims piece #", |at, c| {
        (at.step().thread, at.step().group) == (whole(c[0]) as u64, whole(c[1]) as u64)
    }),
    ("Thread #", |at, c| at.step().thread == whole(c[0]) as u64),
    ("Piece # starts", |at, c| at.step().group == whole(c[0]) as u64),
    ("The whole array is one piece(, with its loops in memory order)?", |at, c| {
        let is_sorted = at
            .world
            .scene
            .plan
            .loops()
            .windows(2)
            .all(|pair| pair[0].stride() >= pair[1].stride() && pair[1].stride() > 0);
        first_reads(at.group()).len() == at.world.offsets.concat().len()
            && (c[0].is_empty() || (is_sorted && !at.world.address.contains("reorder")))
    }),
    ("The plan has # pieces?; this one covers # outputs? of # elements? each", |at, c| {
        let own = first_reads(at.group());
        [
            at.count_of(|event| matches!(event, Event::Chunk { .. })),
            distinct(&own) as i64,
            (own.len() / distinct(&own)) as i64,
        ] == [0, 1, 2].map(|group| whole(c[group]))
    }),
    ("Workgroup # takes (.+)", |at, c| {
        let read: Vec<_> = first_reads(at.group()).iter().map(|element| element.output).collect();
        at.step().group as i64 == whole(c[0]) && at.names(c[1], &read)
    }),
    ("In the second pass, workgroup # takes (.+)", |at, c| {
        at.step().group as i64 == whole(c[0]) && at.names_outputs(c[1]) && at.is_second_pass()
    }),
    ("On a GPU the workgroups run side by side; here they take turns", |at, _| {
        at.workgroups_of(at.outputs()[0]).len() == 1
    }),
    ("(?:The first pass left )?# (?:partial results for|workgroups share the elements of) each output", |at, c| {
        at.outputs().iter().all(|&output| at.workgroups_of(output).len() as i64 == whole(c[0]))
    }),
    ("This is number #", |at, c| at.workgroups_of(at.outputs()[0])[whole(c[0]) as usize] == at.step().group),
];

const READS: &[Rule<At>] = &[
    ("# divisions? turns? index # into (.+), at offset #", |at, c| {
        let (index, output) = (whole(c[1]) as usize, at.outputs()[0] as usize);
        at.world.reduced().len() as i64 == whole(c[0])
            && at.world.index_at(&list(c[2])) == Some(index)
            && at.world.offsets[output][index] == whole(c[3])
    }),
    (r"(?:Read (\S+); |So )(?:(\w+) #'s partial result(?: for )?)?(the output|output \d+)? now holds (.+)", |at, c| {
        (c[0].is_empty() || at.reads(c[0]))
            && at.holds(c[1], c[2], c[3], c[4])
            && (c[1].is_empty() || !at.is_complete() || at.is_partial())
    }),
    ("(The run goes on|The inner wheel turns): (.+)", |at, c| {
        at.moves_by(&c[1..]) && at.wraps() == 0 && c[0].contains("run") == at.has_plain_run()
    }),
    ("(The run ends, so the next wheel turns|The inner wheel is full, so it carries): (.+), then (.+)", |at, c| {
        at.moves_by(&c[1..]) && at.wraps() == 1 && c[0].contains("run") == at.has_plain_run()
    }),
    ("# loops are full, so they carry: (.+), then (.+)", |at, c| {
        at.moves_by(&c[1..]) && at.wraps() as i64 == whole(c[0])
    }),
    ("Offset # is the last of this (output|thread's share)", |at, c| {
        let is_last = at.now()[0].index as usize + 1 == at.world.offsets[0].len();
        at.now()[0].offset == whole(c[0])
            && if c[1] == "output" { is_last } else { at.steps()[at.index + 1].elements().is_empty() }
    }),
    ("The cursor is at offset #", |at, c| at.now()[0].offset == whole(c[0])),
    ("The four cursors move in step", |at, _| at.now().len() == 4),
    ("The four cursors reach their last elements together", |at, _| {
        at.now().iter().all(|element| element.index as usize + 1 == at.world.offsets[0].len())
    }),
    ("Four cursors share one odometer, and read (.+) for (.+)", |at, c| {
        at.reads(c[0]) && at.names_outputs(c[1]) && distinct(at.now()) == 4
    }),
    ("Four cursors read (.+), one from each quarter of the run", |at, c| {
        let apart: BTreeSet<_> = at.now().windows(2).map(|pair| pair[1].index - pair[0].index).collect();
        at.reads(c[0]) && apart.len() == 1 && distinct(at.now()) == 1
    }),
    ("Each keeps a state of its own, so none waits for another", |at, _| at.now().len() == 4),
    ("# is left over from the groups of four, so it goes alone", |at, c| at.reads(c[0])),
    ("This is the tail", |at, _| at.now().len() == 1),
    ("Four lanes load (.+) from a bundle, for four different outputs", |at, c| {
        at.reads(c[0]) && at.now().iter().map(|element| element.output).collect::<BTreeSet<_>>().len() == 4
    }),
    ("The bundle holds the same row of several blocks, end to end", |at, _| {
        at.now().iter().all(|element| element.index == at.now()[0].index) && at.world.scene.bundles_runs()
    }),
    ("Four lanes (?:load|gather, # apart,) (.+) from one run", |at, c| {
        at.lanes_are(c[0], c[1]) && distinct(at.now()) == 1
    }),
    ("Four lanes (?:load|gather, # apart,) (.+) for four different outputs", |at, c| {
        at.lanes_are(c[0], c[1]) && distinct(at.now()) == 4
    }),
    ("Four lanes load (.+) just as they lie in memory", |at, c| at.lanes_are("", c[0])),
    ("One instruction updates accumulator #", |_, c| whole(c[0]) < 4),
    ("(?:All four lanes belong to|They serve) (.+)", |at, c| at.names_outputs(c[0])),
    ("One instruction updates (out.+?)(?:, and no lane needs another's value)?", |at, c| at.names_outputs(c[0])),
    ("Each lane keeps a state of its own, and is sorted out later", |at, _| at.world.scene.mixes_lanes()),
    ("This block can win, so it is read again to find the index|The first pass tracked only values", |at, _| {
        at.is_indexed() && at.now().iter().all(|element| at.read_for(element.output, |_| true).contains(element))
    }),
    ("# invocations? loads? (.+)", |at, c| at.now().len() as i64 == whole(c[0]) && at.reads(c[1])),
    (r"(It works alone|They share \w+ outputs?|Each has an output of its own), and (.+)", |at, c| {
        let (invocations, outputs) = (at.now().len(), distinct(at.now()));
        let shares = match c[0].split(' ').nth(2).unwrap() {
            "alone" => invocations == 1,
            "an" => invocations == outputs,
            "one" => outputs == 1,
            count => whole(count) as usize == outputs,
        };
        shares && c[1].contains("last round") != matches!(at.next(), Some(Event::Read { .. }))
    }),
];

const COMBINES: &[Rule<At>] = &[
    ("The four quarters merge, giving (.+)", |at, c| at.gives(c[0])),
    ("The # threads' results merge, giving (.+)", |at, c| {
        at.count_of(|event| matches!(event, Event::Share { .. })) == whole(c[0]) && at.holds("", "", "", c[1])
    }),
    ("They merge in order", |at, _| at.world.scene.plan.target == Target::Odometer),
    ("In a tie the index decides, not the order of arrival", |at, _| at.is_indexed()),
    (r"This is (\w+) #'s partial result", |at, c| {
        at.is_partial() && whole(c[1]) as u64 == if c[0] == "thread" { at.step().thread } else { at.step().group }
    }),
    ("The four lanes fold into one, giving (.+)", |at, c| is_fold_of(&at.world, c[0], at.in_lanes())),
    ("This horizontal fold is slow, so it comes only once for each block", |at, _| !at.in_lanes().is_empty()),
    ("(A lane joins|Four lanes join|The lanes spill into) (.+)", |at, c| {
        at.names_outputs(c[1]) && at.outputs().len() == if c[0].starts_with('A') { 1 } else { 4 }
    }),
    ("Mixed lanes are sorted out only once, after all their rows", |at, _| at.world.scene.mixes_lanes()),
    ("Lanes across outputs need no horizontal fold", |at, _| {
        at.count_of(|event| matches!(event, Event::Combine { what: Combining::Lanes, .. })) == 0
    }),
    ("Piece # joins the result for (.+)", |at, c| {
        let own = first_reads(at.steps()[..at.index].iter().filter(|step| step.group as i64 == whole(c[0])));
        at.names(c[1], &own.iter().map(|element| element.output).collect::<Vec<_>>())
    }),
    ("Pieces merge in their own order, so the answer never depends on timing", |at, _| {
        at.steps()
            .iter()
            .filter(|step| matches!(step.event, Event::Combine { what: Combining::Chunks { .. }, .. }))
            .is_sorted_by_key(|step| step.group)
    }),
    ("Workgroup # leaves (a partial result|partial results) for the second pass", |at, c| {
        at.step().group as i64 == whole(c[0]) && c[1].starts_with('a') == (at.outputs().len() == 1) && at.is_partial()
    }),
    (
        "Workgroups cannot wait for each other",
        |at, _| matches!(&at.world.scene.plan.method, Method::Gpu(method) if method.dispatch.second.is_some()),
    ),
    ("(?:An invocation loads|The invocations load) # partial results?", |at, c| {
        at.step().invocations.len() as i64 == whole(c[0])
    }),
    (
        "(One invocation joins all those of an output, so it needs no tree)|Each joins its own, and then a tree joins the team's",
        |at, c| {
            c[0].is_empty()
                == at
                    .group()
                    .iter()
                    .any(|step| matches!(step.event, Event::Combine { what: Combining::Tree { .. }, .. }))
        },
    ),
    (
        "(?:The team is not a power of two, so it first folds down to|Members from) #(?: up hand their states to the first few)?",
        |at, c| at.pairs() < whole(c[0]) && whole(c[0]).count_ones() == 1,
    ),
    ("The tree halves: # states become #", |at, c| [whole(c[0]), whole(c[1])] == [2 * at.pairs(), at.pairs()]),
    ("After a barrier, each member joins the one # further on", |at, c| at.pairs() == whole(c[0])),
    ("(The last pair joins,|Each team's last pair joins, the first) giving (.+)", |at, c| {
        at.gives(c[1]) && c[0].starts_with("The") == (at.outputs().len() == 1)
    }),
    ("Member 0 now speaks for its team", |at, _| {
        matches!(at.next(), Some(Event::Write { .. } | Event::Partials { .. }))
    }),
];

const WRITES: &[Rule<At>] = &[
    ("The results? for (.+) (?:is|are) (.+)", |at, c| {
        let shown = list(&c[1].replace("true", "1").replace("false", "0"));
        let is_right = |(&shown, output): (&f64, u64)| {
            shows(shown + 0.5, at.world.result(output) + 0.5) && (!at.is_indexed() || shown == at.world.result(output))
        };
        at.names_outputs(c[0])
            && shown.len() == at.outputs().len().min(4)
            && shown.iter().zip(at.outputs()).all(is_right)
    }),
    ("Index # is (.+) on the reduced axes", |at, c| {
        at.world.result(at.outputs()[0]) == number(c[0]) && at.world.index_at(&list(c[1])) == Some(whole(c[0]) as usize)
    }),
    (r"There are no elements, so this is what (\w+) gives for none", |at, c| {
        at.world.offsets[0].is_empty() && c[0] == at.world.scene.subject.op.name()
    }),
    ("The trace stops here, after # steps", |at, c| !at.is_complete() && at.steps().len() as i64 == whole(c[0])),
    ("Shrink the array to see a whole walk", |at, _| !at.is_complete()),
    (r"([a-z_12]+): .+", |at, c| c[0] == at.world.scene.subject.op.name()),
];

#[test]
fn every_headline_is_true() {
    let rules = Rules::new(&[STARTS, READS, COMBINES, WRITES].concat());
    for world in worlds(1500).map(Rc::new) {
        for index in 0..world.scene.trace.steps.len().max(1) {
            let (at, (first, second)) =
                (At { world: world.clone(), index }, headline(&Moment::new(world.scene.clone(), index)));
            rules.assert_true(&at, &format!("{} {}", first.text(), second.text()), &|| {
                format!("#{}&step={index}", world.address)
            });
        }
    }
    rules.assert_all_met();
    states::assert_all_met();
}
