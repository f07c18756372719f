//! The page's few kinds of control.

use std::time::Duration;

use leptos::prelude::*;
use stridelab_lab::state::State;
use stridelab_lab::words::Rich;

use crate::browser;
use crate::reactive::memo;
use crate::store::{Place, store};
use crate::text::ToView;

/// Why the last edit here was refused.
#[component]
pub fn Complaint(place: Place) -> impl IntoView {
    let store = store();
    let lead = if place == Place::Address { "The address cannot be used: " } else { "Not applied: " };
    move || {
        store.complaint_at(place).map(|message| {
            // The lines after the first are a table, such as two shapes lined up.
            let (message, table) = message
                .split_once(":\n")
                .map_or((message.clone(), None), |(it, table)| (it.into(), Some(table.to_owned())));
            view! {
                <p class="complaint" role="alert">
                    {lead}
                    {message}
                    "."
                    {table.map(|table| view! { <samp>{table}</samp> })}
                </p>
            }
        })
    }
}

/// Choices with their labels, the one that is chosen, and what choosing does.
#[derive(Clone)]
pub struct Choices {
    labels: Vec<String>,
    chosen: Memo<Option<usize>>,
    choose: Callback<usize>,
}

impl Choices {
    pub fn new<T: Copy + PartialEq + Send + Sync + 'static>(
        options: impl IntoIterator<Item = (T, impl ToString)>,
        get: impl Fn() -> T + Send + Sync + 'static,
        set: impl Fn(T) + Send + Sync + 'static,
    ) -> Self {
        let (values, labels): (Vec<T>, Vec<String>) =
            options.into_iter().map(|(value, label)| (value, label.to_string())).unzip();
        let listed = values.clone();
        let chosen = move || Some(get()).and_then(|current| listed.iter().position(|value| *value == current));
        Self::of_places(labels, Box::new(chosen), Box::new(move |place| set(values[place])))
    }

    /// Not generic, so that the page holds its code once.
    #[inline(never)]
    fn of_places(
        labels: Vec<String>,
        chosen: Box<dyn Fn() -> Option<usize> + Send + Sync>,
        choose: Box<dyn Fn(usize) + Send + Sync>,
    ) -> Self {
        Self { labels, chosen: memo(chosen), choose: Callback::new(choose) }
    }

    pub fn menu(self, label: &'static str) -> AnyView {
        let Self { labels, chosen, choose } = self;
        let on_change = move |event: leptos::ev::Event| {
            let select = event_target::<web_sys::HtmlSelectElement>(&event);
            choose.run(select.selected_index() as usize);
            // A refused choice changes no state, so nothing else would put the menu back.
            select.set_selected_index(chosen.get_untracked().map_or(-1, |place| place as i32));
        };
        let option = move |(place, text): (usize, String)| view! { <option prop:selected=move || chosen.get() == Some(place)>{text}</option> };
        view! {
            <span class="pick">
                <select aria-label=label on:change=on_change>
                    {labels.into_iter().enumerate().map(option).collect_view()}
                </select>
            </span>
        }
        .into_any()
    }

    pub fn segments(self, label: &'static str) -> AnyView {
        let Self { labels, chosen, choose } = self;
        let segment = move |(place, text): (usize, String)| {
            view! {
                <button
                    aria-pressed=move || (chosen.get() == Some(place)).to_string()
                    on:click=move |_| choose.run(place)
                >
                    {text}
                </button>
            }
        };
        view! {
            <div class="seg" role="group" aria-label=label>
                {labels.into_iter().enumerate().map(segment).collect_view()}
            </div>
        }
        .into_any()
    }
}

/// Each value labelled by its own name.
pub fn named<T: Copy + ToString>(values: &[T]) -> impl Iterator<Item = (T, String)> {
    values.iter().map(|&value| (value, value.to_string()))
}

pub fn switch(label: &'static str, on: impl Into<Signal<bool>>, toggle: impl Fn() + 'static) -> AnyView {
    let on = on.into();
    view! {
        <button
            class="sw"
            role="switch"
            aria-label=label
            aria-checked=move || on.get().to_string()
            on:click=move |_| toggle()
        ></button>
    }
    .into_any()
}

/// A row of the sidebar.
pub fn setting(label: impl Into<Rich>, control: AnyView) -> AnyView {
    view! {
        <div class="kv">
            <span>{label.into().view()}</span>
            {control}
        </div>
    }
    .into_any()
}

pub fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T) {
    match list.iter().position(|listed| *listed == item) {
        Some(place) => _ = list.remove(place),
        None => list.push(item),
    }
}

/// Whether a media query holds, now and later.
pub fn media(query: &str) -> Signal<bool> {
    let query = query.to_owned();
    let holds = move || window().match_media(&query).ok().flatten().is_some_and(|list| list.matches());
    let signal = RwSignal::new(holds());
    let listener = window_event_listener(leptos::ev::resize, move |_| signal.set(holds()));
    on_cleanup(move || listener.remove());
    memo(move || signal.get()).into()
}

/// A wide window with little height, as on a small laptop.
pub fn short_screen() -> Signal<bool> {
    media("(min-width: 1100px) and (max-height: 780px)")
}

pub fn copy_button(label: &'static str, text: impl Fn() -> String + 'static) -> AnyView {
    let shown = RwSignal::new(label);
    let copy = move |_| {
        let text = text();
        wasm_bindgen_futures::spawn_local(async move {
            if browser::copy_text(&text).await.is_truthy() {
                shown.try_set("Copied");
                set_timeout(move || _ = shown.try_set(label), Duration::from_secs(2));
            }
        });
    };
    view! {
        <button class="btn" aria-live="polite" on:click=copy>
            {shown}
        </button>
    }
    .into_any()
}

/// A row of the sidebar with a menu over one part of the state.
pub fn menu<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    place: Place,
    options: impl IntoIterator<Item = (T, impl ToString)>,
    get: fn(&State) -> T,
    set: fn(&mut State, T),
) -> AnyView {
    let store = store();
    setting(
        label,
        Choices::new(options, move || store.read(get), move |value| store.edit(place, |state| set(state, value)))
            .menu(label),
    )
}

/// Folded away until it is asked for, except at an address from before there was code, which opens as it did.
pub fn fold(title: &'static str, contents: AnyView) -> AnyView {
    let is_open = store().watch(|state| state.walk.version == 1);
    view! {
        <details class="fold" open=is_open>
            <summary>{title}</summary>
            {contents}
        </details>
    }
    .into_any()
}

pub fn button(label: &'static str, press: impl Fn() + 'static) -> AnyView {
    any_button("btn", label, Box::new(press))
}

pub fn link(label: &'static str, press: impl Fn() + 'static) -> AnyView {
    any_button("link note", label, Box::new(press))
}

/// Not generic, so that the page holds its code once.
#[inline(never)]
fn any_button(class: &'static str, label: &'static str, press: Box<dyn Fn()>) -> AnyView {
    view! {
        <button class=class on:click=move |_| press()>
            {label}
        </button>
    }
    .into_any()
}

pub fn complaint(message: String) -> AnyView {
    view! {
        <p class="complaint in-lines" role="alert">
            {message}
        </p>
    }
    .into_any()
}
