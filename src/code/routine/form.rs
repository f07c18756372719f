//! A block of Python as instructions on typed registers. Python's rules are all spelled out in it, so that the stepper
//! and the compiler have none of their own.

use crate::code::stop::Span;
use crate::ops::{DType, Number};

/// A place among the routine's registers.
pub type Wire = usize;

#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// I64, F32 or F64.
    pub dtype: DType,
    pub initial: Number,
    pub is_constant: bool,
}

/// Both operands are of one type. A comparison gives an integer, 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// These three wrap.
    Add,
    Subtract,
    Multiply,
    /// Of integers it rounds toward zero, and has been checked for a divisor that would trap.
    Divide,
    /// Of integers only.
    Remainder,
    Less,
    AtMost,
    Equal,
    Unequal,
    /// These three are Python's, on f64 only.
    FloorDivide,
    Modulo,
    Power,
}

#[derive(Clone, Debug)]
pub enum Instruction {
    /// Into the type of `to`.
    Move {
        to: Wire,
        from: Wire,
    },
    Apply {
        operator: Operator,
        to: Wire,
        operands: [Wire; 2],
    },
    /// An integer sum, difference or product, which is a fault if it overflows.
    Checked {
        operator: Operator,
        to: Wire,
        operands: [Wire; 2],
        fault: usize,
    },
    Select {
        to: Wire,
        test: Wire,
        choices: [Wire; 2],
    },
    /// An index that may be negative, as one from 0. It is a fault if it is outside the size.
    Index {
        to: Wire,
        index: Wire,
        size: u64,
        fault: usize,
    },
    Load {
        to: Wire,
        site: usize,
    },
    Store {
        site: usize,
        from: Wire,
    },
    Fail {
        when: Wire,
        fault: usize,
    },
    Block {
        label: usize,
        body: Vec<Instruction>,
    },
    /// Until something leaves it.
    Repeat {
        label: usize,
        line: usize,
        may_be_endless: bool,
        body: Vec<Instruction>,
    },
    /// Goes on after the block or the repetition that has this label.
    Leave {
        when: Wire,
        label: usize,
    },
}

/// A buffer of the program. The first memory has none, and holds every list.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub buffer: Option<usize>,
    pub dtype: DType,
    pub length: u64,
    pub is_read: bool,
    pub is_written: bool,
}

/// One place in the code that reads or writes an element.
#[derive(Clone, Debug)]
pub struct Site {
    pub memory: usize,
    /// `None` for a list.
    pub array: Option<usize>,
    pub offset: Wire,
    pub coordinates: Vec<Wire>,
    pub is_write: bool,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FaultKind {
    /// Its values are all the indices.
    Outside {
        array: Option<usize>,
        name: String,
        axis: usize,
        size: u64,
    },
    DoesNotFit(DType),
    Overflow,
    NegativePower,
    DivisionByZero,
    StepOfZero,
    Unbound(String),
    Assertion,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub values: Vec<Wire>,
    pub line: usize,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub value: Wire,
    pub is_set: Wire,
    /// Those that assign to it.
    pub lines: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct List {
    pub name: String,
    /// Its place in the first memory.
    pub slots: std::ops::Range<usize>,
    /// Those that write into it.
    pub lines: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub line: usize,
    pub body: Vec<Instruction>,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    pub sites: Vec<Site>,
    pub faults: Vec<Fault>,
    pub variables: Vec<Variable>,
    pub lists: Vec<List>,
    /// What the first memory starts with.
    pub listed: Vec<i64>,
}

/// A float that does not fit an integer saturates.
pub fn convert(value: Number, dtype: DType) -> Number {
    match (dtype, value) {
        (DType::F32, Number::Int(whole)) => Number::Float((whole as f32).into()),
        (DType::F32, _) => Number::Float((value.to_f64() as f32).into()),
        (DType::F64, _) => Number::Float(value.to_f64()),
        _ => Number::Int(value.to_i64()),
    }
}

impl Operator {
    pub fn compares(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Equal | Self::Unequal)
    }

    /// `None` if it overflows.
    pub fn checked(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            _ => a.checked_mul(b),
        }
    }

    pub fn on_integers(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b).unwrap_or(0),
            Self::Remainder => a.checked_rem(b).unwrap_or(0),
            _ => self.compare(a, b).into(),
        }
    }

    /// An f32 result is this one rounded, which for the four basic operations is exact.
    pub fn on_floats(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Modulo => modulo(a, b),
            Self::FloorDivide if b == 0.0 => a / b,
            Self::FloorDivide => ((a - modulo(a, b)) / b).round(),
            Self::Power => libm::pow(a, b),
            _ => f64::from(u8::from(self.compare(a, b))),
        }
    }

    fn compare<T: PartialOrd>(self, a: T, b: T) -> bool {
        match self {
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Equal => a == b,
            _ => a != b,
        }
    }

    pub fn apply(self, a: Number, b: Number, result: DType) -> Number {
        match (a, b) {
            (Number::Int(a), Number::Int(b)) => Number::Int(self.on_integers(a, b)),
            _ => convert(Number::Float(self.on_floats(a.to_f64(), b.to_f64())), result),
        }
    }
}

/// It has the sign of the divisor.
fn modulo(a: f64, b: f64) -> f64 {
    match a % b {
        0.0 => 0f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    }
}
