//! The state as the fragment of an address. These keys and their defaults are promised: published links hold them.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use stridelab::error::{Result, invalid, quoted};
use stridelab::layout::{Axes, MAX_RANK, Order, dense_strides};
use stridelab::ops::Parameter;
use stridelab::trace::CacheModel;
use stridelab::{Error, ErrorCode, View};

use super::axis::{Axis, HUES};
use super::built_in::{LESSONS, OPENING};
use super::code::Code;
use super::page::{Bookmark, Desk, SPEEDS, State, Tab};
use super::subject::Subject;
use super::typed::{LARGEST, integer, number};
use super::walk::{MOST_THREADS, WORKGROUP_SIZES, Walk};
use super::zip::Zip;
use crate::words::format::separated;

const LONGEST_ADDRESS: usize = 1 << 20;
const MOST_COPIES: usize = 256;
const SPELLED_OUT: [&str; 6] = ["shape", "strides", "offset", "dtype", "op", "axes"];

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

/// Rank 0 is written as `()`, since a key is left out where its text is empty.
fn listed_if_any<T: Display>(items: &Option<Vec<T>>) -> String {
    items.as_ref().map_or_else(String::new, |items| if items.is_empty() { escaped("()") } else { joined(items) })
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
    /// What the page opens on. Only the bare address is the first page; any other has the defaults of its version.
    pub fn from_fragment(fragment: &str) -> Result<Self> {
        Self::from_address(if fragment.trim_start_matches('#').is_empty() { "v=2" } else { fragment })
    }

    /// Keys that this release does not know are ignored.
    pub fn from_address(fragment: &str) -> Result<Self> {
        if fragment.len() > LONGEST_ADDRESS {
            let message = format!("the address has {} bytes; the limit is {LONGEST_ADDRESS}", fragment.len());
            return Err(ErrorCode::TooLarge.because(message));
        }
        let keys = Keys(form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()).into_owned().collect());
        let mut state = Self { walk: Walk::of_version(keys.one_of("v", &[1, 2])?.unwrap_or(1)), ..Self::default() };
        let opening = (state.walk.version == 2 && keys.text("shape").is_none()).then_some(OPENING);
        match keys.text("code").or(opening) {
            Some(text) => read_code(&keys, text, &mut state)?,
            None => read_subject(&keys, &mut state.subject)?,
        }
        let count = |key| Ok(keys.integer(key, 0..=LARGEST)?.map(|count| count.min(i32::MAX.into()) as usize));
        let walk = &mut state.walk;
        walk.walker = keys.name("walker")?.unwrap_or(walk.walker);
        walk.off = keys.list("off", str::parse)?.unwrap_or(walk.off.clone());
        walk.threads = keys.integer("threads", 1..=MOST_THREADS as i64)?.map_or(walk.threads, |threads| threads as u64);
        walk.workgroup = keys.one_of("workgroup", &WORKGROUP_SIZES)?.unwrap_or(walk.workgroup);
        walk.rung = keys.name("gpu_kernel")?.unwrap_or(walk.rung);
        if let Some(numbers) = keys.integers("cache", 1)? {
            let [sets, ways, bytes] = *numbers else {
                return Err(invalid("cache needs sets, ways and the bytes of a line"));
            };
            walk.cache = CacheModel::new(sets as u64, ways as u64, bytes as u64)?;
        }
        walk.mixes = keys.flag("mix")?;
        walk.order = keys.name("order")?;
        walk.output_step = keys.integer("output_step", 1..=64)?.map_or(walk.output_step, |step| step as u64);
        let names_a_lesson = ["lesson", "lesson_text", "practice", "desk"].iter().any(|key| keys.text(key).is_some());
        let tab = keys.name("tab")?.unwrap_or(if names_a_lesson { Tab::Learn } else { state.tab });
        let bookmark = Bookmark {
            lesson: keys.integer("lesson", 1..=LESSONS.len() as i64)?.map_or(0, |number| number as usize - 1),
            text: keys.text("lesson_text").unwrap_or_default().into(),
            practice: keys.integer("practice", 0..=u32::MAX.into())?.map(|seed| seed as u32),
            desk: keys.name("desk")?.unwrap_or(Desk::Lesson),
            part: keys.integer("part", 1..=i32::MAX.into())?.map_or(0, |number| number as usize - 1),
            staged: tab == Tab::Learn && keys.text("part").and(keys.text("shape").or(keys.text("code"))).is_some(),
            begun: tab == Tab::Learn || names_a_lesson,
        };
        Ok(Self {
            tab,
            bookmark,
            is_picture: keys.flag("picture")?,
            against: count("against")?,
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

    /// The keys of a fragment that `from_address` would ignore.
    pub fn unknown_keys(fragment: &str) -> Vec<String> {
        let known = Self::default()
            .optional_keys()
            .into_iter()
            .map(|(key, _)| key)
            .chain(SPELLED_OUT)
            .chain(["v", "code", "line", "call"])
            .collect::<Vec<_>>();
        let keys = form_urlencoded::parse(fragment.as_bytes()).map(|(key, _)| key.into_owned());
        keys.filter(|key| !known.contains(&key.as_str())).collect()
    }

    /// The address to hand to someone else, who has no use for a place in a lesson that is not on screen.
    pub fn to_link(&self) -> String {
        let bookmark = if self.tab == Tab::Learn { self.bookmark.clone() } else { Bookmark::default() };
        Self { bookmark, ..self.clone() }.to_address()
    }

    /// The layout and the op are always spelled out; the rest only where it differs from the default.
    pub fn to_address(&self) -> String {
        let defaults = Self { walk: Walk::of_version(self.walk.version), ..Self::default() }.optional_keys();
        let subject = &self.subject.base();
        let texts = [
            joined(subject.shape()),
            joined(subject.strides()),
            subject.view().map_or(0, |view| view.offset()).to_string(),
            subject.dtype.to_string(),
            subject.op.to_string(),
            joined(self.subject.axes_where(|axis| axis.reduced)),
        ];
        let mut keys: Vec<_> = SPELLED_OUT.into_iter().zip(texts).collect();
        let changed = self.optional_keys().into_iter().zip(defaults).filter(|(own, default)| own != default);
        keys.extend(changed.map(|(own, _)| own));
        if let Some(code) = &self.code {
            let of_subject: Vec<_> =
                Self::default().subject_keys().into_iter().map(|(key, _)| key).chain(SPELLED_OUT).collect();
            keys.retain(|(key, _)| !of_subject.contains(key) || ["names", "locked"].contains(key));
            let call = code.call.map(|call| ("call", call.to_string()));
            keys.splice(
                0..0,
                [("code", escaped(&code.script.text)), ("line", code.line.to_string())].into_iter().chain(call),
            );
        }
        keys.splice(0..0, (self.walk.version > 1).then(|| ("v", self.walk.version.to_string())));
        separated(keys.iter().map(|(key, text)| format!("{key}={text}")), "&")
    }

    fn optional_keys(&self) -> Vec<(&'static str, String)> {
        [self.subject_keys(), self.page_keys()].concat()
    }

    fn subject_keys(&self) -> Vec<(&'static str, String)> {
        let subject = &self.subject.base();
        let axes = || subject.axes.iter();
        let copy =
            |source: &View| format!("{}:{}:{}", joined(source.shape()), joined(source.strides()), source.offset());
        let in_c_order = dense_strides(&subject.shape(), Order::C).is_ok_and(|dense| dense == subject.strides());
        // An axis that a view has made has no place among those of `x` to keep its name or its lock.
        let (own, inherited) = (&self.subject.axes, self.subject.origin.as_ref().map(|origin| origin.last_stage()));
        let differ = |same: fn(&Axis, &Axis) -> bool| {
            inherited.iter().flatten().zip(own).any(|((inherited, _), own)| !same(inherited, own))
        };
        let parameter = subject.op.recipe().parameter();
        vec![
            ("view", self.subject.origin.as_ref().map_or(String::new(), |origin| escaped(&origin.expression))),
            ("follow", when(subject.strides_follow != in_c_order, flag(subject.strides_follow))),
            ("leftover", flag(subject.offset_is_leftover)),
            (
                "hues",
                when(
                    axes().enumerate().any(|(place, axis)| axis.hue != place % HUES),
                    joined(axes().map(|axis| axis.hue)),
                ),
            ),
            ("names", when(axes().any(|axis| !axis.name.is_empty()), joined(axes().map(|axis| escaped(&axis.name))))),
            ("locked", joined(subject.axes_where(|axis| axis.locked))),
            ("view_names", when(differ(|a, b| a.name == b.name), joined(own.iter().map(|axis| escaped(&axis.name))))),
            (
                "view_locked",
                when(differ(|a, b| a.locked == b.locked), joined(self.subject.axes_where(|axis| axis.locked))),
            ),
            ("kind", subject.kind.to_string()),
            ("combine", subject.zip.op.to_string()),
            ("y_shape", listed_if_any(&subject.zip.y_shape)),
            ("y_strides", listed_if_any(&subject.zip.y_strides)),
            ("to", joined(subject.zip.to)),
            ("out_strides", listed_if_any(&subject.zip.out_strides)),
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
            ("file_id", escaped(&subject.file_id)),
            ("own_values", joined(subject.own_values)),
        ]
    }

    fn page_keys(&self) -> Vec<(&'static str, String)> {
        let (Self { walk, bookmark, .. }, learning) = (self, self.tab == Tab::Learn);
        let keeps_part = if learning { bookmark.staged } else { bookmark.begun && bookmark.part > 0 };
        vec![
            ("units", self.units.to_string()),
            ("tab", when(self.tab != Tab::Explore || bookmark.begun, self.tab.to_string())),
            ("lesson", when(bookmark.begun && bookmark.is_built_in(), (bookmark.lesson + 1).to_string())),
            ("practice", joined(bookmark.practice)),
            ("desk", bookmark.desk.to_string()),
            ("part", when(keeps_part, (bookmark.part + 1).to_string())),
            ("picture", flag(self.is_picture)),
            ("against", joined(self.against)),
            ("walker", walk.walker.to_string()),
            ("off", joined(&walk.off)),
            ("threads", walk.threads.to_string()),
            ("workgroup", walk.workgroup.to_string()),
            ("gpu_kernel", walk.rung.to_string()),
            ("cache", joined([walk.cache.sets, walk.cache.ways, walk.cache.line_bytes])),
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
            ("lesson_text", escaped(&bookmark.text)),
        ]
    }
}

fn flag(on: bool) -> String {
    u8::from(on).to_string()
}

fn when(needed: bool, text: String) -> String {
    if needed { text } else { String::new() }
}

fn read_code(keys: &Keys, text: &str, state: &mut State) -> Result<()> {
    let count = |key, least| Ok::<_, Error>(keys.integer(key, least..=i32::MAX.into())?.map(|count| count as usize));
    state.show_code(Code::read(text, count("line", 1)?, count("call", 0)?)?);
    let locked = keys.integers("locked", 0)?.unwrap_or_default();
    let mut names = keys.text("names").unwrap_or_default().split(',');
    for (axis, place) in state.subject.axes.iter_mut().zip(0..) {
        (axis.name, axis.locked) = (Axis::tidy_name(names.next().unwrap_or_default()), locked.contains(&place));
    }
    Ok(())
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
        offset_is_leftover: keys.flag("leftover")?,
        dtype,
        kind: keys.name("kind")?.unwrap_or(subject.kind),
        zip: Zip {
            op: keys.name("combine")?.unwrap_or(subject.zip.op),
            y_shape: keys.integers("y_shape", 0)?.map(|sizes| sizes.into_iter().map(|size| size as u64).collect()),
            y_strides: keys.integers("y_strides", -LARGEST)?,
            y_given: None,
            to: keys.name("to")?,
            out_strides: keys.integers("out_strides", -LARGEST)?,
        },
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
        file_id: keys.text("file_id").unwrap_or_default().into(),
        given: None,
        own_values: keys.integer("own_values", 0..=LARGEST)?.map(|count| count as u64),
        copies: keys
            .text("copies")
            .unwrap_or_default()
            .split_terminator(';')
            .take(MOST_COPIES)
            .map(copy_source)
            .collect::<Result<_>>()?,
        names: subject.names.clone(),
        origin: None,
    };
    subject.set_view(expression)?;
    let reduced = Axes::new(keys.integers("axes", -LARGEST)?.or(opening).as_deref(), subject.axes.len())?;
    subject.axes.iter_mut().enumerate().for_each(|(place, axis)| axis.reduced = reduced.contains(place));
    for (axis, name) in subject.axes.iter_mut().zip(keys.text("view_names").into_iter().flat_map(|it| it.split(','))) {
        axis.name = Axis::tidy_name(name);
    }
    if let Some(locked) = keys.integers("view_locked", -LARGEST)? {
        let locked = Axes::new(Some(&locked), subject.axes.len())?;
        subject.axes.iter_mut().enumerate().for_each(|(place, axis)| axis.locked = locked.contains(place));
    }
    for cell in keys.text("cells").unwrap_or_default().split_terminator(',') {
        let (offset, value) =
            cell.split_once(':').ok_or_else(|| invalid(format!("a cell is offset:value, not {}", quoted(cell))))?;
        subject.set_cell(integer("a cell's offset", offset, 0..=LARGEST)?, value)?;
    }
    subject.job().map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::built_in::EXAMPLES;

    #[test]
    fn every_key_survives_a_round_trip() {
        let full = "shape=3,4&strides=-1,6&offset=5&dtype=i16&op=count_where&axes=1&follow=1&hues=1,0&names=a%26b,%3Ci%3E\
            &locked=0&keepdims=1&ddof=1&condition=near&value=2.5&eps=0.5&data=ties&seed=9&cells=3:-7,4:8&units=bytes\
            &tab=race&walker=simd&off=&threads=5&workgroup=8&gpu_kernel=block_per_output&mix=1&order=f\
            &output_step=2&planner=numpy&stage=1&selected=4\
            &show=code&panels=array,memory&embed=1&hide_results=1&race_size=1024&race_off=squash,block4&sweep=axes\
            &speed=0.5&step=12";
        assert_eq!(State::from_address(full).unwrap().to_address(), full);
        let viewed = "shape=3,4&strides=4,1&offset=0&dtype=f32&op=argmax&axes=2&view=x%5BNone,::-1%5D&names=H,W\
            &copies=4,3:1,4:0&file=a+b.npy&tab=learn&lesson=3&part=2";
        assert_eq!(State::from_address(viewed).unwrap().to_address(), viewed);
        let zipped = "shape=3,4&strides=4,1&offset=0&dtype=f32&op=argmax&axes=0,1&kind=combine&combine=divide\
            &y_shape=%28%29&y_strides=%28%29&to=u8&out_strides=1,3";
        assert_eq!(State::from_address(zipped).unwrap().to_address(), zipped);
        for (_, address) in EXAMPLES.into_iter().chain([("", "cells=1:nan,2:-inf")]) {
            let state = State::from_address(address).unwrap();
            assert_eq!(State::from_address(&state.to_address()).unwrap(), state);
        }
    }

    #[test]
    fn the_place_in_a_lesson_outlasts_a_visit_to_another_tab() {
        for (lesson, tab) in [("lesson=3", Tab::Explore), ("lesson_text=stridelab-lesson+1", Tab::Race)] {
            let mut state = State::from_address(&format!("{lesson}&part=2&shape=4")).unwrap();
            state.open(tab);
            assert_eq!(State::from_address(&state.to_address()).unwrap(), state);
            assert!(state.bookmark.part == 1 && !state.to_link().contains("lesson"));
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
            ("shape=3,4&kind=combine&y_shape=3", "x has 4 and y has 3"),
            ("shape=3,4&kind=copy&out_strides=3,1", "it needs at least 4"),
            ("lesson=99", "from 1 to"),
            ("workgroup=5", "one of 4,6,8"),
        ] {
            let message = State::from_address(fragment).unwrap_err().to_string();
            assert!(message.contains(part), "{fragment}: {message}");
        }
    }
}
