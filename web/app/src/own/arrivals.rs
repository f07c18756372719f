//! Reads what is pasted or dropped, through the engine where it is a file.

use leptos::prelude::*;
use serde::Deserialize;
use stridelab::DType;
use stridelab::View;
use stridelab::error::Result;
use stridelab::text::PasteReading;
use stridelab_lab::learn::{LONGEST_LESSON, Lesson};
use stridelab_lab::own::{Arrival, PictureKind, is_program};
use stridelab_lab::state::{Code, State, Subject, Tab};
use stridelab_protocol::{EntrySpec, Failure, Load, Named, Opaque, Open, reply_from_js};
use wasm_bindgen::prelude::*;
use web_sys::File;

use super::context::{Arrived, Listed, Listing, Own, Sheet};
use crate::browser;
use crate::engine::{Buffer, Caller, storage_of};
use crate::store::Place;

/// What `js/pictures.js` decodes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Picture {
    shape: Vec<u64>,
    dtype: Named<DType>,
    values: Opaque,
    #[serde(default)]
    as_shown: bool,
    #[serde(default)]
    indexed: bool,
}

fn listed(EntrySpec { name, view, dtype, unsupported }: EntrySpec) -> Result<Listed> {
    Ok(Listed { name, view: view.view()?, dtype: dtype.map(|named| named.0).ok_or(unsupported.unwrap_or_default()) })
}

impl Own {
    /// An embedded page leaves pastes and drops to its host.
    pub fn listen(self) {
        if !self.store.peek(|state| state.embed) {
            let on_text = Closure::<dyn Fn(String)>::new(move |text| self.take_text(text, None));
            let on_file = Closure::<dyn Fn(File)>::new(move |file| self.take_file(file));
            browser::listen_for_arrivals(on_text.into_js_value(), on_file.into_js_value());
        }
    }

    fn subject(self) -> Subject {
        self.store.peek(State::built_subject)
    }

    fn accept(self, Arrival { subject, receipt, library }: Arrival) -> Arrived {
        self.store.shelve(&subject);
        self.receipt.set(Some(receipt));
        library.inspect(|&library| self.library.set(library));
        self.store.edit(Place::Address, |state| {
            state.open_subject(subject);
            state.open(if state.tab == Tab::Race { Tab::Race } else { Tab::Explore });
        });
        self.sheet.set(None);
        Ok(())
    }

    fn accept_code(self, text: &str) -> Arrived {
        let read = Code::read(text.trim_end(), None, None)?;
        self.store.edit(Place::Address, |state| {
            state.show_code(read);
            state.open(Tab::Explore);
        });
        self.sheet.set(None);
        Ok(())
    }

    fn accept_lesson(self, text: &str, file: Option<String>) -> Arrived {
        Lesson::read(text)?;
        self.lesson_file.set(file.map(|name| (name, text.into())));
        self.store.edit(Place::Address, |state| state.open_lesson(0, text));
        self.sheet.set(None);
        Ok(())
    }

    pub fn take_text(self, text: String, chosen: Option<PasteReading>) {
        self.read("the paste".into(), 0, async move |_| {
            if Lesson::is_one(&text) {
                return self.accept_lesson(&text, None);
            }
            if chosen.is_none() && is_program(&self.subject(), &text) {
                return self.accept_code(&text);
            }
            self.accept(Arrival::of_text(&self.subject(), &text, chosen)?)
        });
    }

    pub fn take_file(self, file: File) {
        self.read(file.name(), 0, async move |caller| {
            let text =
                async |bytes| Ok::<_, Failure>(browser::read_text(&file, bytes).await?.as_string().unwrap_or_default());
            if Lesson::is_one(&text(256).await?) {
                return self.accept_lesson(&text(4 * LONGEST_LESSON).await?, Some(file.name()));
            }
            let source = Open { blob: Opaque(file.clone().into()), token: js_sys::Math::random() };
            let entries = match caller.call(source.clone()).await {
                Ok(entries) => entries.into_iter().map(listed).collect::<Result<_>>()?,
                Err(failure) if failure.code != "bad_file" => return Err(failure),
                Err(failure) => return self.take_picture(&file, caller, failure).await,
            };
            let listing = Listing { file, source, entries };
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

    /// `otherwise` says why the file is no array file.
    async fn take_picture(self, file: &File, caller: Caller, mut otherwise: Failure) -> Arrived {
        let Some(picture) = reply_from_js::<Option<Picture>>(browser::decode_picture(file, caller.signal).await?)?
        else {
            if file.type_().starts_with("image/") {
                otherwise.message += "; nor is it a picture that this browser can read";
            }
            return Err(otherwise);
        };
        let (view, values) = (View::contiguous(&picture.shape)?, storage_of(&picture.values, picture.dtype.0)?);
        let kind = match picture {
            Picture { as_shown: true, .. } => PictureKind::AsShown,
            Picture { indexed: true, .. } => PictureKind::Indexed,
            _ => PictureKind::AsStored,
        };
        self.accept(Arrival::of_picture(&self.subject(), &file.name(), &view, values, kind)?)
    }

    pub fn take_entry(self, place: usize) {
        let chosen = self.listing.with_untracked(|listing| {
            listing
                .as_ref()
                .map(|listing| (listing.file.name(), listing.source.clone(), listing.entries[place].clone()))
        });
        let Some((file, source, Listed { name, view, dtype })) = chosen else { return };
        let name = if name.is_empty() { file } else { format!("{name} of {file}") };
        let bytes = view.count() * dtype.as_ref().map_or(0, |dtype| dtype.size() as u64);
        self.read(name.clone(), bytes, async move |caller| {
            let dtype = dtype.map_err(|message| Failure { code: "unsupported".into(), message })?;
            let buffer = Buffer(caller.call(Load { file: source, place: place as u32 }).await?);
            let values = storage_of(&caller.download(&buffer).await?, dtype)?;
            self.accept(Arrival::of_file(&self.subject(), &name, &view, values)?)
        });
    }
}
