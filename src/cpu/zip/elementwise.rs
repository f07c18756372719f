//! What a zip does to straight rows: a cast, or an operation on two. The compiler vectorises these loops.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::cast::{BATCH, Batch, Cast};
use crate::job::Job;
use crate::ops::{Binary, DType};

type Pairwise = fn([&[u8]; 2], &mut [u8]);

pub struct Elementwise {
    work: Work,
    sizes: [usize; 2],
}

enum Work {
    Copy,
    Cast(Cast),
    Combine(Pairwise),
    /// Both inputs are cast into the type that the operation is done in, and its results into their own.
    CombineAs {
        before: Cast,
        op: Pairwise,
        after: Cast,
    },
}

impl Elementwise {
    /// The rows that it makes are of type `to`.
    pub fn new(job: &Job, to: DType) -> Self {
        let from = job.input_type();
        let computed = if to.is_float() && to.size() == 2 { DType::F32 } else { to };
        let work = match job.second.as_ref().map(|second| pairwise(second.op, computed)) {
            None if from == to => Work::Copy,
            None => Work::Cast(Cast::new(from, to)),
            Some(op) if computed == from => Work::Combine(op),
            Some(op) => Work::CombineAs { before: Cast::new(from, computed), op, after: Cast::new(computed, to) },
        };
        Self { work, sizes: [from.size(), to.size()] }
    }

    pub fn result_size(&self) -> usize {
        self.sizes[1]
    }

    #[inline(always)]
    pub fn apply(&self, [x, y]: [&[u8]; 2], to: &mut [u8]) {
        match &self.work {
            Work::Copy => to.copy_from_slice(x),
            Work::Cast(cast) => cast.apply(x, to),
            Work::Combine(op) => op([x, y], to),
            Work::CombineAs { before, op, after } => self.in_batches([x, y], to, (before, *op, after)),
        }
    }

    #[inline(never)]
    fn in_batches(&self, [x, y]: [&[u8]; 2], to: &mut [u8], (before, op, after): (&Cast, Pairwise, &Cast)) {
        let (mut batches, [from_size, size]) = ([[0; BATCH]; 3], self.sizes);
        for ((x, y), to) in
            x.chunks(BATCH * from_size).zip(y.chunks(BATCH * from_size)).zip(to.chunks_mut(BATCH * size))
        {
            let bytes = to.len() / size * before.result_size();
            let [a, b, results] = batches.each_mut().map(|batch: &mut Batch| &mut cast_slice_mut(batch)[..bytes]);
            before.apply(x, a);
            before.apply(y, b);
            op([a, b], results);
            after.apply(results, to);
        }
    }
}

#[inline(always)]
fn combine<T: Pod>([x, y]: [&[u8]; 2], to: &mut [u8], op: impl Fn(T, T) -> T) {
    let pairs = cast_slice(x).iter().zip(cast_slice(y));
    cast_slice_mut(to).iter_mut().zip(pairs).for_each(|(result, (&x, &y))| *result = op(x, y));
}

macro_rules! on_floats {
    ($float:ident, $op:expr) => {
        match $op {
            Binary::Add => |rows, to| combine(rows, to, |x: $float, y| x + y),
            Binary::Subtract => |rows, to| combine(rows, to, |x: $float, y| x - y),
            Binary::Multiply => |rows, to| combine(rows, to, |x: $float, y| x * y),
            Binary::Divide => |rows, to| combine(rows, to, |x: $float, y| x / y),
            Binary::Maximum => |rows, to| combine(rows, to, |x: $float, y| if x > y || x.is_nan() { x } else { y }),
            Binary::Minimum => |rows, to| combine(rows, to, |x: $float, y| if x <= y || x.is_nan() { x } else { y }),
        }
    };
}

macro_rules! on_integers {
    ($integer:ident, $op:expr) => {
        match $op {
            Binary::Add => |rows, to| combine(rows, to, $integer::wrapping_add),
            Binary::Subtract => |rows, to| combine(rows, to, $integer::wrapping_sub),
            Binary::Multiply => |rows, to| combine(rows, to, $integer::wrapping_mul),
            Binary::Divide => unreachable!("integers are divided as f64"),
            Binary::Maximum => |rows, to| combine(rows, to, $integer::max),
            Binary::Minimum => |rows, to| combine(rows, to, $integer::min),
        }
    };
}

fn pairwise(op: Binary, computed: DType) -> Pairwise {
    match computed {
        DType::F32 => on_floats!(f32, op),
        DType::F64 => on_floats!(f64, op),
        DType::I8 => on_integers!(i8, op),
        DType::I16 => on_integers!(i16, op),
        DType::I32 => on_integers!(i32, op),
        DType::I64 => on_integers!(i64, op),
        DType::U8 => on_integers!(u8, op),
        DType::U16 => on_integers!(u16, op),
        DType::U32 => on_integers!(u32, op),
        DType::U64 => on_integers!(u64, op),
        DType::F16 | DType::BF16 | DType::Bool => unreachable!("nothing is computed in {computed}"),
    }
}
