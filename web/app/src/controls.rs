//! The page's few kinds of control.

use std::time::Duration;

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Input;
use leptos::prelude::*;
use stridelab::internals::Result;

use crate::browser;
use crate::draw::Rich;
use crate::state::State;
use crate::store::{Place, store};

/// The pixels of drag for each step of a scrubbed number.
const SCRUB_PIXELS: i32 = 8;

/// Why the last edit here was refused.
#[component]
pub fn Complaint(place: Place) -> impl IntoView {
    let store = store();
    let lead = if place == Place::Address { "The address cannot be used: " } else { "Not applied: " };
    move || store.complaint_at(place).map(|message| view! { <p class="complaint" role="alert">{lead}{message}"."</p> })
}

/// A text field over one part of the state. It redraws at each keystroke, and enters the history when it is left.
/// With a `step`, its number can also be dragged, or stepped by the arrow keys and on a phone by buttons.
pub fn field(
    label: String,
    place: Place,
    step: Option<fn(&State) -> i64>,
    get: impl Fn(&State) -> String + Copy + Send + Sync + 'static,
    set: impl Fn(&mut State, &str) -> Result<()> + Copy + Send + Sync + 'static,
) -> AnyView {
    let store = store();
    let (get, set) = (
        Callback::new(move |()| store.read(get)),
        Callback::new(move |text: String| store.preview(place, |state| set(state, &text))),
    );
    any_field(label, place, step, get, set)
}

fn any_field(
    label: String,
    place: Place,
    step: Option<fn(&State) -> i64>,
    get: Callback<(), String>,
    set: Callback<String, bool>,
) -> AnyView {
    let (store, input) = (store(), NodeRef::<Input>::new());
    let typing = StoredValue::new(false);
    Effect::new(move || {
        let text = get.run(());
        // What is being typed stays as typed.
        let typed = std::mem::take(&mut *typing.write_value());
        if let Some(input) = input.get().filter(|input| !typed && input.value() != text) {
            input.set_value(&text);
        }
    });
    let nudge = move |steps: i32| {
        let (current, unit) = (untrack(|| get.run(())).parse::<i64>(), step.map(|step| store.peek(step)));
        matches!((current, unit), (Ok(current), Some(unit)) if set.run((current + i64::from(steps) * unit).to_string()))
    };
    let nudge_and_commit = move |steps| {
        if nudge(steps) {
            store.commit();
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if let (Some(steps), Some(_)) =
            ([("ArrowUp", 1), ("ArrowDown", -1)].iter().find(|key| key.0 == event.key()), step)
        {
            event.prevent_default();
            nudge_and_commit(steps.1);
        }
    };
    // Where the drag last stepped, and whether it has.
    let drag = StoredValue::new(None::<(i32, bool)>);
    let on_down = move |event: PointerEvent| {
        if let (Some(input), true) = (input.get(), step.is_some() && event.pointer_type() == "mouse") {
            drag.set_value(Some((event.client_x(), false)));
            _ = input.set_pointer_capture(event.pointer_id());
        }
    };
    let on_move = move |event: PointerEvent| {
        let Some((from, _)) = drag.get_value() else { return };
        let steps = (event.client_x() - from) / SCRUB_PIXELS;
        if steps != 0 {
            nudge(steps);
            drag.set_value(Some((from + steps * SCRUB_PIXELS, true)));
        }
    };
    let on_up = move |_| {
        if drag.write_value().take().is_some_and(|(_, moved)| moved) {
            store.commit();
        }
    };
    let stepper = |sign: &'static str, verb: &str, steps: i32| {
        let label = format!("{verb} {label}");
        step.map(|_| view! { <button class="stepper" aria-label=label on:click=move |_| nudge_and_commit(steps)>{sign}</button> })
    };
    view! {
        <span class="field" class:scrub=step.is_some()>
            {stepper("−", "Decrease", -1)}
            <input
                node_ref=input
                aria-label=label.clone()
                placeholder=(place == Place::View).then_some("x[::2, ::-1].T")
                autocomplete="off"
                spellcheck="false"
                on:input=move |event| typing.set_value(set.run(event_target_value(&event)))
                on:change=move |_| store.commit()
                on:keydown=on_key
                on:pointerdown=on_down
                on:pointermove=on_move
                on:pointerup=on_up
            />
            {stepper("+", "Increase", 1)}
        </span>
    }
    .into_any()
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
        let chosen =
            Memo::new(move |_| Some(get()).and_then(|current| listed.iter().position(|value| *value == current)));
        Self { labels, chosen, choose: Callback::new(move |place: usize| set(values[place])) }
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
        view! { <span class="pick"><select aria-label=label on:change=on_change>{labels.into_iter().enumerate().map(option).collect_view()}</select></span> }
            .into_any()
    }

    pub fn segments(self, label: &'static str) -> AnyView {
        let Self { labels, chosen, choose } = self;
        let segment = move |(place, text): (usize, String)| {
            view! { <button aria-pressed=move || (chosen.get() == Some(place)).to_string() on:click=move |_| choose.run(place)>{text}</button> }
        };
        view! { <div class="seg" role="group" aria-label=label>{labels.into_iter().enumerate().map(segment).collect_view()}</div> }.into_any()
    }
}

/// Each value labelled by its own name.
pub fn named<T: Copy + ToString>(values: &[T]) -> impl Iterator<Item = (T, String)> {
    values.iter().map(|&value| (value, value.to_string()))
}

pub fn switch(label: &'static str, on: impl Into<Signal<bool>>, toggle: impl Fn() + 'static) -> AnyView {
    let on = on.into();
    view! { <button class="sw" role="switch" aria-label=label aria-checked=move || on.get().to_string() on:click=move |_| toggle()></button> }
        .into_any()
}

/// A row of the sidebar.
pub fn setting(label: impl Into<Rich>, control: AnyView) -> AnyView {
    view! { <div class="kv"><span>{label.into().view()}</span>{control}</div> }.into_any()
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
    Memo::new(move |_| signal.get()).into()
}

pub fn copy_button(label: &'static str, text: impl Fn() -> String + 'static) -> AnyView {
    let shown = RwSignal::new(label);
    let copy = move |_| {
        let text = text();
        wasm_bindgen_futures::spawn_local(async move {
            shown.try_set(if browser::copy_text(&text).await.is_ok() {
                "Copied"
            } else {
                "The browser refused to copy"
            });
            set_timeout(move || _ = shown.try_set(label), Duration::from_secs(2));
        });
    };
    view! { <button class="btn" aria-live="polite" on:click=copy>{shown}</button> }.into_any()
}
