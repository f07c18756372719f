//! Stridelab's loop nest as a whole C program, which prints the result.

use stridelab::DType;
use stridelab::error::Result;
use stridelab::job::{Fill, Job, Operand};
use stridelab::ops::Number;
use stridelab::plan::{Loop, Tuning, arrange};

use super::c_fold::{C, CFold};
use super::npy::npy_header;
use super::source::{BUFFER_FILE, Export, Source, file_stem, held_as};
use crate::words::format::tuple;

pub const NOISE: &str = "/* The playground's values: SplitMix64 of each offset. */
static uint64_t noise(uint64_t z) {
    z = (z + 1) * 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

";

pub fn type_name(dtype: DType) -> String {
    match held_as(dtype) {
        DType::F32 => "float".into(),
        DType::F64 => "double".into(),
        DType::Bool => "uint8_t".into(),
        integer => format!("{}_t", super::formula::type_name(integer)),
    }
}

fn literal(number: Number) -> String {
    match number {
        Number::Int(i64::MIN) => "INT64_MIN".into(),
        Number::Unsigned(value) => format!("{value}u"),
        other => C.number(other),
    }
}

/// `first + i0 * 8 + i1`, over the loops that have a step.
fn linear(first: i64, loops: &[Loop], step: impl Fn(&Loop) -> i64) -> String {
    let term = |(place, each)| match step(each) {
        0 => None,
        1 => Some(format!("i{place}")),
        step => Some(format!("i{place} * {step}")),
    };
    let terms: Vec<_> =
        (first != 0).then(|| first.to_string()).into_iter().chain(loops.iter().enumerate().filter_map(term)).collect();
    if terms.is_empty() { "0".into() } else { terms.join(" + ") }
}

/// Stridelab's loops round one statement, which is given each operand's position.
pub fn nest(job: &Job, tuning: &Tuning, body: impl Fn(&dyn Fn(Operand) -> String) -> String) -> String {
    let plan = arrange(job, tuning);
    let loops = &plan.loops;
    let indent = |depth: usize| "    ".repeat(depth + 1);
    let heads = loops.iter().enumerate().map(|(place, each)| {
        let axes: Vec<_> = each.members.iter().map(|member| member.axis.to_string()).collect();
        let (role, noun) =
            (if each.reduced { "reduced" } else { "kept" }, if axes.len() == 1 { "axis" } else { "axes" });
        format!(
            "{}for (int64_t i{place} = 0; i{place} < {}; i{place}++) /* {role} {noun} {} */\n",
            indent(place),
            each.size,
            axes.join(", ")
        )
    });
    let position = |operand| linear(plan.origin[operand], loops, |each| each.strides[operand]);
    format!("{}{}{}\n", heads.collect::<String>(), indent(loops.len()), body(&position))
}

/// The parts of a program that depend on where its elements come from.
pub struct Elements {
    /// What stands before `main`.
    pub definitions: String,
    /// The statements that make the buffers.
    pub buffers: String,
    /// An element, with `{x}` and `{y}` for the inputs' offsets.
    pub expression: &'static str,
}

impl Elements {
    pub fn at(&self, position: &dyn Fn(Operand) -> String) -> String {
        self.expression.replace("{x}", &position(Operand::Input)).replace("{y}", &position(Operand::Second))
    }
}

/// The arguments of `printf` for one value.
pub fn printed(value: &str, dtype: DType) -> String {
    match held_as(dtype) {
        DType::F32 => format!("\"%.9g\\n\", (float)({value})"),
        DType::F64 => format!("\"%.17g\\n\", {value}"),
        DType::U64 => format!("\"%llu\\n\", (unsigned long long)({value})"),
        _ => format!("\"%lld\\n\", (long long)({value})"),
    }
}

pub fn preamble(job: &Job) -> String {
    format!(
        "/* {} of {}, shape {}, strides {}, in the loops of Stridelab's plan.
   cc -O2 {}.c -lm && ./a.out */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef {} Element;
",
        job.name(),
        job.input_type(),
        tuple(job.view.shape()),
        tuple(job.view.strides()),
        file_stem(job),
        type_name(job.input_type())
    )
}

pub fn reduction(job: &Job, tuning: &Tuning, elements: &Elements) -> String {
    let (fold, outputs, is_indexed) = (CFold::new(job), job.outputs, job.recipe().fold.is_indexed());
    let (number, (extra, start), see) = (type_name(fold.number()), fold.fields(), fold.statements().join("\n    "));
    let (index, print) = (if is_indexed { ", int64_t index" } else { "" }, printed(&fold.result(), job.result_type()));
    let nest = nest(job, tuning, |position| {
        let index = if is_indexed { format!(", {}", position(Operand::Index)) } else { String::new() };
        format!("see(&states[{}], {}{index});", position(Operand::Output), elements.at(position))
    });
    let (Elements { definitions, buffers, .. }, preamble, room) = (elements, preamble(job), outputs.max(1));
    format!(
        "{preamble}typedef struct {{ {number} value;{extra} }} State;

{definitions}static void see(State *s, {number} x{index}) {{
    {see}
}}

int main(void) {{
{buffers}    State *states = malloc({room} * sizeof *states);
    if (!states) return 1;
    for (int64_t k = 0; k < {outputs}; k++) states[k] = (State){{{start}}};

{nest}
    for (State *s = states; s < states + {outputs}; s++) printf({print});
}}
"
    )
}

impl Export<'_> {
    pub fn c(&self, tuning: &Tuning) -> Result<String> {
        self.job.check_runnable_at_all()?;
        let definitions = if self.needs_noise() { NOISE } else { "" }.into();
        Ok(reduction(self.job, tuning, &Elements { definitions, buffers: self.c_buffer(), expression: "buffer[{x}]" }))
    }

    pub(super) fn needs_noise(&self) -> bool {
        self.source() == Source::Computed && self.contents.bound().is_some()
    }

    pub(super) fn c_buffer(&self) -> String {
        let (length, dtype) = (self.length(), self.job.dtype);
        let mut text = format!("    Element *buffer = malloc({length} * sizeof *buffer);\n    if (!buffer) exit(1);\n");
        let each = format!("    for (int64_t at = 0; at < {length}; at++)");
        match (self.source(), self.contents.bound()) {
            (Source::Listed, _) if length == 0 => return "    static const Element buffer[1];\n".into(),
            (Source::Listed, _) => {
                return format!(
                    "    static const Element buffer[] = {{\n{}    }};\n",
                    self.listed(literal).replace("    ", "        ")
                );
            }
            (Source::Saved, _) => {
                let header = npy_header(&[length], held_as(dtype)).unwrap_or_default().len();
                return format!(
                    "{text}    FILE *file = fopen(\"{BUFFER_FILE}\", \"rb\");\n    \
                     if (!file || fseek(file, {header}, SEEK_SET) || fread(buffer, sizeof *buffer, {length}, file) != {length})\n        \
                     fputs(\"{BUFFER_FILE} is missing or too short\\n\", stderr), exit(1);\n"
                );
            }
            (Source::Computed, None) => {
                text += &format!("{each} buffer[at] = at{};\n", if dtype == DType::Bool { " % 2" } else { "" })
            }
            (Source::Computed, Some(bound)) => {
                let nan = self.contents.fill == Fill::Nan && dtype.is_float();
                let nan = if nan { "        if ((uint32_t)z <= UINT32_MAX / 12) buffer[at] = NAN;\n" } else { "" };
                let seed = self.contents.seed;
                text += &format!(
                    "{each} {{\n        uint64_t z = noise(at ^ (uint64_t){seed} << 32);\n        \
                     buffer[at] = (z >> 32) * {bound} >> 32;\n{nan}    }}\n"
                );
            }
        }
        text.extend(self.typed().map(|(offset, value)| format!("    buffer[{offset}] = {};\n", literal(value))));
        text
    }
}
