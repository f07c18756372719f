//! The course, and a learner's answers to it, which are kept in the browser's storage.

use leptos::prelude::*;
use stridelab_lab::learn::{Answers, Course};
use stridelab_lab::state::LESSONS;
use stridelab_protocol::{Failure, reply_from_js};

use crate::{browser, reader};

const STORAGE_KEY: &str = "stridelab-progress";
const LESSON_KEY: &str = "stridelab-lesson";

#[derive(Clone, Copy)]
pub struct Progress {
    pub answers: RwSignal<Answers>,
    /// Empty until it has been fetched.
    pub course: RwSignal<Course>,
    pub failure: RwSignal<Option<String>>,
    /// Whether the last change reached the browser's storage.
    pub is_kept: RwSignal<bool>,
    /// The text of the last one to be opened, or empty. The menu of lessons offers it again.
    pub teachers_lesson: RwSignal<String>,
}

fn stored() -> Option<Answers> {
    Answers::read(&browser::recall(STORAGE_KEY).unwrap_or_default())
}

impl Progress {
    pub fn provide() {
        let progress = Self {
            answers: RwSignal::new(stored().unwrap_or_default()),
            course: RwSignal::default(),
            failure: RwSignal::new(None),
            is_kept: RwSignal::new(true),
            teachers_lesson: RwSignal::new(browser::recall(LESSON_KEY).unwrap_or_default()),
        };
        window_event_listener(leptos::ev::storage, move |_| progress.catch_up());
        provide_context(progress);
    }

    pub fn fetch_course(self) {
        if !self.course.read_untracked().lessons.is_empty() {
            return;
        }
        wasm_bindgen_futures::spawn_local(async move {
            let names = LESSONS.into_iter().map(wasm_bindgen::JsValue::from).collect();
            match browser::fetch_lessons(&names)
                .await
                .map_err(Failure::from)
                .and_then(|texts| Ok(reply_from_js(texts)?))
            {
                Ok(texts) => self.course.write().lessons = texts,
                Err(failure) => self.failure.set(Some(failure.message)),
            }
        });
    }

    /// Call it in an effect, whose end cancels it.
    pub fn fetch_round(self, seed: u32) {
        let Some(signal) = reader::until_cleanup() else { return };
        wasm_bindgen_futures::spawn_local(async move {
            match reader::ask("practice", &[seed.into()], &signal, 0.0).await {
                _ if signal.aborted() => {}
                Ok(text) => self.course.write().round = Some((seed, text)),
                Err(failure) => self.failure.set(Some(failure.message)),
            }
        });
    }

    /// Takes in what other tabs have stored. Answers that could not be stored stay.
    pub fn catch_up(self) {
        let Some(mut answers) = stored() else { return };
        if !self.is_kept.get_untracked() {
            answers.add_missing(self.answers.get_untracked());
        }
        self.answers.set(answers);
    }

    pub fn keep_teachers_lesson(self, text: &str) {
        browser::remember(LESSON_KEY, text);
        self.teachers_lesson.set(text.into());
    }

    /// The change is made to what is stored now, which another tab may have added to.
    pub fn change(self, change: impl FnOnce(&mut Answers)) {
        self.catch_up();
        self.answers.update(change);
        let written = self.answers.with_untracked(Answers::written);
        self.is_kept.set(stored().is_some() && browser::remember(STORAGE_KEY, &written));
    }
}
