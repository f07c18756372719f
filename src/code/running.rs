//! Runs a block, and gives the rest of the program what it has changed.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::buffer::Source;
use super::lowering::{Kind, Lowered, lower};
use super::program::{Array, ArrayId, Made, Place, Program, Traits};
use super::routine::{Ending, Machine, Ran, Routine, Run, Written};
use super::scope::Scope;
use super::stop::{Reading, Stop};
use super::syntax::Block;
use super::value::{Items, Value};
use crate::code::library::Library;
use crate::layout::{Derive, View};
use crate::ops::Number;

pub fn run(
    code: &str,
    blocks: &[Block<'_>],
    program: &mut Program,
    scope: &mut Scope,
    machine: &mut dyn Machine,
) -> Reading<Run> {
    let Lowered { routine, kinds, origins, is_random } = lower(code, blocks, program, scope)?;
    let mut inputs = Vec::new();
    for buffer in routine.memories.iter().filter_map(|memory| memory.buffer) {
        let elements = program.afford(buffer, 1, machine.fuel()).or_else(|| program.elements(buffer));
        inputs.push(
            elements
                .ok_or_else(|| Stop::skip("the values that the loop starts from would take too long to work out"))?,
        );
    }
    let initial = |memory: usize, offset: i64| match memory.checked_sub(1) {
        Some(input) => inputs[input].at(offset),
        None => Number::Int(routine.listed[offset as usize]),
    };
    let Ran { ending, variables, mut written, steps, accesses } = machine.run(&routine, &initial)?;
    let mut read = routine.memories.iter().filter(|memory| memory.is_read).filter_map(|memory| memory.buffer);
    let is_random = is_random || read.any(|buffer| program.buffers[buffer].is_random);
    if !matches!(ending, Ending::Unfinished(_)) {
        let listed = std::mem::take(&mut written[0]);
        let lists = lists_after(&routine, &listed, program)?;
        let buffers = buffers_after(&routine, written, is_random, program);
        let changed = origins.iter().zip(&lists).filter_map(|(old, new)| Some((old.clone()?, new.clone()))).collect();
        let mut renewal = Renewal { buffers, arrays: BTreeMap::new(), lists: changed };
        scope.renew(&renewal.buffers.clone(), program, &mut |value, program| renewal.renewed(value, program))?;
        // The line that makes a list may never have run.
        for (list, _) in routine.lists.iter().zip(&origins).filter(|(_, origin)| origin.is_none()) {
            scope.forget(&list.name, routine.line, Default::default());
        }
        for ((variable, value), &kind) in routine.variables.iter().zip(&variables).zip(&kinds) {
            if let Some(value) =
                value.map(|value| as_value(value, kind, is_random, &variable.name, program)).transpose()?
            {
                scope.bind(&variable.name, value, program);
            }
        }
    }
    Ok(Run { routine, ending, variables, steps, accesses })
}

fn lists_after(routine: &Routine, written: &Written, program: &mut Program) -> Reading<Vec<Items>> {
    let item = |slot: usize| Value::Int(written.get(slot).map_or(routine.listed[slot], Number::to_i64));
    routine.lists.iter().map(|list| Items::new(list.slots.clone().map(item).collect(), program)).collect()
}

/// A buffer that is written becomes a new one, so that copies made before the loop keep the old values.
fn buffers_after(
    routine: &Routine,
    written: Vec<Written>,
    is_random: bool,
    program: &mut Program,
) -> BTreeMap<usize, usize> {
    let mut renewed = BTreeMap::new();
    for (memory, written) in routine.memories.iter().zip(written).filter(|(memory, _)| memory.is_written) {
        let Some(old) = memory.buffer else { continue };
        let keeps_stand_ins = written.count() < memory.length && program.buffers[old].is_random;
        let new = program.allocate(memory.dtype, memory.length, Source::Written(old, Arc::new(written)));
        program.buffers[new].is_random = is_random || keeps_stand_ins;
        renewed.insert(old, new);
    }
    renewed
}

/// A number that came of stand-ins stays an array, so that no shape can follow from it.
fn as_value(value: Number, kind: Kind, is_random: bool, name: &str, program: &mut Program) -> Reading<Value> {
    let library = match kind {
        Kind::Int if !is_random => return Ok(Value::Int(value.to_i64())),
        Kind::Float if !is_random => return Ok(Value::Float(value.to_f64())),
        Kind::Element(_, library) => library,
        _ => Library::NumPy,
    };
    let (dtype, buffer) = (kind.dtype(), program.allocate(kind.dtype(), 1, Source::constant(value)));
    program.buffers[buffer].is_random = is_random;
    let (view, traits) = (View::contiguous(&[])?, Traits { library: Some(library), ..Traits::default() });
    let array = Array {
        view,
        dtype,
        buffer,
        traits,
        made: Made::Scalar,
        place: Place::default(),
        name: Some(name.into()),
        is_scalar: true,
    };
    program.add(array).map(Value::Array)
}

struct Renewal {
    buffers: BTreeMap<usize, usize>,
    arrays: BTreeMap<ArrayId, ArrayId>,
    lists: Vec<(Rc<[Value]>, Items)>,
}

impl Renewal {
    fn renewed(&mut self, value: &Value, program: &mut Program) -> Reading<Value> {
        Ok(match value {
            &Value::Array(old) => Value::Array(self.array(old, program)?),
            &Value::Pair([values, indices]) => {
                Value::Pair([self.array(values, program)?, self.array(indices, program)?])
            }
            Value::List(items)
                if let Some((_, new)) = self.lists.iter().find(|(old, _)| Rc::ptr_eq(old, &items.values)) =>
            {
                Value::List(new.clone())
            }
            Value::List(items) | Value::Tuple(items) => {
                let values: Vec<_> =
                    items.values.iter().map(|item| self.renewed(item, program)).collect::<Reading<_>>()?;
                let items = if *values == *items.values { items.clone() } else { Items::new(values, program)? };
                if matches!(value, Value::List(_)) { Value::List(items) } else { Value::Tuple(items) }
            }
            other => other.clone(),
        })
    }

    fn array(&mut self, old: ArrayId, program: &mut Program) -> Reading<ArrayId> {
        let Some(&buffer) = self.buffers.get(&program.arrays[old].buffer) else { return Ok(old) };
        if let Some(&new) = self.arrays.get(&old) {
            return Ok(new);
        }
        let made = Made::From(old, Derive(&program.arrays[old].view).same()?);
        let new = program.add(Array { buffer, made, ..program.arrays[old].clone() })?;
        self.arrays.insert(old, new);
        Ok(new)
    }
}
