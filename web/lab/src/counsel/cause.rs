//! Why a line is slower than it need be, in its own library.

use stridelab::code::{ArrayId, Made};

use super::cures;
use crate::export::{Advice, Finding, TINY, is_measured};
use crate::sentences::code::ways_out::Offer;
use crate::state::{Drawn, Script};
use crate::words::format::bytes;

/// A smaller temporary stays in the cache.
const LARGE_TEMPORARY: u64 = 32 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Counsel {
    /// It starts with the line's number.
    pub cause: String,
    /// Whether something is amiss, in an array large enough for that to matter.
    pub is_pressing: bool,
    pub on_gpu: bool,
    pub cures: Vec<Offer>,
}

impl Counsel {
    pub fn new(drawn: &Drawn) -> Self {
        let (script, statement) = (&*drawn.script, drawn.statement());
        let working = script.working_calls(statement);
        let on_gpu = working.iter().any(|&array| script.array(array).traits.on_gpu);
        let said = |cause: &str, is_pressing, cures| Self {
            cause: format!("Line {}: {cause}", statement.lines.start),
            is_pressing,
            on_gpu,
            cures,
        };
        if drawn.run().is_some() {
            return said(
                "Python would run this loop one element at a time. Race times it as compiled code.",
                false,
                Vec::new(),
            );
        }
        let Some(&last) = working.last() else {
            return said("it goes through no elements, so it takes next to no time.", false, Vec::new());
        };
        if on_gpu {
            return said("this runs on a GPU, and what is known here was measured on a CPU.", false, Vec::new());
        }
        let found = working.iter().rev().find_map(|&array| amiss(drawn, array));
        match found {
            Some((cause, cures)) => said(&cause, true, cures),
            None => {
                said(&advice(script, last).map_or("it is too large to plan.".into(), |it| it.text), false, Vec::new())
            }
        }
    }
}

fn advice(script: &Script, array: ArrayId) -> Option<Advice> {
    if script.partner(array).is_some() {
        let text =
            "PyTorch finds the extremes and their indices in one pass. There is no advice on this kernel.".into();
        return Some(Advice { finding: Finding::Unmeasured, text });
    }
    Some(Advice::new(&script.work(array)?.0.job().ok()?, script.library(array)))
}

fn amiss(drawn: &Drawn, array: ArrayId) -> Option<(String, Vec<Offer>)> {
    let (script, own) = (&*drawn.script, drawn.script.array(array));
    let (source, library) = (*own.inputs().first()?, script.library(array).title());
    let input = script.array(source);
    if !is_measured(input.dtype) || input.view.count().max(own.view.count()) < TINY {
        return None;
    }
    let is_temporary = input.name.is_none() && drawn.statement().made.contains(&source);
    match (&own.made, &input.made) {
        (Made::Reduce { .. }, Made::Combine(..)) if is_temporary && input.bytes() >= LARGE_TEMPORARY => {
            let (code, size) = (&script.text[input.place.whole.clone()], bytes(input.bytes()));
            let cause = format!("{library} builds all of {code}, a temporary of {size}, and then reads it again.");
            return Some((cause, cures::of_temporary(drawn, array)));
        }
        (Made::Reduce { .. }, Made::From(earlier, _))
            if is_temporary && !input.is_view() && script.array(*earlier).dtype == input.dtype =>
        {
            let (call, size) = (&script.text[input.place.call.clone()], bytes(input.bytes()));
            return Some((
                format!("{call} copies {size} before the reduction reads it."),
                cures::of_copy(drawn, array),
            ));
        }
        (Made::From(_, derived), _) if derived.clash.is_some() => {
            let (call, size) = (&script.text[own.place.call.clone()], bytes(own.bytes()));
            return Some((
                format!("{call} copies {size}, because no strides give that shape over this memory."),
                Vec::new(),
            ));
        }
        _ => {}
    }
    let Advice { finding, text } = advice(script, array)?;
    let cures = cures::of_reduction(drawn, array, finding);
    // The rest of the text gives the cures in words.
    let cause = if cures.is_empty() { &text } else { text.split_inclusive(". ").next()?.trim_end() };
    (!matches!(finding, Finding::NothingAmiss | Finding::Unmeasured)).then(|| (cause.into(), cures))
}
