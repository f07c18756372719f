//! Works out what an expression stands for.

use super::calls::{self, Argument, Call};
use super::program::{Place, Program};
use super::python;
use super::scope::Scope;
use super::stop::{Reading, Span, Stop};
use super::syntax::{Atom, Node, Trailer};
use super::value::{Items, Value};

pub struct Evaluator<'a> {
    pub program: &'a mut Program,
    pub scope: &'a Scope,
}

type Trailers<'a> = [(Trailer<'a>, Span)];

impl Evaluator<'_> {
    pub fn evaluate(&mut self, node: &Node<'_>) -> Reading<Value> {
        self.evaluate_start(node, node.trailers.len())
    }

    /// The atom, with only its first so many trailers.
    pub fn evaluate_start(&mut self, node: &Node<'_>, trailers: usize) -> Reading<Value> {
        let mut span = node.span.start..node.trailers.first().map_or(node.span.end, |(_, first)| first.start);
        let mut value = match (&node.atom, node.trailers.first()) {
            // A view expression names its functions with no import.
            (Atom::Name(name), Some((Trailer::Call(_), _))) if self.is_lenient() => Value::Path((*name).into()),
            (atom, _) => self.atom(atom).map_err(|stop| stop.at(&span))?,
        };
        let mut trailers = &node.trailers[..trailers];
        while let Some((_, first)) = trailers.first() {
            let length =
                if matches!(trailers, [(Trailer::Attribute(_), _), (Trailer::Call(_), _), ..]) { 2 } else { 1 };
            let (step, rest) = trailers.split_at(length);
            let whole = node.span.start..step[length - 1].1.end;
            let call = if matches!(value, Value::Path(_)) { whole.clone() } else { first.start..whole.end };
            let place = Place { call: call.clone(), whole: whole.clone(), receiver: span };
            value = self.follow(value, step, place).map_err(|stop| stop.at(&call))?;
            (trailers, span) = (rest, whole);
        }
        Ok(value)
    }

    fn is_lenient(&self) -> bool {
        self.scope.any_name.is_some()
    }

    fn atom(&mut self, atom: &Atom<'_>) -> Reading<Value> {
        Ok(match atom {
            &Atom::Integer(integer) => Value::Int(integer),
            &Atom::Float(float) => Value::Float(float),
            &Atom::Text(text) => Value::Text(text.into()),
            Atom::Ellipsis => Value::Ellipsis,
            Atom::Name(name) => self.scope.get(name)?,
            Atom::Tuple(items) => Value::Tuple(Items::new(self.values(items)?, self.program)?),
            Atom::List(items) => Value::List(Items::new(self.values(items)?, self.program)?),
            Atom::Dict(_) => return Err(Stop::skip("a dict is not read here")),
            Atom::Slice(bounds) => {
                let [start, stop, step] =
                    bounds.each_ref().map(|bound| bound.as_ref().map_or(Ok(Value::None), |node| self.evaluate(node)));
                python::slice_of([start?, stop?, step?])?
            }
            Atom::Unary(sign, operand) => python::signed(*sign, &self.evaluate(operand)?)?,
            Atom::Conditional(_) => return Err(Stop::skip("if and else are read only between numbers")),
            Atom::Operation(_, rest) if matches!(rest[0].0, "and" | "or") => {
                return Err(Stop::skip(format!("{} is read only between numbers", rest[0].0)));
            }
            Atom::Operation(first, rest) => {
                let mut left = self.argument(first)?;
                for (operator, node) in rest {
                    let right = self.argument(node)?;
                    left = self.operate(operator, left, right)?;
                }
                left.value
            }
        })
    }

    pub fn argument<'n>(&mut self, node: &Node<'n>) -> Reading<Argument<'n>> {
        Ok(Argument { keyword: node.keyword, value: self.evaluate(node)?, span: node.span.clone() })
    }

    pub fn operate<'n>(&mut self, operator: &str, left: Argument<'n>, right: Argument<'n>) -> Reading<Argument<'n>> {
        let span = left.span.start..right.span.end;
        let value = if [&left, &right].iter().any(|operand| matches!(operand.value, Value::Array(_))) {
            let place = Place { call: left.span.end..span.end, whole: span.clone(), receiver: left.span.clone() };
            calls::operator(&mut self.call(operator, vec![left, right], place))
        } else {
            python::operation(operator, &left.value, &right.value, self.program)
        };
        Ok(Argument { keyword: None, value: value.map_err(|stop| stop.at(&span))?, span })
    }

    /// With whatever `*` spreads among them.
    fn arguments<'n>(&mut self, nodes: &[Node<'n>]) -> Reading<Vec<Argument<'n>>> {
        let mut all = Vec::new();
        for node in nodes {
            let Some(Atom::Unary('*', spread)) = node.literal() else {
                all.push(self.argument(node)?);
                continue;
            };
            let items = self.evaluate(spread)?.items();
            let items = items.ok_or_else(|| Stop::skip("only a tuple or a list is spread here").at(&node.span))?;
            self.program.spend(items.len())?;
            all.extend(items.iter().map(|item| Argument {
                keyword: None,
                value: item.clone(),
                span: node.span.clone(),
            }));
        }
        Ok(all)
    }

    fn values(&mut self, nodes: &[Node<'_>]) -> Reading<Vec<Value>> {
        Ok(self.arguments(nodes)?.into_iter().map(|argument| argument.value).collect())
    }

    fn call<'c>(&'c mut self, name: &'c str, given: Vec<Argument<'c>>, place: Place) -> Call<'c> {
        Call::new(name, given, place, self.is_lenient(), self.program)
    }

    /// One attribute, call, method call or index.
    fn follow(&mut self, value: Value, step: &Trailers<'_>, place: Place) -> Reading<Value> {
        let (name, last) = match step {
            [(Trailer::Attribute(name), _), (last, _)] => (Some(*name), last),
            _ => (None, &step[0].0),
        };
        match (&value, last) {
            (&Value::Array(array), Trailer::Attribute(name)) => {
                calls::property(&mut self.call(name, Vec::new(), place), array)
            }
            (Value::Path(path), Trailer::Attribute(name)) => {
                self.program.spend(path.len())?;
                Ok(calls::member(path, name))
            }
            (Value::Pair([values, _]), Trailer::Attribute("values")) => Ok(Value::Array(*values)),
            (Value::Pair([_, indices]), Trailer::Attribute("indices")) => Ok(Value::Array(*indices)),
            (Value::DType(dtype), Trailer::Attribute("itemsize")) => Ok(Value::Int(dtype.size() as i64)),
            (&Value::Array(array), Trailer::Index(items)) => {
                let given = self.arguments(items)?;
                calls::index(&mut self.call("an index", given, place), array)
            }
            (_, Trailer::Index(items)) => python::index(&value, &self.values(items)?, self.program),
            (&Value::Array(array), Trailer::Call(nodes)) if name.is_some() => {
                let given = self.arguments(nodes)?;
                calls::method(&mut self.call(name.unwrap_or_default(), given, place), array)
            }
            (Value::Path(path), Trailer::Call(nodes)) => {
                let (module, name) = name.map(|name| (&**path, name)).or(path.rsplit_once('.')).unwrap_or(("", path));
                let given = self.arguments(nodes)?;
                calls::function(&mut self.call(name, given, place), module)
            }
            _ => Err(Stop::skip(format!("this use of {value} is not read here"))),
        }
    }
}
