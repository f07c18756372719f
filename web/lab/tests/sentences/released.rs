//! Links of address version 1 keep their steps, and the numbers in each step's headline.

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;
use stridelab::Op;
use stridelab::plan::Target;
use stridelab::trace::Step;
use stridelab::walk::{Combining, Event};
use stridelab_lab::explore::{Moment, Scene};
use stridelab_lab::sentences::headline::headline;

use crate::rules::{list, shows};

#[derive(Deserialize)]
struct Link {
    address: String,
    steps: usize,
    headlines: Vec<(usize, String)>,
}

fn numbers_in(text: &str) -> String {
    static NUMBER: OnceLock<Regex> = OnceLock::new();
    let number = NUMBER.get_or_init(|| Regex::new(r"−?(\d+(\.\d+)?(e−?\d+)?|∞)").unwrap());
    number.find_iter(&text.replace('-', "−")).map(|found| found.as_str()).collect::<Vec<_>>().join(" ")
}

/// Whether the figures are those of all that the step's piece has read for its output.
fn is_total_so_far(scene: &Scene, step: usize, figures: &str) -> bool {
    let (now, earlier) = (&scene.trace.steps[step], &scene.trace.steps[..step]);
    let Event::Combine { outputs, .. } = &now.event else { return false };
    let read = earlier.iter().filter(|step| step.group == now.group).flat_map(Step::elements);
    let offsets: Vec<i64> = read.filter(|element| element.output == outputs[0]).map(|element| element.offset).collect();
    if matches!(scene.subject.op, Op::Sum | Op::Mean) {
        return list(figures) == [offsets.iter().map(|&offset| scene.contents.at(offset).to_f64()).sum::<f64>()];
    }
    let own_steps = scene.trace.steps[step..].iter().filter(|step| step.group == now.group);
    own_steps
        .flat_map(|step| &step.accumulators)
        .next()
        .is_some_and(|(_, total)| numbers_in(&scene.spelled(*total).text()) == figures)
}

#[test]
fn links_keep_their_steps_and_their_numbers() {
    for line in include_str!("../../../../tests/cases/stored/links-1.jsonl").lines() {
        let Link { address, steps, headlines } = serde_json::from_str(line).unwrap();
        let scene = crate::world::scene_at(&address);
        assert_eq!(scene.trace.steps.len(), steps, "{address}");
        for (step, released) in headlines {
            let said = headline(&Moment::new(scene.clone(), step)).0.text();
            if let Event::Combine { what: Combining::Lanes, .. } = scene.trace.steps[step].event
                && numbers_in(&said) != released
            {
                // The first release counted the output's earlier blocks into this fold.
                assert!(is_total_so_far(&scene, step, &released), "{address}&step={step}: {said}");
                continue;
            }
            if scene.plan.target == Target::WebGpu {
                // The first release walked in f64, where the shaders have f32.
                let (new, old) = (list(&numbers_in(&said)), list(&released));
                let is_close = |(new, old): (&f64, &f64)| new == old || (new.fract() != 0.0 && shows(*new, *old));
                assert!(new.len() == old.len() && new.iter().zip(&old).all(is_close), "{address}&step={step}: {said}");
                continue;
            }
            assert_eq!(numbers_in(&said), released, "{address}&step={step}: {said}");
        }
    }
}
