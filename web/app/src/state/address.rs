//! The state as the fragment of an address. These keys and their defaults are promised: published links hold them.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use stridelab::internals::{
    Axes, MAX_COUNT, MAX_RANK, Number, Order, Parameter, Result, dense_strides, invalid, quoted,
};
use stridelab::{Error, ErrorCode, View};

use super::{Axis, Bookmark, HUES, LESSONS, MOST_THREADS, SPEEDS, State, Subject, Tab, WORKGROUP_SIZES};
use crate::draw::format::separated;

const LONGEST_ADDRESS: usize = 1 << 20;
const MOST_COPIES: usize = 256;
const LARGEST: i64 = MAX_COUNT as i64;

/// Reads a whole number, as typed into a field or an address.
pub fn integer(what: &str, text: &str, range: RangeInclusive<i64>) -> Result<i64> {
    let plain = text.trim().replace('−', "-").replace('_', "");
    let digits = plain.strip_prefix(['-', '+']).unwrap_or(&plain);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(invalid(format!("{what} must be a whole number, not {}", quoted(text))));
    }
    let bound = |limit: i64| {
        if limit.abs() == LARGEST { format!("{}2^53", if limit < 0 { "-" } else { "" }) } else { limit.to_string() }
    };
    let (least, most) = (bound(*range.start()), bound(*range.end()));
    let within = plain.parse().ok().filter(|value| range.contains(value));
    within.ok_or_else(|| invalid(format!("{what} must be from {least} to {most}, not {}", quoted(text))))
}

pub fn number(what: &str, text: &str) -> Result<f64> {
    Number::parse(text, stridelab::DType::F64)
        .map(Number::to_f64)
        .map_err(|_| invalid(format!("{what} must be a number, not {}", quoted(text))))
}

struct Keys(Vec<(String, String)>);

impl Keys {
    fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, text)| text.as_str())
    }

    fn read<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.text(key).map(parse).transpose()
    }

    /// A tuple or a list as Python prints it is taken too.
    fn list<T>(&self, key: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<Vec<T>>> {
        self.read(key, |text| {
            let items = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
            items.split_terminator(',').map(|item| parse(item.trim())).collect()
        })
    }

    fn name<T: FromStr<Err = Error>>(&self, key: &str) -> Result<Option<T>> {
        self.read(key, str::parse)
    }

    fn integer(&self, key: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        self.read(key, |text| integer(key, text, range.clone()))
    }

    fn integers(&self, key: &str, least: i64) -> Result<Option<Vec<i64>>> {
        self.list(key, |text| integer(&format!("each number in {key}"), text, least..=LARGEST))
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        self.read(key, |text| number(key, text))
    }

    fn one_of<T: Display + Copy>(&self, key: &str, choices: &[T]) -> Result<Option<T>> {
        self.read(key, |text| {
            let chosen = choices.iter().copied().find(|choice| choice.to_string() == text);
            chosen.ok_or_else(|| invalid(format!("{key} must be one of {}, not {}", joined(choices), quoted(text))))
        })
    }

    fn flag(&self, key: &str) -> Result<bool> {
        match self.text(key) {
            None | Some("0" | "false") => Ok(false),
            Some("" | "1" | "true") => Ok(true),
            Some(other) => Err(invalid(format!("{key} must be 1 or 0, not {}", quoted(other)))),
        }
    }
}

fn joined<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    separated(items, ",")
}

/// Colons and commas stay, so that a view expression can still be read. Brackets go, or chat programs cut the link there.
pub fn escaped(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace("%3A", ":").replace("%2C", ",")
}

/// `shape:strides:offset`.
fn copy_source(text: &str) -> Result<View> {
    let keys = Keys(
        ["shape", "strides", "offset"]
            .into_iter()
            .zip(text.split(':'))
            .map(|(key, part)| (key.into(), part.into()))
            .collect(),
    );
    let shape: Vec<u64> = keys.integers("shape", 0)?.unwrap_or_default().into_iter().map(|size| size as u64).collect();
    let view = View::new(
        &shape,
        &keys.integers("strides", -LARGEST)?.unwrap_or_default(),
        keys.integer("offset", 0..=LARGEST)?.unwrap_or(0),
    )?;
    view.check_inside(view.buffer_length()).map(|()| view)
}

impl State {
    /// Keys that this release does not know are ignored.
    pub fn from_address(fragment: &str) -> Result<Self> {
        if fragment.len() > LONGEST_ADDRESS {
            let message = format!("the address has {} bytes; the limit is {LONGEST_ADDRESS}", fragment.len());
            return Err(ErrorCode::TooLarge.because(message));
        }
        let keys = Keys(form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).into_owned().collect());
        let mut state = Self::default();
        read_subject(&keys, &mut state.subject)?;
        let count = |key| Ok(keys.integer(key, 0..=LARGEST)?.map(|count| count.min(i32::MAX.into()) as usize));
        let walk = &mut state.walk;
        walk.walker = keys.name("walker")?.unwrap_or(walk.walker);
        walk.off = keys.list("off", str::parse)?.unwrap_or(walk.off.clone());
        walk.threads = keys.integer("threads", 1..=MOST_THREADS as i64)?.map_or(walk.threads, |threads| threads as u64);
        walk.workgroup = keys.one_of("workgroup", &WORKGROUP_SIZES)?.unwrap_or(walk.workgroup);
        walk.mixes = keys.flag("mix")?;
        walk.order = keys.name("order")?;
        walk.output_step = keys.integer("output_step", 1..=64)?.map_or(walk.output_step, |step| step as u64);
        let bookmark = Bookmark {
            lesson: keys.integer("lesson", 1..=LESSONS.len() as i64)?.map_or(0, |number| number as usize - 1),
            text: keys.text("lesson_text").unwrap_or_default().into(),
            part: keys.integer("part", 1..=i32::MAX.into())?.map_or(0, |number| number as usize - 1),
            staged: keys.text("part").and(keys.text("shape")).is_some(),
        };
        let names_a_lesson = keys.text("lesson").or(keys.text("lesson_text")).is_some();
        Ok(Self {
            tab: keys.name("tab")?.unwrap_or(if names_a_lesson { Tab::Learn } else { state.tab }),
            bookmark,
            units: keys.name("units")?.unwrap_or(state.units),
            step: count("step")?.unwrap_or(0),
            speed: keys.one_of("speed", &SPEEDS)?.unwrap_or(state.speed),
            planner: keys.name("planner")?,
            stage: count("stage")?,
            selected: keys.integer("selected", 0..=LARGEST)?,
            show: keys.name("show")?.unwrap_or(state.show),
            panels: keys.list("panels", str::parse)?.unwrap_or_default(),
            embed: keys.flag("embed")?,
            results_hidden: keys.flag("hide_results")?,
            race_size: keys.integer("race_size", 0..=i32::MAX.into())?.map(|size| size as u64),
            race_off: keys.list("race_off", str::parse)?.unwrap_or_default(),
            sweep: keys.name("sweep")?.unwrap_or(state.sweep),
            ..state
        })
    }

    /// The layout and the op are always spelled out; the rest only where it differs from the default.
    pub fn to_address(&self) -> String {
        let defaults = Self::default().optional_keys();
        let subject = &self.subject.base();
        let mut keys = vec![
            ("shape", joined(subject.shape())),
            ("strides", joined(subject.strides())),
            ("offset", subject.view().map_or(0, |view| view.offset()).to_string()),
            ("dtype", subject.dtype.to_string()),
            ("op", subject.op.to_string()),
            ("axes", joined(self.subject.axes_where(|axis| axis.reduced))),
        ];
        let changed = self.optional_keys().into_iter().zip(defaults).filter(|(own, default)| own != default);
        keys.extend(changed.map(|(own, _)| own));
        separated(keys.iter().map(|(key, text)| format!("{key}={text}")), "&")
    }

    fn optional_keys(&self) -> Vec<(&'static str, String)> {
        let (subject, Self { walk, bookmark, .. }) = (&self.subject.base(), self);
        let learning = self.tab == Tab::Learn;
        let flag = |on: bool| u8::from(on).to_string();
        let when = |needed: bool, text: String| if needed { text } else { String::new() };
        let axes = || subject.axes.iter();
        let copy =
            |source: &View| format!("{}:{}:{}", joined(source.shape()), joined(source.strides()), source.offset());
        let in_c_order = dense_strides(&subject.shape(), Order::C).is_ok_and(|dense| dense == subject.strides());
        let parameter = subject.op.recipe().parameter();
        vec![
            ("view", self.subject.origin.as_ref().map_or(String::new(), |origin| escaped(&origin.expression))),
            ("follow", when(subject.strides_follow != in_c_order, flag(subject.strides_follow))),
            (
                "hues",
                when(
                    axes().enumerate().any(|(place, axis)| axis.hue != place % HUES),
                    joined(axes().map(|axis| axis.hue)),
                ),
            ),
            ("names", when(axes().any(|axis| !axis.name.is_empty()), joined(axes().map(|axis| escaped(&axis.name))))),
            ("locked", joined(subject.axes_where(|axis| axis.locked))),
            ("keepdims", flag(subject.keepdims)),
            ("p", when(parameter == Some(Parameter::P), subject.p.to_string())),
            ("ddof", subject.ddof.to_string()),
            ("condition", when(parameter == Some(Parameter::Condition), subject.condition.to_string())),
            ("value", subject.value.to_string()),
            ("eps", subject.eps.to_string()),
            ("data", subject.fill.to_string()),
            ("seed", subject.seed.to_string()),
            ("cells", joined(subject.cells.iter().map(|(offset, value)| format!("{offset}:{value}")))),
            ("copies", separated(subject.copies.iter().map(copy), ";")),
            ("file", escaped(&subject.file)),
            ("units", self.units.to_string()),
            ("tab", self.tab.to_string()),
            ("lesson", when(learning && bookmark.text.is_empty(), (bookmark.lesson + 1).to_string())),
            ("part", when(learning && bookmark.staged, (bookmark.part + 1).to_string())),
            ("walker", walk.walker.to_string()),
            ("off", joined(&walk.off)),
            ("threads", walk.threads.to_string()),
            ("workgroup", walk.workgroup.to_string()),
            ("mix", flag(walk.mixes)),
            ("order", joined(walk.order)),
            ("output_step", walk.output_step.to_string()),
            ("planner", joined(self.planner)),
            ("stage", joined(self.stage)),
            ("selected", joined(self.selected)),
            ("show", self.show.to_string()),
            ("panels", joined(&self.panels)),
            ("embed", flag(self.embed)),
            ("hide_results", flag(self.results_hidden)),
            ("race_size", joined(self.race_size)),
            ("race_off", joined(&self.race_off)),
            ("sweep", self.sweep.to_string()),
            ("speed", self.speed.to_string()),
            ("step", self.step.to_string()),
            ("lesson_text", when(learning, escaped(&bookmark.text))),
        ]
    }
}

fn read_subject(keys: &Keys, subject: &mut Subject) -> Result<()> {
    let given = keys.integers("shape", 0)?.map(|sizes| sizes.into_iter().map(|size| size as u64).collect::<Vec<_>>());
    let shape = given.clone().unwrap_or_else(|| subject.shape());
    let dense = dense_strides(&shape, Order::C)?;
    let strides = keys.integers("strides", -LARGEST)?.unwrap_or(dense.clone());
    let lowest = View::new(&shape, &strides, 0)?.at_lowest_offset().offset();
    let expression = keys.text("view").unwrap_or_default();
    let is_opening = given.is_none() && expression.is_empty();
    let opening = is_opening.then(|| subject.axes_where(|axis| axis.reduced).map(|axis| axis as i64).collect());
    let locked = Axes::new(Some(&keys.integers("locked", -LARGEST)?.unwrap_or_default()), shape.len())?;
    let hues = keys.integers("hues", 0)?.unwrap_or_default();
    let names: Vec<&str> = keys.text("names").unwrap_or_default().split(',').take(MAX_RANK).collect();
    let axis = |place: usize| Axis {
        size: shape[place],
        stride: strides[place],
        reduced: false,
        hue: hues.get(place).map_or(place, |&hue| hue as usize) % HUES,
        name: Axis::tidy_name(names.get(place).unwrap_or(&"")),
        locked: locked.contains(place),
    };
    let dtype = keys.name("dtype")?.unwrap_or(subject.dtype);
    *subject = Subject {
        axes: (0..shape.len()).map(axis).collect(),
        strides_follow: if keys.text("follow").is_some() { keys.flag("follow")? } else { strides == dense },
        offset: keys.integer("offset", -LARGEST..=LARGEST)?.filter(|&offset| offset != lowest),
        dtype,
        op: keys.name("op")?.unwrap_or(subject.op),
        p: keys.number("p")?.unwrap_or(subject.p),
        ddof: keys.number("ddof")?.unwrap_or(subject.ddof),
        condition: keys.name("condition")?.unwrap_or(subject.condition),
        value: keys.number("value")?.unwrap_or(subject.value),
        eps: keys.number("eps")?.unwrap_or(subject.eps),
        keepdims: keys.flag("keepdims")?,
        fill: keys.name("data")?.unwrap_or(subject.fill),
        seed: keys.integer("seed", 0..=u32::MAX.into())?.map_or(subject.seed, |seed| seed as u32),
        cells: Vec::new(),
        file: keys.text("file").unwrap_or_default().into(),
        given: None,
        copies: keys
            .text("copies")
            .unwrap_or_default()
            .split_terminator(';')
            .take(MOST_COPIES)
            .map(copy_source)
            .collect::<Result<_>>()?,
        origin: None,
    };
    subject.set_view(expression)?;
    let reduced = Axes::new(keys.integers("axes", -LARGEST)?.or(opening).as_deref(), subject.axes.len())?;
    subject.axes.iter_mut().enumerate().for_each(|(place, axis)| axis.reduced = reduced.contains(place));
    for cell in keys.text("cells").unwrap_or_default().split_terminator(',') {
        let (offset, value) =
            cell.split_once(':').ok_or_else(|| invalid(format!("a cell is offset:value, not {}", quoted(cell))))?;
        subject.set_cell(integer("a cell's offset", offset, 0..=LARGEST)?, value)?;
    }
    subject.problem().map(drop)
}

#[cfg(test)]
mod tests {
    use super::super::EXAMPLES;
    use super::*;

    #[test]
    fn every_key_survives_a_round_trip() {
        let full = "shape=3,4&strides=-1,6&offset=5&dtype=i16&op=count_where&axes=1&follow=1&hues=1,0&names=a%26b,%3Ci%3E\
            &locked=0&keepdims=1&ddof=1&condition=near&value=2.5&eps=0.5&data=ties&seed=9&cells=3:-7,4:8&units=bytes\
            &tab=race&walker=simd&off=&threads=5&workgroup=8&mix=1&order=f&output_step=2&planner=numpy&stage=1&selected=4\
            &show=code&panels=array,memory&embed=1&hide_results=1&race_size=1024&race_off=squash,block4&sweep=axes\
            &speed=0.5&step=12";
        assert_eq!(State::from_address(full).unwrap().to_address(), full);
        let viewed = "shape=3,4&strides=4,1&offset=0&dtype=f32&op=argmax&axes=2&view=x%5BNone,::-1%5D&names=H,W\
            &copies=4,3:1,4:0&file=a+b.npy&tab=learn&lesson=3&part=2";
        assert_eq!(State::from_address(viewed).unwrap().to_address(), viewed);
        for (_, address) in EXAMPLES.into_iter().chain([("", "cells=1:nan,2:-inf")]) {
            let state = State::from_address(address).unwrap();
            assert_eq!(State::from_address(&state.to_address()).unwrap(), state);
        }
    }

    #[test]
    fn missing_keys_take_their_defaults() {
        assert_eq!(State::from_address("").unwrap(), State::default());
        let address = |fragment| State::from_address(fragment).unwrap().to_address();
        assert_eq!(address("#shape=2,3&later=1"), "shape=2,3&strides=3,1&offset=0&dtype=f32&op=argmax&axes=0,1");
        assert_eq!(
            address("shape=(4,)&strides=[−1]&axes=-1"),
            "shape=4&strides=-1&offset=3&dtype=f32&op=argmax&axes=0"
        );
        assert_eq!(address("shape=&axes="), "shape=&strides=&offset=0&dtype=f32&op=argmax&axes=");
    }

    #[test]
    fn a_mistake_is_named_with_its_numbers() {
        for (fragment, part) in [
            ("shape=2,3&axes=5", "axis 5 does not exist in a rank-2 array"),
            ("shape=2,3&strides=1", "rank 2 but the strides have rank 1"),
            ("shape=2,,3", "must be a whole number, not \"\""),
            ("shape=1.5", "\"1.5\""),
            ("shape=-1", "from 0 to 2^53, not \"-1\""),
            ("shape=3&strides=-1&offset=0", "at least 2"),
            ("shape=0", "size 0"),
            ("op=norm_p&p=0", "not 0"),
            ("dtype=u8&cells=0:256", "from 0 to 255"),
            ("view=x[9]", "at character 2, index 9 is outside axis 0"),
            ("lesson=99", "from 1 to"),
            ("workgroup=5", "one of 4,6,8"),
        ] {
            let message = State::from_address(fragment).unwrap_err().to_string();
            assert!(message.contains(part), "{fragment}: {message}");
        }
    }
}
