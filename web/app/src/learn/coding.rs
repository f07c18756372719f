//! A coding task: the editor, drawn as it is typed, and judged by a worker.

use leptos::prelude::*;
use stridelab_lab::learn::Judgement;
use stridelab_lab::state::Tab;

use super::context::Task;
use super::prose::verdict;
use crate::controls::{Complaint, link};
use crate::reactive::effect;
use crate::reader;
use crate::source::CodeBox;
use crate::store::Place;

pub fn code_box() -> AnyView {
    view! {
        <div class="source">
            <CodeBox />
            <Complaint place=Place::Code />
        </div>
    }
    .into_any()
}

pub fn view(task: Task) -> AnyView {
    let (learning, store, said) = (task.learning, task.learning.store, RwSignal::new(Vec::new()));
    let code = store.watch(|state| state.code.as_ref().map(|code| code.script.text.clone()));
    let start =
        task.part.read_value().scene(None).ok().and_then(|scene| scene.code).map(|code| code.script.text.clone());
    effect(move || {
        let (Some(code), true, Some(lesson)) = (code.get(), task.is_staged.get(), learning.source.get_untracked())
        else {
            return;
        };
        let (key, is_untouched) = (task.key.get_value(), Some(&code) == start.as_ref());
        if !is_untouched || untrack(|| learning.answers().read().latest(&key, task.place).is_some()) {
            learning.change_answers(|answers| answers.set_draft(&key, task.place, &code));
        }
        // The start is known to fail, and saying how would give a hint away.
        said.set(vec![if is_untouched { "Your code is checked as you type." } else { "Checking…" }.into()]);
        let arguments = vec![lesson.into(), (task.place as u32).into(), code.as_str().into()];
        let take = move |judged: Result<Judgement, stridelab_protocol::Failure>| match judged {
            Ok(judgement) => {
                said.set(task.part.read_value().code_verdict(&judgement, task.answer.read_untracked().is_some()));
                judgement.is_solved.then(|| task.record(&code));
            }
            Err(failure) => said.set(vec![format!("The code cannot be checked: {}.", failure.message).into()]),
        };
        if !is_untouched {
            reader::ask_soon("judge", arguments, take);
        }
    });
    let can_race = store.watch(|state| state.has_work() || state.is_loop());
    let race = move || {
        store.wants_race.set_value(true);
        store.edit(Place::Address, |state| state.open(Tab::Race));
    };
    view! {
        {code_box()}
        {verdict(move || said.get())}
        <div class="row wrap actions">
            {link("Start again", move || task.restart())} {move || can_race.get().then(|| link("Race it", race))}
        </div>
    }
    .into_any()
}
