//! Adds registers and instructions to a routine, and works out at once whatever is constant.

use crate::code::library::Library;
use crate::code::routine::{Fault, FaultKind, Instruction, Operator, Register, Routine, Wire, convert};
use crate::code::stop::Span;
use crate::ops::{DType, Number};

/// Python's own numbers give way to an element's type, as they do in both libraries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Int,
    Float,
    /// I64, F32 or F64.
    Element(DType, Library),
}

impl Kind {
    pub fn dtype(self) -> DType {
        match self {
            Self::Int => DType::I64,
            Self::Float => DType::F64,
            Self::Element(dtype, _) => dtype,
        }
    }

    /// The kind that arithmetic between the two is done in.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Int, kind) | (kind, Self::Int) | (Self::Float, kind @ Self::Float) => kind,
            (Self::Element(a, library), Self::Element(b, _)) if a == b => Self::Element(a, library),
            (Self::Element(DType::F64, library), _) | (_, Self::Element(DType::F64, library)) => {
                Self::Element(DType::F64, library)
            }
            (Self::Element(DType::I64, Library::NumPy), _) | (_, Self::Element(DType::I64, Library::NumPy)) => {
                Self::Element(DType::F64, Library::NumPy)
            }
            (Self::Element(_, library), _) | (_, Self::Element(_, library)) => Self::Element(DType::F32, library),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Term {
    pub wire: Wire,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Builder {
    pub routine: Routine,
    /// Where the faults that are added now lie.
    pub line: usize,
    pub span: Span,
    labels: usize,
}

impl Builder {
    pub fn register(&mut self, dtype: DType, initial: Number, is_constant: bool) -> Wire {
        self.routine.registers.push(Register { dtype, initial: convert(initial, dtype), is_constant });
        self.routine.registers.len() - 1
    }

    pub fn fresh(&mut self, dtype: DType) -> Wire {
        self.register(dtype, Number::Int(0), false)
    }

    pub fn integer(&mut self, value: i64) -> Wire {
        self.register(DType::I64, Number::Int(value), true)
    }

    pub fn constant(&mut self, value: Number) -> Term {
        let kind = if matches!(value, Number::Float(_)) { Kind::Float } else { Kind::Int };
        Term { wire: self.register(kind.dtype(), value, true), kind }
    }

    pub fn dtype(&self, wire: Wire) -> DType {
        self.routine.registers[wire].dtype
    }

    pub fn known(&self, wire: Wire) -> Option<Number> {
        Some(self.routine.registers[wire]).filter(|register| register.is_constant).map(|register| register.initial)
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.routine.body.push(instruction);
    }

    pub fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    /// What has been emitted since the body had this length.
    pub fn since(&mut self, start: usize) -> Vec<Instruction> {
        self.routine.body.split_off(start)
    }

    /// Where a block that is about to be emitted starts, and its label.
    pub fn open(&mut self) -> (usize, usize) {
        (self.routine.body.len(), self.label())
    }

    pub fn close_block(&mut self, (start, label): (usize, usize)) {
        let body = self.since(start);
        self.emit(Instruction::Block { label, body });
    }

    pub fn close_repeat(&mut self, (start, label): (usize, usize), line: usize, may_be_endless: bool) {
        let body = self.since(start);
        self.emit(Instruction::Repeat { label, line, may_be_endless, body });
    }

    pub fn leave(&mut self, label: usize) {
        let when = self.integer(1);
        self.emit(Instruction::Leave { when, label });
    }

    pub fn leave_unless(&mut self, value: Wire, label: usize) {
        let when = self.with(Operator::Equal, value, 0);
        self.emit(Instruction::Leave { when, label });
    }

    pub fn fault(&mut self, kind: FaultKind, values: Vec<Wire>) -> usize {
        self.routine.faults.push(Fault { kind, values, line: self.line, span: self.span.clone() });
        self.routine.faults.len() - 1
    }

    pub fn fail(&mut self, when: Wire, kind: FaultKind, values: Vec<Wire>) {
        if self.known(when) != Some(Number::Int(0)) {
            let fault = self.fault(kind, values);
            self.emit(Instruction::Fail { when, fault });
        }
    }

    /// In a register that nothing else changes.
    pub fn copy(&mut self, from: Wire, dtype: DType) -> Wire {
        if let Some(value) = self.known(from) {
            return self.register(dtype, value, true);
        }
        let to = self.fresh(dtype);
        self.emit(Instruction::Move { to, from });
        to
    }

    pub fn cast(&mut self, from: Wire, dtype: DType) -> Wire {
        if self.dtype(from) == dtype { from } else { self.copy(from, dtype) }
    }

    pub fn apply(&mut self, operator: Operator, a: Wire, b: Wire) -> Wire {
        let dtype = if operator.compares() { DType::I64 } else { self.dtype(a) };
        match (operator, self.known(a), self.known(b)) {
            (_, Some(a), Some(b)) => self.register(dtype, operator.apply(a, b, dtype), true),
            (Operator::Add, Some(Number::Int(0)), _) => b,
            (Operator::Multiply, _, Some(Number::Int(1))) => a,
            (Operator::Multiply, _, Some(Number::Int(0))) => b,
            _ => {
                let to = self.fresh(dtype);
                self.emit(Instruction::Apply { operator, to, operands: [a, b] });
                to
            }
        }
    }

    /// With a constant of the operand's own type.
    pub fn with(&mut self, operator: Operator, a: Wire, constant: i64) -> Wire {
        let b = self.register(self.dtype(a), Number::Int(constant), true);
        self.apply(operator, a, b)
    }

    /// As `apply`, but integers do not wrap.
    pub fn checked(&mut self, operator: Operator, a: Wire, b: Wire) -> Wire {
        let fits = self.known(a).zip(self.known(b)).and_then(|(a, b)| operator.checked(a.to_i64(), b.to_i64()));
        if self.dtype(a) != DType::I64 || fits.is_some() {
            return self.apply(operator, a, b);
        }
        let (to, fault) = (self.fresh(DType::I64), self.fault(FaultKind::Overflow, Vec::new()));
        self.emit(Instruction::Checked { operator, to, operands: [a, b], fault });
        to
    }

    pub fn select(&mut self, test: Wire, choices: [Wire; 2]) -> Wire {
        if let Some(known) = self.known(test) {
            return choices[usize::from(known.to_i64() == 0)];
        }
        let to = self.fresh(self.dtype(choices[0]));
        self.emit(Instruction::Select { to, test, choices });
        to
    }
}
