//! Stridelab's loop nest as a whole C program, which prints the result.

use super::formula::Language;
use super::{BUFFER_FILE, Export, Source, held_as, npy_header, tuple};
use crate::contents::Fill;
use crate::error::Result;
use crate::ops::{DType, Finish, FoldKind, Map, Number, Recipe};
use crate::plan::{Loop, Tuning, arrange};
use crate::problem::Problem;

const C: Language = Language { module: "", abs: "fabs", not: "!", nan: "NAN", infinity: "INFINITY" };

const NOISE: &str = "/* The playground's values: SplitMix64 of each offset. */
static uint64_t noise(uint64_t z) {
    z = (z + 1) * 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

";

fn type_name(dtype: DType) -> String {
    match held_as(dtype) {
        DType::F32 => "float".into(),
        DType::F64 => "double".into(),
        DType::Bool => "uint8_t".into(),
        integer => format!("{}_t", super::python::type_name(integer)),
    }
}

fn literal(number: Number) -> String {
    match number {
        Number::Int(i64::MIN) => "INT64_MIN".into(),
        Number::Unsigned(value) => format!("{value}u"),
        other => C.number(other),
    }
}

/// One fold: the type that it computes in, its first value, the statements that take in `x`, and its result.
struct Fold {
    number: String,
    start: &'static str,
    see: String,
    result: String,
}

fn fold(problem: &Problem) -> Fold {
    let (recipe @ Recipe { map, fold, finish, .. }, result_type) = (problem.recipe(), problem.result_type());
    let (p, ddof, n) = (problem.params.p.unwrap_or(1.0), problem.params.ddof.unwrap_or(0.0), problem.depth as f64);
    let exact = !problem.dtype.is_float() && !recipe.tests_elements() && (fold.is_indexed() || !result_type.is_float());
    let wraps = exact && matches!(fold, FoldKind::Sum | FoldKind::Product);
    let number = if wraps || (exact && map == Map::Abs) {
        DType::U64
    } else if exact {
        problem.dtype
    } else {
        DType::F64
    };
    let mapped = match map {
        Map::Abs if exact => if problem.dtype.is_signed_integer() { "if (x > INT64_MAX) x = -x;" } else { "" }.into(),
        Map::Abs => "x = fabs(x);".into(),
        Map::Square => "x *= x;".into(),
        Map::Power => format!("x = pow(fabs(x), {p:?});"),
        Map::Surprise => "x = x == 0 ? 0 : -x * log(x);".into(),
        Map::SkipNan if !exact => "if (isnan(x)) return;".into(),
        Map::Matches if fold.is_indexed() => {
            format!("if (!({})) return;\n    x = 1;", C.test(problem).unwrap_or_default())
        }
        _ => C.test(problem).map_or_else(String::new, |test| format!("x = ({test}) != 0;")),
    };
    let (beyond, earlier) =
        (if fold.seeks_minimum() { '<' } else { '>' }, if fold == FoldKind::LastArgMax { '>' } else { '<' });
    let (beats, ties) = if exact {
        (format!("x {beyond} s->value"), "x == s->value")
    } else {
        (
            format!("x {beyond} s->value || (isnan(x) && !isnan(s->value))"),
            "(x == s->value || (isnan(x) && isnan(s->value)))",
        )
    };
    let (start, see) = match fold {
        FoldKind::Sum => ("0", "s->value += x;".into()),
        FoldKind::Product => ("1", "s->value *= x;".into()),
        FoldKind::Max | FoldKind::Min => ("0", format!("if (s->count++ == 0 || {beats}) s->value = x;")),
        FoldKind::Moments => (
            "0",
            "double step = x - s->mean;\n    s->mean += step / ++s->count;\n    s->value += step * (x - s->mean);"
                .into(),
        ),
        FoldKind::LogSumExp => (
            "-INFINITY",
            "s->value = x == s->value ? x + log(2) : fmax(x, s->value) + log1p(exp(-fabs(x - s->value)));".into(),
        ),
        _ => {
            let tie = format!(
                "/* Memory order is not index order, so a tie looks at the index. */\n    int wins_tie = {ties} && index {earlier} s->index;"
            );
            ("0", format!("{tie}\n    if (s->index < 0 || {beats} || wins_tie) s->value = x, s->index = index;"))
        }
    };
    let variance = if n > ddof { format!("s->value / {:?}", n - ddof) } else { "NAN".into() };
    let result = match finish {
        _ if recipe.fold.is_indexed() => "s->index".into(),
        Finish::AsIs => "s->value".into(),
        Finish::Mean => format!("s->value / {n:?}"),
        Finish::SquareRoot => "sqrt(s->value)".into(),
        Finish::Root => format!("pow(s->value, 1 / {p:?})"),
        Finish::Variance => variance,
        Finish::Deviation => format!("sqrt({variance})"),
        Finish::Bits => "s->value / log(2)".into(),
        Finish::Log => "log(s->value)".into(),
        Finish::NonZero => "s->value != 0".into(),
        Finish::Zero => "s->value == 0".into(),
    };
    Fold {
        number: type_name(number),
        start,
        see: if mapped.is_empty() { see } else { format!("{mapped}\n    {see}") },
        result,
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

fn nest(problem: &Problem, tuning: &Tuning) -> String {
    let indexed = problem.recipe().fold.is_indexed();
    let plan = arrange(&problem.view, problem.axes, indexed, tuning);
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
    let logical = |reduced: bool| {
        let step = |each: &Loop| if each.reduced == reduced { each.logical } else { 0 };
        linear(loops.iter().map(|each| -step(each).min(0) * (each.size as i64 - 1)).sum(), loops, step)
    };
    let offset = linear(plan.origin(&problem.view), loops, |each| each.stride);
    let index = if indexed { format!(", {}", logical(true)) } else { String::new() };
    format!(
        "{}{}see(&states[{}], buffer[{offset}]{index});\n",
        heads.collect::<String>(),
        indent(loops.len()),
        logical(false)
    )
}

impl Export<'_> {
    pub fn c(&self, tuning: &Tuning) -> Result<String> {
        self.problem.check_runnable(self.length())?;
        let Problem { view, op, dtype, outputs, .. } = self.problem;
        let (Fold { number, start, see, result }, result_type) = (fold(self.problem), self.problem.result_type());
        let (extra, first_index, index) = match self.problem.recipe().fold {
            fold if fold.is_indexed() => (" int64_t index;", ", .index = -1", ", int64_t index"),
            FoldKind::Moments => (" double mean; int64_t count;", "", ""),
            FoldKind::Max | FoldKind::Min => (" int64_t count;", "", ""),
            _ => ("", "", ""),
        };
        let print = match result_type {
            DType::F32 => format!("\"%.9g\\n\", (float)({result})"),
            DType::F64 => format!("\"%.17g\\n\", {result}"),
            DType::U64 => format!("\"%llu\\n\", (unsigned long long)({result})"),
            _ => format!("\"%lld\\n\", (long long)({result})"),
        };
        let (shape, strides, nest) = (tuple(view.shape()), tuple(view.strides()), nest(self.problem, tuning));
        let noise = if self.source() == Source::Computed && self.contents.bound().is_some() { NOISE } else { "" };
        let (buffer, room) = (self.c_buffer(), outputs.max(&1));
        Ok(format!(
            "/* {op} of {dtype}, shape {shape}, strides {strides}, in the loops of Stridelab's plan.
   cc -O2 reduce.c -lm && ./a.out */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef {} Element;
typedef struct {{ {number} value;{extra} }} State;

{noise}static void see(State *s, {number} x{index}) {{
    {see}
}}

int main(void) {{
{buffer}    State *states = malloc({room} * sizeof *states);
    if (!states) return 1;
    for (int64_t k = 0; k < {outputs}; k++) states[k] = (State){{.value = {start}{first_index}}};

{nest}
    for (State *s = states; s < states + {outputs}; s++) printf({print});
}}
",
            type_name(*dtype)
        ))
    }

    fn c_buffer(&self) -> String {
        let (length, dtype) = (self.length(), self.problem.dtype);
        let mut text =
            format!("    Element *buffer = malloc({length} * sizeof *buffer);\n    if (!buffer) return 1;\n");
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
                     return fputs(\"{BUFFER_FILE} is missing or too short\\n\", stderr), 1;\n"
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
