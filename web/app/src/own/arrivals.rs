//! Turns a paste or a file into the state. Nothing changes until it has been read whole.

use std::sync::Arc;

use js_sys::Array;
use leptos::prelude::*;
use stridelab::internals::{Derivation, PasteReading, Result};
use stridelab::{DType, ErrorCode, Op, Storage, View};
use wasm_bindgen::JsValue;
use web_sys::{AbortController, File};

use super::{Own, Receipt, Sheet};
use crate::browser;
use crate::draw::format::{counted, listed};
use crate::engine::{Buffer, Caller, Failure, Fields, get, items, name, storage_in, view_in};
use crate::learn::{LONGEST_LESSON, Lesson};
use crate::state::{Subject, Tab};
use crate::store::Place;

const PASTED: &str = "the pasted values";

type Arrived = std::result::Result<(), Failure>;

#[derive(Clone)]
pub struct Listed {
    pub name: String,
    pub view: View,
    /// Or why it cannot be loaded.
    pub dtype: std::result::Result<DType, String>,
}

#[derive(Clone)]
pub struct Listing {
    pub file: File,
    /// By which the engine knows that it has this file open.
    token: f64,
    pub entries: Vec<Listed>,
}

impl Listing {
    fn source(&self) -> Fields {
        vec![("blob", self.file.clone().into()), ("token", self.token.into())]
    }
}

pub fn described(view: &View, dtype: Option<DType>) -> String {
    format!("({}){}", listed(view.shape()), dtype.map_or(String::new(), |dtype| format!(" of {dtype}")))
}

impl Own {
    pub fn cancel(self) {
        self.abort.with_value(|abort| abort.as_ref().map(AbortController::abort));
        self.progress.set(None);
    }

    /// Runs one job in place of any other. Its progress is counted against `bytes`.
    pub fn read(self, what: String, bytes: u64, job: impl AsyncFnOnce(Caller) -> Arrived + 'static) {
        self.cancel();
        let Ok(abort) = AbortController::new() else { return };
        let signal = abort.signal();
        self.abort.set_value(Some(abort));
        self.failure.set(None);
        self.progress.set(Some((what.clone(), 0.0)));
        let advance = move |done: f64| {
            self.progress
                .update(|progress| progress.iter_mut().for_each(|(_, part)| *part = done / bytes.max(1) as f64))
        };
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = job(Caller::new(signal.clone(), advance)).await;
            if !signal.aborted() {
                self.progress.set(None);
                self.failure.set(outcome.err().map(|failure| format!("Could not read {what}: {}", failure.message)));
            }
        });
    }

    fn accept(self, receipt: Receipt, change: impl FnOnce(&mut Subject) -> Result<()>) -> Arrived {
        let mut subject = self.store.peek(|state| state.subject.clone());
        change(&mut subject)?;
        subject.problem()?;
        self.receipt.set(Some(Receipt { layout: subject.base().view().ok(), ..receipt }));
        self.store.edit(Place::Address, |state| {
            (state.subject, state.selected, state.step) = (subject, None, 0);
            state.open(if state.tab == Tab::Race { Tab::Race } else { Tab::Explore });
        });
        self.sheet.set(None);
        Ok(())
    }

    fn accept_lesson(self, text: &str) -> Arrived {
        Lesson::read(text)?;
        self.store.edit(Place::Address, |state| state.open_lesson(0, text));
        self.sheet.set(None);
        Ok(())
    }

    pub fn take_text(self, text: String, chosen: Option<PasteReading>) {
        self.read("the paste".into(), 0, async move |caller| {
            if Lesson::is_one(&text) {
                return self.accept_lesson(&text);
            }
            let Derivation { steps, halt, .. } = self.store.peek(|state| state.subject.derive(text.trim()))?.derivation;
            // A view that fails at its first step is still a view, and its numbers are no shape.
            if !steps.is_empty()
                || text.starts_with("x[")
                || halt.is_some_and(|halt| halt.error.code() != ErrorCode::ParseError)
            {
                return self.accept(Receipt { summary: "Applied the view.".into(), ..Receipt::default() }, |subject| {
                    subject.set_view(text.trim())
                });
            }
            let answer = caller
                .call(
                    "readPaste",
                    vec![("text", text.as_str().into()), ("reading", chosen.map(PasteReading::name).into())],
                )
                .await?;
            let readings: Vec<PasteReading> =
                items(&answer, "readings").iter().filter_map(|name| name.as_string()?.parse().ok()).collect();
            let (view, chosen) = (view_in(&answer)?, chosen.or(readings.first().copied()));
            let dtype = name(&answer, "dtype").or(chosen.and_then(PasteReading::element));
            let values = dtype
                .filter(|_| !get(&answer, "values").is_undefined())
                .map(|dtype| storage_in(&answer, dtype))
                .transpose()?;
            let what = values
                .as_ref()
                .map_or("the layout".into(), |values| counted(values.length(), "value") + " in the shape");
            let summary = format!("Read {what} {}.", described(&view, dtype));
            name(&answer, "library").inspect(|&library| self.library.set(library));
            self.accept(
                Receipt { summary, choice: chosen.map(|chosen| (text, readings, chosen)), layout: None },
                |subject| match values {
                    Some(values) => self.give(subject, PASTED, &view, values).map(drop),
                    None => subject.replace_layout(&view, dtype),
                },
            )
        });
    }

    /// Says whether the layout was replaced. It is not when these are the values that a link left behind.
    fn give(self, subject: &mut Subject, name: &str, view: &View, values: Storage) -> Result<bool> {
        let was_missing = subject.given.is_none() && subject.file == name;
        if !was_missing {
            subject.replace_layout(view, Some(values.dtype()))?;
        }
        if was_missing || name != PASTED || !subject.type_in(&values) {
            let values = Arc::new(values);
            (subject.file, subject.given) = (self.store.shelve(name, &values), Some(values));
        }
        Ok(!was_missing)
    }

    pub fn take_file(self, file: File) {
        self.read(file.name(), 0, async move |caller| {
            let text =
                async |bytes| Ok::<_, Failure>(browser::read_text(&file, bytes).await?.as_string().unwrap_or_default());
            if Lesson::is_one(&text(256).await?) {
                return self.accept_lesson(&text(4 * LONGEST_LESSON).await?);
            }
            let mut listing = Listing { file: file.clone(), token: js_sys::Math::random(), entries: Vec::new() };
            let entries = match caller.call("open", listing.source()).await {
                Ok(entries) => Array::from(&entries),
                Err(failure) if failure.code != "bad_file" => return Err(failure),
                // Pictures are the browser's to know.
                Err(failure) => {
                    return match browser::decode_picture(&file).await {
                        Ok(picture) => self.accept_picture(&file.name(), &picture),
                        Err(why) => Err(if file.type_().starts_with("image/") { why.into() } else { failure }),
                    };
                }
            };
            for entry in entries {
                let text = |key| get(&entry, key).as_string().unwrap_or_default();
                listing.entries.push(Listed {
                    name: text("name"),
                    view: view_in(&entry)?,
                    dtype: name(&entry, "dtype").ok_or_else(|| text("unsupported")),
                });
            }
            let is_lone = listing.entries.len() == 1;
            self.listing.set(Some(listing));
            if is_lone {
                self.take_entry(0)
            } else {
                self.sheet.set(Some(Sheet::Bring))
            }
            Ok(())
        });
    }

    fn accept_picture(self, name: &str, picture: &JsValue) -> Arrived {
        let (view, values) = (view_in(picture)?, storage_in(picture, DType::U8)?);
        self.accept(Self::receipt_for(name, &view, DType::U8), |subject| {
            if self.give(subject, name, &view, values)? {
                subject.op = Op::Mean;
                for (axis, name) in subject.axes.iter_mut().zip(["H", "W", "C"]) {
                    (axis.name, axis.reduced, axis.locked) = (name.into(), name == "C", name == "C");
                }
            }
            Ok(())
        })
    }

    fn receipt_for(name: &str, view: &View, dtype: DType) -> Receipt {
        let summary = format!(
            "Opened {name}: {}. It stays in this browser, so a link keeps only its layout.",
            described(view, Some(dtype))
        );
        Receipt { summary, ..Receipt::default() }
    }

    pub fn take_entry(self, place: usize) {
        let chosen = self.listing.with_untracked(|listing| {
            listing.as_ref().map(|listing| (listing.file.name(), listing.source(), listing.entries[place].clone()))
        });
        let Some((file, mut request, Listed { name, view, dtype })) = chosen else { return };
        let name = if name.is_empty() { file } else { format!("{name} of {file}") };
        let bytes = view.count() * dtype.as_ref().map_or(0, |dtype| dtype.size() as u64);
        self.read(name.clone(), bytes, async move |caller| {
            let dtype = dtype.map_err(|message| Failure { code: "unsupported".into(), message })?;
            request.push(("place", place.into()));
            let buffer = Buffer::new(&caller.call("load", request).await?);
            let values = storage_in(&caller.call("download", vec![buffer.field()]).await?, dtype)?;
            self.accept(Self::receipt_for(&name, &view, dtype), |subject| {
                self.give(subject, &name, &view, values).map(drop)
            })
        });
    }
}
