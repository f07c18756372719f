//! A teacher's text beside its preview. The text is in the address, so a reload keeps it.

use leptos::html::Textarea;
use leptos::prelude::*;
use stridelab_lab::learn::{LONGEST_LESSON, Lesson, TEMPLATE, captured, line_in};
use stridelab_lab::state::{Bookmark, Desk};

use super::context::{Learning, learning};
use crate::controls::{button, complaint, copy_button};
use crate::reactive::effect;
use crate::{browser, reader};

/// With no text, it goes on with the teacher's last lesson, or starts from an example.
pub fn start(learning: Learning, text: Option<String>) {
    let kept = Some(learning.progress.teachers_lesson.get_untracked()).filter(|text| !text.is_empty());
    learning.open(Bookmark {
        text: text.or(kept).unwrap_or(TEMPLATE.into()).into(),
        desk: Desk::Editor,
        ..Bookmark::default()
    });
}

pub fn editor() -> AnyView {
    let learning @ Learning { store, source, lesson, opened, .. } = learning();
    let (text_box, in_code, refusal) = (NodeRef::<Textarea>::new(), RwSignal::new(Vec::new()), RwSignal::new(None));
    effect(move || {
        let (Some(text_box), Some(text)) = (text_box.get(), source.get()) else { return };
        if text_box.value().trim() != text.trim() {
            text_box.set_value(&text);
        }
        in_code.set(Vec::new());
        reader::ask_soon("codeMistakes", vec![text.into()], move |found| in_code.set(found.unwrap_or_default()));
    });
    // The preview shows the part that has the cursor.
    let follow = move || {
        let Some(text_box) = text_box.get_untracked() else { return };
        // An empty text would stand for a built-in lesson.
        let (text, line) = (
            Some(text_box.value()).filter(|it| !it.is_empty()).unwrap_or("\n".into()),
            browser::cursor_line(&text_box),
        );
        let is_too_long = text.len() > LONGEST_LESSON;
        refusal.set(
            is_too_long.then(|| format!("Not applied: the lesson is longer than the limit of {LONGEST_LESSON} bytes.")),
        );
        let part =
            Lesson::outline(&text).ok().and_then(|it| it.parts.iter().rposition(|part| part.line <= line)).unwrap_or(0);
        let wanted = Bookmark { text: text.into(), part, desk: Desk::Editor, begun: true, ..Bookmark::default() };
        if !is_too_long && store.peek(|state| (&state.bookmark.text, state.bookmark.part) != (&wanted.text, part)) {
            store.glance(|state| state.bookmark = wanted.clone());
        }
    };
    let insert = move |lines: Option<String>| match (text_box.get_untracked(), lines) {
        (Some(text_box), Some(lines)) => browser::insert_lines(&text_box, &lines),
        _ => refusal.set(Some("Set a scene up in Explore first, and then come back to Learn.".into())),
    };
    let mistakes = move || match &*lesson.read() {
        Some(Ok(lesson)) => [lesson.mistakes(), in_code.get()].concat(),
        other => other.iter().filter_map(|it| it.as_ref().err()).map(ToString::to_string).collect(),
    };
    let mistake = move |mistake: String| {
        let line = line_in(&mistake).unwrap_or(1);
        view! {
            <button
                class="complaint"
                on:click=move |_| text_box.get().iter().for_each(|it| browser::select_line(it, line))
            >
                "At "
                {mistake}
                "."
            </button>
        }
    };
    view! {
        <section class="lesson-editor" aria-label="The lesson's text">
            <div class="row wrap">
                {button("Capture this scene", move || insert(Some(store.peek(captured))))}
                {button("Capture Explore's", move || insert(store.explored.read_value().as_ref().map(captured)))}
                {button("Save", move || browser::save_text("lesson.txt", &source.get_untracked().unwrap_or_default()))}
                {copy_button("Copy the lesson's link", move || browser::link_to(&opened.read_untracked().address()))}
                {button("Done", move || learning.move_to(Desk::Lesson))}
            </div>
            <textarea
                class="text"
                node_ref=text_box
                aria-label="Lesson text"
                spellcheck="false"
                on:input=move |_| follow()
                on:keyup=move |_| follow()
                on:click=move |_| follow()
            ></textarea>
            {move || refusal.get().map(complaint)}
            <div class="mistakes" role="status">
                {move || mistakes().into_iter().map(mistake).collect_view()}
            </div>
        </section>
    }
    .into_any()
}
