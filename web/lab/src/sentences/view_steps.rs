//! Each step of a view expression with its shape and strides, and where the expression goes wrong if it does.

use stridelab::layout::Clash;
use stridelab::text::Derivation;

use crate::state::{Axis, Origin};
use crate::words::format::{counted, signed};
use crate::words::{Rich, rich, styled};

/// The characters that are shown on each side of a mistake.
const CONTEXT: usize = 60;

pub struct StepRow {
    pub call: String,
    pub shape: Rich,
    pub strides: Rich,
    /// Whether the step copies, and why.
    pub verdict: Rich,
}

/// A row for `x`, and one for each step from it.
pub fn step_rows(origin: &Origin) -> Vec<StepRow> {
    let Derivation { steps, halt, .. } = &origin.derivation;
    let row = |(number, axes): (usize, Vec<_>)| {
        let clash = steps.get(number).map_or(halt.as_ref().and_then(|halt| halt.clash), |next| next.made.clash);
        StepRow {
            call: number.checked_sub(1).map_or("x".into(), |last| steps[last].text.chars().take(CONTEXT).collect()),
            shape: rich!["shape   ", tuple(&axes, clash, |axis| axis.size as i64)],
            strides: rich!["strides ", tuple(&axes, clash, |axis| axis.stride)],
            verdict: verdict(&origin.derivation, number),
        }
    };
    origin.stages().into_iter().enumerate().map(row).collect()
}

fn tuple(axes: &[(Axis, Option<usize>)], clash: Option<Clash>, item: fn(&Axis) -> i64) -> Rich {
    let each = axes.iter().enumerate().map(|(place, (axis, _))| {
        let clashes = clash.is_some_and(|clash| place == clash.outer || place == clash.inner);
        styled(if clashes { "mark".into() } else { format!("b a{}", axis.hue) }, signed(item(axis)))
    });
    rich!["(", Rich::joined(each, ", "), ")"]
}

/// What it cost to get where this many steps lead.
fn verdict(Derivation { base, steps, .. }: &Derivation, taken: usize) -> Rich {
    let Some((step, earlier)) = steps[..taken].split_last() else { return format!("offset {}", base.offset()).into() };
    let Some(source) = &step.made.copy_of else { return format!("offset {}, no copy", step.made.view.offset()).into() };
    let before = earlier.last().map_or(base, |step| &step.made.view);
    let why = step.made.clash.map_or("this call makes a new, gapless buffer".into(), |clash| clash.explain(before));
    rich![styled("b ink", format!("Copies {}", counted(source.count(), "element"))), ": ", why.replace('-', "−"), "."]
}

/// The expression around its mistake, which is marked.
pub fn mistake(origin: &Origin) -> Option<Rich> {
    let std::ops::Range { start, end } = origin.derivation.halt.as_ref()?.place;
    let part = |from: usize, to: usize| {
        origin.expression.chars().skip(from).take((to - from).min(CONTEXT)).collect::<String>()
    };
    let wrong = if start == end { " ".into() } else { part(start, end) };
    Some(rich![part(start.saturating_sub(CONTEXT), start), styled("mark", wrong), part(end, end + CONTEXT)])
}
