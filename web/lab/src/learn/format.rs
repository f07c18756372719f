//! The lesson format, which `docs/teaching.md` describes. Teachers' files hold it, so it is promised.

use stridelab::ErrorCode;
use stridelab::error::{Result, invalid, quoted};

use super::lesson::{Kind, LISTING, Lesson, Part, Setting, at_line, refusal};
use crate::state::State;

pub const LONGEST_LESSON: usize = 1 << 16;
const MARK: &str = "stridelab-lesson";
const FENCE: &str = "```";
const MOST_PARTS: usize = 40;
/// Format 1 has the first seven, and shows any other as text.
const KEYS: [&str; 19] = [
    "show", "reveal", "answer", "controls", "goal", "solution", "solved", "minutes", "hint", "claim", "code", "then",
    "given", "unseen", "start", "result", "without", "near", "why",
];
const KINDS: [(&str, Kind); 6] = [
    ("predict", Kind::Predict),
    ("puzzle", Kind::Puzzle),
    ("play", Kind::Play),
    ("type", Kind::Type),
    ("click", Kind::Click),
    ("code", Kind::Code),
];

fn trimmed(line: &str) -> &str {
    line.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
}

impl Lesson {
    pub fn is_one(text: &str) -> bool {
        trimmed(text).get(..MARK.len()).is_some_and(|start| start.eq_ignore_ascii_case(MARK))
    }

    /// Reads a lesson, and leaves `right` unset.
    pub fn outline(text: &str) -> Result<Self> {
        if text.len() > LONGEST_LESSON {
            return Err(
                ErrorCode::TooLarge.because(format!("the lesson is longer than the limit of {LONGEST_LESSON} bytes"))
            );
        }
        let text = text.replace("\r\n", "\n");
        let mut lines = (1..).zip(text.split(['\n', '\r'])).skip_while(|(_, line)| trimmed(line).is_empty());
        let (number, first) = lines.next().map_or((1, ""), |(number, line)| (number, trimmed(line)));
        let version =
            Self::is_one(first).then(|| ["1", "2"].iter().position(|&it| it == trimmed(&first[MARK.len()..])));
        let Some(version) = version.flatten() else {
            let message =
                format!("expected \"{MARK} 2\", the latest version that this release reads, not {}", quoted(first));
            return Err(refusal(number, message));
        };
        let (mut lesson, mut continues) = (Self { version: version + 1, ..Self::default() }, false);
        while let Some((number, line)) = lines.next() {
            let taken = match trimmed(line) {
                fence if lesson.version > 1 && fence.starts_with(FENCE) => {
                    block(line, &mut lines).map(|code| lesson.take_block(code)).map(|()| false)
                }
                line => lesson.take_line(number, line, continues),
            };
            match (taken.map_err(|error| refusal(number, error)), lesson.parts.last_mut()) {
                (Ok(goes_on), _) => continues = goes_on,
                (Err(error), Some(part)) if lesson.version > 1 => _ = part.mistake.get_or_insert(error.to_string()),
                (Err(error), _) => return Err(error),
            }
        }
        match lesson.parts.len() {
            _ if lesson.title.is_empty() => Err(refusal(number + 1, "there is no title; write one as # Title")),
            1..=MOST_PARTS => Ok(lesson),
            count => Err(refusal(
                number,
                format!("there are {count} parts; write 1 to {MOST_PARTS}, each under a ## heading"),
            )),
        }
    }

    /// A block of code is the value of a setting just above that has none, or else a paragraph.
    fn take_block(&mut self, code: String) {
        let part = self.parts.last_mut().unwrap_or(&mut self.opening);
        match part.settings.last_mut().filter(|setting| setting.value.is_empty() && setting.line > part.line) {
            Some(setting) => setting.value = code,
            None => part.paragraphs.push(format!("{LISTING}{code}")),
        }
    }

    /// Says whether the next line may continue this one.
    fn take_line(&mut self, number: usize, line: &str, continues: bool) -> Result<bool> {
        if let Some(heading) = line.strip_prefix("##") {
            let (kind, prompt) = heading.split_once(':').unwrap_or((heading, ""));
            let (settings, controls) = (self.opening.settings.clone(), self.opening.controls.clone());
            let (kind, prompt) = (kind_named(kind.trim(), self.version), prompt.trim().into());
            let known = kind.clone().unwrap_or_default();
            self.parts.push(Part { kind: known, prompt, settings, controls, line: number, ..Part::default() });
            return kind.map(|_| false);
        }
        if let Some(title) = line.strip_prefix('#').filter(|_| self.title.is_empty()) {
            self.title = title.trim().into();
            return Ok(false);
        }
        let part = self.parts.last_mut().unwrap_or(&mut self.opening);
        let keys = if self.version == 1 { &KEYS[..7] } else { &KEYS };
        let setting = setting_in(line, number, keys);
        self.remarks.extend(remark_on(line, setting.as_ref(), part.kind, keys).map(|remark| at_line(number, remark)));
        match (setting, choice_in(line).filter(|_| part.kind.is_question())) {
            (Some(Setting { key: "controls", value, .. }), _) => {
                let names = value.split([',', ' ']).filter(|name| !name.is_empty());
                part.controls = names.map(str::parse).collect::<Result<_>>()?;
            }
            (Some(setting), _) => part.settings.push(setting),
            (_, Some(choice)) => {
                part.choices.push(label_and_explanation(choice)?);
                return Ok(true);
            }
            _ if line.is_empty() => {}
            _ => {
                match part.choices.last_mut().map(|(_, why)| why).or(part.paragraphs.last_mut()).filter(|_| continues) {
                    Some(text) => text.extend([" ", line]),
                    None => part.paragraphs.push(line.into()),
                }
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn kind_named(name: &str, version: usize) -> Result<Kind> {
    let (kinds, listed) = match version {
        1 => (&KINDS[..3], "Predict:, Puzzle: or Play:"),
        _ => (&KINDS[..], "Predict:, Type:, Click:, Code:, Puzzle: or Play:"),
    };
    let kind = kinds.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, kind)| *kind);
    kind.ok_or_else(|| invalid(format!("a part starts with {listed}, not {}", quoted(name))))
}

/// The lines up to the closing fence, less the indent of the `opening` one.
fn block<'a>(opening: &str, lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<String> {
    let (indent, mut code) = (&opening[..opening.len() - opening.trim_start().len()], Vec::new());
    for (_, line) in lines {
        if trimmed(line) == FENCE {
            return Ok(code.join("\n"));
        }
        code.push(line.strip_prefix(indent).unwrap_or(line).trim_end().replace('\u{a0}', " "));
    }
    Err(invalid(format!("this block of code has no {FENCE} to end it")))
}

fn setting_in(text: &str, line: usize, keys: &[&'static str]) -> Option<Setting> {
    let (key, value) = text.split_once(':')?;
    let key = *keys.iter().find(|known| known.eq_ignore_ascii_case(key.trim()))?;
    Some(Setting { key, value: value.trim().into(), line })
}

fn choice_in(line: &str) -> Option<&str> {
    line.strip_prefix(['-', '–', '•']).filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim)
}

/// A colon within code, within brackets or within one word, as in `x[:, 1]` or `4:1`, belongs to the label.
fn label_and_explanation(choice: &str) -> Result<(String, String)> {
    let is_closed = |label: &str| {
        let count = |letters: &[char]| label.matches(letters).count();
        count(&['`']) % 2 == 0 && count(&['(', '[', '{']) <= count(&[')', ']', '}'])
    };
    let colons = || choice.match_indices(':').map(|(at, _)| at);
    let after_one_word = choice.find(char::is_whitespace).and_then(|space| space.checked_sub(1));
    let colon = (colons().find(|&at| Some(at) == after_one_word && is_closed(&choice[..at])))
        .or_else(|| colons().find(|&at| is_closed(&choice[..at])))
        .or_else(|| colons().next())
        .ok_or_else(|| ErrorCode::ParseError.because("a choice is written as - label: explanation"))?;
    Ok((choice[..colon].trim().into(), choice[colon + 1..].trim().into()))
}

/// What is likely to be wrong with a line that can be read all the same.
fn remark_on(line: &str, setting: Option<&Setting>, kind: Kind, keys: &[&str]) -> Option<String> {
    if let Some(setting) = setting {
        let has_keys = ["show", "reveal"].contains(&setting.key) || (setting.key == "solution" && kind != Kind::Code);
        let unknown = State::unknown_keys(&setting.keys()).into_iter().next().filter(|_| has_keys)?;
        return Some(format!("{} is no key of the address, so it is ignored", quoted(&unknown)));
    }
    if line.starts_with('#') {
        return Some("a lesson has one # title, so this line is shown as text; a part starts with ##".into());
    }
    let (word, value) = line.split_once(':').filter(|_| !kind.is_question() || choice_in(line).is_none())?;
    let (word, is_keys) = (word.trim().to_lowercase(), !value.trim().contains(' ') && value.contains('='));
    let distance = |key: &&str| if word.len() > 16 { usize::MAX } else { strsim::damerau_levenshtein(key, &word) };
    let meant = keys.iter().copied().min_by_key(distance).filter(|key| distance(key) <= if is_keys { 3 } else { 1 })?;
    Some(format!("{} is no setting, so this line is shown as text; it looks like {meant}", quoted(&word)))
}
