//! The code, at the top of Explore's sidebar, and what is offered under it.

mod code_box;
mod doors;
mod question;

use leptos::prelude::*;
use stridelab_lab::counsel::Counsel;
use stridelab_lab::sentences::code::ways_out::additions;
use stridelab_lab::state::Code;

use crate::controls::{Choices, Complaint};
use crate::offers;
use crate::own::{Sheet, own};
use crate::reactive::memo;
use crate::store::{Place, store};

pub use code_box::CodeBox;
pub use doors::Doors;

/// A longer chain of calls would crowd out the builder.
const MOST_CALLS: usize = 12;

#[component]
pub fn Source() -> impl IntoView {
    let store = store();
    let (code, is_old) = (store.watch(|state| state.code.clone()), store.watch(|state| state.walk.version == 1));
    let current = memo(move || code.get().filter(Code::is_current).and_then(|code| code.drawn));
    let status = move || match &*code.read() {
        None if store.has_left_code.get() => {
            "No code spells that edit, so this goes on from a built layout. Back undoes it."
        }
        None => "A built layout, as the code that makes it.",
        Some(code) if code.drawn.is_some() && code.is_unread() => "This line is not read, so the last picture stays.",
        Some(_) => "",
    };
    let added = move || {
        let buttons: Vec<_> = additions(&current.get()?).into_iter().map(|it| offers::button(it, "chip")).collect();
        (!buttons.is_empty()).then(|| view! { <div class="row wrap note">"Append" {buttons}</div> })
    };
    let counsel = memo(move || current.get().map(|drawn| Counsel::new(&drawn)).filter(|it| it.is_pressing));
    let advice = move |Counsel { cause, cures, .. }| {
        view! {
            <div class="counsel">
                <p>{cause} " " {own().opener(Sheet::Advice, "More")}</p>
                {offers::list(cures)}
            </div>
        }
    };
    view! {
        <section class="source">
            <p class="intro" hidden=is_old>
                <b>"See how an array lies in memory, and how loops walk it."</b>
                " Click a line to draw it."
            </p>
            <h2>"Code"<small>"NumPy or PyTorch: type it, or paste your own"</small></h2>
            <code_box::CodeBox />
            <Complaint place=Place::Code />
            <p class="note" class:left=store.has_left_code aria-live="polite">
                {status}
            </p>
            <question::Question />
            <Calls />
            {added}
            {move || counsel.get().map(advice)}
        </section>
    }
}

/// The calls of a chain, each of which can be drawn.
#[component]
fn Calls() -> impl IntoView {
    let store = store();
    let labels = store.watch(|state| {
        let drawn = state.code.as_ref().filter(|code| code.is_current())?.drawn.as_ref()?;
        let label = |array| drawn.script.text[drawn.script.array(array).place.call.clone()].to_owned();
        let mut labels: Vec<_> = drawn.script.calls(drawn.statement()).into_iter().map(label).collect();
        let whole = drawn
            .script
            .loop_at(drawn.statement)
            .map(|_| "the loop")
            .or(drawn.statement().raises().then_some("the error"));
        labels.extend(whole.map(String::from));
        (2..=MOST_CALLS).contains(&labels.len()).then_some(labels)
    });
    let choices = move |labels: Vec<String>| {
        let last = labels.len() - 1;
        let chosen =
            move || store.read(|state| state.code.as_ref().and_then(|code| code.call).map_or(last, |it| it.min(last)));
        let choose =
            move |call: usize| store.edit(Place::Code, |state| state.select_call(Some(call).filter(|&it| it < last)));
        view! {
            <div class="calls">
                {Choices::new(labels.into_iter().enumerate(), chosen, choose).segments("Call to draw")}
            </div>
        }
    };
    move || labels.get().map(choices)
}
