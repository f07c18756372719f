//! The variables, lists and arrays that a routine uses, and reading and writing them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::builder::{Builder, Kind, Term};
use crate::code::evaluator::Evaluator;
use crate::code::library::Library;
use crate::code::program::{Array, ArrayId};
use crate::code::routine::{FaultKind, Instruction, List, Memory, Operator, Routine, Site, Variable, Wire};
use crate::code::stop::{Reading, Stop};
use crate::code::value::Value;
use crate::error::{ErrorCode, quoted};
use crate::layout::View;
use crate::ops::{DType, Number};

const LONGEST_BUFFER: u64 = 1 << 27;
const MOST_LISTED: usize = 1 << 16;
/// NumPy's views that cannot be written through.
const READ_ONLY: [&str; 3] = ["broadcast_to", "sliding_window_view", "diagonal"];

pub struct Lowered {
    pub routine: Routine,
    /// That of each variable.
    pub kinds: Vec<Kind>,
    /// What each list was before the routine, if it was there.
    pub origins: Vec<Option<Rc<[Value]>>>,
    /// Whether a variable starts from a stand-in.
    pub is_random: bool,
}

/// An element of an array or a list, with its indices checked.
#[derive(Clone)]
pub struct Element(Site);

pub struct Names<'a> {
    pub code: &'a str,
    pub build: Builder,
    pub evaluator: Evaluator<'a>,
    /// The names that the routine assigns to. Any other is worked out once, before it runs.
    pub assigned: BTreeSet<&'a str>,
    /// Those that surely have a value at this point.
    pub certain: BTreeSet<&'a str>,
    /// The widest kind that each has been given, in this pass or an earlier one.
    pub widest: BTreeMap<String, Kind>,
    pub kinds: Vec<Kind>,
    pub origins: Vec<Option<Rc<[Value]>>>,
    pub is_random: bool,
}

fn element_kind(array: &Array) -> Reading<Kind> {
    let library = array.traits.library.unwrap_or(Library::NumPy);
    match array.dtype {
        DType::F16 | DType::BF16 | DType::U64 => {
            Err(Stop::skip(format!("a loop cannot use elements of {}", array.dtype)))
        }
        _ if array.traits.needs_grad => Err(Stop::skip("a loop over a tensor that needs gradients is not followed")),
        dtype => Ok(Kind::Element(if dtype.is_float() { dtype } else { DType::I64 }, library)),
    }
}

impl<'a> Names<'a> {
    /// A number from before the routine.
    pub fn number(&mut self, value: &Value) -> Reading<Term> {
        let program = &*self.evaluator.program;
        let (number, kind) = match (value, value.number()) {
            (_, Some(number)) => return Ok(self.build.constant(number)),
            (&Value::Array(array), _) if program.arrays[array].is_scalar => {
                let own = &program.arrays[array];
                let elements = program
                    .elements(own.buffer)
                    .ok_or_else(|| Stop::skip("a value here would take too long to work out"))?;
                self.is_random |= program.buffers[own.buffer].is_random;
                (elements.at(own.view.offset()), element_kind(own)?)
            }
            _ => return Err(Stop::skip(format!("a loop works on single numbers, and this is {value}"))),
        };
        Ok(Term { wire: self.build.register(kind.dtype(), number, true), kind })
    }

    /// What is unknown stays unknown, if the routine leaves it alone or reads it first.
    fn earlier(&self, name: &str) -> Reading<Option<Value>> {
        match self.evaluator.scope.get(name) {
            Ok(Value::Path(_)) => Ok(None),
            Err(stop) if stop.is_undefined() => Ok(None),
            other => other.map(Some),
        }
    }

    fn variable(&mut self, name: &'a str) -> usize {
        if let Some(known) = self.build.routine.variables.iter().position(|variable| variable.name == name) {
            return known;
        }
        let first = self.earlier(name).ok().flatten().and_then(|value| self.number(&value).ok());
        // A name that is always assigned before it is read starts afresh, whatever it was before.
        let kind = self.widest.get(name).copied().unwrap_or(Kind::Int);
        let fits = first.filter(|first| kind.join(first.kind) == kind);
        let initial = fits.and_then(|first| self.build.known(first.wire));
        let value = self.build.register(kind.dtype(), initial.unwrap_or(Number::Int(0)), false);
        let is_set = self.build.register(DType::I64, Number::Int(initial.is_some().into()), false);
        self.build.routine.variables.push(Variable { name: name.into(), value, is_set, lines: Vec::new() });
        self.kinds.push(kind);
        self.kinds.len() - 1
    }

    fn widen(&mut self, name: &'a str, kind: Kind) {
        let widest = self.widest.entry(name.into()).or_insert(kind);
        *widest = widest.join(kind);
    }

    pub fn read(&mut self, name: &'a str) -> Reading<Term> {
        let number = self.variable(name);
        let Variable { value, is_set, .. } = self.build.routine.variables[number];
        if !self.certain.contains(name) {
            match self.earlier(name)? {
                Some(first) => self.number(&first).map(|first| self.widen(name, first.kind))?,
                None => {
                    let is_unset = self.build.with(Operator::Equal, is_set, 0);
                    self.build.fail(is_unset, FaultKind::Unbound(name.into()), Vec::new());
                }
            }
        }
        Ok(Term { wire: value, kind: self.kinds[number] })
    }

    pub fn assign(&mut self, name: &'a str, term: Term) {
        self.widen(name, term.kind);
        let (number, one) = (self.variable(name), self.build.integer(1));
        let Variable { value, is_set, ref mut lines, .. } = self.build.routine.variables[number];
        lines.push(self.build.line);
        self.build.emit(Instruction::Move { to: value, from: term.wire });
        if self.certain.insert(name) {
            self.build.emit(Instruction::Move { to: is_set, from: one });
        }
    }

    fn add_list(&mut self, name: &str, items: Vec<i64>, origin: Option<Rc<[Value]>>) -> Reading<usize> {
        let Routine { lists, listed, memories, .. } = &mut self.build.routine;
        if listed.len() + items.len() > MOST_LISTED {
            return Err(ErrorCode::TooLarge
                .because(format!("a loop's lists may have {MOST_LISTED} items in all"))
                .into());
        }
        lists.push(List { name: name.into(), slots: listed.len()..listed.len() + items.len(), lines: Vec::new() });
        listed.extend(items);
        memories[0].length = listed.len() as u64;
        self.origins.push(origin);
        Ok(lists.len() - 1)
    }

    /// A list or a tuple from before the routine. Two names for one list share it.
    pub fn earlier_list(&mut self, name: &str, items: Rc<[Value]>) -> Reading<usize> {
        if let Some(known) =
            self.origins.iter().position(|origin| origin.as_ref().is_some_and(|it| Rc::ptr_eq(it, &items)))
        {
            return Ok(known);
        }
        let integers = items.iter().map(|item| if let &Value::Int(integer) = item { Some(integer) } else { None });
        let integers = integers
            .collect::<Option<_>>()
            .ok_or_else(|| Stop::skip(format!("in a loop, {name} may hold only integers")))?;
        self.add_list(name, integers, Some(items))
    }

    /// One that the routine has made by this point.
    pub fn own_list(&self, name: &str) -> Option<usize> {
        let lists = self.build.routine.lists.iter().zip(&self.origins);
        lists.into_iter().position(|(list, origin)| origin.is_none() && list.name == name)
    }

    pub fn make_list(&mut self, name: &'a str, items: &[Term]) -> Reading<()> {
        let list = self.own_list(name).map_or_else(|| self.add_list(name, vec![0; items.len()], None), Ok)?;
        if self.build.routine.lists[list].slots.len() != items.len() {
            return Err(Stop::skip(format!("in a loop, {} must keep its length", quoted(name))));
        }
        for (place, &item) in items.iter().enumerate() {
            let index = self.build.constant(Number::Int(place as i64));
            let element = self.item(list, index)?;
            self.store(element, item)?;
        }
        self.certain.insert(name);
        Ok(())
    }

    fn checked(
        &mut self,
        (array, name): (Option<ArrayId>, &str),
        view: &View,
        indices: &[Term],
    ) -> Reading<(Wire, Vec<Wire>)> {
        if indices.iter().any(|index| index.kind.dtype() != DType::I64) {
            return Err(Stop::skip(
                "an index must be an integer, and this one can be a float; // divides without a fraction",
            ));
        }
        let (mut offset, mut coordinates) = (self.build.integer(view.offset()), Vec::new());
        for (axis, (index, &size)) in indices.iter().zip(view.shape()).enumerate() {
            let kind = FaultKind::Outside { array, name: name.into(), axis, size };
            let (to, fault) =
                (self.build.fresh(DType::I64), self.build.fault(kind, indices.iter().map(|it| it.wire).collect()));
            self.build.emit(Instruction::Index { to, index: index.wire, size, fault });
            let step = self.build.with(Operator::Multiply, to, view.strides()[axis]);
            offset = self.build.apply(Operator::Add, offset, step);
            coordinates.push(to);
        }
        Ok((offset, coordinates))
    }

    pub fn item(&mut self, list: usize, index: Term) -> Reading<Element> {
        let List { name, slots, .. } = self.build.routine.lists[list].clone();
        let view = View::new(&[slots.len() as u64], &[1], slots.start as i64)?;
        let (offset, _) = self.checked((None, &name), &view, &[index])?;
        // A list has no coordinates to show, so its site keeps which list it is.
        Ok(Element(Site {
            memory: 0,
            array: None,
            offset,
            coordinates: vec![list],
            is_write: false,
            line: self.build.line,
        }))
    }

    pub fn element(&mut self, array: ArrayId, name: &str, indices: &[Term]) -> Reading<Element> {
        let own = self.evaluator.program.arrays[array].clone();
        let (rank, length) = (own.view.rank(), self.evaluator.program.buffers[own.buffer].length);
        element_kind(&own)?;
        if indices.len() != rank {
            return Err(Stop::skip(format!(
                "a loop takes one element at a time, so {name} needs an index for each of its {rank} axes"
            )));
        }
        if length > LONGEST_BUFFER {
            return Err(ErrorCode::TooLarge
                .because(format!("{name} has {length} slots; a loop's limit is {LONGEST_BUFFER}"))
                .into());
        }
        let memories = &mut self.build.routine.memories;
        let memory = memories.iter().position(|memory| memory.buffer == Some(own.buffer)).unwrap_or_else(|| {
            memories.push(Memory {
                buffer: Some(own.buffer),
                dtype: own.dtype,
                length,
                is_read: false,
                is_written: false,
            });
            memories.len() - 1
        });
        let (offset, coordinates) = self.checked((Some(array), name), &own.view, indices)?;
        Ok(Element(Site { memory, array: Some(array), offset, coordinates, is_write: false, line: self.build.line }))
    }

    pub fn load(&mut self, Element(site): Element) -> Reading<Term> {
        let kind = site.array.map_or(Ok(Kind::Int), |array| element_kind(&self.evaluator.program.arrays[array]))?;
        let (to, number) = (self.build.fresh(kind.dtype()), self.build.routine.sites.len());
        self.build.routine.memories[site.memory].is_read = true;
        self.build.routine.sites.push(site);
        self.build.emit(Instruction::Load { to, site: number });
        Ok(Term { wire: to, kind })
    }

    pub fn store(&mut self, Element(site): Element, value: Term) -> Reading<()> {
        match site.array {
            Some(array) if self.is_read_only(array) => {
                return Err(Stop::skip("NumPy does not let this view be written to"));
            }
            Some(_) => {}
            None if value.kind.dtype() != DType::I64 => {
                return Err(Stop::skip("in a loop, a list may hold only integers"));
            }
            None => self.build.routine.lists[site.coordinates[0]].lines.push(site.line),
        }
        let memory = &mut self.build.routine.memories[site.memory];
        memory.is_written = true;
        let dtype = memory.dtype;
        let from = self.build.narrowed(value.wire, dtype);
        self.build.emit(Instruction::Store { site: self.build.routine.sites.len(), from });
        self.build.routine.sites.push(Site { is_write: true, ..site });
        Ok(())
    }

    fn is_read_only(&self, array: ArrayId) -> bool {
        let arrays = &self.evaluator.program.arrays;
        let mut views =
            std::iter::successors(Some(&arrays[array]), |own| own.is_view().then(|| &arrays[own.inputs()[0]]));
        views.any(|own| {
            own.is_in(Library::NumPy) && READ_ONLY.iter().any(|call| self.code[own.place.call.clone()].contains(call))
        })
    }
}
