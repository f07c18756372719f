//! A walk at the depth Loops, as Python that reads the same slots in the same order.

use stridelab::code::Library;
use stridelab::job::{Fill, Operand};
use stridelab::plan::zip::ZipMethod;
use stridelab::plan::{KernelShape, Loop, Method, OdometerMethod};
use stridelab::{DType, Op};

use crate::explore::Scene;
use crate::state::{Subject, loop_letter, reduction_call, type_in};
use crate::words::format::{listed, separated, tuple};

/// What a loop may have as a buffer.
const LONGEST: u64 = 1 << 27;
/// Of a longer buffer, random values stand in for those on the page.
const MOST_LISTED: usize = 64;

/// What a line is for, which says what to show beside it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It counts through this loop of the plan.
    Counter(usize),
    /// It moves the offsets on, after a turn of this loop.
    Move(usize),
    /// It takes an element.
    Element,
    Other,
}

pub struct AsLoop<'a> {
    scene: &'a Scene,
    /// Each with its depth.
    pub lines: Vec<(usize, String, Role)>,
    depth: usize,
}

fn letter(array: Operand) -> &'static str {
    ["ox", "oy", "oz", "index"][array as usize]
}

impl<'a> AsLoop<'a> {
    /// `None` at any other depth, and where there are no elements.
    pub fn new(scene: &'a Scene) -> Option<Self> {
        let mut own = Self { scene, lines: Vec::new(), depth: 0 };
        match &scene.plan.method {
            _ if scene.plan.job.view.count() == 0 => return None,
            Method::Naive | Method::Zip(ZipMethod::Naive) => own.divisions(),
            Method::Odometer(method) if method.kernels().any(|kernel| kernel.value.shape != KernelShape::Single) => {
                own.cursors(method)
            }
            Method::Odometer(_) | Method::Zip(ZipMethod::Odometer) => own.wheels(),
            _ => return None,
        }
        if own.op() == Some(Op::Mean) {
            own.depth = 0;
            own.line(format!("out = out / {}", scene.plan.job.depth), Role::Other);
        }
        Some(own)
    }

    /// The reduction that the code does. For any other it only adds the elements up.
    fn op(&self) -> Option<Op> {
        let is_simple = |op: &Op| matches!(op, Op::Sum | Op::Mean | Op::Max | Op::Min | Op::ArgMax | Op::ArgMin);
        self.scene.plan.job.op().filter(is_simple)
    }

    fn arrays(&self) -> Vec<Operand> {
        let (inputs, is_indexed) = (
            Operand::INPUTS.into_iter().take(self.scene.plan.job.inputs().count()),
            matches!(self.op(), Some(Op::ArgMax | Op::ArgMin)),
        );
        inputs.chain([Operand::Output]).chain(is_indexed.then_some(Operand::Index)).collect()
    }

    /// The code's outputs have no gaps, and its indices count up.
    fn scaled(&self, number: i64, array: Operand) -> i64 {
        match array {
            Operand::Output => number / (self.scene.output_gap() as i64 + 1),
            Operand::Index => number * self.scene.plan.job.index_direction(),
            _ => number,
        }
    }

    fn origin(&self, array: Operand) -> i64 {
        self.scaled(self.scene.plan.repartition.origin[array], array)
    }

    fn line(&mut self, code: String, role: Role) {
        self.lines.push((self.depth, code, role));
    }

    fn open(&mut self, code: String, role: Role) {
        self.line(code, role);
        self.depth += 1;
    }

    fn element(&mut self) {
        let subject = &self.scene.subject;
        let value = match (subject.kind.combines(), subject.zip.op.operator()) {
            (false, _) => "x[ox]".into(),
            (_, Some(sign)) => format!("x[ox] {sign} y[oy]"),
            _ => format!("{}(x[ox], y[oy])", &subject.zip.op.name()[..3]),
        };
        match self.op() {
            _ if !subject.kind.reduces() => self.line(format!("out[oz] = {value}"), Role::Element),
            Some(op @ (Op::Max | Op::Min)) => self.line(format!("out[oz] = {op}(out[oz], {value})"), Role::Element),
            Some(op @ (Op::ArgMax | Op::ArgMin)) => {
                self.line(format!("v = {value}"), Role::Element);
                let sign = if op == Op::ArgMax { '>' } else { '<' };
                self.open(format!("if v {sign} best[oz] or (v == best[oz] and index < out[oz]):"), Role::Other);
                self.line("best[oz], out[oz] = v, index".into(), Role::Other);
                self.depth -= 1;
            }
            _ => self.line(format!("out[oz] += {value}"), Role::Element),
        }
    }

    /// After its inner loop, each loop moves an offset by its own stride less what that has added.
    fn wheels(&mut self) {
        let (loops, arrays) = (self.scene.plan.loops(), self.arrays());
        let (names, origins) =
            (listed(arrays.iter().map(|&it| letter(it))), listed(arrays.iter().map(|&it| self.origin(it))));
        self.line(format!("{names} = {origins}"), Role::Other);
        for (place, each) in loops.iter().enumerate() {
            self.open(format!("for {} in range({}):", counter(loops, place), each.size), Role::Counter(place));
        }
        if loops.is_empty() {
            self.open("for _ in range(1):".into(), Role::Other);
        }
        self.element();
        for place in (0..loops.len()).rev() {
            let change = |&array: &Operand| {
                let inner = loops.get(place + 1).map_or(0, |inner| inner.size as i64 * inner.strides[array]);
                let change = self.scaled(loops[place].strides[array] - inner, array);
                (change != 0)
                    .then(|| format!("{} {}= {}", letter(array), if change < 0 { '-' } else { '+' }, change.abs()))
            };
            let changes = separated(arrays.iter().filter_map(change), "; ");
            if !changes.is_empty() {
                self.line(changes, Role::Move(place));
            }
            self.depth -= 1;
        }
    }

    /// Sets each offset from the number of the output, `k`, and that of its element, `i`.
    fn divide(&mut self) {
        let repartition = &self.scene.plan.repartition;
        for array in self.arrays() {
            let terms = [(false, "k"), (true, "i")].into_iter().flat_map(|(reduced, flat)| {
                let side = &repartition.loops[repartition.side(reduced)];
                side.iter().enumerate().map(move |(place, each)| (side, place, each, flat))
            });
            let term = |(side, place, each, flat): (&[Loop], usize, &Loop, &str)| {
                let (below, stride) = (
                    side[place + 1..].iter().map(|inner| inner.size).product::<u64>(),
                    self.scaled(each.strides[array], array),
                );
                let when = |applies: bool, text: String| if applies { text } else { String::new() };
                let steps = [
                    when(below > 1, format!(" // {below}")),
                    when(place > 0, format!(" % {}", each.size)),
                    when(stride != 1, format!(" * {stride}")),
                ];
                (stride != 0 && each.size > 1).then(|| format!("{flat}{}", steps.concat()))
            };
            let terms: Vec<_> = terms.filter_map(term).collect();
            let origin = Some(self.origin(array)).filter(|&origin| origin != 0 || terms.is_empty());
            self.line(
                format!(
                    "{} = {}",
                    letter(array),
                    separated(origin.map(|it| it.to_string()).into_iter().chain(terms), " + ")
                ),
                Role::Other,
            );
        }
        self.element();
    }

    fn divisions(&mut self) {
        let job = &self.scene.plan.job;
        self.open(format!("for k in range({}):", job.outputs), Role::Other);
        if job.destination().is_none() {
            self.open(format!("for i in range({}):", job.depth), Role::Other);
        }
        self.divide();
    }

    /// Four cursors go side by side: on four outputs, or on four quarters of one run.
    fn cursors(&mut self, method: &OdometerMethod) {
        let (job, has) = (&self.scene.plan.job, |shape| method.kernels().any(|kernel| kernel.value.shape == shape));
        let shares_elements = self.scene.plan.repartition.side(false).is_empty();
        let each = if shares_elements { job.depth / method.shared } else { 1 };
        let ends = (0..method.threads.value).map(|thread| method.share(thread).end * each);
        self.line(format!("shares = [{}]", listed([0].into_iter().chain(ends))), Role::Other);
        self.open(format!("for t in range({}):", method.threads.value), Role::Other);
        if shares_elements {
            self.line("k, start, count = 0, shares[t], shares[t + 1] - shares[t]".into(), Role::Other);
            return self.quarters();
        }
        let whole =
            if has(KernelShape::Block4) { "shares[t + 1] - (shares[t + 1] - shares[t]) % 4" } else { "shares[t]" };
        self.line(format!("rest = {whole}"), Role::Other);
        if has(KernelShape::Block4) {
            self.open("for first in range(shares[t], rest, 4):".into(), Role::Other);
            self.open(format!("for i in range({}):", job.depth), Role::Other);
            self.open("for k in range(first, first + 4):".into(), Role::Other);
            self.divide();
        }
        if method.single_kernel.is_some() {
            self.depth = 1;
            self.open("for k in range(rest, shares[t + 1]):".into(), Role::Other);
            if has(KernelShape::Merge4) {
                self.line(format!("start, count = 0, {}", job.depth), Role::Other);
                return self.quarters();
            }
            self.open(format!("for i in range({}):", job.depth), Role::Other);
            self.divide();
        }
    }

    fn quarters(&mut self) {
        self.open("for n in range(count):".into(), Role::Other);
        self.line("i = start + (n % 4 * (count // 4) + n // 4 if n < count - count % 4 else n)".into(), Role::Other);
        self.divide();
    }

    /// With the buffers before it and an assert after it. `None` if they are too long for a loop.
    pub fn program(&self) -> Option<String> {
        let (scene, job) = (self.scene, &self.scene.plan.job);
        let usable = |dtype| {
            if matches!(dtype, DType::F16 | DType::BF16 | DType::U64 | DType::Bool) { DType::F32 } else { dtype }
        };
        let subject = Subject { dtype: usable(scene.subject.dtype), ..scene.subject.clone() };
        let (mut lines, mut views) = (Vec::new(), Vec::new());
        for ((name, input), view) in ["x", "y"].into_iter().zip(Operand::INPUTS).zip(job.inputs()) {
            let (length, dtype) = (view.buffer_length(), type_in(Library::NumPy, subject.dtype));
            let values = || (0..length as i64).map(|offset| scene.input_at(input, offset));
            let counts = subject.fill == Fill::Counting
                && values().take(MOST_LISTED).zip(0..).all(|(value, at)| value.to_f64() == f64::from(at));
            lines.push(match () {
                () if counts => format!("{name} = np.arange({length}, dtype={dtype})"),
                () if length <= MOST_LISTED as u64 && values().all(|value| value.to_f64().is_finite()) => {
                    format!("{name} = np.array([{}], {dtype})", listed(values()))
                }
                _ => format!("{name} = np.random.randint(100, size={length}).astype({dtype})"),
            });
            let bytes = tuple(view.strides().iter().map(|stride| stride * subject.dtype.size() as i64));
            views.push(format!("as_strided({name}[{}:], {}, {bytes})", view.offset(), tuple(view.shape())));
        }
        let (length, is_least) = (job.result_length(), matches!(self.op(), Some(Op::Min | Op::ArgMin)));
        let extremes = format!("np.full({length}, {}np.inf)", if is_least { "" } else { "-" });
        lines.extend(match self.op() {
            Some(Op::Max | Op::Min) => vec![format!("out = {extremes}")],
            Some(Op::ArgMax | Op::ArgMin) => {
                vec![format!("best = {extremes}"), format!("out = np.zeros({length}, int)")]
            }
            None if job.op().is_some() => {
                vec![format!("out = np.zeros({length})  # a sum stands in for {}", job.name())]
            }
            _ => vec![format!("out = np.zeros({length})")],
        });
        lines.extend(self.lines.iter().map(|(depth, code, _)| format!("{}{code}", "    ".repeat(*depth))));
        lines.extend(self.assert(&subject, &views));
        let fits = job.inputs().map(|view| view.buffer_length()).chain([length]).all(|length| length <= LONGEST);
        fits.then(|| lines.join("\n"))
    }

    fn assert(&self, subject: &Subject, views: &[String]) -> Option<String> {
        // The loop's integers have 64 bits, where the library's would wrap.
        let made =
            match views {
                [x, y] => subject.zip.op.operator().map_or(format!("np.{}({x}, {y})", subject.zip.op), |sign| {
                    format!("({x}.astype(float) {sign} {y})")
                }),
                _ => views[0].clone(),
            };
        let (got, wanted) = match self.scene.plan.job.destination() {
            Some(to) => {
                let bytes = tuple(to.view.strides().iter().map(|stride| 8 * stride));
                (format!("as_strided(out[{}:], {}, {bytes})", to.view.offset(), tuple(to.view.shape())), made)
            }
            None => (
                "out".into(),
                format!(
                    "np.ravel({})",
                    reduction_call(subject, &made, Library::NumPy).filter(|_| self.op().is_some())?
                ),
            ),
        };
        Some(format!("assert np.allclose({got}, {wanted})"))
    }
}

/// Past the alphabet's end, loops are numbered.
pub fn counter(loops: &[Loop], place: usize) -> String {
    let letter = loop_letter(loops, place).to_string();
    let is_free = letter.chars().all(|it| it.is_ascii_alphanumeric()) && !["v", "x", "y"].contains(&letter.as_str());
    let is_first = (0..place).all(|earlier| loop_letter(loops, earlier) != letter);
    if is_free && is_first { letter } else { format!("i{place}") }
}
