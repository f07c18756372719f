//! Finds a shape, strides and a type in what a library printed. Labels count first, and then the order of things.

use winnow::Parser;
use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, delimited, not, opt, peek, preceded, repeat, separated, terminated};
use winnow::token::{any, one_of, take_while};

use super::pasted::{Paste, PasteReading, PastedLayout};
use crate::code::Library;
use crate::code::dtypes;
use crate::code::{unreadable, whole_number};
use crate::error::{ErrorCode, Result, quoted};
use crate::layout::{MAX_COUNT, Order, View, dense_strides};
use crate::ops::DType;

/// The words that may stand beside a shape and strides that have no label.
const BESIDE_LISTS: &str =
    "torch np numpy size dtype true false stride strides offset storage_offset itemsize order c f cpu cuda";

#[derive(Debug)]
enum Token<'a> {
    /// Between brackets, or joined by × signs.
    Numbers(Vec<&'a str>),
    Number(&'a str),
    /// A NumPy type code in quotes, such as `'<f4'`.
    Code(&'a str),
    Word(&'a str),
    Mark(char),
}

/// CuTe marks the numbers that it knows at compile time with an underscore, and Python 2 long ones with an L.
fn number<'a>(input: &mut &'a str) -> winnow::Result<&'a str> {
    let digits = (opt('-'), digit1, repeat::<_, _, (), _, _>(0.., ('_', digit1)), opt(('.', digit1))).take();
    delimited((multispace0, opt('_')), digits, opt('L')).parse_next(input)
}

fn token<'a>(input: &mut &'a str) -> winnow::Result<Token<'a>> {
    // Beside other sizes, 512*512 is one size.
    let reckoned = (number, repeat::<_, _, (), _, _>(1.., (multispace0, alt(("**", "*")), number))).take();
    let item = terminated(alt((reckoned, number)), (multispace0, opt(one_of([',', ';']))));
    let listed = repeat(0.., item).verify(|all: &Vec<&str>| all.len() != 1 || !all[0].contains('*'));
    let bracketed = delimited(one_of(['(', '[']), listed, (multispace0, one_of([')', ']'])));
    let product = separated(2.., number, (multispace0, one_of(['x', 'X', '×', '*'])));
    let letters = || take_while(1.., |letter: char| letter.is_alphanumeric() || letter == '_');
    let code = delimited(one_of(['\'', '"']), (one_of(['<', '>', '|', '=']), letters()).take(), one_of(['\'', '"']));
    let bare_code = (one_of(['<', '>', '|']), one_of(['f', 'i', 'u', 'b']), one_of(['1', '2', '4', '8'])).take();
    let code = alt((code, bare_code));
    let alone = terminated(number, peek(not(one_of(char::is_alphabetic))));
    let tokens =
        (bracketed.map(Token::Numbers), product.map(Token::Numbers), alone.map(Token::Number), code.map(Token::Code));
    preceded(multispace0, alt((alt(tokens), letters().map(Token::Word), any.map(Token::Mark)))).parse_next(input)
}

fn whole(text: &str) -> Result<i64> {
    if text.contains('.') {
        return Err(unreadable(format!("{} is not a whole number", quoted(text))));
    }
    let number = if text.contains('*') { whole_number(text) } else { text.replace('_', "").parse().ok() };
    let within = number.filter(|number: &i64| number.unsigned_abs() <= MAX_COUNT);
    within.ok_or_else(|| ErrorCode::TooLarge.because(format!("{} is above the limit of 2^53", quoted(text))))
}

fn wholes(texts: &[&str]) -> Result<Vec<i64>> {
    texts.iter().map(|text| whole(text)).collect()
}

#[derive(Default)]
struct Found {
    shape: Option<Vec<i64>>,
    strides: Option<Vec<i64>>,
    offset: Option<i64>,
    item_size: Option<i64>,
    dtype: Option<DType>,
    order: Option<Order>,
    counts_elements: bool,
}

/// CuTe's `shape:strides`, wherever it stands among pointers and names.
pub fn cute_layout(text: &str) -> Option<&str> {
    /// The length of the brackets that open here and hold only numbers.
    fn bracketed(letters: impl Iterator<Item = char>) -> Option<usize> {
        let mut depth = 0i32;
        let mut letters = letters.take_while(|letter| letter.is_ascii_digit() || "_-,() ".contains(*letter));
        let closes = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0
        };
        letters.position(closes).map(|last| last + 1)
    }
    let colon = text.find("):(").filter(|&at| !text[at + 1..].contains("):("))? + 1;
    Some(&text[colon - bracketed(text[..colon].chars().rev())?..colon + 1 + bracketed(text[colon + 1..].chars())?])
}

fn tokens_of(mut text: &str) -> Vec<Token<'_>> {
    std::iter::from_fn(|| token(&mut text).ok()).collect()
}

/// `output` has no prompts, and `commands` printed it. `context` is the whole paste in lower case.
pub fn read(output: &str, commands: &str, context: &str, chosen: Option<PasteReading>) -> Result<Paste> {
    let tokens = tokens_of(output);
    let mentions = |hints: &[&str]| hints.iter().any(|hint| context.contains(hint));
    let in_pytorch = mentions(&["torch.", ".stride()", ".sizes()"]) || (mentions(&["torch"]) && !mentions(&["numpy"]));
    let in_julia = mentions(&["julia", "matrix{", "array{", "vector{"]);
    let mut found = Found {
        counts_elements: in_pytorch || in_julia || mentions(&["layout=", "datatype:", "rank:"]),
        order: (in_julia || mentions(&["order: f", "order='f'", "'fortran_order': true"])).then_some(Order::F),
        ..Found::default()
    };
    found.take_type(&tokens)?;
    found.take_labelled(&tokens)?;
    if found.shape.is_none() {
        found.take_in_order(&cute_layout(output).map_or(tokens, tokens_of), output, commands)?;
    }
    let library = if in_pytorch { Some(Library::PyTorch) } else { (!found.counts_elements).then_some(Library::NumPy) };
    let (layout, readings) = found.settle(chosen)?;
    Ok(Paste { layout, values: None, library, readings })
}

impl Found {
    fn take_type(&mut self, tokens: &[Token<'_>]) -> Result<()> {
        for token in tokens {
            let dtype = match *token {
                Token::Code(code) => Some(dtypes::numpy_code(code)?.0),
                Token::Word(word) => {
                    // The short names are Rust's and Stridelab's, which count elements.
                    self.counts_elements |= word != "bool" && word.parse::<DType>().is_ok();
                    dtypes::named(word).transpose()?
                }
                _ => None,
            };
            self.dtype = self.dtype.or(dtype);
        }
        Ok(())
    }

    fn take_labelled(&mut self, tokens: &[Token<'_>]) -> Result<()> {
        let mut unlabelled = None;
        for (place, token) in tokens.iter().enumerate() {
            let Token::Word(label) = token else { continue };
            let after = &tokens[place + 1..];
            let is_filler = |at: &usize| match after[*at..] {
                [Token::Mark('\'' | '"' | ':' | '=' | '(' | '.') | Token::Word("torch" | "Size"), ..] => true,
                // The empty brackets of `stride() = …`.
                [Token::Numbers(ref none), Token::Mark(':' | '='), ..] => none.is_empty(),
                _ => false,
            };
            let after = &after[(0..after.len().min(8)).take_while(is_filler).count()..];
            let value = || leading_numbers(after).map(|numbers| wholes(&numbers)).transpose();
            let first = |numbers: Option<Vec<i64>>| numbers?.first().copied();
            match label.to_ascii_lowercase().as_str() {
                // torch.Size is no label: its strides follow with none.
                "shape" | "size" | "sizes" | "dims" if *label != "Size" && self.shape.is_none() => {
                    self.shape = value()?;
                    // Strides often follow a labelled shape with no label of their own.
                    let is_between = |token: &&Token<'_>| matches!(token, Token::Mark(')' | ','));
                    if let (Some(Token::Numbers(_)), Some(Token::Numbers(next))) =
                        (after.first(), after.iter().skip(1).find(|it| !is_between(it)))
                    {
                        unlabelled = Some(wholes(next)?);
                    }
                }
                "strides" | "stride" => match (&self.strides, value()?) {
                    (Some(first), Some(other)) if *first != other => {
                        return Err(unreadable("there are two lists of strides here; paste one array at a time"));
                    }
                    (_, found) => self.strides = self.strides.take().or(found),
                },
                "offset" | "storage_offset" | "start_offset" if self.offset.is_none() => self.offset = first(value()?),
                "itemsize" if self.item_size.is_none() => self.item_size = first(value()?),
                _ => {}
            }
        }
        self.strides = self.strides.take().or(unlabelled);
        Ok(())
    }

    fn take_in_order(&mut self, tokens: &[Token<'_>], output: &str, commands: &str) -> Result<()> {
        let has_words = tokens.iter().any(|token| matches!(token, Token::Word(word) if dtypes::named(word).is_none()));
        if let (Some(colon), false) = (tokens.iter().position(|token| matches!(token, Token::Mark(':'))), has_words) {
            // CuTe's nested modes are taken as one axis after another.
            (self.shape, self.strides) = (Some(all_numbers(&tokens[..colon])?), Some(all_numbers(&tokens[colon..])?));
            self.counts_elements = true;
            return Ok(());
        }
        let lists: Vec<_> = (0..tokens.len()).filter(|&place| matches!(tokens[place], Token::Numbers(_))).collect();
        let list = |place: usize| all_numbers(&tokens[place..=place]);
        let has_strays = tokens.iter().any(|token| matches!(token, Token::Mark(mark) if !",;".contains(*mark)));
        let is_table = output.lines().count() > 1
            && output.lines().any(|row| tokens_of(row.trim_end_matches([',', ' '])).len() > 1);
        let odd = lists.last().and_then(|&last| self.not_understood(tokens, last)).unwrap_or_default();
        match *lists {
            [] if !has_words && !has_strays && !is_table && leading_numbers(tokens).is_some() => {
                self.shape = Some(all_numbers(tokens)?)
            }
            [] => {
                let message = format!(
                    "there is no shape in {}; try one such as (3, 4), or what a.shape, a.strides prints",
                    quoted(output)
                );
                return Err(unreadable(message));
            }
            // Julia prints the values under the shape.
            [first, ..] if self.order.is_some() && output.contains('{') => self.shape = Some(list(first)?),
            [_, ..] if !odd.is_empty() => {
                return Err(unreadable(format!(
                    "{} is not understood here, so the numbers beside it are not taken for a layout",
                    quoted(&odd)
                )));
            }
            [_] if self.strides.is_some() || asks_strides_first(commands) => {
                return Err(unreadable("these are strides with no shape; paste the shape too"));
            }
            [only] => self.take_one_list(list(only)?),
            [first, second] => {
                let (shape, strides) = if asks_strides_first(commands) { (second, first) } else { (first, second) };
                (self.shape, self.strides) = (Some(list(shape)?), Some(list(strides)?));
                let after = tokens[second + 1..].iter().find(|token| !matches!(token, Token::Mark(',')));
                if let (Some(Token::Number(offset)), true) = (after, self.counts_elements) {
                    self.offset = self.offset.or(Some(whole(offset)?));
                }
            }
            _ => {
                return Err(unreadable(format!(
                    "there are {} lists here; paste one shape and its strides",
                    lists.len()
                )));
            }
        }
        Ok(())
    }

    /// A word or a loose number that has no place beside lists with no label. An offset may follow the last.
    fn not_understood(&self, tokens: &[Token<'_>], last_list: usize) -> Option<String> {
        tokens.iter().enumerate().find_map(|(place, token)| match *token {
            Token::Word(word)
                if dtypes::named(word).is_some()
                    || BESIDE_LISTS.split(' ').any(|own| own.eq_ignore_ascii_case(word)) =>
            {
                None
            }
            Token::Number(_)
                if place > last_list && (self.counts_elements || self.offset.or(self.item_size).is_some()) =>
            {
                None
            }
            Token::Word(text) | Token::Number(text) => Some(text.into()),
            Token::Mark(mark) if "+*/%@".contains(mark) => Some(mark.into()),
            _ => None,
        })
    }

    /// A shape, unless it is ND4J's shape buffer: rank, sizes, strides, flags, a step, and the code of c or f.
    fn take_one_list(&mut self, numbers: Vec<i64>) {
        match *numbers {
            [rank, ref both @ .., flags, _, 99 | 102]
                if both.len() as i64 == 2 * rank && (flags == 0 || flags >= 2048) =>
            {
                let (shape, strides) = both.split_at(rank as usize);
                (self.shape, self.strides) = (Some(shape.to_vec()), Some(strides.to_vec()));
                (self.dtype, self.counts_elements) = (dtypes::in_nd4j_flags(flags), true);
            }
            _ => self.shape = Some(numbers),
        }
    }

    fn settle(self, chosen: Option<PasteReading>) -> Result<(PastedLayout, Vec<PasteReading>)> {
        let size =
            |&size: &i64| size.try_into().map_err(|_| unreadable(format!("a size cannot be negative, as {size} is")));
        let shape: Vec<u64> = self.shape.iter().flatten().map(size).collect::<Result<_>>()?;
        let known_unit =
            if self.counts_elements { Some(1) } else { self.dtype.map(|dtype| dtype.size() as i64).or(self.item_size) };
        let (guess, mut readings) = (self.strides.is_some() && known_unit.is_none(), Vec::new());
        let strides = match self.strides {
            None => dense_strides(&shape, self.order.unwrap_or(Order::C))?,
            Some(strides) => {
                let divides = |unit: i64| unit > 0 && strides.iter().all(|stride| stride % unit == 0);
                let bytes = |reading: &PasteReading| reading.element().map(|dtype| dtype.size() as i64);
                if guess {
                    readings.extend(PasteReading::ALL.iter().filter(|reading| bytes(reading).is_some_and(divides)));
                    readings.push(PasteReading::Elements);
                }
                let unit = known_unit.or_else(|| bytes(chosen.as_ref().or(readings.first())?)).unwrap_or(1);
                // An axis of size 1 is never stepped along, and NumPy may give it any stride.
                if unit <= 0 || strides.iter().zip(&shape).any(|(stride, &size)| size != 1 && stride % unit != 0) {
                    let message = format!("strides of {strides:?} bytes are not whole elements, of {unit} bytes each");
                    return Err(unreadable(message));
                }
                strides.iter().map(|stride| stride / unit).collect()
            }
        };
        let view = View::new(&shape, &strides, self.offset.unwrap_or(0))?;
        let view = if self.offset.is_some() { view } else { view.at_lowest_offset() };
        view.check_inside(MAX_COUNT + 1)?;
        Ok((PastedLayout { view, dtype: self.dtype, guess }, readings))
    }
}

fn asks_strides_first(commands: &str) -> bool {
    let mut asked = commands
        .lines()
        .filter(|line| !line.contains(" = "))
        .flat_map(|line| line.split(|it: char| !it.is_alphabetic()));
    asked
        .find(|word| ["shape", "size", "stride", "strides"].contains(word))
        .is_some_and(|word| word.starts_with("stride"))
}

/// A list, or loose numbers with nothing but commas between them.
fn leading_numbers<'a>(tokens: &[Token<'a>]) -> Option<Vec<&'a str>> {
    if let Token::Numbers(numbers) = tokens.first()? {
        return Some(numbers.clone());
    }
    let loose = tokens.iter().take_while(|token| matches!(token, Token::Number(_) | Token::Mark(',')));
    let numbers: Vec<_> =
        loose.filter_map(|token| if let Token::Number(text) = token { Some(*text) } else { None }).collect();
    (!numbers.is_empty()).then_some(numbers)
}

fn all_numbers(tokens: &[Token<'_>]) -> Result<Vec<i64>> {
    let texts = tokens.iter().flat_map(|token| match token {
        Token::Numbers(numbers) => numbers.as_slice(),
        Token::Number(number) => std::slice::from_ref(number),
        _ => &[],
    });
    texts.map(|text| whole(text)).collect()
}
