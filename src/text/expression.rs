//! Follows an expression such as `x[::2].T.reshape(-1)` one step at a time.

use std::ops::Range;

use crate::code::{Array, Cause, Library, Made, NUMPY_ONLY, PYTORCH_ONLY, Place, Span, follow_view, plain};
use crate::error::{Error, ErrorCode, Result, invalid};
use crate::layout::{Clash, Derived, View};
use crate::ops::DType;

const MOST_STEPS: usize = 64;
/// The result of [`View::apply`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Applied {
    /// Over the same buffer, unless `copied`.
    pub view: View,
    /// Whether some step had to make a new buffer.
    pub copied: bool,
}

impl View {
    /// Applies an expression in NumPy's or PyTorch's spelling to this view. It is parsed, and never run.
    ///
    /// ```
    /// let applied = stridelab::View::contiguous(&[3, 4])?.apply("x[::2, ::-1].T")?;
    /// assert_eq!((applied.view.strides(), applied.view.offset(), applied.copied), (&[-1, 8][..], 3, false));
    /// # Ok::<(), stridelab::Error>(())
    /// ```
    pub fn apply(&self, expression: &str) -> Result<Applied> {
        let derivation = Derivation::new(self, expression, None);
        let applied = Applied { view: derivation.view().clone(), copied: derivation.copies().next().is_some() };
        derivation.halt.map_or(Ok(applied), |halt| Err(halt.error))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ViewStep {
    /// As it was written, with `…` for the array that a function takes.
    pub text: String,
    pub made: Derived,
}

/// Why an expression stops short.
#[derive(Clone, Debug, PartialEq)]
pub struct Halt {
    pub error: Error,
    /// In characters.
    pub place: Range<usize>,
    /// The axes of the last step's view that `view` could not merge.
    pub clash: Option<Clash>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Derivation {
    pub base: View,
    pub steps: Vec<ViewStep>,
    pub halt: Option<Halt>,
}

impl Derivation {
    /// `item_size` is needed only by NumPy's `as_strided`.
    pub fn new(base: &View, expression: &str, item_size: Option<usize>) -> Self {
        let mut derivation = Self { base: base.clone(), steps: Vec::new(), halt: None };
        derivation.halt = match plain(expression) {
            Ok(text) => derivation.follow(&text, item_size).err(),
            Err(error) => Some(Halt { error, place: 0..0, clash: None }),
        };
        derivation
    }

    fn follow(&mut self, text: &str, item_size: Option<usize>) -> std::result::Result<(), Halt> {
        let dtype = DType::ALL.iter().copied().find(|dtype| Some(dtype.size()) == item_size).unwrap_or(DType::U8);
        let library = library_of(text);
        let (program, outcome) = follow_view(&self.base, dtype, library, text);
        for (previous, Array { made, place, .. }) in program.arrays[1..].iter().enumerate() {
            let (written, refuse) = (step_text(text, place), |error| Err(halt(text, &place.call, error)));
            match made {
                _ if previous == MOST_STEPS => {
                    let message = format!("the expression passes the limit of {MOST_STEPS} steps");
                    return refuse(ErrorCode::TooLarge.because(message));
                }
                _ if item_size.is_none() && written.contains("as_strided(…") && library != Some(Library::PyTorch) => {
                    return refuse(invalid(
                        "as_strided counts bytes in NumPy, and the type is unknown; x.as_strided counts elements",
                    ));
                }
                Made::From(source, made) if *source == previous => {
                    self.steps.push(ViewStep { text: written, made: made.clone() })
                }
                _ => return refuse(ErrorCode::ParseError.because("expected one chain of views and copies")),
            }
        }
        outcome.map(drop).map_err(|stop| {
            let clash = if let Cause::Unmergeable { clash, .. } = *stop.cause { Some(clash) } else { None };
            let error = match stop.error.code() {
                ErrorCode::Unsupported => invalid(stop.error.to_string()),
                _ if *stop.cause == Cause::Syntax => ErrorCode::ParseError.because(stop.error.to_string()),
                _ => stop.error,
            };
            Halt { clash, ..halt(text, &stop.span, error) }
        })
    }

    /// The view after the last step that worked.
    pub fn view(&self) -> &View {
        self.steps.last().map_or(&self.base, |step| &step.made.view)
    }

    /// What each new buffer was copied from, the earliest first.
    pub fn copies(&self) -> impl Iterator<Item = &View> {
        self.steps.iter().filter_map(|step| step.made.copy_of.as_ref())
    }
}

fn library_of(text: &str) -> Option<Library> {
    // The first word may be the array's own name, such as t.
    let words =
        || text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    let telling = || words().enumerate().filter(|&(place, word)| place > 0 || word != "t").map(|(_, word)| word);
    let uses = |names: &str| telling().any(|word| names.split(' ').any(|name| name == word));
    uses(PYTORCH_ONLY).then_some(Library::PyTorch).or_else(|| uses(NUMPY_ONLY).then_some(Library::NumPy))
}

fn step_text(text: &str, Place { call, receiver, .. }: &Place) -> String {
    if receiver.start < call.start {
        return text[call.clone()].into();
    }
    let name = text[call.start..receiver.start].split('(').next().and_then(|path| path.rsplit('.').next());
    format!("{}(…{}", name.unwrap_or_default().trim(), &text[receiver.end..call.end])
}

fn halt(text: &str, span: &Span, error: Error) -> Halt {
    let characters = |byte: usize| text[..byte].chars().count();
    let place = characters(span.start)..characters(span.end);
    Halt { error: error.code().because(format!("at character {}, {error}", place.start + 1)), place, clash: None }
}
