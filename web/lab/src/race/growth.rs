//! Code with a loop, at its racing size, and the work that the backends do beside it.

use std::sync::Arc;

use stridelab::code::{ArrayId, Made, Span};

use crate::sentences::code::ways_out::Offer;
use crate::state::{Code, Drawn, Script, Sight, Subject};
use crate::words::format::listed;

/// Each trial reads the whole program again.
const MOST_TRIALS: usize = 12;

pub struct Grown {
    pub script: Arc<Script>,
    /// Each size that has changed, as `n = 2048`.
    pub sizes: Vec<String>,
    pub can_grow: bool,
    pub rival: Subject,
    /// The code of the assert that the rival comes from. Without one it is a plain copy.
    pub asserted: Option<String>,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '.'
}

/// The whole numbers that stand by themselves in a part of the text.
fn literals(text: &str, part: Span) -> Vec<(Span, u64)> {
    let words = text[part].split(|letter| !is_word(letter));
    let place = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
    words.filter_map(|word| Some((place(word)..place(word) + word.len(), word.parse().ok()?))).collect()
}

fn replaced(text: &str, parts: impl DoubleEndedIterator<Item = (Span, String)>) -> String {
    let mut text = text.to_owned();
    parts.rev().for_each(|(span, part)| text.replace_range(span, &part));
    text
}

pub fn largest(script: &Script) -> u64 {
    script
        .program
        .arrays
        .iter()
        .filter(|array| array.made == Made::New)
        .map(|array| array.view.count())
        .max()
        .unwrap_or(0)
}

fn total(script: &Script) -> u64 {
    script.program.buffers.iter().fold(0, |sum, buffer| buffer.length.saturating_add(sum))
}

/// The numbers that lines such as `m, n = 3, 4` give names to, and that arrays grow with. A tile's size is not one.
fn named_sizes(script: &Script) -> Vec<(String, Span, u64)> {
    let mut named = Vec::new();
    for statement in script.program.statements.iter().filter(|it| it.made.is_empty() && it.run.is_none()) {
        let Some((names, values)) = script.text[statement.span.clone()].split_once('=') else { continue };
        let numbers = literals(&script.text, statement.span.end - values.len()..statement.span.end);
        if numbers.len() == names.split(',').count()
            && values.chars().all(|it| it.is_ascii_digit() || ", ()".contains(it))
        {
            named.extend(names.split(',').zip(numbers).map(|(name, (span, size))| (name.trim().into(), span, size)));
        }
    }
    named.truncate(MOST_TRIALS);
    let grows = |span: &Span, size: u64| {
        Script::outline(&script.with(span, &size.saturating_mul(2).to_string()))
            .is_ok_and(|it| total(&it) > total(script))
    };
    named.into_iter().filter(|(_, span, size)| grows(span, *size)).collect()
}

impl Grown {
    /// The sizes double together for as long as the largest array stays within `elements`.
    pub fn new(drawn: &Drawn, elements: u64) -> Option<Self> {
        let Sight::Loop(own) = drawn.sight else { return None };
        let mut script = Script::outline(&drawn.script.text).ok()?;
        let (sizes, mut factor) = (named_sizes(&script), 1u64);
        while !sizes.is_empty() && factor < elements {
            let scaled =
                sizes.iter().map(|(_, span, size)| (span.clone(), size.saturating_mul(2 * factor).to_string()));
            let larger = Script::outline(&replaced(&drawn.script.text, scaled)).ok()?;
            if largest(&larger) > elements || larger.program.raised().is_some() || larger.run_of(own).is_none() {
                break;
            }
            (script, factor) = (larger, 2 * factor);
        }
        let main = Drawn { script: script.clone(), ..drawn.clone() }.built();
        let asserted = script.assert_after(own).and_then(|assert| rival(&script, assert.compared?));
        Some(Self {
            sizes: sizes
                .iter()
                .filter(|_| factor > 1)
                .map(|(name, _, size)| format!("{name} = {}", size * factor))
                .collect(),
            can_grow: !sizes.is_empty(),
            rival: asserted.as_ref().map(|it| it.0.clone()).or(main.map(|array| script.layout(array)))?,
            asserted: asserted.map(|it| it.1),
            script,
        })
    }

    pub fn note(&self) -> String {
        let size = match (self.sizes.as_slice(), self.can_grow) {
            ([], true) => "Raced at the sizes in the code.".into(),
            ([], false) => "The code names no size, such as n = 8, so it is raced as it is.".into(),
            (sizes, _) => format!("Raced with {}.", listed(sizes)),
        };
        let rival =
            self.asserted.as_ref().map_or(
                "With no assert to say what it computes, the backends copy its largest array.".into(),
                |code| format!("The backends do what its assert does: {code}."),
            );
        format!("{size} {rival}")
    }
}

/// The work on the side of an assert that the loop has not written. For a view, that is a copy of it.
fn rival(script: &Script, sides: [ArrayId; 2]) -> Option<(Subject, String)> {
    let is_written = |&side: &ArrayId| script.program.buffers[script.array(side).buffer].source.overwritten().is_some();
    let wanted = sides.into_iter().rfind(|side| !is_written(side) && script.array(*side).made != Made::Scalar)?;
    let mut views =
        std::iter::successors(Some(wanted), |&it| script.array(it).is_view().then(|| script.array(it).inputs()[0]));
    let work = views
        .find(|&it| script.does_work(it) && script.array(it).name.as_ref().is_none_or(|_| it == wanted))
        .and_then(|it| script.work(it));
    Some((
        work.map_or_else(|| script.layout(wanted), |it| it.0),
        script.text[script.array(wanted).place.whole.clone()].into(),
    ))
}

/// The code with the commonest size of its arrays named, and that size's square and cube written in its terms.
pub fn naming(drawn: &Drawn) -> Option<Offer> {
    let script = Script::outline(&drawn.script.text).ok()?;
    let (all, shape) = (literals(&script.text, 0..script.text.len()), script.array(drawn.built()?).view.shape());
    let size =
        *shape.iter().filter(|&&size| size > 1).max_by_key(|&&size| all.iter().filter(|it| it.1 == size).count())?;
    let name = ["n", "size", "side"]
        .into_iter()
        .find(|name| script.text.split(|it| !is_word(it)).all(|word| word != *name))?;
    let power = |(span, number): &(Span, u64)| {
        (1..=3)
            .find(|&power| size.checked_pow(power) == Some(*number))
            .map(|power| (span.clone(), vec![name; power as usize].join(" * ")))
    };
    let text = format!("{name} = {size}\n{}", replaced(&script.text, all.iter().filter_map(power)));
    let named = Script::outline(&text).ok()?;
    let is_alike = named.program.arrays.iter().map(|it| &it.view).eq(script.program.arrays.iter().map(|it| &it.view));
    let line = drawn.statement().lines.start + 1;
    // The buffer under `as_strided` would grow, and leave the work as it is.
    let rival_of = |drawn: &Drawn| Grown::new(drawn, 16 * largest(&script)).map(|grown| grown.rival.shape());
    let grows =
        Code::read(&text, Some(line), None).ok()?.0.drawn.is_some_and(|named| rival_of(&named) != rival_of(drawn));
    (is_alike && grows).then(|| Offer {
        label: format!("{name} = {size}"),
        text,
        line,
        remark: "names it, so that it can grow".into(),
    })
}
