//! A prediction that is chosen, typed or clicked. The first answer counts.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use stridelab_lab::learn::{Kind, marked};

use super::context::Task;
use super::prose::{listing, verdict};
use crate::controls::complaint;
use crate::reactive::effect;
use crate::text::ToView;

pub fn view(task: Task) -> AnyView {
    let part = task.part;
    // After the first guess, any choice can be asked for its explanation.
    let asked = RwSignal::new(None::<usize>);
    let explanation =
        move || task.answer.get().map_or(Vec::new(), |answer| part.read_value().explanation(&answer, asked.get()));
    let own = part.read_value();
    let code = own.value("code").map(|code| listing(&format!("{code}\n"), own.value("then").unwrap_or_default()));
    (code, if own.kind == Kind::Predict { choices(task, asked) } else { typed(task) }, verdict(explanation)).into_any()
}

fn choices(task: Task, asked: RwSignal<Option<usize>>) -> AnyView {
    let choice = move |(number, (label, _)): (usize, (String, String))| {
        let text = marked(&label);
        let choose = move |_| {
            if task.answer.read_untracked().is_none() {
                task.answer_with(&label);
            }
            asked.set(Some(number));
        };
        let class = move || match task.answer.get().map(|answer| task.part.read_value().choice_of(&answer)) {
            Some(_) if number == task.part.read_value().right => Some("right"),
            Some(guess) if guess == Some(number) => Some("wrong"),
            _ => None,
        };
        let sign = |class| {
            let is_right = class == "right";
            view! {
                <small aria-label=is_right.then_some("the right answer") role=is_right.then_some("img")>
                    {if is_right { "✓" } else { "your guess" }}
                </small>
            }
        };
        view! {
            <button class=class on:click=choose>
                <span class="m">{text.view()}</span>
                {move || class().map(sign)}
            </button>
        }
    };
    view! {
        <div class="choices" role="group" aria-label="Your prediction">
            {task.part.get_value().choices.into_iter().enumerate().map(choice).collect_view()}
        </div>
    }
    .into_any()
}

fn typed(task: Task) -> AnyView {
    let (text, refusal, store) = (RwSignal::new(String::new()), RwSignal::new(None::<String>), task.learning.store);
    let give = move |text: &str| match task.part.with_value(|part| part.read_typed(text)) {
        _ if task.answer.read_untracked().is_some() => {}
        Ok(answer) => {
            refusal.set(None);
            task.answer_with(&answer);
        }
        Err(why) => refusal.set(Some(format!("Not counted: {why}."))),
    };
    let is_click = task.part.read_value().kind == Kind::Click;
    store.pressed.set(None);
    effect(move || match store.pressed.get().filter(|_| is_click) {
        Some(Some(slot)) => give(&slot.to_string()),
        Some(None) => {
            refusal.set(Some("Not counted: that is an element of the array. Click its slot, under Memory.".into()))
        }
        None => {}
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        give(&text.get_untracked());
    };
    let placeholder = match task.part.read_value().asks_for_a_list() {
        _ if is_click => "Click a slot, or type its number",
        true => "Numbers, with commas between",
        false => "A number",
    };
    let is_answered = move || task.answer.read().is_some();
    let is_right = move || {
        task.answer.get().is_some_and(|it| task.part.with_value(|part| part.choice_of(&it) == Some(part.right)))
    };
    view! {
        <form class="typed row" class:right=is_right on:submit=submit>
            <input
                class="text m"
                aria-label="Your answer"
                placeholder=placeholder
                autocomplete="off"
                maxlength="200"
                readonly=is_answered
                prop:value=move || task.answer.get().unwrap_or_else(|| text.get())
                on:input=move |event| text.set(event_target_value(&event))
            />
            <button class="btn" hidden=is_answered>
                "Check"
            </button>
        </form>
        {move || refusal.get().map(complaint)}
    }
    .into_any()
}
