//! Expressions. Whatever does not change while the routine runs is left to the evaluator of straight lines.

use super::builder::{Kind, Term};
use super::names::{Element, Names};
use crate::code::routine::{Instruction, Operator};
use crate::code::stop::{Reading, Span, Stop};
use crate::code::syntax::{Atom, Node, Trailer};
use crate::code::value::Value;
use crate::error::quoted;
use crate::layout::MAX_RANK;
use crate::ops::{DType, Number};

type Trailers<'a> = [(Trailer<'a>, Span)];

fn is_one_index(node: &Node<'_>) -> bool {
    !matches!(node.atom, Atom::Slice(_) | Atom::Ellipsis | Atom::Name("None"))
}

impl<'a> Names<'a> {
    pub fn term(&mut self, node: &Node<'a>) -> Reading<Term> {
        let outer = std::mem::replace(&mut self.build.span, node.span.clone());
        let term = self.chain(node).map_err(|stop| stop.at(&node.span));
        self.build.span = outer;
        term
    }

    fn chain(&mut self, node: &Node<'a>) -> Reading<Term> {
        match (&node.atom, node.trailers.as_slice()) {
            (&Atom::Name(name), []) if self.assigned.contains(name) && self.own_list(name).is_none() => self.read(name),
            (Atom::Name(_), []) => self.fixed(node, 0).and_then(|value| self.number(&value)),
            (atom, []) => self.atom(atom),
            (&Atom::Name(name @ ("min" | "max" | "abs" | "int" | "float" | "len")), [(Trailer::Call(given), _)])
                if self.is_builtin(name) =>
            {
                self.builtin(name, given)
            }
            (_, [before @ .., (Trailer::Attribute("item"), _), (Trailer::Call(none), _)]) if none.is_empty() => {
                let term = self.picked(node, before)?;
                Ok(self.as_python(term, term.kind.dtype() == DType::I64))
            }
            (_, trailers) => self.picked(node, trailers),
        }
    }

    pub fn is_builtin(&self, name: &str) -> bool {
        let is_own = |path: &str| path.strip_prefix("builtins.") == Some(name);
        !self.assigned.contains(name)
            && matches!(self.evaluator.scope.get(name), Ok(Value::Path(path)) if is_own(&path))
    }

    fn as_python(&mut self, term: Term, is_whole: bool) -> Term {
        let kind = if is_whole { Kind::Int } else { Kind::Float };
        Term { wire: self.build.narrowed(term.wire, kind.dtype()), kind }
    }

    /// An element, or else a number that is fixed.
    fn picked(&mut self, node: &Node<'a>, trailers: &Trailers<'a>) -> Reading<Term> {
        match trailers.last() {
            Some((Trailer::Index(_), _)) => self.place(node, trailers, false).and_then(|element| self.load(element)),
            None if let Atom::Name(name) = node.atom
                && self.assigned.contains(name) =>
            {
                self.read(name)
            }
            _ => self.fixed(node, trailers.len()).and_then(|value| self.number(&value)),
        }
    }

    /// The start of a chain, which must not change while the routine runs, and must not go through elements.
    fn fixed(&mut self, node: &Node<'a>, trailers: usize) -> Reading<Value> {
        let text =
            &self.code[node.span.start..node.trailers.get(trailers).map_or(node.span.end, |(_, span)| span.start)];
        let words = text.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
        if let Some(name) = words.filter_map(|word| word.split('.').next()).find(|word| self.assigned.contains(word)) {
            return Err(Stop::skip(format!("{} is not read in a loop where {name} changes", quoted(text))));
        }
        let buffers = self.evaluator.program.buffers.len();
        let value = self.evaluator.evaluate_start(node, trailers);
        if self.evaluator.program.buffers.len() > buffers {
            return Err(Stop::skip(format!("{} works on a whole array, which is not read in a loop", quoted(text))));
        }
        // The line may never be reached, so it is not known to raise.
        value.map_err(|stop| Stop { error: Stop::skip(stop.error.to_string()).error, ..stop })
    }

    /// What a chain that ends in indices names.
    pub fn place(&mut self, node: &Node<'a>, trailers: &Trailers<'a>, is_target: bool) -> Reading<Element> {
        let picks = |(trailer, _): &&(Trailer<'a>, Span)| matches!(trailer, Trailer::Index(all) if all.iter().all(is_one_index));
        let start = trailers.len() - trailers.iter().rev().take_while(picks).count();
        let (Some((_, first)), mut indices) = (trailers.get(start), Vec::new()) else {
            return Err(Stop::skip("a loop takes one element at a time, and this is not one"));
        };
        for (trailer, _) in &trailers[start..] {
            let Trailer::Index(all) = trailer else { continue };
            match all.as_slice() {
                [Node { atom: Atom::Name("tuple"), trailers, .. }]
                    if let [(Trailer::Call(given), _)] = trailers.as_slice()
                        && given.len() == 1 =>
                {
                    indices.extend(self.items_of(&given[0])?);
                }
                all => indices.extend(self.arguments(all)?),
            }
        }
        let name = &self.code[node.span.start..first.start];
        let list = match self.own_list(name).filter(|_| self.certain.contains(name)) {
            Some(list) => list,
            None => match self.fixed(node, start)? {
                Value::Array(array) => return self.element(array, name, &indices),
                Value::List(items) => self.earlier_list(name, items.values)?,
                Value::Tuple(items) if !is_target => self.earlier_list(name, items.values)?,
                other => return Err(Stop::skip(format!("this use of {other} is not read in a loop"))),
            },
        };
        let [index] = *indices else { return Err(Stop::skip(format!("{name} takes one index"))) };
        self.item(list, index)
    }

    /// For an index such as `tuple(coordinates)`.
    fn items_of(&mut self, node: &Node<'a>) -> Reading<Vec<Term>> {
        let name = node.name().ok_or_else(|| Stop::skip("tuple is read in a loop only of a list's name"))?;
        let list = match self.own_list(name).filter(|_| self.certain.contains(name)) {
            Some(list) => list,
            None => {
                let items = self.fixed(node, 0)?.items().ok_or_else(|| Stop::skip(format!("{name} is no list")))?;
                self.earlier_list(name, items)?
            }
        };
        let places = 0..self.build.routine.lists[list].slots.len().min(MAX_RANK + 1);
        let item = |place: usize| {
            let index = self.build.constant(Number::Int(place as i64));
            self.item(list, index).and_then(|element| self.load(element))
        };
        places.map(item).collect()
    }

    fn builtin(&mut self, name: &str, given: &[Node<'a>]) -> Reading<Term> {
        let unknown = || Stop::skip(format!("{name} with these arguments is not read in a loop"));
        if let ("len", [only]) = (name, given) {
            let length = match only.name().and_then(|name| self.own_list(name)) {
                Some(list) => self.build.routine.lists[list].slots.len() as u64,
                None => match self.fixed(only, only.trailers.len())? {
                    Value::Array(array) => {
                        *self.evaluator.program.arrays[array].view.shape().first().ok_or_else(unknown)?
                    }
                    other => other.items().ok_or_else(unknown)?.len() as u64,
                },
            };
            return Ok(self.build.constant(Number::Int(length as i64)));
        }
        if let ("float", [Node { atom: Atom::Text(text), .. }]) = (name, given) {
            return text.trim().parse().map(|value| self.build.constant(Number::Float(value))).map_err(|_| unknown());
        }
        match (name, self.arguments(given)?.as_slice()) {
            ("abs", &[only]) => Ok(self.build.magnitude(only)),
            ("int" | "float", &[only]) => Ok(self.as_python(only, name == "int")),
            ("min" | "max", [first, others @ ..]) if !others.is_empty() => {
                Ok(others.iter().fold(*first, |best, &next| self.build.extreme(name == "max", best, next)))
            }
            _ => Err(unknown()),
        }
    }

    pub fn arguments(&mut self, given: &[Node<'a>]) -> Reading<Vec<Term>> {
        let each = |node: &Node<'a>| match node.keyword {
            Some(keyword) => Err(Stop::skip(format!("{keyword}= is not read in a loop")).at(&node.span)),
            None => self.term(node),
        };
        given.iter().map(each).collect()
    }

    fn atom(&mut self, atom: &Atom<'a>) -> Reading<Term> {
        match atom {
            &Atom::Integer(integer) => Ok(self.build.constant(Number::Int(integer))),
            &Atom::Float(float) => Ok(self.build.constant(Number::Float(float))),
            Atom::Unary('+', operand) => self.term(operand),
            Atom::Unary('-', operand) => self.term(operand).map(|term| self.build.negate(term)),
            Atom::Unary('!', operand) => self
                .term(operand)
                .map(|term| Term { wire: self.build.with(Operator::Equal, term.wire, 0), kind: Kind::Int }),
            Atom::Conditional(parts) => self.conditional(parts),
            Atom::Operation(first, rest) => self.operation(first, rest),
            _ => Err(Stop::skip("a loop works on single numbers, and this is not one")),
        }
    }

    fn operation(&mut self, first: &Node<'a>, rest: &[(&'a str, Node<'a>)]) -> Reading<Term> {
        let mut left = self.term(first)?;
        let is_logical = matches!(rest[0].0, "and" | "or");
        if !is_logical && !matches!(rest[0].0, "<" | ">" | "<=" | ">=" | "==" | "!=") {
            return rest.iter().try_fold(left, |left, (symbol, node)| {
                self.term(node).and_then(|right| self.build.operate(symbol, left, right))
            });
        }
        // Each further operand is worked out only if those before it have not settled the answer.
        let mut parts = Vec::from_iter(is_logical.then(|| (Vec::new(), left)));
        for (symbol, node) in rest {
            let start = self.build.routine.body.len();
            let right = self.term(node)?;
            let value = if is_logical { Some(right) } else { self.build.compare(symbol, left, right) };
            let value = value.ok_or_else(|| Stop::skip(format!("{symbol} is not read in a loop")))?;
            if !is_logical && rest.len() == 1 {
                return Ok(value);
            }
            parts.push((self.build.since(start), value));
            left = right;
        }
        let kind = parts.iter().fold(Kind::Int, |kind, (_, value)| kind.join(value.kind));
        let (result, block) = (self.build.fresh(kind.dtype()), self.build.open());
        for (code, value) in parts {
            self.build.routine.body.extend(code);
            self.build.emit(Instruction::Move { to: result, from: value.wire });
            let when =
                self.build.with(if rest[0].0 == "or" { Operator::Unequal } else { Operator::Equal }, value.wire, 0);
            self.build.emit(Instruction::Leave { when, label: block.1 });
        }
        self.build.close_block(block);
        Ok(Term { wire: result, kind })
    }

    fn conditional(&mut self, [then, test, otherwise]: &[Node<'a>; 3]) -> Reading<Term> {
        let (test, start) = (self.term(test)?, self.build.routine.body.len());
        let (first, first_code) = (self.term(then)?, self.build.since(start));
        let (second, second_code) = (self.term(otherwise)?, self.build.since(start));
        let kind = first.kind.join(second.kind);
        let (result, whole, inner) = (self.build.fresh(kind.dtype()), self.build.open(), self.build.open());
        self.build.leave_unless(test.wire, inner.1);
        self.build.routine.body.extend(first_code);
        self.build.emit(Instruction::Move { to: result, from: first.wire });
        self.build.leave(whole.1);
        self.build.close_block(inner);
        self.build.routine.body.extend(second_code);
        self.build.emit(Instruction::Move { to: result, from: second.wire });
        self.build.close_block(whole);
        Ok(Term { wire: result, kind })
    }
}
