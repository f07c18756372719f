//! Turns a paste or a file into a subject. Nothing changes until it has been read whole.

use stridelab::code::Library;
use stridelab::error::Result;
use stridelab::text::{Derivation, Paste, PasteReading};
use stridelab::{DType, ErrorCode, Op, Storage, View};

use crate::state::Subject;
use crate::words::format::{counted, listed};

/// A paste that can be read in several ways.
#[derive(Clone, PartialEq)]
pub struct Guess {
    pub text: String,
    pub readings: Vec<PasteReading>,
    pub chosen: PasteReading,
}

/// What has just arrived, for as long as its layout is on screen.
#[derive(Clone, PartialEq)]
pub struct Receipt {
    pub summary: String,
    pub guess: Option<Guess>,
    pub layout: Option<View>,
    /// The layout that a link had for a file of this name, over these values.
    pub linked: Option<Subject>,
}

pub struct Arrival {
    pub subject: Subject,
    pub receipt: Receipt,
    /// The library that a paste comes from, if it shows.
    pub library: Option<Library>,
}

/// What a picture's numbers are.
#[derive(Clone, Copy)]
pub enum PictureKind {
    AsStored,
    AsShown,
    Indexed,
}

pub fn described(view: &View, dtype: Option<DType>) -> String {
    format!("({}){}", listed(view.shape()), dtype.map_or(String::new(), |dtype| format!(" of {dtype}")))
}

pub fn reading_name(reading: PasteReading) -> String {
    match (reading, reading.element()) {
        (_, Some(dtype)) => format!("bytes of {dtype}"),
        (PasteReading::Shape, _) => "a shape".into(),
        (other, _) => other.name().into(),
    }
}

/// Whether a paste belongs in the editor. A view of what is on screen does not, even one that fails.
pub fn is_program(current: &Subject, text: &str) -> bool {
    let is_view = current.derive(text.trim()).is_ok_and(|origin| {
        let Derivation { steps, halt, .. } = origin.derivation;
        halt.map_or(!steps.is_empty(), |halt| halt.error.code() != ErrorCode::ParseError)
    });
    !is_view && !text.starts_with("x[") && Paste::is_code(text)
}

impl Guess {
    pub fn lead(&self) -> &'static str {
        if self.readings.contains(&PasteReading::Shape) { "A guess: the list is" } else { "A guess: the strides count" }
    }
}

impl Arrival {
    fn new(current: &Subject, summary: String, change: impl FnOnce(&mut Subject) -> Result<()>) -> Result<Self> {
        let mut subject = current.clone();
        change(&mut subject)?;
        subject.job()?;
        let (layout, linked) = (subject.base().view().ok(), current.over_values_of(&subject));
        Ok(Self { subject, receipt: Receipt { summary, guess: None, layout, linked }, library: None })
    }

    /// A view expression, a layout or values. `chosen` overrules a guess.
    pub fn of_text(current: &Subject, text: &str, chosen: Option<PasteReading>) -> Result<Self> {
        let Derivation { steps, halt, .. } = current.derive(text.trim())?.derivation;
        // A view that fails at its first step is still a view, and its numbers are no shape.
        let fails_as_view =
            text.starts_with("x[") || halt.is_some_and(|halt| halt.error.code() != ErrorCode::ParseError);
        if steps.is_empty() && !fails_as_view {
            return Self::of_paste(current, text, chosen);
        }
        Self::new(current, "Applied the view.".into(), |subject| subject.set_view(text.trim()))
    }

    fn of_paste(current: &Subject, text: &str, chosen: Option<PasteReading>) -> Result<Self> {
        let Paste { layout, values, library, readings } = Paste::read(text, chosen)?;
        let (view, chosen) = (layout.view, chosen.or(readings.first().copied()));
        let dtype = layout.dtype.or(chosen.and_then(PasteReading::element));
        let what =
            values.as_ref().map_or("the layout".into(), |values| counted(values.length(), "value") + " in the shape");
        let mut arrival =
            Self::new(current, format!("Read {what} {}.", described(&view, dtype)), |subject| match values {
                Some(values) => subject.take_pasted_values(&view, values),
                None => subject.take_layout(&view, dtype),
            })?;
        arrival.receipt.guess = chosen.map(|chosen| Guess { text: text.into(), readings, chosen });
        Ok(Self { library, ..arrival })
    }

    pub fn of_file(current: &Subject, name: &str, view: &View, values: Storage) -> Result<Self> {
        Self::new(current, opened(name, view, &values), |subject| subject.take_values(name, view, values).map(drop))
    }

    /// A new picture starts as the mean over its channels.
    pub fn of_picture(current: &Subject, name: &str, view: &View, values: Storage, kind: PictureKind) -> Result<Self> {
        let remark = match kind {
            PictureKind::AsStored => "",
            PictureKind::AsShown => {
                " These are the colours that the browser shows, which may not be the numbers in the file; for those, save it as PNG."
            }
            PictureKind::Indexed => " Each number is a place in the picture's palette.",
        };
        Self::new(current, opened(name, view, &values) + remark, |subject| {
            if !subject.take_values(name, view, values)? {
                subject.op = Op::Mean;
                for (axis, name) in subject.axes.iter_mut().zip(["H", "W", "C"]) {
                    (axis.name, axis.reduced, axis.locked) =
                        (name.into(), name == "C" || view.rank() == 2, name == "C");
                }
            }
            Ok(())
        })
    }
}

fn opened(name: &str, view: &View, values: &Storage) -> String {
    let array = described(view, Some(values.dtype()));
    format!("Opened {name}: {array}. It stays in this browser, so a link keeps only its layout.")
}
