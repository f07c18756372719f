//! A text field over one part of the state.

use std::sync::Arc;

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Input;
use leptos::prelude::*;
use stridelab::error::Result;
use stridelab_lab::state::State;

use crate::reactive::effect;
use crate::store::{Place, store};

/// The pixels of drag for each step of a scrubbed number.
const SCRUB_PIXELS: i32 = 8;

/// It redraws at each keystroke, and enters the history when it is left.
/// With a `step`, its number can also be dragged, or stepped by the arrow keys and on a phone by buttons.
pub fn field(
    label: String,
    place: Place,
    step: Option<fn(&State) -> i64>,
    get: impl Fn(&State) -> String + Send + Sync + 'static,
    set: impl Fn(&mut State, &str) -> Result<()> + Send + Sync + 'static,
) -> AnyView {
    any_field(label, place, step, Arc::new(get), Arc::new(set))
}

type Getter = Arc<dyn Fn(&State) -> String + Send + Sync>;
type Setter = Arc<dyn Fn(&mut State, &str) -> Result<()> + Send + Sync>;

/// Not generic, so that the page holds its code once.
fn any_field(label: String, place: Place, step: Option<fn(&State) -> i64>, get: Getter, set: Setter) -> AnyView {
    let (store, input) = (store(), NodeRef::<Input>::new());
    let (text, set) = (store.watch(move |state| get(state)), StoredValue::new(set));
    // What is being typed stays as typed, even if it is refused.
    let typing = StoredValue::new(false);
    effect(move || {
        let (text, _) = (text.get(), store.complaint_at(place));
        let typed = std::mem::take(&mut *typing.write_value());
        if let Some(input) = input.get().filter(|input| !typed && input.value() != text) {
            input.set_value(&text);
        }
    });
    let on_input = move |event| {
        typing.set_value(true);
        store.type_text(place, |state| set.read_value()(state, &event_target_value(&event)));
    };
    let on_change = move |_| {
        store.end_typing();
        store.commit();
    };
    let nudge = move |steps: i32| {
        let (Ok(current), Some(step)) = (text.get_untracked().parse::<i64>(), step) else { return false };
        let nudged = current + i64::from(steps) * store.peek(step);
        store.preview(place, |state| set.read_value()(state, &nudged.to_string()))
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
        step.map(|_| {
            view! {
                <button class="stepper" aria-label=label on:click=move |_| nudge_and_commit(steps)>
                    {sign}
                </button>
            }
        })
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
                on:input=on_input
                on:change=on_change
                on:blur=move |_| store.end_typing()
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
