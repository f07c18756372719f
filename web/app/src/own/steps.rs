//! Each step of a view expression with its shape and strides, and where the expression goes wrong if it does.

use leptos::prelude::*;
use stridelab::internals::{Clash, Derivation};

use crate::draw::format::{counted, signed};
use crate::draw::{Rich, rich, styled};
use crate::state::{Axis, Origin};
use crate::store::{Place, store};

/// The characters that are shown on each side of a mistake.
const CONTEXT: usize = 60;

fn tuple(axes: &[(Axis, Option<usize>)], clash: Option<Clash>, item: fn(&Axis) -> i64) -> Rich {
    let each = axes.iter().enumerate().map(|(place, (axis, _))| {
        let clashes = clash.is_some_and(|clash| place == clash.outer || place == clash.inner);
        styled(if clashes { "mark".into() } else { format!("b a{}", axis.hue) }, signed(item(axis)))
    });
    rich!["(", Rich::joined(each, ", "), ")"]
}

fn steps(origin: &Origin) -> AnyView {
    let Derivation { base, steps, halt } = &origin.derivation;
    let stage = |(number, axes): (usize, Vec<_>)| {
        let step = number.checked_sub(1).map(|last| &steps[last]);
        let view_at = |number: usize| number.checked_sub(1).map_or(base, |last| &steps[last].made.view);
        let clash = steps.get(number).map_or(halt.as_ref().and_then(|halt| halt.clash), |next| next.made.clash);
        let verdict = match step.and_then(|step| Some((step.made.copy_of.as_ref()?, step.made.clash))) {
            None => format!("offset {}{}", view_at(number).offset(), if number > 0 { ", no copy" } else { "" }).into(),
            Some((source, clash)) => {
                let why = clash
                    .map_or("this call makes a new, gapless buffer".into(), |clash| clash.explain(view_at(number - 1)));
                rich![
                    styled("b ink", format!("Copies {}", counted(source.count(), "element"))),
                    ": ",
                    why.replace('-', "−"),
                    "."
                ]
            }
        };
        view! {
            <li>
                <code class="b">{step.map_or("x".into(), |step| step.text.chars().take(CONTEXT).collect::<String>())}</code>
                <code>{rich!["shape   ", tuple(&axes, clash, |axis| axis.size as i64)].view()}</code>
                <code>{rich!["strides ", tuple(&axes, clash, |axis| axis.stride)].view()}</code>
                <span class="note">{verdict.view()}</span>
            </li>
        }
    };
    let mistake = halt.as_ref().map(|halt| {
        let part = |from: usize, to: usize| origin.expression.chars().skip(from).take((to - from).min(CONTEXT)).collect::<String>();
        let (start, end) = (halt.place.start, halt.place.end);
        let wrong = if start == end { " ".into() } else { part(start, end) };
        view! { <li><code>{rich![part(start.saturating_sub(CONTEXT), start), styled("mark", wrong), part(end, end + CONTEXT)].view()}</code></li> }
    });
    view! { <ol class="steps" aria-label="The steps of the view">{origin.stages().into_iter().enumerate().map(stage).collect_view()}{mistake}</ol> }.into_any()
}

#[component]
pub fn ViewSteps() -> impl IntoView {
    let store = store();
    let applied = store.watch(|state| state.subject.origin.clone());
    move || match store.complaint_at(Place::View) {
        Some(_) => store.peek(|state| state.subject.derive(&store.typed_view.read()).ok()).as_ref().map(steps),
        None => applied.get().as_deref().map(steps),
    }
}
