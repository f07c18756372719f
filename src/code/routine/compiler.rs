//! Runs a routine as WebAssembly. The host instantiates the module; this lays out its memory and reads it back.

use super::form::{Routine, Wire};
use super::machine::{Ending, Initial, Machine, Ran};
use super::wasm::{self, Layout};
use super::written::Written;
use crate::code::stop::Reading;
use crate::error::{ErrorCode, zeroed};
use crate::job::Storage;
use crate::ops::{DType, Number};

const MOST_BYTES: u64 = 256 << 20;
/// Each buffer starts on a page, as the model of the cache has it.
const PAGE: u64 = 4096;

/// The module imports `IMPORTS` from `env`, and exports `memory` and `run`, which gives a code for how it ended.
pub struct Compiled<'a> {
    pub line: usize,
    pub module: &'a [u8],
    /// What the memory must start with. The host leaves in it what one run made of that.
    pub image: &'a mut [u8],
}

pub struct Compiling<H> {
    /// Gives the code that `run` gave.
    host: H,
    /// The turns that all of a routine's `while` loops may take.
    turns: u64,
    fuel: u64,
}

impl<H: FnMut(Compiled<'_>) -> Reading<i32>> Compiling<H> {
    pub fn new(turns: u64, host: H) -> Self {
        Self { host, turns, fuel: 1 << 30 }
    }
}

fn lay_out(routine: &Routine) -> Reading<Layout> {
    // The registers are left at the start of the memory.
    let (mut starts, mut end) = (Vec::new(), 8 * routine.registers.len() as u64);
    for memory in &routine.memories {
        starts.push(end.next_multiple_of(PAGE));
        end = end.next_multiple_of(PAGE) + memory.length * memory.dtype.size() as u64;
    }
    if end > MOST_BYTES {
        return Err(ErrorCode::TooLarge
            .because(format!("the loop's arrays take {} MiB; the limit is 256", end >> 20))
            .into());
    }
    Ok(Layout { starts, bytes: end })
}

impl<H: FnMut(Compiled<'_>) -> Reading<i32>> Machine for Compiling<H> {
    fn run(&mut self, routine: &Routine, initial: Initial<'_>) -> Reading<Ran> {
        let (layout, mut storages) = (lay_out(routine)?, Vec::new());
        let mut image: Vec<u8> = zeroed(layout.bytes as usize)?;
        for (number, (memory, &start)) in routine.memories.iter().zip(&layout.starts).enumerate() {
            let mut storage = Storage::zeroed(memory.dtype, memory.length)?;
            storage.set_each(0..memory.length as usize, |offset| initial(number, offset as i64));
            image[start as usize..][..storage.bytes().len()].copy_from_slice(storage.bytes());
            storages.push(Some(storage).filter(|_| memory.is_written));
        }
        let module = wasm::module(routine, &layout, self.turns);
        let code = (self.host)(Compiled { line: routine.line, module: &module, image: &mut image })?;

        let left = |wire: Wire| match routine.registers[wire].dtype {
            DType::I64 => Number::Int(i64::from_le_bytes(image.as_chunks().0[wire])),
            _ => Number::Float(f64::from_le_bytes(image.as_chunks().0[wire])),
        };
        let ending = match usize::try_from(code - 1) {
            Ok(fault) => Ending::Fault(fault, routine.faults[fault].values.iter().map(|&wire| left(wire)).collect()),
            Err(_) if code == 0 => Ending::Finished,
            Err(_) => Ending::Unfinished(code.unsigned_abs() as usize),
        };
        let read_back = |(storage, &start): (Option<Storage>, &u64)| {
            let Some(mut storage) = storage else { return Written::default() };
            let length = storage.bytes().len();
            storage.bytes_mut().copy_from_slice(&image[start as usize..][..length]);
            Written::whole(storage)
        };
        Ok(Ran {
            ending,
            variables: routine
                .variables
                .iter()
                .map(|it| (left(it.is_set) != Number::Int(0)).then(|| left(it.value)))
                .collect(),
            written: storages.into_iter().zip(&layout.starts).map(read_back).collect(),
            ..Ran::default()
        })
    }

    fn fuel(&mut self) -> &mut u64 {
        &mut self.fuel
    }
}
