use leptos::prelude::*;
use stridelab_lab::state::{Desk, EXAMPLES, QUESTIONS, State, Tab};

use crate::browser;
use crate::controls::{Choices, copy_button};
use crate::own::{Sheet, own};
use crate::store::{Place, store};

#[component]
pub fn Header() -> impl IntoView {
    let store = store();
    let link = move |(tab, name): (Tab, &'static str)| {
        let current = store.watch(move |state| state.tab == tab);
        let open = move |_| {
            store.playing.set(false);
            store.edit(Place::Address, |state| {
                if tab == Tab::Learn && !state.bookmark.begun {
                    state.bookmark.desk = Desk::Course;
                }
                state.open(tab);
            });
        };
        view! {
            <button aria-current=move || current.get().then_some("page") on:click=open>
                {name}
            </button>
        }
    };
    view! {
        <header>
            <span class="logo">
                <svg width="20" height="20" aria-hidden="true">
                    <path class="bar3" d="M7 0h6v6H7zM14 0h6v6h-6zM0 7h6v6H0zM14 7h6v6h-6zM0 14h6v6H0zM7 14h6v6H7z" />
                    <path class="solid" d="M0 0h6v6H0zM7 7h6v6H7zM14 14h6v6h-6z" />
                </svg>
                "Stridelab"
            </span>
            <nav aria-label="Tabs">
                {[(Tab::Explore, "Explore"), (Tab::Race, "Race"), (Tab::Learn, "Learn")].map(link)}
            </nav>
            <div class="tools row end">
                <a class="link start-here" href="#lesson=1">
                    <span class="roomy">"New to strides? "</span>
                    "Start here"
                </a>
                <span class="desk">
                    <Examples />
                </span>
                <span class="desk">{own().opener(Sheet::Bring, "Your own array")}</span>
                {own().opener(Sheet::Advice, "Advice")}
                {own().opener(Sheet::Export, "Export")}
                {copy_button("Copy link", move || browser::link_to(&store.peek(State::to_link)))}
                <button
                    class="ico"
                    aria-label="Switch between the light and dark themes"
                    on:click=|_| browser::switch_theme()
                >
                    <svg width="16" height="16" aria-hidden="true">
                        <circle class="s" cx="8" cy="8" r="7" />
                        <path class="solid" d="M8 1a7 7 0 0 1 0 14z" />
                    </svg>
                </button>
            </div>
        </header>
    }
}

#[component]
pub fn Examples() -> impl IntoView {
    let store = store();
    let questions = QUESTIONS.map(|(question, code)| (Some((true, code)), question));
    let layouts = EXAMPLES.map(|(name, address)| (Some((false, address)), name));
    let options = std::iter::once((None, "Examples")).chain(questions).chain(layouts);
    let open = move |example: Option<(bool, &str)>| {
        let Some((is_code, text)) = example else { return };
        store.playing.set(false);
        store.try_edit(Place::Address, |state| {
            state.open(if state.tab == Tab::Learn { Tab::Explore } else { state.tab });
            if is_code {
                state.open_code(text, None)
            } else {
                State::from_address(text).map(|it| state.open_subject(it.subject))
            }
        });
    };
    view! { <span class="examples">{Choices::new(options, || None, open).menu("Examples")}</span> }
}
