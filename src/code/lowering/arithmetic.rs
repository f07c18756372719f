//! Python's operators on numbers, in terms of a machine's.

use super::builder::{Builder, Kind, Term};
use crate::code::routine::{FaultKind, Instruction, Operator, Wire};
use crate::code::stop::{Reading, Stop};
use crate::ops::{DType, Number};

impl Builder {
    fn together(&mut self, a: Term, b: Term, least: Kind) -> (Kind, Wire, Wire) {
        let kind = a.kind.join(b.kind).join(least);
        (kind, self.cast(a.wire, kind.dtype()), self.cast(b.wire, kind.dtype()))
    }

    /// `None` if the symbol is no comparison.
    pub fn compare(&mut self, symbol: &str, a: Term, b: Term) -> Option<Term> {
        let (operator, left, right) = match symbol {
            "<" => (Operator::Less, a, b),
            ">" => (Operator::Less, b, a),
            "<=" => (Operator::AtMost, a, b),
            ">=" => (Operator::AtMost, b, a),
            "==" => (Operator::Equal, a, b),
            "!=" => (Operator::Unequal, a, b),
            _ => return None,
        };
        let (_, left, right) = self.together(left, right, Kind::Int);
        Some(Term { wire: self.apply(operator, left, right), kind: Kind::Int })
    }

    pub fn operate(&mut self, symbol: &str, left: Term, right: Term) -> Reading<Term> {
        let is_inverse = symbol == "**" && self.known(right.wire).is_some_and(|power| power.to_f64() < 0.0);
        let (kind, a, b) =
            self.together(left, right, if symbol == "/" || is_inverse { Kind::Float } else { Kind::Int });
        let is_whole = kind.dtype() == DType::I64;
        // An element of a float type gives infinity or NaN instead.
        if matches!(symbol, "/" | "//" | "%") && (is_whole || kind == Kind::Float) {
            let is_zero = self.with(Operator::Equal, b, 0);
            self.fail(is_zero, FaultKind::DivisionByZero, Vec::new());
        }
        let wire = match symbol {
            "+" => self.checked(Operator::Add, a, b),
            "-" => self.checked(Operator::Subtract, a, b),
            "*" => self.checked(Operator::Multiply, a, b),
            "/" => self.apply(Operator::Divide, a, b),
            "**" if self.known(b).map(Number::to_f64) == Some(2.0) => self.checked(Operator::Multiply, a, a),
            "**" if is_whole => self.whole_power(a, b),
            "//" | "%" if is_whole => self.floored(symbol == "//", a, b),
            "**" => self.in_f64(Operator::Power, a, b),
            "//" => self.in_f64(Operator::FloorDivide, a, b),
            "%" => self.in_f64(Operator::Modulo, a, b),
            _ => return Err(Stop::skip(format!("{symbol} is not read in a loop"))),
        };
        Ok(Term { wire, kind })
    }

    fn in_f64(&mut self, operator: Operator, a: Wire, b: Wire) -> Wire {
        let [wide_a, wide_b] = [a, b].map(|wire| self.cast(wire, DType::F64));
        let result = self.apply(operator, wide_a, wide_b);
        self.cast(result, self.dtype(a))
    }

    /// Python rounds a quotient down, where a machine rounds it toward zero.
    fn floored(&mut self, wants_quotient: bool, a: Wire, b: Wire) -> Wire {
        let rest = self.apply(Operator::Remainder, a, b);
        let [is_left, is_below, divides_down] =
            [(Operator::Unequal, rest), (Operator::Less, rest), (Operator::Less, b)]
                .map(|(test, wire)| self.with(test, wire, 0));
        let signs_differ = self.apply(Operator::Unequal, is_below, divides_down);
        let is_off = self.apply(Operator::Multiply, is_left, signs_differ);
        if !wants_quotient {
            let correction = self.apply(Operator::Multiply, is_off, b);
            return self.apply(Operator::Add, rest, correction);
        }
        let [is_least, negates] = [(a, i64::MIN), (b, -1)].map(|(wire, value)| self.with(Operator::Equal, wire, value));
        let overflows = self.apply(Operator::Multiply, is_least, negates);
        self.fail(overflows, FaultKind::Overflow, Vec::new());
        let quotient = self.apply(Operator::Divide, a, b);
        self.apply(Operator::Subtract, quotient, is_off)
    }

    /// By squaring and multiplying.
    fn whole_power(&mut self, base: Wire, power: Wire) -> Wire {
        let is_negative = self.with(Operator::Less, power, 0);
        self.fail(is_negative, FaultKind::NegativePower, vec![power]);
        let one = self.integer(1);
        let [result, square, left] = [one, base, power].map(|from| {
            let to = self.fresh(DType::I64);
            self.emit(Instruction::Move { to, from });
            to
        });
        let repeat = self.open();
        let is_odd = self.with(Operator::Remainder, left, 2);
        let factor = self.select(is_odd, [square, one]);
        let (product, half) = (self.checked(Operator::Multiply, result, factor), self.with(Operator::Divide, left, 2));
        self.emit(Instruction::Move { to: result, from: product });
        self.emit(Instruction::Move { to: left, from: half });
        self.leave_unless(left, repeat.1);
        let squared = self.checked(Operator::Multiply, square, square);
        self.emit(Instruction::Move { to: square, from: squared });
        self.close_repeat(repeat, self.line, false);
        result
    }

    pub fn negate(&mut self, term: Term) -> Term {
        let minus_one = self.register(term.kind.dtype(), Number::Int(-1), true);
        Term { wire: self.checked(Operator::Multiply, term.wire, minus_one), ..term }
    }

    pub fn magnitude(&mut self, term: Term) -> Term {
        let zero = self.register(term.kind.dtype(), Number::Int(0), true);
        let (turns, turned) =
            (self.apply(Operator::AtMost, term.wire, zero), self.checked(Operator::Subtract, zero, term.wire));
        Term { wire: self.select(turns, [turned, term.wire]), ..term }
    }

    /// Python keeps the first unless the second beats it, which matters for NaN.
    pub fn extreme(&mut self, is_max: bool, first: Term, second: Term) -> Term {
        let (kind, a, b) = self.together(first, second, Kind::Int);
        let beats = if is_max { self.apply(Operator::Less, a, b) } else { self.apply(Operator::Less, b, a) };
        Term { wire: self.select(beats, [b, a]), kind }
    }

    /// As an element of this type holds it. A float loses its fraction.
    pub fn narrowed(&mut self, value: Wire, dtype: DType) -> Wire {
        let Some((least, most)) = dtype.integer_range() else { return self.cast(value, dtype) };
        if dtype == DType::Bool {
            return self.with(Operator::Unequal, value, 0);
        }
        if (self.dtype(value), dtype) != (DType::I64, DType::I64) {
            let wide = self.cast(value, DType::F64);
            let [below, above] = [least - 1, most + 1].map(|bound| self.constant(Number::Float(bound as f64)).wire);
            let (is_above, is_below) =
                (self.apply(Operator::Less, below, wide), self.apply(Operator::Less, wide, above));
            let fits = self.apply(Operator::Multiply, is_above, is_below);
            let is_outside = self.with(Operator::Equal, fits, 0);
            self.fail(is_outside, FaultKind::DoesNotFit(dtype), vec![value]);
        }
        self.cast(value, DType::I64)
    }
}
