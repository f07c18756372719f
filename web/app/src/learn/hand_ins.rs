//! A folder of hand-ins as one table. Nothing leaves the browser.

use leptos::html::Input;
use leptos::prelude::*;
use serde::Deserialize;
use stridelab_lab::learn::Marks;
use stridelab_lab::state::Desk;
use stridelab_protocol::{Failure, reply_from_js, to_js};
use web_sys::{AbortSignal, HtmlInputElement};

use super::context::learning;
use super::progress::Progress;
use crate::controls::{button, complaint, link};
use crate::{browser, reader};

/// What `js/learn.js` reads.
#[derive(Deserialize)]
struct Files {
    names: Vec<String>,
    texts: Vec<String>,
    skipped: Vec<String>,
}

async fn mark(input: HtmlInputElement, progress: Progress, signal: AbortSignal) -> Result<Marks, Failure> {
    let Files { names, texts, skipped } = reply_from_js(browser::read_hand_ins(&input).await?)?;
    // A teacher's lesson may be an edit of a built-in one, with its title.
    let lessons = [vec![progress.teachers_lesson.get_untracked()], progress.course.get_untracked().lessons].concat();
    let marks: Marks = reader::ask("markHandIns", &[&lessons, &names, &texts].map(to_js), &signal, 0.0).await?;
    Ok(Marks { mistakes: [skipped, marks.mistakes].concat(), ..marks })
}

pub fn table() -> AnyView {
    let (learning, shown) = (learning(), RwSignal::new(None::<Result<Marks, String>>));
    let (is_busy, signal) = (RwSignal::new(false), reader::until_cleanup());
    let picker = |label: &'static str, takes_a_folder: bool| {
        let (input, signal) = (NodeRef::<Input>::new(), signal.clone());
        input.on_load(move |input| input.set_webkitdirectory(takes_a_folder));
        let chosen = move |_| {
            let (Some(input), Some(signal)) = (input.get(), signal.clone()) else { return };
            is_busy.set(true);
            wasm_bindgen_futures::spawn_local(async move {
                shown.try_set(Some(mark(input, learning.progress, signal).await.map_err(|failure| failure.message)));
                is_busy.try_set(false);
            });
        };
        view! {
            {button(label, move || _ = input.get().map(|input| input.click()))}
            <input node_ref=input type="file" multiple hidden on:change=chosen />
        }
    };
    let outcome = move || match shown.get().filter(|_| !is_busy.get())? {
        Ok(marks) => Some(marked(marks)),
        Err(why) => Some(complaint(format!("The hand-ins could not be marked: {why}."))),
    };
    view! {
        <main class="desk-page" tabindex="0">
            <section class="say">
                <h1>"Hand-ins"</h1>
                <p>
                    "Choose the files that your students made with Save my answers. Every answer is marked afresh, here in the browser."
                </p>
            </section>
            <div class="row wrap">
                {picker("Choose a folder", true)} {picker("Choose files", false)}
                {link("Back to the course", move || learning.move_to(Desk::Course))}
                <span role="status">{move || is_busy.get().then_some("Marking…")}</span>
            </div>
            {outcome}
        </main>
    }
    .into_any()
}

fn marked(Marks { rows, csv, mistakes }: Marks) -> AnyView {
    let row = |(place, cells): (usize, Vec<String>)| {
        let cell = |(column, text): (usize, String)| {
            if place == 0 || column == 0 {
                view! { <th>{text}</th> }.into_any()
            } else {
                view! { <td>{text}</td> }.into_any()
            }
        };
        view! { <tr>{cells.into_iter().enumerate().map(cell).collect_view()}</tr> }
    };
    view! {
        {(!mistakes.is_empty()).then(|| complaint(mistakes.join("\n")))}
        <div class="marks" tabindex="0">
            <table>{rows.into_iter().enumerate().map(row).collect_view()}</table>
        </div>
        <div>{button("Save as CSV", move || browser::save_text("marks.csv", &csv))}</div>
    }
    .into_any()
}
