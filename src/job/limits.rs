//! How much a run may take.

use crate::error::{ErrorCode, Result};
use crate::ops::DType;

/// Indices and counts are i32.
pub const MAX_RUN_ELEMENTS: u64 = i32::MAX as u64;
/// The scalar backends keep both offsets of a fused reduction in one number.
pub const MAX_FUSED_SLOTS: u64 = 1 << 30;
const GIBIBYTE: u64 = 1 << 30;

/// WebAssembly has 4 GiB for everything. Elsewhere only memory limits a buffer.
pub fn check_bytes(what: &str, length: u64, dtype: DType) -> Result<()> {
    let is_addressable = length.checked_mul(dtype.size() as u64).is_some_and(|bytes| isize::try_from(bytes).is_ok());
    if usize::BITS == 64 && is_addressable { Ok(()) } else { check_gibibyte(what, length, dtype) }
}

pub fn check_gibibyte(what: &str, length: u64, dtype: DType) -> Result<()> {
    let bytes = length.saturating_mul(dtype.size() as u64);
    if bytes <= GIBIBYTE {
        return Ok(());
    }
    let message = format!("a {what} of {length} {dtype} elements takes {bytes} bytes; the limit is 1 GiB ({GIBIBYTE})");
    Err(ErrorCode::TooLarge.because(message))
}
