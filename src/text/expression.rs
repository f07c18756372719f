//! Follows an expression such as `x[::2].T.reshape(-1)` one step at a time.

use std::ops::Range;

use super::arguments::Arguments;
use super::calls::{Call, NUMPY_ONLY, PYTORCH_ONLY};
use super::python::{self, Atom, Node, Trailer};
use super::{Library, plain, unreadable};
use crate::error::{Error, ErrorCode, Result, invalid};
use crate::layout::{Clash, Derive, Derived, MAX_RANK, Pick, View};
use crate::names::quoted;

const MOST_STEPS: usize = 64;
const MODULES: [&str; 5] = ["np", "numpy", "torch", "lib", "stride_tricks"];
const PROPERTIES: [&str; 2] = ["T", "mT"];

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
            Ok(text) => {
                Reader { text: &text, library: library_of(&text), item_size, so_far: &mut derivation }.read().err()
            }
            Err(error) => Some(Halt { error, place: 0..0, clash: None }),
        };
        derivation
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

struct Reader<'a> {
    text: &'a str,
    library: Option<Library>,
    item_size: Option<usize>,
    so_far: &'a mut Derivation,
}

type Followed = std::result::Result<(), Halt>;

impl Reader<'_> {
    fn halt(&self, span: Range<usize>, error: Error) -> Halt {
        let characters = |byte: usize| self.text[..byte].chars().count();
        let place = characters(span.start)..characters(span.end);
        Halt { error: error.code().because(format!("at character {}, {error}", place.start + 1)), place, clash: None }
    }

    fn read(mut self) -> Followed {
        let node = python::parse(self.text).map_err(|(at, expected)| {
            let (found, end) = match self.text[at..].chars().next() {
                Some(letter) => (quoted(&letter.to_string()), at + letter.len_utf8()),
                None => ("the end".into(), at),
            };
            self.halt(at..end, unreadable(format!("expected {expected} but found {found}")))
        })?;
        self.follow(&node)
    }

    fn follow(&mut self, node: &Node<'_>) -> Followed {
        let Atom::Name(mut name) = node.atom else {
            return Err(self.halt(node.span.clone(), unreadable("expected the array, as in x[::2].T")));
        };
        let mut trailers = node.trailers.as_slice();
        while let ([(Trailer::Attribute(inner), _), rest @ ..], true) = (trailers, MODULES.contains(&name)) {
            (name, trailers) = (inner, rest);
        }
        if let [(Trailer::Call(arguments), span), rest @ ..] = trailers {
            let span = node.span.start..span.end;
            let Some((array, others)) = arguments.split_first() else {
                return Err(
                    self.halt(span, unreadable(format!("{} needs the array as its first argument", quoted(name))))
                );
            };
            self.follow(array)?;
            let text = format!("{name}(…{}", &self.text[array.span.end..span.end]);
            self.call(name, others, false, text, span)?;
            trailers = rest;
        } else if trailers.len() < node.trailers.len() {
            return Err(self.halt(node.span.clone(), unreadable(format!("expected a call of {}", quoted(name)))));
        }
        while !trailers.is_empty() {
            trailers = self.take_one(trailers)?;
        }
        Ok(())
    }

    fn take_one<'t, 'n>(
        &mut self,
        trailers: &'t [(Trailer<'n>, Range<usize>)],
    ) -> std::result::Result<&'t [(Trailer<'n>, Range<usize>)], Halt> {
        let (text, first) = (self.text, trailers[0].1.clone());
        match trailers {
            [(Trailer::Attribute(name), _), rest @ ..] if PROPERTIES.contains(name) => {
                self.call(name, &[], true, text[first.clone()].into(), first).map(|()| rest)
            }
            [(Trailer::Attribute(name), _), (Trailer::Call(arguments), last), rest @ ..] => {
                let span = first.start..last.end;
                self.call(name, arguments, true, text[span.clone()].into(), span).map(|()| rest)
            }
            [(Trailer::Index(items), _), rest @ ..] => {
                let items = items.iter().take(2 * MAX_RANK + 2);
                let picks = items.map(|item| pick(item).map_err(|error| self.halt(item.span.clone(), error)));
                let picks = picks.collect::<std::result::Result<Vec<_>, _>>()?;
                self.record(Derive(self.so_far.view()).index(&picks), text[first.clone()].into(), first).map(|()| rest)
            }
            _ => Err(self.halt(first, unreadable("expected .T, .mT, an index or a call such as .reshape(-1)"))),
        }
    }

    fn call(
        &mut self,
        name: &str,
        arguments: &[Node<'_>],
        is_method: bool,
        text: String,
        span: Range<usize>,
    ) -> Followed {
        let (view, mut given) = (self.so_far.view(), Arguments::new(name, arguments));
        let made = Call { name, view, is_method, library: self.library, item_size: self.item_size }.make(&mut given);
        match made.and_then(|made| given.finish().map(|()| made)) {
            Ok(Derived { clash: Some(clash), .. }) if name == "view" => {
                let message = format!("view never copies, and {}; reshape would copy", clash.explain(view));
                Err(Halt { clash: Some(clash), ..self.halt(span, invalid(message)) })
            }
            made => self.record(made, text, span),
        }
    }

    fn record(&mut self, made: Result<Derived>, text: String, span: Range<usize>) -> Followed {
        let checked = made.and_then(|made| {
            if self.so_far.steps.len() == MOST_STEPS {
                return Err(
                    ErrorCode::TooLarge.because(format!("the expression passes the limit of {MOST_STEPS} steps"))
                );
            }
            let copied = made.copy_of.as_ref().or(self.so_far.copies().last());
            copied.map_or(Ok(()), |source| made.view.check_inside(source.count())).map(|()| made)
        });
        let made = checked.map_err(|error| self.halt(span, error))?;
        self.so_far.steps.push(ViewStep { text, made });
        Ok(())
    }
}

fn pick(item: &Node<'_>) -> Result<Pick> {
    match (&item.atom, item.trailers.as_slice()) {
        (&Atom::Integer(at), []) => Ok(Pick::At(at)),
        (&Atom::Slice([start, stop, step]), _) => Ok(Pick::Slice { start, stop, step: step.unwrap_or(1) }),
        (Atom::Ellipsis | Atom::Name("Ellipsis"), []) => Ok(Pick::Rest),
        (Atom::Name("None" | "newaxis"), []) | (Atom::Name(_), [(Trailer::Attribute("newaxis"), _)]) => {
            Ok(Pick::NewAxis)
        }
        (Atom::List(_), _) => Err(unreadable("a list as an index gathers into a copy, which no strides describe")),
        _ => Err(unreadable("expected a whole number, a slice, None or ... as an index")),
    }
}
