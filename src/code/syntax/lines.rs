//! Finds the statements among prompts, comments and printed output.

use std::ops::Range;

use super::statement::{Parsed, parse_statement};

/// A logical line, which brackets may carry over several lines of the text.
#[derive(Clone, Debug)]
pub struct Line {
    /// Counted from 1.
    pub numbers: Range<usize>,
    pub span: Range<usize>,
    /// From the end of any prompt.
    pub indent: usize,
    /// `%timeit` keeps what it assigns to itself.
    pub is_timed: bool,
}

pub struct Listing {
    /// The text with all but its code blanked out. Every byte keeps its place.
    pub code: String,
    pub lines: Vec<Line>,
}

/// A line of the text.
struct Row {
    span: Range<usize>,
    prompt: usize,
    is_timed: bool,
    /// The brackets that it opens, less those that it closes.
    opens: i32,
    /// Whether a backslash or an open string carries it on.
    carries: bool,
    semicolons: Vec<usize>,
}

#[derive(Default)]
struct Scanner {
    code: String,
    rows: Vec<Row>,
    depth: i32,
    quote: Option<&'static str>,
    /// Where the statement in hand starts.
    start: usize,
}

impl Listing {
    pub fn new(text: &str) -> Self {
        let text = typed_plainly(text);
        let is_session = text.lines().any(|line| first_prompt(line).is_some());
        let (mut scanner, mut is_output) = (Scanner::default(), false);
        for row in text.split_inclusive('\n') {
            let prompt = first_prompt(row).or_else(|| further_prompt(row).filter(|_| is_session && !is_output));
            if first_prompt(row).is_some() {
                (scanner.depth, scanner.quote, is_output) = (0, None, false);
            } else if is_session && prompt.is_none() && !is_output && scanner.is_between_statements() {
                is_output = scanner.has_printed() || ["Out[", "Traceback", "---"].iter().any(|s| row.starts_with(s));
            }
            scanner.scan(row, if is_output { row.len() } else { prompt.unwrap_or(0) });
        }
        Self { lines: scanner.lines(), code: scanner.code }
    }
}

/// Undoes what web pages and word processors do to code, in as many bytes.
fn typed_plainly(text: &str) -> String {
    let pairs =
        [('−', "  -"), ('–', "  -"), ('‘', "  '"), ('’', "'  "), ('“', "  \""), ('”', "\"  "), ('\u{a0}', "  ")];
    let text = pairs.iter().fold(text.to_owned(), |text, (from, to)| text.replace(*from, to));
    text.replace(['\u{feff}', '\u{200b}'], "   ").replace("\r\n", " \n").replace('\r', "\n")
}

/// The length of a prompt that starts a statement.
fn first_prompt(row: &str) -> Option<usize> {
    let text = row.trim_start();
    let numbered =
        || text.strip_prefix("In [")?.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').strip_prefix("]:");
    let rest = [">>>", "(Pdb)", "ipdb>"].iter().find_map(|prompt| text.strip_prefix(prompt)).or_else(numbered)?;
    Some(row.len() - rest.len())
}

fn further_prompt(row: &str) -> Option<usize> {
    let rest = row.trim_start().strip_prefix("...")?;
    Some(row.len() - rest.strip_prefix(':').unwrap_or(rest).len())
}

/// The length of what a notebook or Markdown puts before the code: all of the row, but for a timer with its options.
fn magic(row: &str) -> usize {
    let text = row.trim_start();
    let Some(mut rest) = text.strip_prefix("%timeit ").or(text.strip_prefix("%time ")) else {
        return if text.starts_with(['%', '!']) || text.starts_with("```") { row.len() } else { 0 };
    };
    while let Some(option) = ["-n", "-r", "-p", "-o", "-q"].iter().find_map(|it| rest.trim_start().strip_prefix(it)) {
        rest = option.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ' ');
    }
    row.len() - rest.len()
}

impl Scanner {
    fn is_between_statements(&self) -> bool {
        self.depth <= 0 && self.rows.last().is_none_or(|row| !row.carries)
    }

    /// An assignment or an import prints nothing, so what follows it is code.
    fn has_printed(&self) -> bool {
        let start = self.code.len() - self.code[self.start..].trim_start().len();
        match parse_statement(&self.code, start..self.code.len()) {
            Ok(Parsed::Assignment(targets, _)) => targets.is_empty(),
            Ok(_) => false,
            Err(_) => start < self.code.len(),
        }
    }

    fn blank(&mut self, bytes: usize) {
        self.code.extend(std::iter::repeat_n(' ', bytes));
    }

    fn scan(&mut self, whole: &str, prompt: usize) {
        let (start, row) = (self.code.len(), whole.trim_end_matches('\n'));
        let (prompt, depth, mut semicolons) = (prompt.min(row.len()), self.depth, Vec::new());
        let mut rest = &row[prompt..];
        let is_timed = rest.trim_start().starts_with("%timeit");
        if self.is_between_statements() {
            rest = &rest[magic(rest)..];
            self.start = if rest.trim().is_empty() && prompt == 0 { self.start } else { start };
        }
        self.blank(row.len() - rest.len());
        while let Some(letter) = rest.chars().next() {
            let is_comment = letter == '#' && self.quote.is_none();
            if is_comment || rest.trim_end() == "\\" {
                break;
            }
            if letter == ';' && self.quote.is_none() && self.depth <= 0 {
                semicolons.push(self.code.len());
            }
            let (token, after) = rest.split_at(self.take(rest, letter));
            self.code.push_str(token);
            rest = after;
        }
        self.blank(rest.len());
        self.quote = self.quote.filter(|mark| mark.len() == 3);
        let carries = self.quote.is_some() || rest.starts_with('\\');
        let (span, opens) = (start..self.code.len(), self.depth - depth);
        self.rows.push(Row { span, prompt, is_timed, opens, carries, semicolons });
        self.code.push_str(&whole[row.len()..]);
    }

    /// Follows quotes and brackets, and gives the length of what comes next.
    fn take(&mut self, rest: &str, letter: char) -> usize {
        match (self.quote, letter) {
            (Some(_), '\\') => return rest.chars().take(2).map(char::len_utf8).sum(),
            (Some(mark), _) if rest.starts_with(mark) => {
                self.quote = None;
                return mark.len();
            }
            (None, '"' | '\'') => {
                self.quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|mark| rest.starts_with(mark));
                return self.quote.map_or(1, str::len);
            }
            (None, '(' | '[' | '{') => self.depth += 1,
            (None, ')' | ']' | '}') => self.depth -= 1,
            _ => {}
        }
        letter.len_utf8()
    }

    fn lines(&self) -> Vec<Line> {
        let (mut lines, mut first) = (Vec::new(), 0);
        while let Some(row) = self.rows.get(first) {
            let mut depth = 0;
            let closes = |row: &Row| {
                depth += row.opens;
                depth <= 0 && !row.carries
            };
            // A bracket that is never closed is a line half typed, which must not swallow the rest.
            let last = first + self.rows[first..].iter().position(closes).unwrap_or(0);
            let ends =
                self.rows[first..=last].iter().flat_map(|row| &row.semicolons).chain([&self.rows[last].span.end]);
            let text = &self.code[row.span.start + row.prompt..row.span.end];
            let (indent, mut start) = (text.len() - text.trim_start().len(), row.span.start);
            for &end in ends {
                let text = &self.code[start..end];
                let span = end - text.trim_start().len()..start + text.trim_end().len();
                let line = Line { numbers: first + 1..last + 2, span, indent, is_timed: row.is_timed };
                lines.extend(Some(line).filter(|line| !line.span.is_empty()));
                start = end + 1;
            }
            first = last + 1;
        }
        lines
    }
}
