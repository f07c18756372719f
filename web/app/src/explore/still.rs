//! The stage for a line that has no walk: a layout, a line that raises, or nothing to draw.

use leptos::prelude::*;
use stridelab::code::{ArrayId, Cause};
use stridelab_lab::explore::Pointer;
use stridelab_lab::pictures::Svg;
use stridelab_lab::pictures::code::refusal;
use stridelab_lab::pictures::code::views::Pair;
use stridelab_lab::sentences::code::{layouts, ways_out};
use stridelab_lab::state::{Drawn, Sight};

use super::pointing;
use crate::controls::short_screen;
use crate::drawing::Drawing;
use crate::offers;
use crate::reactive::memo;
use crate::store::store;
use crate::text::ToView;

#[component]
pub fn Still() -> impl IntoView {
    let store = store();
    let (drawn, code) = (store.watch(|state| state.drawn().cloned()), store.watch(|state| state.code.clone()));
    let said = memo(move || code.read().as_ref().map(layouts::still_headline).unwrap_or_default());
    let is_layout = memo(move || drawn.read().as_ref().is_some_and(|it| matches!(it.sight, Sight::Layout(_))));
    view! {
        <main
            class="explore single still"
            tabindex="0"
            on:pointerover=pointing::on_over(store)
            on:pointerleave=move |_| store.pointer.set(None)
            on:pointerdown=pointing::on_down(store)
        >
            <section class="say">
                <h1 aria-live="polite">{move || said.get().0.view()}</h1>
                <p>{move || said.get().1.view()}</p>
            </section>
            <Show when=move || is_layout.get()>{untrack(|| layout(drawn))}</Show>
            {move || drawn.get().filter(|drawn| drawn.stop().is_some()).map(|drawn| untrack(|| raised(&drawn)))}
        </main>
    }
}

fn layout(drawn: Memo<Option<Drawn>>) -> AnyView {
    let (store, short) = (store(), short_screen());
    let selected = store.watch(|state| state.selected);
    let slot = Memo::new(
        move |_| if let Some(Pointer::Slot(slot)) = store.pointer.get() { Some(slot) } else { selected.get() },
    );
    let with_pair = move |draw: &mut dyn FnMut(Pair<'_>)| {
        if let Some((drawn, array)) = drawn.get().and_then(|drawn| drawn.array().map(|array| (drawn, array))) {
            draw(Pair::new(&drawn.script, array, slot.get()));
        }
    };
    let drawing = move |draw: fn(&Pair<'_>, f64, bool) -> Svg| {
        move |width| {
            let mut svg = Svg::default();
            with_pair(&mut |pair| svg = draw(&pair, width, short.get()));
            svg
        }
    };
    let note = move || {
        let mut note = String::new();
        with_pair(&mut |pair| note = pair.memory_note());
        note
    };
    view! {
        <section>
            <Drawing
                label="The array, beside the one that it is a view of"
                draw=drawing(|pair, width, short| pair.arrays(width, short))
            />
        </section>
        <section class="ruled">
            <h2>"Memory"<small>{note}</small></h2>
            <Drawing
                label="The buffer, and the route through it to the chosen element"
                of_memory=true
                draw=drawing(|pair, width, _| pair.memory(width))
            />
        </section>
    }
    .into_any()
}

fn panel(title: String, label: &'static str, draw: impl Fn(f64) -> Svg + Send + Sync + 'static) -> AnyView {
    view! {
        <section class="ruled">
            <h2>{title}</h2>
            <Drawing label draw />
        </section>
    }
    .into_any()
}

fn raised(drawn: &Drawn) -> AnyView {
    let (script, same) = (drawn.script.clone(), drawn.script.clone());
    let name = |array: ArrayId| drawn.script.label(array).unwrap_or("the array");
    let pictures = match drawn.stop().map(|stop| (&*stop.cause, stop.source.as_ref().map(|source| source.0))) {
        Some((&Cause::Unmergeable { clash, .. }, Some(array))) => vec![
            panel(
                "The slots that the new axis would read".into(),
                "The slots in order, and the jumps between them",
                move |width| refusal::jumps(&script, array, clash, width),
            ),
            panel(format!("The axes of {}", name(array)), "The two axes that do not merge", move |width| {
                refusal::axes(&same, array, clash, width)
            }),
        ],
        Some((&Cause::Mismatch { inputs, .. }, _)) => {
            vec![panel("The shapes, lined up".into(), "The two shapes, lined up from the right", move |width| {
                refusal::shapes(&script, inputs, width)
            })]
        }
        Some((_, Some(array))) => {
            vec![panel("The array that it is given".into(), "The array before the line", move |width| {
                Pair::alone(&script, array).arrays(width, true)
            })]
        }
        _ => Vec::new(),
    };
    let ways = Some(ways_out::ways_out(drawn)).filter(|ways| !ways.is_empty()).map(|ways| {
        view! {
            <section class="ruled">
                <h2>"Ways out"</h2>
                {offers::list(ways)}
            </section>
        }
    });
    (pictures, ways).into_any()
}
