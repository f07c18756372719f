//! One prediction, puzzle or piece of free play, in the lesson's column.

use leptos::prelude::*;

use super::lesson::{Kind, Part};
use super::markup::{marked, unmarked};
use super::{Progress, paragraphs, stage};
use crate::draw::{Rich, rich, styled};
use crate::state::Tab;
use crate::store::{Place, store};

pub fn view(part: Part, key: String, place: usize) -> AnyView {
    let (kind, prompt, text) = (part.kind, marked(&part.prompt), paragraphs(&part.paragraphs));
    let controls = part.controls.iter().map(|section| section.view()).collect_view();
    let (label, own) = match kind {
        Kind::Predict => ("Predict", prediction(part, key, place)),
        Kind::Puzzle => ("Puzzle", puzzle(part, key, place)),
        Kind::Play => ("Your turn", play()),
    };
    view! {
        <section class="task">
            <p class="note">{label}</p>
            <h2>{view! { <span>{prompt.view()}</span> }}</h2>
            {text}
            {own}
        </section>
        <div class="controls">{controls}</div>
    }
    .into_any()
}

fn prediction(part: Part, key: String, place: usize) -> AnyView {
    let (store, progress, right) = (store(), expect_context::<Progress>(), part.right);
    let (part, key) = (StoredValue::new(part), StoredValue::new(key));
    let guess = Memo::new(move |_| {
        let answers = progress.answers.read();
        answers
            .get(&key.read_value(), place)
            .map(|label| part.read_value().choices.iter().position(|(own, _)| own == label))
    });
    // After the first guess, any choice can be asked for its explanation.
    let asked = RwSignal::new(None::<usize>);
    let choice = move |(number, (label, _)): (usize, (String, String))| {
        let text = marked(&label);
        let choose = move |_| {
            if guess.get().is_none() {
                progress.change(|answers| answers.add(&key.read_value(), place, &label));
                store.glance(|state| stage(state, &part.read_value(), Some("reveal")));
            }
            asked.set(Some(number));
        };
        let remark = move || match guess.get() {
            Some(_) if number == right => Some(("right", "✓")),
            Some(guess) if guess == Some(number) => Some(("wrong", "your guess")),
            _ => None,
        };
        view! {
            <button class=move || remark().map(|remark| remark.0) on:click=choose>
                <span class="m">{text.view()}</span>
                {move || remark().map(|(class, sign)| view! { <small aria-label=(class == "right").then_some("the right answer") role=(class == "right").then_some("img")>{sign}</small> })}
            </button>
        }
    };
    let explanation = move || {
        let (guess, part) = (guess.get()?, part.read_value());
        let why = |number: usize| marked(&part.choices[number].1);
        let label = |number: usize| unmarked(&part.choices[number].0);
        let lead = styled(
            "b ink",
            if guess == Some(right) { "Right. ".into() } else { format!("The answer is {}. ", label(right)) },
        );
        let wrong = asked.get().or(guess).filter(|&number| number != right);
        let why_not = wrong.map(|number| rich![styled("b ink", format!("Why not {}? ", label(number))), why(number)]);
        Some(view! { <p>{rich![lead, why(right)].view()}</p><p>{why_not.map(Rich::view)}</p> })
    };
    view! {
        <div class="choices" role="group" aria-label="Your prediction">{part.get_value().choices.into_iter().enumerate().map(choice).collect_view()}</div>
        <div class="verdict" role="status">{explanation}</div>
    }
    .into_any()
}

fn puzzle(part: Part, key: String, place: usize) -> AnyView {
    let (store, progress, part) = (store(), expect_context::<Progress>(), StoredValue::new(part));
    let missed = Memo::new(move |_| {
        let part = part.read_value();
        store.scene.with(|scene| match part.missed_goal(scene) {
            Ok(missed) => {
                missed.map(|(question, actual)| format!("Not yet ({}: {actual}).", question.replace('_', " ")))
            }
            Err(error) => Some(format!("Not yet: {error}.")),
        })
    });
    let is_staged = store.watch(move |state| state.bookmark.staged && state.bookmark.part == place);
    Effect::new(move || {
        if missed.read().is_none() && is_staged.get() {
            let layout = store.peek(|state| {
                let view =
                    state.subject.origin.as_ref().map_or(String::new(), |origin| format!("{}, ", origin.expression));
                rich![
                    view,
                    state.subject.layout_line(),
                    format!(" offset {}", state.subject.view().map_or(0, |view| view.offset()))
                ]
            });
            progress.change(|answers| answers.add(&key, place, &layout.text()));
        }
    });
    let verdict = move || match missed.get() {
        Some(missed) => Rich::from(missed.replace('-', "−")),
        None => {
            rich![styled("mark", "Solved."), " ", Rich::joined(part.read_value().setting("solved").map(marked), " ")]
        }
    };
    view! {
        <div class="verdict" role="status"><p>{move || verdict().view()}</p></div>
        <button class="link note" on:click=move |_| store.edit(Place::Address, |state| stage(state, &part.read_value(), None))>"Reset the puzzle"</button>
    }
    .into_any()
}

fn play() -> AnyView {
    let store = store();
    let open = move |tab: Tab, label: &'static str| {
        view! { <button class="btn" on:click=move |_| store.edit(Place::Address, |state| state.open(tab))>{label}</button> }
    };
    view! { <div class="row">{open(Tab::Explore, "Open in Explore")}{open(Tab::Race, "Race it")}</div> }.into_any()
}
