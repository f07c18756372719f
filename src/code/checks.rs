//! An `assert` that compares whole arrays.

use super::evaluator::Evaluator;
use super::program::{ArrayId, Program};
use super::stop::{Cause, Reading, Stop};
use super::syntax::{Atom, Node, Trailer};
use super::value::Value;
use crate::layout::{View, broadcast_shape};
use crate::ops::Number;
use crate::walk::offset_by_division;

const USUAL_TOLERANCES: [f64; 2] = [1e-5, 1e-8];

pub struct Comparison {
    pub sides: [Value; 2],
    /// Relative and absolute.
    tolerances: Option<[f64; 2]>,
    broadcasts: bool,
}

/// `None` if the test has no form that compares two values.
pub fn comparison(test: &Node<'_>, evaluator: &mut Evaluator<'_>) -> Reading<Option<Comparison>> {
    let (before, given) = match test.trailers.split_last() {
        Some(((Trailer::Call(given), _), before)) => (before, given.as_slice()),
        Some(_) => return Ok(None),
        None => return equality(&test.atom, false, evaluator),
    };
    if let ([(Trailer::Attribute("all"), _)], [], Atom::Operation(..)) = (before, given, &test.atom) {
        return equality(&test.atom, true, evaluator);
    }
    let Ok(Value::Path(path)) = evaluator.evaluate_start(test, before.len()) else { return Ok(None) };
    match (&*path, given) {
        ("numpy.all" | "torch.all", [only]) if only.trailers.is_empty() => equality(&only.atom, true, evaluator),
        ("numpy.array_equal" | "torch.equal", [a, b]) => Ok(Some(Comparison {
            sides: [evaluator.evaluate(a)?, evaluator.evaluate(b)?],
            tolerances: None,
            broadcasts: false,
        })),
        ("numpy.allclose" | "torch.allclose" | "numpy.isclose", [a, b, more @ ..]) if more.len() <= 2 => {
            let mut tolerances = USUAL_TOLERANCES;
            for (place, node) in more.iter().enumerate() {
                let place =
                    node.keyword.map_or(Some(place), |keyword| ["rtol", "atol"].iter().position(|own| *own == keyword));
                let given = place.zip(evaluator.evaluate(node)?.number());
                let (place, tolerance) =
                    given.ok_or_else(|| Stop::skip("only rtol and atol are read here").at(&node.span))?;
                tolerances[place] = tolerance.to_f64();
            }
            let sides = [evaluator.evaluate(a)?, evaluator.evaluate(b)?];
            Ok(Some(Comparison { sides, tolerances: Some(tolerances), broadcasts: true }))
        }
        _ => Ok(None),
    }
}

fn equality(atom: &Atom<'_>, is_of_all: bool, evaluator: &mut Evaluator<'_>) -> Reading<Option<Comparison>> {
    let Atom::Operation(left, rest) = atom else { return Ok(None) };
    let [("==", right)] = rest.as_slice() else { return Ok(None) };
    let sides = match [evaluator.evaluate(left), evaluator.evaluate(right)] {
        [Ok(left), Ok(right)] => [left, right],
        [Err(stop), _] | [_, Err(stop)] => return if is_of_all || stop.raises() { Err(stop) } else { Ok(None) },
    };
    if !is_of_all
        && sides
            .iter()
            .any(|side| matches!(side, &Value::Array(array) if evaluator.program.arrays[array].view.count() > 1))
    {
        return Err(Stop::raise("an array of several elements is neither true nor false; write (a == b).all()"));
    }
    Ok(Some(Comparison { sides, tolerances: None, broadcasts: true }))
}

impl Comparison {
    pub fn arrays(&self) -> Option<[ArrayId; 2]> {
        if let [Value::Array(a), Value::Array(b)] = self.sides { Some([a, b]) } else { None }
    }

    fn agree(&self, a: Number, b: Number) -> bool {
        let (x, y) = (a.to_f64(), b.to_f64());
        match (self.tolerances, a, b) {
            (Some([relative, absolute]), ..) => {
                x == y || (y.is_finite() && (x - y).abs() <= absolute + relative * y.abs())
            }
            (None, Number::Int(a), Number::Int(b)) => a == b,
            _ => x == y,
        }
    }

    pub fn check(&self, program: &Program, fuel: &mut u64) -> Reading<()> {
        if let [Some(a), Some(b)] = self.sides.each_ref().map(|side| side.items().and(side.integers())) {
            let is_alike = std::mem::discriminant(&self.sides[0]) == std::mem::discriminant(&self.sides[1]);
            let fails = || Stop::raise(format!("the assert fails: {} is not {}", self.sides[0], self.sides[1]));
            return if is_alike {
                (a == b).then_some(()).ok_or_else(fails)
            } else {
                Err(Stop::skip("a list and a tuple are not compared here"))
            };
        }
        let view = |side: &Value| match (side, side.number()) {
            (&Value::Array(array), _) => Ok(program.arrays[array].view.clone()),
            (_, Some(_)) => Ok(View::contiguous(&[])?),
            _ => Err(Stop::skip(format!("{side} is not compared here"))),
        };
        let (a, b) = (view(&self.sides[0])?, view(&self.sides[1])?);
        if !self.broadcasts && a.shape() != b.shape() {
            return Err(Stop::raise(format!(
                "the assert fails: the shapes are {} and {}",
                tuple(a.shape()),
                tuple(b.shape())
            )));
        }
        let shape = broadcast_shape(a.shape(), b.shape())?;
        let views = [a.stretched(&shape)?, b.stretched(&shape)?];
        let mut elements = [None; 2];
        for (side, elements) in self.sides.iter().zip(&mut elements) {
            let &Value::Array(array) = side else { continue };
            let afforded = program.afford(program.arrays[array].buffer, views[0].count(), fuel);
            *elements = Some(
                afforded
                    .ok_or_else(|| Stop::skip("the assert would take too long to check").because(Cause::OutOfFuel))?,
            );
        }
        let value = |side: usize, index: u64| {
            let offset = views[side].offset() + offset_by_division(index, &shape, views[side].strides());
            elements[side].map_or(self.sides[side].number().unwrap_or(Number::Int(0)), |elements| elements.at(offset))
        };
        let Some(mut index) = (0..views[0].count()).find(|&index| !self.agree(value(0, index), value(1, index))) else {
            return Ok(());
        };
        let (left, right, mut at) = (value(0, index), value(1, index), shape.clone());
        for place in at.iter_mut().rev() {
            (index, *place) = (index / *place, index % *place);
        }
        let place = if at.is_empty() { String::new() } else { format!(" at {}", tuple(&at)) };
        Err(Stop::raise(format!("the assert fails{place}: {left} is not {right}")).because(Cause::Differs(at)))
    }
}

fn tuple(items: &[u64]) -> String {
    format!("({})", items.iter().map(u64::to_string).collect::<Vec<_>>().join(", "))
}
