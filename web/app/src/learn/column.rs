//! A lesson's text, its part in hand, and the way on.

use leptos::prelude::*;
use stridelab_lab::learn::{Lesson, lessons_of, marked};
use stridelab_lab::state::{Bookmark, Desk};
use stridelab_lab::words::GLOSSARY;

use super::context::{Learning, Task, learning};
use super::{editor, part, prose};
use crate::browser;
use crate::controls::{button, complaint, copy_button};
use crate::own::{file_picker, own};
use crate::text::ToView;

const MOST_REMARKS: usize = 8;

pub fn column() -> AnyView {
    let learning @ Learning { opened, lesson, place, desk, .. } = learning();
    let introduction = move || match &*lesson.read() {
        Some(Ok(lesson)) => introduction(lesson, place.get(), desk.get()),
        Some(Err(error)) => complaint(format!("This lesson cannot be used: {error}.")),
        None => ().into_any(),
    };
    let task = move || {
        let (part, _, _) = (learning.part.get()?, opened.track(), place.track());
        Some(untrack(|| part::view(Task::new(learning, part))))
    };
    let onward = move || learning.onward().map(|(_, label)| label);
    view! {
        <aside class="lesson" aria-label="Lesson">
            <div class="row note">
                <button class="link contents" title="All lessons" on:click=move |_| learning.move_to(Desk::Course)>
                    {move || opened.read().label()}
                </button>
                <span class="end">{move || format!("Part {} of {}", place.get() + 1, learning.parts().max(1))}</span>
            </div>
            <div class="course" aria-hidden="true">
                {move || course_bar(learning)}
            </div>
            {introduction}
            {task}
            <div class="row onward">
                <button class="link" disabled=move || place.get() == 0 on:click=move |_| learning.back()>
                    "Back"
                </button>
                <button class="btn go end" hidden=move || onward().is_none() on:click=move |_| learning.next()>
                    {onward}
                </button>
            </div>
            {(desk.get_untracked() == Desk::Lesson).then(|| extras(learning))}
        </aside>
    }
    .into_any()
}

fn introduction(lesson: &Lesson, place: usize, desk: Desk) -> AnyView {
    let text = view! { <div class="prose">{prose::paragraphs(&lesson.opening.paragraphs)}</div> };
    // From format 2 on it is read once, and then makes room for the task.
    let stands = if lesson.version == 1 { lesson.opening_fits(place) } else { place == 0 };
    let text = if stands || lesson.opening.paragraphs.is_empty() {
        text.into_any()
    } else {
        view! {
            <details class="opening">
                <summary>"The opening text"</summary>
                {text}
            </details>
        }
        .into_any()
    };
    let file = own().lesson_file.get().filter(|(_, text)| *learning().opened.read().text == **text);
    let lead = file.map_or("At".into(), |(name, _)| format!("In {name}, at"));
    let mistakes = lesson.mistakes().into_iter().take(if desk == Desk::Editor { 0 } else { MOST_REMARKS });
    let mistakes: Vec<_> = mistakes.map(|mistake| format!("{lead} {mistake}.")).collect();
    view! {
        <h1>{marked(&lesson.title).view()}</h1>
        {(!mistakes.is_empty()).then(|| complaint(mistakes.join("\n")))}
        {text}
    }
    .into_any()
}

/// A mark for each lesson of this part of the course.
fn course_bar(learning: Learning) -> AnyView {
    let (opened, course) = (learning.opened.get(), learning.progress.course.read());
    let segment = |bookmark: Bookmark| {
        let is_done = learning.answers().read().has_finished(&bookmark.key(), &course.outline(&bookmark));
        let class = if bookmark == opened {
            "here"
        } else if is_done {
            "done"
        } else {
            ""
        };
        view! { <i class=class></i> }
    };
    opened.unit().into_iter().flat_map(|(_, numbers)| lessons_of(numbers)).map(segment).collect_view().into_any()
}

/// The learner's name, and the ways to hand the answers in.
pub fn handing_in(learning: Learning, opened: Signal<Bookmark>) -> AnyView {
    let progress = learning.progress;
    let report = move || {
        progress.catch_up();
        progress.course.read_untracked().hand_in(&opened.read_untracked(), &progress.answers.read_untracked())
    };
    let save = move || {
        let name = progress.answers.read_untracked().name().replace(|letter: char| !letter.is_alphanumeric(), "-");
        browser::save_text(&format!("answers-{name}.txt").replace("-.", "."), &report());
    };
    view! {
        <div class="row wrap">
            <input
                class="text"
                aria-label="Your name"
                placeholder="Your name"
                maxlength="100"
                prop:value=move || progress.answers.read().name().to_owned()
                on:input=move |event| progress.change(|answers| answers.set_name(&event_target_value(&event)))
            />
            {button("Save my answers", save)}
            {copy_button("Copy my answers", report)}
        </div>
    }
    .into_any()
}

fn extras(learning: Learning) -> AnyView {
    let Learning { progress, opened, source, .. } = learning;
    let restart = move || {
        progress.change(|answers| answers.forget(&opened.read_untracked().key()));
        learning.go_to(|state| state.bookmark.part = 0);
    };
    let term = |&(_, name, meaning): &(_, &'static str, &'static str)| {
        view! {
            <dt>{name}</dt>
            <dd>{meaning}</dd>
        }
    };
    let warning = "This browser is not keeping your answers. Copy them before you leave.";
    view! {
        <p class="note" role="status">
            {move || (!progress.is_kept.get()).then_some(warning)}
        </p>
        <details>
            <summary>"Your answers"</summary>
            {handing_in(learning, opened.into())}
            {button("Start this lesson again", restart)}
        </details>
        <details>
            <summary>"For teachers"</summary>
            <div class="row wrap">
                {button("Present", move || learning.move_to(Desk::Slides))}
                {copy_button("Copy the lesson's link", move || browser::link_to(&opened.read_untracked().address()))}
                {button("Edit this lesson", move || editor::start(learning, source.get_untracked()))}
                {file_picker("Open a lesson file")}
            </div>
        </details>
        <details>
            <summary>"Glossary"</summary>
            <dl>{GLOSSARY.iter().map(term).collect_view()}</dl>
        </details>
    }
    .into_any()
}
