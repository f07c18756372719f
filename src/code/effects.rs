//! What a skipped statement may have bound or changed. It goes by words, since the statement may not even parse.

use std::collections::BTreeSet;

use super::scope::Scope;
use super::value::Value;

/// Calls of NumPy and of lists that change what they are given. PyTorch's end in an underscore.
const CHANGES: &str = "sort partition fill resize put itemset setflags setfield byteswap shuffle copyto place putmask \
    fill_diagonal put_along_axis at nan_to_num backward append extend insert pop remove reverse clear";
/// Modules whose other functions leave their arguments alone.
const CAREFUL_MODULES: [&str; 6] = ["numpy", "torch", "einops", "math", "builtins", "matplotlib"];
const HARMLESS: &str = "if elif while in not and or assert return type id str repr sum round sorted zip enumerate \
    isinstance display divmod";
/// After these words, any name may be bound.
const BINDERS: &str = "for with import del global nonlocal except";

struct Word<'a> {
    text: &'a str,
    /// The name that its chain of attributes starts with, unless that starts with a bracket.
    root: Option<&'a str>,
    is_attribute: bool,
    after: &'a str,
    /// Whether it stands in the target of an assignment.
    is_target: bool,
    is_bracketed: bool,
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

fn words(code: &str) -> Vec<Word<'_>> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut words, mut depth, mut line_start, mut at) = (Vec::<Word<'_>>::new(), 0, 0, 0);
    while let Some(letter) = code[at..].chars().next() {
        let (before, rest) = code.split_at(at);
        let length = rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len());
        at += length.max(letter.len_utf8());
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            '\n' | ';' if depth <= 0 => line_start = words.len(),
            '=' if depth <= 0 && !before.ends_with(['=', '!']) && !rest.starts_with("==") => {
                words[line_start..].iter_mut().for_each(|word| word.is_target = true);
                line_start = words.len();
            }
            _ if length > 0 => {
                let (text, is_attribute) = (&rest[..length], before.ends_with('.'));
                let follows_a_name = before.strip_suffix('.').is_some_and(|before| before.ends_with(is_letter));
                let root = if is_attribute {
                    words.last().filter(|_| follows_a_name).and_then(|it| it.root)
                } else {
                    Some(text)
                };
                let after = rest[length..].trim_start_matches(' ');
                words.push(Word { text, root, is_attribute, after, is_target: false, is_bracketed: depth > 0 });
            }
            _ => {}
        }
    }
    words
}

impl Word<'_> {
    /// `x[0] = 1`, `x.shape = 3, 4` and `x += 1` all change what `x` was.
    fn is_written_into(&self) -> bool {
        self.is_target && !self.is_bracketed && !self.after.starts_with(['=', ',', ':'])
    }

    fn may_change_its_arguments(&self, scope: &Scope) -> bool {
        if !self.after.starts_with('(') {
            return matches!(self.text, "out" | "inplace" | "overwrite_input")
                && self.is_bracketed
                && self.after.starts_with('=');
        }
        let is_known = match self.root.map(|root| scope.get(root)) {
            Some(Ok(Value::Path(path))) => CAREFUL_MODULES.contains(&path.split('.').next().unwrap_or_default()),
            Some(Ok(_)) | None => true,
            Some(Err(_)) => !self.is_attribute && is_among(HARMLESS, self.text),
        };
        !is_known || self.text.ends_with('_') || is_among(CHANGES, self.text)
    }
}

/// Makes unknown every name that this code binds, and all that it might change.
pub fn assume_the_worst(code: &str, line: usize, scope: &mut Scope) {
    let words = words(code);
    let names: BTreeSet<&str> = words.iter().filter(|word| !word.is_attribute).map(|word| word.text).collect();
    let reach = scope.reach(names.iter().copied());
    if let [keyword, name, ..] = words.as_slice()
        && matches!(keyword.text, "def" | "class")
    {
        return scope.forget(name.text, line, reach);
    }
    let changed: Vec<&str> = if words.iter().any(|word| word.may_change_its_arguments(scope)) {
        names.iter().copied().collect()
    } else if code.contains('\n') && words.iter().any(Word::is_written_into) {
        // In a block, the name that is written into may be a view that the block has made.
        names.iter().copied().collect()
    } else {
        words.iter().filter(|word| word.is_written_into() && !word.is_attribute).map(|word| word.text).collect()
    };
    scope.spoil(&changed, line);
    let mut is_binding = false;
    for word in words.iter().filter(|word| !word.is_attribute) {
        let is_assigned =
            word.is_target && !word.after.starts_with(['[', '.']) && (!word.is_bracketed || changed.is_empty());
        let is_keyword = is_among(BINDERS, word.text) || matches!(word.text, "as" | "in" | "def" | "class");
        if is_keyword {
            is_binding = !matches!(word.text, "in" | "with" | "except");
        } else if is_assigned || is_binding || word.after.starts_with(":=") {
            scope.forget(word.text, line, reach.clone());
        }
        is_binding &= !word.after.starts_with([':', '\n']);
    }
    // What follows would make arrays of another type, or in another place.
    if words.iter().any(|word| word.text.starts_with("set_default_")) {
        names.into_iter().for_each(|name| scope.forget(name, line, BTreeSet::new()));
    }
}
