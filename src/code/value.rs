//! What a Python expression can stand for.

use std::fmt;
use std::rc::Rc;

use super::program::{ArrayId, Program};
use super::stop::{Reading, Stop};
use crate::layout::MAX_COUNT;
use crate::ops::{DType, Number};

const DEEPEST: usize = 33;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    Ellipsis,
    Slice([Option<i64>; 3]),
    Tuple(Items),
    List(Items),
    Array(ArrayId),
    /// The values and indices of PyTorch's `max(dim)`.
    Pair([ArrayId; 2]),
    DType(DType),
    /// A module or something in it, such as `numpy.random.rand`. Python's own are under `builtins`.
    Path(Rc<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Items {
    pub values: Rc<[Value]>,
    /// The values at every depth. Sharing can make that far more than the code spells out.
    weight: usize,
    depth: usize,
}

impl Items {
    pub fn new(values: Vec<Value>, program: &mut Program) -> Reading<Self> {
        let inner = values.iter().filter_map(|value| match value {
            Value::Tuple(items) | Value::List(items) => Some((items.weight, items.depth)),
            _ => None,
        });
        let (weight, depth) = inner.fold((values.len(), 1), |all, own| (all.0 + own.0, all.1.max(own.1 + 1)));
        if depth > DEEPEST {
            return Err(Stop::skip("lists are followed no more than 32 deep"));
        }
        program.spend(weight)?;
        Ok(Self { values: values.into(), weight, depth })
    }
}

impl Value {
    pub fn tuple(values: impl IntoIterator<Item = Self>, program: &mut Program) -> Reading<Self> {
        Items::new(values.into_iter().collect(), program).map(Self::Tuple)
    }

    pub fn weight(&self) -> usize {
        if let Self::Tuple(items) | Self::List(items) = self { items.weight } else { 1 }
    }

    pub fn items(&self) -> Option<Rc<[Self]>> {
        match self {
            Self::Tuple(items) | Self::List(items) => Some(items.values.clone()),
            Self::Pair(pair) => Some(pair.map(Self::Array).into()),
            _ => None,
        }
    }

    /// One that sizes and strides can be reckoned with.
    pub fn integer(&self) -> Option<i64> {
        if let Self::Int(integer) = *self { Some(integer).filter(|it| it.unsigned_abs() <= MAX_COUNT) } else { None }
    }

    /// A tuple or a list of integers, or one by itself.
    pub fn integers(&self) -> Option<Vec<i64>> {
        self.items().map_or_else(|| Some(vec![self.integer()?]), |items| items.iter().map(Self::integer).collect())
    }

    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Bool(truth) => Some(Number::Int(truth.into())),
            Self::Int(integer) => Some(Number::Int(integer)),
            Self::Float(float) => Some(Number::Float(float)),
            _ => None,
        }
    }

    /// The arrays in it, at any depth.
    pub fn arrays(&self) -> Vec<ArrayId> {
        match (self, self.items()) {
            (&Self::Array(array), _) => vec![array],
            (_, items) => items.iter().flat_map(|items| items.iter()).flat_map(Self::arrays).collect(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 64;
        let listed = |items: &Items| match items.weight {
            ..=MOST_SHOWN => items.values.iter().map(Self::to_string).collect::<Vec<_>>().join(", "),
            _ => "…".into(),
        };
        match self {
            Self::None => write!(out, "None"),
            Self::Bool(truth) => write!(out, "{}", if *truth { "True" } else { "False" }),
            Self::Int(integer) => write!(out, "{integer}"),
            Self::Float(float) => write!(out, "{float:?}"),
            Self::Text(text) => write!(out, "{}", crate::error::quoted(text)),
            Self::Ellipsis => write!(out, "..."),
            Self::Slice(_) => write!(out, "a slice"),
            Self::Tuple(items) => write!(out, "({}{})", listed(items), if items.values.len() == 1 { "," } else { "" }),
            Self::List(items) => write!(out, "[{}]", listed(items)),
            Self::Array(_) => write!(out, "an array"),
            Self::Pair(_) => write!(out, "a pair of arrays"),
            Self::DType(dtype) => write!(out, "{dtype}"),
            Self::Path(path) => write!(out, "{}", crate::error::quoted(path.trim_start_matches("builtins."))),
        }
    }
}
