//! Asks for the shape of a name that the code never defines.

use leptos::html::Input;
use leptos::prelude::*;
use stridelab::code::Library;
use stridelab_lab::sentences::code::facts::missing_name;
use stridelab_lab::sentences::code::ways_out::{defined, is_a_number, likely_library};

use crate::controls::{Choices, Complaint};
use crate::store::{Place, store};

#[component]
pub fn Question() -> impl IntoView {
    let store = store();
    let asked = store.watch(|state| {
        let script = &state.code.as_ref()?.script;
        missing_name(script).map(|name| (name.to_owned(), is_a_number(script, name), likely_library(script)))
    });
    move || asked.get().map(|(name, is_number, library)| untrack(|| form(name, is_number, library)))
}

fn form(name: String, is_number: bool, library: Library) -> AnyView {
    let (store, input, library, asked) = (store(), NodeRef::<Input>::new(), RwSignal::new(library), name.clone());
    let answer = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let answer = input.get_untracked().map(|input| input.value()).unwrap_or_default();
        store.try_edit(Place::Answer, |state| {
            let Some(code) = state.code.clone() else { return Ok(()) };
            state.open_code(&defined(&code.script, &asked, &answer, library.get_untracked())?, Some(code.line + 1))
        });
    };
    let libraries =
        Choices::new(Library::ALL.iter().map(|&it| (it, it.title())), move || library.get(), move |it| library.set(it));
    view! {
        <form class="question" on:submit=answer>
            <label for="answer">{if is_number { "What is " } else { "What shape is " }}<code>{name}</code>"?"</label>
            <input
                id="answer"
                class="text m"
                node_ref=input
                autocomplete="off"
                placeholder=if is_number { "8" } else { "1, 21, 513, 513" }
            />
            {(!is_number).then(|| libraries.menu("Its library"))}
            <button class="btn go">"Define it"</button>
        </form>
        <Complaint place=Place::Answer />
    }
    .into_any()
}
