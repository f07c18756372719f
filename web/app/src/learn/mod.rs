//! The Learn tab: a lesson's column beside the live panels.

mod facts;
mod lesson;
mod markup;
mod part;
mod progress;
#[cfg(test)]
mod tests;

use leptos::prelude::*;

use crate::browser;
use crate::controls::{Choices, copy_button};
use crate::explore::Stage;
use crate::glossary::GLOSSARY;
use crate::own::file_picker;
use crate::state::{Bookmark, LESSONS, State, Tab, escaped};
use crate::store::{Place, Store, store};
use lesson::{Kind, Part};
pub use lesson::{LONGEST_LESSON, Lesson};
use markup::{marked, unmarked};
pub use progress::Progress;

fn paragraphs(texts: &[String]) -> AnyView {
    texts.iter().map(|text| view! { <p>{marked(text).view()}</p> }).collect_view().into_any()
}

/// Gives the state a part's scene, and keeps the learner's place.
fn stage(state: &mut State, part: &Part, then: Option<&'static str>) {
    if let Ok(scene) = part.scene(then) {
        *state = State {
            tab: Tab::Learn,
            embed: state.embed,
            bookmark: Bookmark { staged: true, ..state.bookmark.clone() },
            ..scene
        };
    }
}

fn go_to(store: Store, change: impl FnOnce(&mut State)) {
    store.playing.set(false);
    store.edit(Place::Address, |state| {
        change(state);
        state.bookmark.staged = false;
    });
}

#[component]
pub fn Learn() -> impl IntoView {
    let (store, progress) = (store(), expect_context::<Progress>());
    let opened = store.watch(|state| Bookmark { part: 0, staged: false, ..state.bookmark.clone() });
    let lesson = Memo::new(move |_| {
        opened.with(|opened| Lesson::read(if opened.text.is_empty() { LESSONS[opened.lesson] } else { &opened.text }))
    });
    let wanted = store.watch(|state| (state.bookmark.part, state.tab == Tab::Learn && !state.bookmark.staged));
    let place =
        Memo::new(move |_| wanted.get().0.min(lesson.read().as_ref().map_or(0, |lesson| lesson.parts.len() - 1)));
    let part = Memo::new(move |_| lesson.read().as_ref().ok().map(|lesson| lesson.parts[place.get()].clone()));
    Effect::new(move || {
        if let (Some(part), true) = (part.get(), wanted.get().1) {
            let is_answered = progress.answers.read_untracked().get(&opened.read().key(), place.get()).is_some();
            store.glance(|state| {
                state.bookmark.part = place.get_untracked();
                stage(state, &part, (is_answered && part.kind == Kind::Predict).then_some("reveal"));
            });
        }
    });
    let introduction = move || match lesson.get() {
        Ok(lesson) => {
            let text = paragraphs(&lesson.paragraphs);
            view! { <h1>{marked(&lesson.title).view()}</h1><div class="prose">{text}</div> }.into_any()
        }
        Err(error) => {
            view! { <p class="complaint" role="alert">"This lesson cannot be used: "{error.to_string()}"."</p> }
                .into_any()
        }
    };
    let task = move || {
        let (part, key, place) = (part.get()?, opened.read().key(), place.get());
        Some(untrack(|| part::view(part, key, place)))
    };
    let parts = Memo::new(move |_| lesson.read().as_ref().map_or(0, |lesson| lesson.parts.len()));
    let onward = move || match (
        place.get() + 1 < parts.get(),
        opened.read().text.is_empty() && opened.read().lesson + 1 < LESSONS.len(),
    ) {
        (true, _) => Some("Next"),
        (_, true) => Some("Next lesson"),
        _ => None,
    };
    let next = move |_| {
        let (place, is_last) = (place.get(), place.get() + 1 >= parts.get());
        go_to(store, |state| {
            if is_last { state.open_lesson(state.bookmark.lesson + 1, "") } else { state.bookmark.part = place + 1 }
        });
    };
    let back = move |_| {
        let place = place.get();
        go_to(store, |state| state.bookmark.part = place.saturating_sub(1));
    };
    view! {
        <aside class="lesson" aria-label="Lesson">
            <div class="row note">
                {contents(opened)}
                <span class="end">{move || format!("Part {} of {}", place.get() + 1, parts.get().max(1))}</span>
            </div>
            {course_bar(opened)}
            {introduction}
            {task}
            <div class="row onward">
                <button class="link" disabled=move || place.get() == 0 on:click=back>"Back"</button>
                <button class="btn go end" hidden=move || onward().is_none() on:click=next>{onward}</button>
            </div>
            {extras(opened)}
        </aside>
        <Stage />
    }
}

fn built_in() -> impl Iterator<Item = (Bookmark, &'static str)> {
    LESSONS.iter().enumerate().map(|(lesson, &text)| (Bookmark { lesson, ..Bookmark::default() }, text))
}

fn contents(opened: Memo<Bookmark>) -> AnyView {
    let store = store();
    let titled = move |(bookmark, text): (Bookmark, &str)| {
        let title = Lesson::outline(text).map_or(String::new(), |lesson| unmarked(&lesson.title));
        (Some(bookmark.lesson), format!("{}. {title}", bookmark.lesson + 1))
    };
    let current = Memo::new(move |_| opened.with(|opened| opened.text.is_empty().then_some(opened.lesson)));
    let open = move |lesson: Option<usize>| {
        lesson.into_iter().for_each(|lesson| go_to(store, |state| state.open_lesson(lesson, "")))
    };
    let label = move || {
        current
            .get()
            .map_or("A teacher's lesson".into(), |lesson| format!("Lesson {} of {}", lesson + 1, LESSONS.len()))
    };
    view! { <span class="contents"><span aria-hidden="true">{label}</span>{Choices::new(built_in().map(titled), move || current.get(), open).menu("Lesson")}</span> }.into_any()
}

fn course_bar(opened: Memo<Bookmark>) -> AnyView {
    let progress = expect_context::<Progress>();
    let segment = move |(bookmark, text): (Bookmark, &str)| {
        let lesson = Lesson::outline(text).unwrap_or_default();
        let class = move || match (
            *opened.read() == bookmark,
            progress.answers.read().has_finished(&bookmark.key(), &lesson),
        ) {
            (true, _) => "here",
            (_, true) => "done",
            _ => "",
        };
        view! { <i class=class></i> }
    };
    view! { <div class="course" aria-hidden="true">{built_in().map(segment).collect_view()}</div> }.into_any()
}

fn extras(opened: Memo<Bookmark>) -> AnyView {
    let (store, progress) = (store(), expect_context::<Progress>());
    let report = move || {
        let opened = opened.get_untracked();
        let lessons = if opened.text.is_empty() { built_in().collect() } else { vec![(opened.clone(), &*opened.text)] };
        let answers = progress.answers.get_untracked();
        let reports = lessons
            .into_iter()
            .filter_map(|(bookmark, text)| Some(answers.report(&bookmark.key(), &Lesson::read(text).ok()?)));
        format!("Stridelab: my first answers\n\n{}", reports.collect::<String>())
    };
    let link = move || {
        let Bookmark { lesson, text, .. } = opened.get_untracked();
        browser::link_to(&if text.is_empty() {
            format!("lesson={}", lesson + 1)
        } else {
            format!("lesson_text={}", escaped(&text))
        })
    };
    let restart = move |_| {
        progress.change(|answers| answers.forget(&opened.read_untracked().key()));
        go_to(store, |state| state.bookmark.part = 0);
    };
    let save = move |_| {
        opened.with(|opened| {
            browser::save_text("lesson.txt", if opened.text.is_empty() { LESSONS[opened.lesson] } else { &opened.text })
        })
    };
    view! {
        <p class="note" role="status">{move || (!progress.is_kept.get()).then_some("This browser is not keeping your answers. Copy them before you leave.")}</p>
        <details>
            <summary>"Your answers"</summary>
            <div class="row wrap">{copy_button("Copy my answers", report)}<button class="btn" on:click=restart>"Start this lesson again"</button></div>
        </details>
        <details>
            <summary>"For teachers"</summary>
            <p class="note">"A lesson is one text file. Save this one as a start, change it, open it here, and hand out its link."</p>
            <div class="row wrap">
                <button class="btn" on:click=save>"Save this lesson"</button>
                {file_picker("Open a lesson file")}
                {copy_button("Copy the lesson's link", link)}
            </div>
        </details>
        <details>
            <summary>"Glossary"</summary>
            <dl>{GLOSSARY.iter().map(|&(_, name, meaning)| view! { <dt>{name}</dt><dd>{meaning}</dd> }).collect_view()}</dl>
        </details>
    }
    .into_any()
}
