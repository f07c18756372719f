//! What a paste turns out to be.

use crate::code::Library;
use crate::job::Storage;
use crate::layout::View;
use crate::named_enum;
use crate::ops::DType;

/// A layout as NumPy, PyTorch, ndarray, ND4J, Julia or CuTe prints it, or as a person types it.
///
/// ```
/// let pasted: stridelab::PastedLayout = ">>> a.shape, a.strides, a.dtype\n((3, 4), (4, 12), dtype('float32'))".parse()?;
/// assert_eq!((pasted.view.strides(), pasted.dtype), (&[1, 3][..], Some(stridelab::DType::F32)));
/// # Ok::<(), stridelab::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PastedLayout {
    /// At the offset that the text gives, or else at the smallest valid one.
    pub view: View,
    /// The element type, if the text names it.
    pub dtype: Option<DType>,
    /// Whether the text leaves open if its strides count bytes or elements. They are taken for bytes if all are even.
    pub guess: bool,
}

named_enum! {
    /// One way to read a paste that has several: what its strides count, or what a flat list of whole numbers is.
    PasteReading, "reading" {
        Bytes8 = "bytes8",
        Bytes4 = "bytes4",
        Bytes2 = "bytes2",
        Elements = "elements",
        Shape = "shape",
        Values = "values",
    }
}

impl PasteReading {
    /// The float type whose size the strides are divided by, if they count bytes.
    pub fn element(self) -> Option<DType> {
        match self {
            Self::Bytes8 => Some(DType::F64),
            Self::Bytes4 => Some(DType::F32),
            Self::Bytes2 => Some(DType::F16),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Paste {
    pub layout: PastedLayout,
    pub values: Option<Storage>,
    pub library: Option<Library>,
    /// The ways in which it can be read, if there are several. The first is the guess.
    pub readings: Vec<PasteReading>,
}
