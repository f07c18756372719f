use crate::words::format::tuple;
use stridelab::DType;

/// A `.npy` header is padded to a multiple of this.
const NPY_ALIGNMENT: usize = 64;

/// What comes before the little-endian elements of a C-order array in a `.npy` file. NumPy has no bf16.
pub fn npy_header(shape: &[u64], dtype: DType) -> Option<Vec<u8>> {
    const START: &[u8] = b"\x93NUMPY\x01\x00";
    let fields = format!("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", dtype.numpy_code()?, tuple(shape));
    let before = START.len() + size_of::<u16>();
    let width = (before + fields.len() + 1).next_multiple_of(NPY_ALIGNMENT) - before - 1;
    Some([START, &(width as u16 + 1).to_le_bytes(), format!("{fields:width$}\n").as_bytes()].concat())
}
