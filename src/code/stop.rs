//! Why a line goes no further.

use std::ops::Range;

use crate::error::{Error, ErrorCode};
use crate::layout::Clash;

/// In bytes of the code.
pub type Span = Range<usize>;

/// What a picture or a way out can be made from. Arrays are named by their places in the program.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cause {
    #[default]
    Other,
    Syntax,
    /// A name that was never defined.
    Undefined(String),
    /// `view` would need a copy to give this shape.
    Unmergeable {
        shape: Vec<u64>,
        clash: Clash,
    },
    /// Two shapes do not broadcast.
    Mismatch {
        inputs: [usize; 2],
        spans: [Span; 2],
    },
    /// PyTorch has no negative strides.
    NegativeStep,
    /// The coordinates at which an assert first fails.
    Differs(Vec<u64>),
    /// It would take longer than this reading may.
    OutOfFuel,
    NeedsFloat,
    /// The call is the other library's.
    Foreign,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub error: Error,
    pub cause: Box<Cause>,
    /// Empty until the evaluator knows it.
    pub span: Span,
    /// Where it is not the first of its statement.
    pub line: Option<usize>,
    /// The array that the failing call was made on, and where it is written.
    pub source: Option<(usize, Span)>,
}

pub type Reading<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self { error, cause: Box::default(), span: 0..0, line: None, source: None }
    }
}

impl Stop {
    /// The real library raises here.
    pub fn raise(message: impl Into<String>) -> Self {
        ErrorCode::InvalidArgument.because(message).into()
    }

    /// It may well be right, but is not modelled.
    pub fn skip(reason: impl Into<String>) -> Self {
        ErrorCode::ParseError.because(reason).into()
    }

    pub fn because(self, cause: Cause) -> Self {
        Self { cause: Box::new(cause), ..self }
    }

    /// The innermost place stays.
    pub fn at(self, span: &Span) -> Self {
        if self.span == (0..0) { Self { span: span.clone(), ..self } } else { self }
    }

    pub fn is_undefined(&self) -> bool {
        matches!(*self.cause, Cause::Undefined(_))
    }

    pub fn raises(&self) -> bool {
        !matches!(self.error.code(), ErrorCode::ParseError | ErrorCode::Unsupported | ErrorCode::TooLarge)
    }
}
