//! Stridelab's loop nest, with its two or three offsets, as a whole C program.

use stridelab::job::Operand;
use stridelab::plan::Tuning;
use stridelab::{Binary, DType};

use super::inputs::ZipExport;
use crate::export::c::{Elements, NOISE, nest, preamble, printed, reduction, type_name};

const ROUNDED: &str =
    "/* C has no short floats, so a float holds one: this many digits, from an exponent up to a largest value. */
static float rounded(double x, int digits, int least, double largest) {
    int exponent;
    frexp(x, &exponent);
    if (exponent < least) exponent = least;
    x = ldexp(rint(ldexp(x, digits - exponent)), exponent - digits);
    return fabs(x) > largest ? x * INFINITY : x;
}

";

impl ZipExport {
    /// It prints the destination's whole buffer, or a fused reduction's results.
    pub fn c(&self, tuning: &Tuning) -> String {
        let (job, elements) = (&self.job, self.elements());
        if job.is_fused() {
            return reduction(job, tuning, &elements);
        }
        let nest =
            nest(job, tuning, |position| format!("z[{}] = {};", position(Operand::Output), elements.at(position)));
        let (Elements { definitions, buffers, .. }, length) = (&elements, job.result_length());
        format!(
            "{}\n{definitions}int main(void) {{
{buffers}    {} *z = calloc({}, sizeof *z);
    if (!z) return 1;

{nest}
    for (int64_t at = 0; at < {length}; at++) printf({});
}}
",
            preamble(job),
            type_name(job.result_type()),
            length.max(1),
            printed("z[at]", job.result_type())
        )
    }

    fn elements(&self) -> Elements {
        let (to, mut definitions, mut buffers) = (self.made_type(), String::new(), String::new());
        definitions += if self.inputs().any(|(_, input)| input.needs_noise()) { NOISE } else { "" };
        definitions += if to.is_float() && to.size() == 2 { ROUNDED } else { "" };
        for (name, input) in self.inputs() {
            definitions +=
                &format!("static const Element *make_{name}(void) {{\n{}    return buffer;\n}}\n\n", input.c_buffer());
            buffers += &format!("    const Element *{name} = make_{name}();\n");
        }
        let (signature, value, expression) = match &self.job.second {
            Some(second) => {
                ("combine(Element x, Element y)", combined(second.op, second.dtype), "combine(x[{x}], y[{y}])")
            }
            None => ("cast(Element x)", saturated(self.job.dtype, to), "cast(x[{x}])"),
        };
        let value = match to {
            DType::F16 => format!("rounded({value}, 11, -13, 65504)"),
            DType::BF16 => format!("rounded({value}, 8, -125, 0x1.fep127)"),
            _ => value,
        };
        definitions += &format!("static {} {signature} {{\n    return {value};\n}}\n\n", type_name(to));
        Elements { definitions, buffers, expression }
    }
}

/// Unsigned arithmetic wraps.
fn combined(op: Binary, dtype: DType) -> String {
    match op.operator() {
        Some(sign) if op.result_type(dtype).is_float() => format!("(double)x {sign} y"),
        Some(sign) => format!("(uint64_t)x {sign} (uint64_t)y"),
        None => format!(
            "x {} y{} ? x : y",
            if op == Binary::Maximum { '>' } else { '<' },
            if dtype.is_float() { " || isnan(x)" } else { "" }
        ),
    }
}

fn saturated(from: DType, to: DType) -> String {
    match to.integer_range() {
        _ if to == DType::Bool => "x != 0".into(),
        Some((least, most)) if from.is_float() => {
            let (name, limit) = (type_name(to), type_name(to).trim_end_matches("_t").to_ascii_uppercase());
            let lowest = if least == 0 { "0".into() } else { format!("{limit}_MIN") };
            format!(
                "isnan(x) ? 0 : x <= {:?} ? {lowest} : x >= {:?} ? {limit}_MAX : ({name})x",
                least as f64, most as f64
            )
        }
        _ => "x".into(),
    }
}
