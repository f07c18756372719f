//! Reads a program one statement at a time.

use std::sync::Arc;

use super::buffer::Source;
use super::effects::assume_the_worst;
use super::evaluator::Evaluator;
use super::library::Library;
use super::program::{Array, ArrayId, Made, Outcome, Place, Program, Statement, Traits};
use super::routine::{Machine, Run, Stepper};
use super::scope::Scope;
use super::stop::{Cause, Reading, Stop};
use super::syntax::{
    Atom, Clause, Import, Line, Listing, Mistake, Node, Parsed, Trailer, parse, parse_blocks, parse_statement,
};
use super::value::Value;
use super::{checks, running};
use crate::error::{ErrorCode, Result, quoted};
use crate::layout::{MAX_COUNT, View};
use crate::ops::DType;

pub const LONGEST_CODE: usize = 1 << 16;
pub const MOST_LINES: usize = 2000;
/// Blocks that leave their lines to be read as if they stood alone.
const PLAIN_BLOCKS: [&str; 3] = ["with torch.no_grad():", "with torch.inference_mode():", "if __name__ == "];
const BLOCKS: [&str; 12] =
    ["for", "while", "if", "elif", "else", "def", "class", "with", "try", "except", "finally", "async"];

#[derive(Default)]
struct Reader {
    program: Program,
    scope: Scope,
    /// What the statement in hand has run and compared.
    run: Option<Arc<Run>>,
    compared: Option<[ArrayId; 2]>,
}

impl Program {
    /// Fails only past the limits. Whatever is wrong with a line is in its statement.
    pub fn read(text: &str) -> Result<Self> {
        Self::read_on(text, &mut Stepper::quick())
    }

    /// The machine runs its loops.
    pub fn read_on(text: &str, machine: &mut dyn Machine) -> Result<Self> {
        check_size(text)?;
        let (Listing { code, lines }, mut reader) = (Listing::new(text), Reader::default());
        let mut rest = lines.as_slice();
        while let Some(first) = rest.first() {
            let (own, after) = rest.split_at(block_length(&code, rest));
            let (last, made) = (&own[own.len() - 1], reader.program.arrays.len());
            let (lines, span) = (first.numbers.start..last.numbers.end, first.span.start..last.span.end);
            let outcome =
                reader.any_statement(&code, own, machine).unwrap_or_else(|stop| Outcome::Stopped(stop.at(&first.span)));
            rest = after;
            if let Outcome::Stopped(stop) = &outcome {
                check_depth(stop, stop.line.unwrap_or(lines.start))?;
                if stop.raises() {
                    rest = &[];
                } else {
                    assume_the_worst(&code[span.clone()], lines.start, &mut reader.scope);
                }
            }
            let made = made..reader.program.arrays.len();
            reader.program.statements.push(Statement {
                is_assert: first_word(&code[span.clone()]) == "assert",
                lines,
                span,
                made,
                outcome,
                run: reader.run.take(),
                compared: reader.compared.take(),
            });
        }
        let Reader { mut program, scope, .. } = reader;
        let array =
            |name: &str| if let Ok(Value::Array(array)) = scope.get(name) { Some((name.into(), array)) } else { None };
        program.names = scope.names().filter_map(array).collect();
        Ok(program)
    }
}

fn check_size(text: &str) -> Result<()> {
    let message = match text.len() {
        ..=LONGEST_CODE => match text.lines().count().max(text.matches('\r').count()) {
            ..=MOST_LINES => return Ok(()),
            lines => format!("the code has {lines} lines; the limit is {MOST_LINES}"),
        },
        bytes => format!("the code has {bytes} bytes; the limit is 64 KB ({LONGEST_CODE})"),
    };
    Err(ErrorCode::TooLarge.because(message))
}

fn check_depth(stop: &Stop, line: usize) -> Result<()> {
    if *stop.cause == Cause::Syntax && stop.error.code() == ErrorCode::TooLarge {
        return Err(ErrorCode::TooLarge.because(format!("line {line} is nested deeper than the limit of 32")));
    }
    Ok(())
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
}

fn block_keyword(text: &str) -> Option<&str> {
    Some(first_word(text)).filter(|word| BLOCKS.contains(word))
}

fn is_plain_block(text: &str) -> bool {
    text.ends_with(':') && PLAIN_BLOCKS.iter().any(|start| text.starts_with(start))
}

/// The logical lines that the first statement takes.
fn block_length(code: &str, lines: &[Line]) -> usize {
    let (first, text) = (&lines[0], &code[lines[0].span.clone()]);
    let goes_on = |line: &Line| matches!(first_word(&code[line.span.clone()]), "elif" | "else");
    let is_inside =
        |pair: &&[Line]| pair[1].indent > first.indent || pair[1].numbers == pair[0].numbers || goes_on(&pair[1]);
    let has_body = block_keyword(text).is_some() && !is_plain_block(text);
    1 + if has_body { lines.windows(2).take_while(is_inside).count() } else { 0 }
}

fn misspelt(text: &str, Mistake { at, expected }: Mistake) -> Stop {
    let letter = text[at..].chars().next().filter(|letter| *letter != '\n');
    let found = letter.map_or("the end".into(), |letter| quoted(&letter.to_string()));
    let code = if expected.contains("levels") { ErrorCode::TooLarge } else { ErrorCode::ParseError };
    let stop = Stop::from(code.because(format!("expected {expected} but found {found}")));
    Stop { span: at..at + letter.map_or(0, char::len_utf8), ..stop.because(Cause::Syntax) }
}

impl Reader {
    fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator { program: &mut self.program, scope: &self.scope }
    }

    /// What the reading of straight lines skips may still be a routine, as `x[0] = 1` and `a < b` are.
    fn any_statement(&mut self, code: &str, lines: &[Line], machine: &mut dyn Machine) -> Reading<Outcome> {
        let text = &code[lines[0].span.clone()];
        if matches!(first_word(text), "for" | "while" | "if" | "assert") && !is_plain_block(text) {
            return self.routine(code, lines, machine);
        }
        match self.statement(code, &lines[0]) {
            Err(stop)
                if !stop.raises()
                    && *stop.cause == Cause::Other
                    && block_keyword(text).is_none()
                    && text.contains('=')
                    && !lines[0].is_timed =>
            {
                self.routine(code, lines, machine).map_err(|own| if self.run.is_some() { own } else { stop })
            }
            outcome => outcome,
        }
    }

    fn routine(&mut self, code: &str, lines: &[Line], machine: &mut dyn Machine) -> Reading<Outcome> {
        let blocks = parse_blocks(code, lines, 0).map_err(|mistake| {
            let own = lines.iter().rfind(|line| line.span.start <= mistake.at).unwrap_or(&lines[0]);
            Stop { line: Some(own.numbers.start), ..misspelt(&code[..own.span.end], mistake) }
        })?;
        if let Clause::Assert(test) = &blocks[0].clause
            && let Some(comparison) = checks::comparison(test, &mut self.evaluator())?
        {
            self.compared = comparison.arrays();
            return comparison.check(&self.program, machine.fuel()).map(|()| Outcome::Nothing);
        }
        let run = self.run.insert(Arc::new(running::run(code, &blocks, &mut self.program, &mut self.scope, machine)?));
        run.trouble().map_or(Ok(Outcome::Nothing), |(line, stop)| Err(Stop { line: Some(line), ..stop }))
    }

    fn statement(&mut self, code: &str, line: &Line) -> Reading<Outcome> {
        match (&code[line.span.clone()], block_keyword(&code[line.span.clone()])) {
            (text, _) if is_plain_block(text) || text == "pass" => return Ok(Outcome::Nothing),
            (_, Some(keyword)) => {
                return Err(Stop::skip(format!("a block that starts with {keyword} is not read here")));
            }
            _ => {}
        }
        let parsed = parse_statement(code, line.span.clone());
        let (targets, value) = match parsed.map_err(|mistake| misspelt(&code[..line.span.end], mistake))? {
            Parsed::Imports(imports) => return Ok(self.import(imports)),
            Parsed::Assignment(targets, node) if targets.is_empty() => return self.bare_expression(&node),
            _ if line.is_timed => return Err(Stop::skip("%timeit keeps what it assigns to itself")),
            Parsed::Assignment(targets, node) => (targets, self.evaluator().evaluate(&node)?),
            Parsed::Update(target, operator, node) => {
                let mut evaluator = self.evaluator();
                let (old, change) = (evaluator.argument(&target)?, evaluator.argument(&node)?);
                if matches!(old.value, Value::Array(_) | Value::List(_)) {
                    return Err(Stop::skip(format!(
                        "{operator}= changes {} in place, which is not followed here",
                        old.value
                    )));
                }
                (vec![target], evaluator.operate(operator, old, change)?.value)
            }
        };
        targets.iter().try_for_each(|target| self.assign(target, &value).map_err(|stop| stop.at(&target.span)))?;
        Ok(outcome_of(&value))
    }

    fn import(&mut self, imports: Vec<Import<'_>>) -> Outcome {
        for Import { binds, path } in imports {
            match path.strip_suffix(".*") {
                Some(module) => self.scope.everything_from = Some(module.into()),
                None => self.scope.bind(binds, Value::Path(path.into()), &self.program),
            }
        }
        Outcome::Nothing
    }

    fn bare_expression(&mut self, node: &Node<'_>) -> Reading<Outcome> {
        let shown = match (&node.atom, node.trailers.as_slice()) {
            (Atom::Name("print"), [(Trailer::Call(given), _)]) => {
                given.iter().filter(|it| it.keyword.is_none()).collect()
            }
            _ => vec![node],
        };
        let mut values = shown.into_iter().map(|node| self.evaluator().evaluate(node)).collect::<Reading<Vec<_>>>()?;
        values.retain(|value| !matches!(value, Value::Text(_) | Value::None));
        let Some(last) = values.last() else { return Ok(Outcome::Nothing) };
        self.bind("_", last)?;
        Ok(match outcome_of(last) {
            Outcome::Value(_) => Outcome::Value(values.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")),
            arrays => arrays,
        })
    }

    fn bind(&mut self, name: &str, value: &Value) -> Reading<()> {
        self.program.spend(value.weight())?;
        if let (&Value::Array(array), false) = (value, name == "_") {
            self.program.arrays[array].name.get_or_insert_with(|| name.into());
        }
        self.scope.bind(name, value.clone(), &self.program);
        Ok(())
    }

    fn assign(&mut self, target: &Node<'_>, value: &Value) -> Reading<()> {
        match (target.literal(), value.items()) {
            (Some(Atom::Name(name)), _) => self.bind(name, value),
            (Some(Atom::Tuple(targets) | Atom::List(targets)), Some(items)) => {
                if targets.iter().any(|target| matches!(target.atom, Atom::Unary(..))) {
                    return Err(Stop::skip("a starred name is not read here"));
                }
                if targets.len() != items.len() {
                    return Err(Stop::raise(format!("{} values do not fit {} names", items.len(), targets.len())));
                }
                targets.iter().zip(&*items).try_for_each(|(target, item)| self.assign(target, item))
            }
            (Some(_), _) => Err(Stop::skip(format!("unpacking {value} is not read here"))),
            (None, _) => Err(Stop::skip("writing into an array or a list is not followed here")),
        }
    }
}

fn outcome_of(value: &Value) -> Outcome {
    match (value, value.arrays()) {
        (Value::Path(_), _) => Outcome::Nothing,
        (_, arrays) if arrays.is_empty() => Outcome::Value(value.to_string()),
        (_, arrays) => Outcome::Arrays(arrays),
    }
}

/// Follows one expression of views and copies, in which any name stands for `base`. It may mix the libraries'
/// spellings. The program's first array is the base, and those of the steps that worked follow it.
pub fn follow_view(base: &View, dtype: DType, library: Option<Library>, text: &str) -> (Program, Reading<ArrayId>) {
    let mut reader = Reader::default();
    let buffer = reader.program.allocate(dtype, MAX_COUNT + 1, Source::StandIn { low: 0, count: 1 });
    let (traits, place) = (Traits { library, ..Traits::default() }, Place::default());
    let base =
        Array { view: base.clone(), dtype, buffer, traits, made: Made::New, place, name: None, is_scalar: false };
    let followed = reader.program.add(base).and_then(|base| {
        reader.scope.any_name = Some(Value::Array(base));
        let node = parse(text).map_err(|mistake| misspelt(text, mistake))?;
        match reader.evaluator().evaluate(&node)? {
            Value::Array(array) => Ok(array),
            _ => Err(Stop::skip("expected the array, as in x[::2].T").at(&node.span)),
        }
    });
    (reader.program, followed)
}

/// The value of plain arithmetic, such as `512 * 512`.
pub fn whole_number(text: &str) -> Option<i64> {
    Reader::default().evaluator().evaluate(&parse(text).ok()?).ok()?.integer()
}
