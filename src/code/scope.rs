//! The names of a program, and what is still known of each.

use std::collections::{BTreeMap, BTreeSet};

use super::program::Program;
use super::python::BUILTINS;
use super::stop::{Cause, Reading, Stop};
use super::value::Value;
use crate::error::quoted;

/// What a name means where the import was left out, as it mostly is from a paste.
const USUAL_IMPORTS: [(&str, &str); 11] = [
    ("np", "numpy"),
    ("numpy", "numpy"),
    ("torch", "torch"),
    ("F", "torch.nn.functional"),
    ("math", "math"),
    ("plt", "matplotlib.pyplot"),
    ("einops", "einops"),
    ("rearrange", "einops.rearrange"),
    ("reduce", "einops.reduce"),
    ("as_strided", "numpy.lib.stride_tricks.as_strided"),
    ("sliding_window_view", "numpy.lib.stride_tricks.sliding_window_view"),
];

#[derive(Clone)]
enum Binding {
    Known(Value, BTreeSet<usize>),
    /// Since this line. It may still reach these buffers, as a view or as a function that uses them.
    Unknown(usize, BTreeSet<usize>),
}

#[derive(Default)]
pub struct Scope {
    bindings: BTreeMap<String, Binding>,
    /// The line at which each buffer may have been changed.
    spoiled: BTreeMap<usize, usize>,
    /// The names that hold lists, which a call can change.
    lists: BTreeSet<String>,
    /// The module of a `from … import *`.
    pub everything_from: Option<String>,
    /// In a view expression, every name stands for the one array.
    pub any_name: Option<Value>,
}

impl Scope {
    pub fn get(&self, name: &str) -> Reading<Value> {
        let lost = |line| Stop::skip(format!("{} is unknown since line {line}, which was skipped", quoted(name)));
        match self.bindings.get(name) {
            Some(Binding::Unknown(line, _)) => Err(lost(line)),
            Some(Binding::Known(value, buffers)) => buffers
                .iter()
                .find_map(|buffer| self.spoiled.get(buffer))
                .map_or(Ok(value.clone()), |line| Err(lost(line))),
            None => self.predefined(name).ok_or_else(|| {
                Stop::skip(format!("{} was never defined", quoted(name))).because(Cause::Undefined(name.into()))
            }),
        }
    }

    fn predefined(&self, name: &str) -> Option<Value> {
        let imported = USUAL_IMPORTS.iter().find(|(own, _)| *own == name).map(|(_, path)| path.to_string());
        let path = match name {
            "None" => return Some(Value::None),
            "True" | "False" => return Some(Value::Bool(name == "True")),
            "Ellipsis" => return Some(Value::Ellipsis),
            "newaxis" if self.any_name.is_some() => return Some(Value::None),
            "lib" | "stride_tricks" if self.any_name.is_some() => "numpy".into(),
            "np" | "numpy" | "torch" => imported?,
            _ if self.any_name.is_some() => return self.any_name.clone(),
            // NumPy has a `min`, a `max` and an `abs` of its own.
            "min" | "max" | "abs" if self.everything_from.is_some() => return None,
            _ if BUILTINS.contains(&name) => format!("builtins.{name}"),
            _ => imported.or_else(|| Some(format!("{}.{name}", self.everything_from.as_ref()?)))?,
        };
        Some(Value::Path(path.into()))
    }

    pub fn bind(&mut self, name: &str, value: Value, program: &Program) {
        let buffers = value.arrays().into_iter().map(|array| program.arrays[array].buffer).collect();
        self.lists.remove(name);
        self.lists.extend(holds_a_list(&value).then(|| name.into()));
        self.bindings.insert(name.into(), Binding::Known(value, buffers));
    }

    /// Gives every name its value as a loop has left it. `buffers` says which have become which.
    pub fn renew(
        &mut self,
        buffers: &BTreeMap<usize, usize>,
        program: &mut Program,
        renewed: &mut dyn FnMut(&Value, &mut Program) -> Reading<Value>,
    ) -> Reading<()> {
        for binding in self.bindings.values_mut() {
            if let Binding::Known(value, _) = binding {
                program.spend(value.weight())?;
                *value = renewed(value, program)?;
            }
            let (Binding::Known(_, reach) | Binding::Unknown(_, reach)) = binding;
            *reach = reach.iter().map(|old| *buffers.get(old).unwrap_or(old)).collect();
        }
        Ok(())
    }

    /// The buffers that can be reached through some names.
    pub fn reach<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<usize> {
        let bindings = names.into_iter().filter_map(|name| self.bindings.get(name));
        bindings.flat_map(|(Binding::Known(_, buffers) | Binding::Unknown(_, buffers))| buffers).copied().collect()
    }

    pub fn forget(&mut self, name: &str, line: usize, reach: BTreeSet<usize>) {
        self.bindings.insert(name.into(), Binding::Unknown(line, reach));
    }

    /// Forgets whatever could be changed through these names. Any two lists may be the same one.
    pub fn spoil(&mut self, names: &[&str], line: usize) {
        for buffer in self.reach(names.iter().copied()) {
            self.spoiled.entry(buffer).or_insert(line);
        }
        if names.iter().any(|name| self.lists.contains(*name)) {
            for name in std::mem::take(&mut self.lists) {
                self.forget(&name, line, self.reach([name.as_str()]));
            }
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bindings.keys().map(String::as_str)
    }
}

fn holds_a_list(value: &Value) -> bool {
    matches!(value, Value::List(_)) || value.items().is_some_and(|items| items.iter().any(holds_a_list))
}
