//! Casts a straight row from any type into any other.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::{bf16, f16};

use crate::cpu::conversion;
use crate::cpu::conversion::Conversion;
use crate::ops::{DType, round_to_odd};

type Unary = fn(&[u8], &mut [u8]);

/// The elements that go through another type at a time.
pub const BATCH: usize = 64;
pub type Batch = [u64; BATCH];

/// It goes by way of one of five wide types, so that there is no loop for every pair of types.
pub struct Cast {
    widen: Option<Unary>,
    narrow: Unary,
    /// Of the three types.
    sizes: [usize; 3],
}

#[inline(always)]
fn convert<A: Pod, B: Pod>(from: &[u8], to: &mut [u8], conversion: impl Conversion<A, B>) {
    conversion.run(cast_slice(from), cast_slice_mut(to));
}

/// `as` wraps integers, saturates floats and makes 0 of NaN.
macro_rules! narrowing {
    ($wide:ident, $to:expr) => {
        narrowing!($wide, $to, F32 f32, F64 f64, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64)
    };
    ($wide:ident, $to:expr, $($dtype:ident $narrow:ident),+) => {
        match $to {
            $(DType::$dtype => |from, to| convert(from, to, |x: $wide| x as $narrow),)+
            DType::F16 => |from, to| convert(from, to, |x: $wide| f16::from_f32(x.rounded_once())),
            DType::BF16 => |from, to| convert(from, to, |x: $wide| bf16::from_f32(x.rounded_once())),
            DType::Bool => |from, to| convert(from, to, |x: $wide| u8::from(x != 0 as $wide)),
        }
    };
}

/// An f32 that rounds to the same short float as the number itself does.
trait RoundedOnce {
    fn rounded_once(self) -> f32;
}

impl RoundedOnce for f32 {
    fn rounded_once(self) -> f32 {
        self
    }
}

macro_rules! rounded_to_odd {
    ($($wide:ident),+) => {$(
        impl RoundedOnce for $wide {
            fn rounded_once(self) -> f32 {
                round_to_odd(self as f64)
            }
        }
    )+};
}

rounded_to_odd!(f64, i32, i64, u64);

impl Cast {
    pub fn result_size(&self) -> usize {
        self.sizes[2]
    }

    pub fn new(from: DType, to: DType) -> Self {
        let (widen, wide): (Option<Unary>, _) = match from {
            DType::F16 => (Some(|from, to| convert(from, to, conversion::f16())), DType::F32),
            DType::BF16 => (Some(|from, to| convert(from, to, conversion::bf16())), DType::F32),
            DType::Bool => (Some(|from, to| convert(from, to, conversion::boolean())), DType::I32),
            DType::I8 => (Some(|from, to| convert(from, to, conversion::signed::<i8>())), DType::I32),
            DType::U8 => (Some(|from, to| convert(from, to, conversion::unsigned::<u8>())), DType::I32),
            DType::I16 => (Some(|from, to| convert(from, to, conversion::signed::<i16>())), DType::I32),
            DType::U16 => (Some(|from, to| convert(from, to, conversion::unsigned::<u16>())), DType::I32),
            DType::U32 => (Some(|from, to| convert(from, to, |x: u32| i64::from(x))), DType::I64),
            DType::F32 | DType::F64 | DType::I32 | DType::I64 | DType::U64 => (None, from),
        };
        let narrow: Unary = match wide {
            DType::F32 => narrowing!(f32, to),
            DType::F64 => narrowing!(f64, to),
            DType::I32 => narrowing!(i32, to),
            DType::I64 => narrowing!(i64, to),
            _ => narrowing!(u64, to),
        };
        let (widen, narrow) = widen.filter(|_| wide == to).map_or((widen, narrow), |widen| (None, widen));
        Self { widen, narrow, sizes: [from, wide, to].map(DType::size) }
    }

    #[inline(never)]
    pub fn apply(&self, from: &[u8], to: &mut [u8]) {
        let Some(widen) = self.widen else { return (self.narrow)(from, to) };
        let (mut batch, [from_size, wide_size, size]): (Batch, _) = ([0; BATCH], self.sizes);
        for (from, to) in from.chunks(BATCH * from_size).zip(to.chunks_mut(BATCH * size)) {
            let wide = &mut cast_slice_mut(&mut batch)[..to.len() / size * wide_size];
            widen(from, wide);
            (self.narrow)(wide, to);
        }
    }
}
