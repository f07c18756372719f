//! Everything that is on screen, as one plain value. The address holds it, and every panel is drawn from it.

mod address;
mod built_in;
mod edits;
mod origin;

use std::sync::Arc;

pub use address::{escaped, integer, number};
pub use built_in::{EXAMPLES, LESSONS};
pub use origin::Origin;
use stridelab::internals::{
    Axes, Contents, Fill, Number, Order, Params, Planner, Problem, Result, Switch, Tuning, Walker,
};
use stridelab::{Condition, DType, Op, Storage, View, named_enum};

named_enum! {
    Tab, "tab" { Explore = "explore", Race = "race", Learn = "learn", }
}

named_enum! {
    Panel, "panel" { Array = "array", Memory = "memory", Walk = "walk", Plan = "plan", Code = "code", Compare = "compare", Routes = "routes", }
}

named_enum! {
    Sweep, "sweep" { Size = "size", Axes = "axes", Threads = "threads", }
}

named_enum! {
    Units, "units" { Elements = "elements", Bytes = "bytes", }
}

pub const HUES: usize = 8;
pub const WORKGROUP_SIZES: [u32; 3] = [4, 6, 8];
pub const MOST_THREADS: u64 = 8;
pub const SPEEDS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 16.0];

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub size: u64,
    pub stride: i64,
    pub reduced: bool,
    /// It stays with the axis through a transpose.
    pub hue: usize,
    pub name: String,
    /// Grow and Shrink leave a locked axis alone.
    pub locked: bool,
}

/// What is reduced, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub axes: Vec<Axis>,
    /// Whether the strides follow the sizes, as they do until one is typed.
    pub strides_follow: bool,
    /// `None` follows the negative strides.
    pub offset: Option<i64>,
    pub dtype: DType,
    pub op: Op,
    pub p: f64,
    pub ddof: f64,
    pub condition: Condition,
    pub value: f64,
    pub eps: f64,
    pub keepdims: bool,
    pub fill: Fill,
    pub seed: u32,
    /// Typed values by offset.
    pub cells: Vec<(i64, Number)>,
    /// The name of a person's own values, or empty. It outlives `given` in a link.
    pub file: String,
    pub given: Option<Arc<Storage>>,
    /// The copies that earlier view expressions made of the buffer.
    pub copies: Vec<View>,
    /// Present while the layout is what a view expression made of it.
    pub origin: Option<Arc<Origin>>,
}

/// Where the learner is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bookmark {
    /// A built-in lesson, counted from 0, unless there is a `text`.
    pub lesson: usize,
    /// A teacher's own lesson.
    pub text: Arc<str>,
    pub part: usize,
    /// Whether the state has been given this part's scene.
    pub staged: bool,
}

/// How the walk is run.
#[derive(Clone, Debug, PartialEq)]
pub struct Walk {
    pub walker: Walker,
    pub off: Vec<Switch>,
    pub threads: u64,
    pub workgroup: u32,
    /// Whether lanes may mix kept and reduced loops, which at full size they do only in a large array.
    pub mixes: bool,
    pub order: Option<Order>,
    pub output_step: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub subject: Subject,
    pub walk: Walk,
    pub tab: Tab,
    pub units: Units,
    pub step: usize,
    pub speed: f64,
    /// `None` is the walker's own.
    pub planner: Option<Planner>,
    /// How far the repartitioning has been stepped; `None` is its end.
    pub stage: Option<usize>,
    /// The offset of the selected slot.
    pub selected: Option<i64>,
    /// Which panel has the room that several share.
    pub show: Panel,
    /// If there are any, only these are shown, in large type.
    pub panels: Vec<Panel>,
    pub embed: bool,
    pub results_hidden: bool,
    /// The elements to grow or shrink to for a race; 0 keeps the layout as it is, and `None` lets the page choose.
    pub race_size: Option<u64>,
    pub race_off: Vec<Switch>,
    pub sweep: Sweep,
    pub bookmark: Bookmark,
}

impl Default for State {
    /// The opening example, which has one merge that succeeds and one that fails.
    fn default() -> Self {
        let axes = [(2, 24, true), (3, 8, false), (2, 4, true), (4, 1, true)].into_iter().enumerate();
        let axes = axes.map(|(hue, (size, stride, reduced))| Axis { size, stride, reduced, ..Axis::new(hue) });
        Self {
            subject: Subject {
                axes: axes.collect(),
                strides_follow: true,
                offset: None,
                dtype: DType::F32,
                op: Op::ArgMax,
                p: 3.0,
                ddof: 0.0,
                condition: Condition::Gt,
                value: 0.0,
                eps: Params::DEFAULT_EPS,
                keepdims: false,
                fill: Fill::Random,
                seed: 7,
                cells: Vec::new(),
                file: String::new(),
                given: None,
                copies: Vec::new(),
                origin: None,
            },
            walk: Walk {
                walker: Walker::Odometer,
                off: vec![Switch::PlainRun],
                threads: 3,
                workgroup: 6,
                mixes: false,
                order: None,
                output_step: 1,
            },
            tab: Tab::Explore,
            units: Units::Elements,
            step: 0,
            speed: 1.0,
            planner: None,
            stage: None,
            selected: None,
            show: Panel::Walk,
            panels: Vec::new(),
            embed: false,
            results_hidden: false,
            race_size: None,
            race_off: Vec::new(),
            sweep: Sweep::Size,
            bookmark: Bookmark::default(),
        }
    }
}

impl State {
    /// A lesson's choice of panels stays behind in Learn.
    pub fn open(&mut self, tab: Tab) {
        if self.tab == Tab::Learn && tab != Tab::Learn {
            (self.panels, self.results_hidden, self.bookmark.staged) = Default::default();
        }
        self.tab = tab;
    }

    pub fn open_lesson(&mut self, lesson: usize, text: &str) {
        (self.tab, self.bookmark) = (Tab::Learn, Bookmark { lesson, text: text.into(), ..Bookmark::default() });
    }
}

impl Subject {
    pub fn shape(&self) -> Vec<u64> {
        self.axes.iter().map(|axis| axis.size).collect()
    }

    pub fn strides(&self) -> Vec<i64> {
        self.axes.iter().map(|axis| axis.stride).collect()
    }

    pub fn axes_where(&self, test: impl Fn(&Axis) -> bool) -> impl Iterator<Item = usize> {
        (0..self.axes.len()).filter(move |&axis| test(&self.axes[axis]))
    }

    pub fn locked(&self) -> Axes {
        self.axes_where(|axis| axis.locked).collect()
    }

    pub fn view(&self) -> Result<View> {
        let (shape, strides) = (self.shape(), self.strides());
        let lowest = || View::new(&shape, &strides, 0).map(|view| view.at_lowest_offset().offset());
        let view = View::new(&shape, &strides, self.offset.map_or_else(lowest, Ok)?)?;
        view.check_inside(view.buffer_length())?;
        Ok(view)
    }

    pub fn problem(&self) -> Result<Problem> {
        let Self { p, ddof, condition, value, eps, .. } = *self;
        let params =
            Params { p: Some(p), ddof: Some(ddof), condition: Some(condition), value: Some(value), eps: Some(eps) };
        let view = self.view()?;
        let problem = Problem::new(view, self.axes_where(|axis| axis.reduced).collect(), self.op, self.dtype, params)?;
        problem.check_answerable()?;
        Ok(problem)
    }

    pub fn contents(&self) -> Contents {
        let copies = self
            .copies
            .iter()
            .chain(self.origin.iter().flat_map(|origin| origin.derivation.copies()))
            .cloned()
            .collect();
        Contents {
            given: self.given.clone(),
            typed: self.cells.clone(),
            copies,
            ..Contents::new(self.fill, self.seed, self.dtype)
        }
    }
}

impl Walk {
    fn adjust(&self, tuning: Tuning) -> Tuning {
        Tuning {
            off: self.off.clone(),
            threads: self.threads,
            order: self.order,
            output_step: self.output_step,
            ..tuning
        }
    }

    /// Thresholds shrunk to suit an array of this many elements.
    pub fn tuning(&self, elements: u64) -> Tuning {
        let sharing = if self.walker == Walker::Threads { self.threads } else { 1 };
        let shrunk = Tuning { workgroup: self.workgroup, ..Tuning::for_walking(elements, sharing) };
        self.adjust(if self.mixes { shrunk.with_mixed_lanes() } else { shrunk })
    }

    pub fn full_size_tuning(&self) -> Tuning {
        self.adjust(Tuning::default())
    }
}
