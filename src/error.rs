//! The one error type, with a stable code and a message that holds the numbers.

/// Why a call was refused. [`ErrorCode::name`] is stable across releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorCode {
    /// An axis does not exist in the view.
    AxisOutOfRange,
    /// An axis is named twice.
    DuplicateAxis,
    /// The view reaches outside the buffer.
    OutOfBounds,
    /// The op has no answer for zero elements.
    EmptyReduction,
    /// An unknown name, or a missing or bad parameter.
    InvalidArgument,
    /// A limit on rank, count or memory is passed.
    TooLarge,
    /// The backend is missing here, or lacks the type.
    Unsupported,
    /// The caller stopped the run.
    Cancelled,
    /// The GPU device went away; the next call gets a new one.
    DeviceLost,
    /// A paste or a view expression cannot be read.
    ParseError,
    /// A file is damaged, or of another kind.
    BadFile,
    /// Two shapes do not broadcast.
    ShapeMismatch,
}

impl ErrorCode {
    /// The code as the JavaScript interface spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::AxisOutOfRange => "axis_out_of_range",
            Self::DuplicateAxis => "duplicate_axis",
            Self::OutOfBounds => "out_of_bounds",
            Self::EmptyReduction => "empty_reduction",
            Self::InvalidArgument => "invalid_argument",
            Self::TooLarge => "too_large",
            Self::Unsupported => "unsupported",
            Self::Cancelled => "cancelled",
            Self::DeviceLost => "device_lost",
            Self::ParseError => "parse_error",
            Self::BadFile => "bad_file",
            Self::ShapeMismatch => "shape_mismatch",
        }
    }

    #[doc(hidden)]
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

/// A refusal. Its `Display` text names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    code: ErrorCode,
    message: String,
}

impl Error {
    /// The kind of refusal.
    pub fn code(&self) -> ErrorCode {
        self.code
    }
}

pub type Result<T> = std::result::Result<T, Error>;

pub fn invalid(message: impl Into<String>) -> Error {
    ErrorCode::InvalidArgument.because(message)
}

/// A zeroed vector, or `too_large` where a plain allocation would abort.
pub fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| {
        let bytes = length as u64 * size_of::<T>() as u64;
        ErrorCode::TooLarge.because(format!("there is no memory left for {bytes} bytes"))
    })
}

pub fn unknown(noun: &str, text: &str, known: &[&str]) -> Error {
    invalid(format!("unknown {noun} {}; choose from {}", quoted(text), known.join(", ")))
}

/// A user's text for an error message, cut short if it is long.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
