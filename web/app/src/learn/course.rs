//! The course's four parts, with the time that each takes, and the ways to practice and to teach.

use leptos::prelude::*;
use stridelab_lab::learn::{Lesson, UNITS, lessons_of, unmarked};
use stridelab_lab::state::{Bookmark, Desk};

use super::column::handing_in;
use super::context::{Learning, learning};
use super::editor;
use crate::controls::{button, complaint};
use crate::own::file_picker;

const SEEDS: f64 = 10_000.0;

pub fn waiting() -> AnyView {
    let progress = learning().progress;
    let said = move || match progress.failure.get() {
        Some(why) => (
            complaint(format!("The lessons did not load: {why}.")),
            button("Try again", move || progress.failure.set(None)),
        )
            .into_any(),
        None => "Loading the lessons…".into_any(),
    };
    view! { <div class="desk-page">{said}</div> }.into_any()
}

fn entry(learning: Learning, bookmark: Bookmark, lesson: &Lesson) -> AnyView {
    let (key, answers) = (bookmark.key(), learning.progress.answers.read());
    let (asked, done) =
        (lesson.asked().count(), lesson.asked().filter(|(place, _)| answers.get(&key, *place).is_some()).count());
    let note = match done {
        0 => lesson.minutes().map_or(String::new(), |minutes| format!("{minutes} min")),
        _ if done == asked => "✓ done".into(),
        _ => format!("{done} of {asked}"),
    };
    view! {
        <li>
            <button class="row" on:click=move |_| learning.open(bookmark.clone())>
                {unmarked(&lesson.title)}
                <small class="end note">{note}</small>
            </button>
        </li>
    }
    .into_any()
}

fn part(title: String, note: String, body: AnyView) -> AnyView {
    view! {
        <section class="ruled">
            <h2>{title}<small>{note}</small></h2>
            {body}
        </section>
    }
    .into_any()
}

pub fn contents() -> AnyView {
    let learning @ Learning { progress, .. } = learning();
    let list = |entries: Vec<AnyView>| view! { <ol>{entries}</ol> }.into_any();
    let unit = move |(place, (name, numbers)): (usize, (&str, &[usize]))| {
        let lessons: Vec<_> = lessons_of(numbers).map(|it| (progress.course.read().outline(&it), it)).collect();
        let minutes: u32 = lessons.iter().filter_map(|(lesson, _)| lesson.minutes()).sum();
        let entries = lessons.into_iter().map(|(lesson, bookmark)| entry(learning, bookmark, &lesson));
        part(format!("{}. {name}", place + 1), format!("about {minutes} minutes"), list(entries.collect()))
    };
    let practise = move || {
        learning.open(Bookmark { practice: Some((js_sys::Math::random() * SEEDS) as u32), ..Bookmark::default() })
    };
    let teachers = move || {
        let bookmark = Bookmark { text: progress.teachers_lesson.get().into(), ..Bookmark::default() };
        let lesson = Lesson::outline(&bookmark.text).ok()?;
        Some(part("A teacher's lesson".into(), String::new(), list(vec![entry(learning, bookmark, &lesson)])))
    };
    let desks = view! {
        <div class="row wrap">
            {button("Write a lesson", move || editor::start(learning, None))} {file_picker("Open a lesson file")}
            {button("Mark hand-ins", move || learning.move_to(Desk::HandIns))}
        </div>
    };
    view! {
        <main class="desk-page" tabindex="0">
            <section class="say">
                <h1>"A week's course on strided arrays."</h1>
                <p>
                    "You predict, see what happens, and then write the code. It takes only a little Python. Start at the top."
                </p>
            </section>
            <div class="units">
                {move || UNITS.into_iter().enumerate().map(unit).collect_view()} {teachers}
                {part(
                    "Practice".into(),
                    "new questions, as many as you like".into(),
                    button("Start a round", practise),
                )}
                {part("Your answers".into(), String::new(), handing_in(learning, Signal::stored(Bookmark::default())))}
                {part("For teachers".into(), String::new(), desks.into_any())}
            </div>
        </main>
    }
    .into_any()
}
