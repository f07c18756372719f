use std::sync::Arc;

use stridelab::code::Library;
use stridelab::error::Result;
use stridelab::named_enum;
use stridelab::plan::{Planner, Rung, Switch, Target};

use super::code::{Code, Drawn, Script, Sight};
use super::subject::Subject;
use super::walk::Walk;

named_enum! {
    Tab, "tab" { Explore = "explore", Race = "race", Learn = "learn", }
}

named_enum! {
    Panel, "panel" { Array = "array", Memory = "memory", Walk = "walk", Plan = "plan", Code = "code", Compare = "compare", Routes = "routes", Cache = "cache", Warps = "warps", }
}

named_enum! {
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "snake_case")]
    Sweep, "sweep" { Size = "size", Axes = "axes", Threads = "threads", Stride = "stride", }
}

named_enum! {
    Units, "units" { Elements = "elements", Bytes = "bytes", }
}

named_enum! {
    /// A part of the builder.
    Section, "control" { Layout = "layout", View = "view", Reduction = "reduction", Data = "data", Walker = "walker", }
}

named_enum! {
    /// What Learn shows.
    #[derive(Default)]
    Desk, "desk" { #[default] Lesson = "lesson", Course = "course", Editor = "editor", Slides = "slides", HandIns = "hand_ins", }
}

pub const SPEEDS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 16.0];

/// Where the learner is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bookmark {
    /// A built-in lesson, counted from 0, unless there is a `text` or a seed.
    pub lesson: usize,
    /// A teacher's own lesson.
    pub text: Arc<str>,
    /// The seed of a round of practice.
    pub practice: Option<u32>,
    pub desk: Desk,
    pub part: usize,
    /// Whether the state has been given this part's scene.
    pub staged: bool,
    /// Whether Learn has been opened. From then on the address keeps the place, whichever tab is showing.
    pub begun: bool,
}

impl Bookmark {
    pub fn is_built_in(&self) -> bool {
        self.text.is_empty() && self.practice.is_none()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// While there is code, it is what the selected line makes.
    pub subject: Subject,
    pub code: Option<Code>,
    /// Whether the depth is Picture, at which nothing is walked.
    pub is_picture: bool,
    /// The line that Race sets against the selected one.
    pub against: Option<usize>,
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
    fn default() -> Self {
        Self {
            subject: Subject::default(),
            code: None,
            is_picture: false,
            against: None,
            walk: Walk::default(),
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
    /// Takes on code, with the subject of its selected line if that has one.
    pub fn show_code(&mut self, (code, subject): (Code, Option<Subject>)) {
        if self.walk.version == 1 && self.walk.off == Walk::default().off {
            self.walk.off = Walk::of_version(2).off;
        }
        self.subject = subject.unwrap_or_default();
        (self.code, self.walk.version, self.selected) = (Some(code), 2, None);
    }

    /// Other code altogether, at its last line.
    pub fn open_code(&mut self, text: &str, line: Option<usize>) -> Result<()> {
        (self.step, self.against) = (0, None);
        Code::read(text, line, None).map(|read| self.show_code(read))
    }

    /// Code as it is being typed, with the cursor in this line. If that cannot be read yet, the picture stays.
    pub fn type_code(&mut self, text: &str, line: usize) -> Result<()> {
        let known = self.code.as_ref().map(|code| code.script.clone()).filter(|script| script.text == text);
        let (is_typed, script) = (known.is_none(), known.map_or_else(|| Script::read(text), Ok)?);
        let (code, subject) = Code::select(script, Some(line), None);
        match self.code.take().and_then(|before| before.drawn).filter(|_| is_typed && code.is_unread()) {
            Some(drawn) => self.code = Some(Code { drawn: Some(drawn), ..code }),
            None => self.show_code((code, subject)),
        }
        Ok(())
    }

    pub fn select_line(&mut self, line: Option<usize>) {
        if let Some(script) = self.drawn().map(|drawn| drawn.script.clone()) {
            // A line that ends in a view is raced at its last call that does work.
            let statement = line.and_then(|line| script.statement_at(line)).map(|at| &script.program.statements[at]);
            let call = statement.and_then(|it| script.calls(it).iter().rposition(|&array| script.does_work(array)));
            self.show_code(Code::select(script, line, call));
        }
    }

    /// Draws another call of the selected line.
    pub fn select_call(&mut self, call: Option<usize>) {
        if let Some(Code { script, line, .. }) = self.code.clone() {
            self.show_code(Code::select(script, Some(line), call));
        }
    }

    /// The subject to go on from, without the code.
    pub fn built_subject(&self) -> Subject {
        let mut subject = if self.has_work() { self.subject.clone() } else { self.subject.summed() };
        self.code.iter().for_each(|_| subject.leave_code());
        subject
    }

    /// A layout in place of any code.
    pub fn open_subject(&mut self, subject: Subject) {
        (self.subject, self.code, self.against, self.selected, self.step) = (subject, None, None, None, 0);
    }

    /// The code as the editor shows it, which for a built layout is the code that makes it.
    pub fn shown_code(&self, library: Library) -> Option<Code> {
        self.code.clone().or_else(|| Code::unselected(&self.subject.as_code(library).ok()?))
    }

    pub fn is_presenting(&self) -> bool {
        self.tab == Tab::Learn && self.bookmark.desk == Desk::Slides
    }

    pub fn is_loop(&self) -> bool {
        self.drawn().is_some_and(|drawn| drawn.run().is_some())
    }

    pub fn drawn(&self) -> Option<&Drawn> {
        self.code.as_ref()?.drawn.as_ref()
    }

    /// Whether the subject is work, with a walk, and not just a layout or a line that raises.
    pub fn has_work(&self) -> bool {
        self.code
            .as_ref()
            .is_none_or(|code| code.drawn.as_ref().is_some_and(|drawn| matches!(drawn.sight, Sight::Work(..))))
    }

    /// Takes on a lesson's scene, and keeps the learner's place.
    pub fn stage(&mut self, scene: Option<Self>) {
        if let Some(scene) = scene {
            let bookmark = Bookmark { staged: true, ..self.bookmark.clone() };
            *self = Self { tab: Tab::Learn, embed: self.embed, bookmark, ..scene };
        }
    }

    /// A lesson's choice of panels stays behind in Learn.
    pub fn open(&mut self, tab: Tab) {
        if self.tab == Tab::Learn && tab != Tab::Learn {
            (self.panels, self.results_hidden, self.bookmark.staged) = Default::default();
        }
        self.tab = tab;
        self.bookmark.begun |= tab == Tab::Learn;
    }

    pub fn open_lesson(&mut self, lesson: usize, text: &str) {
        self.open_bookmark(Bookmark { lesson, text: text.into(), ..Bookmark::default() });
    }

    pub fn open_bookmark(&mut self, bookmark: Bookmark) {
        self.bookmark = bookmark;
        self.open(Tab::Learn);
    }

    /// With no walker, the depth is Picture.
    pub fn walk_with(&mut self, walker: Option<Target>) {
        (self.is_picture, self.walk.walker, self.planner) =
            (walker.is_none(), walker.unwrap_or(self.walk.walker), None);
        match (walker, self.show) {
            (Some(Target::WebGpu), _) => (self.show, self.step) = (Panel::Warps, 0),
            (_, Panel::Warps) => self.show = Panel::Walk,
            _ => {}
        }
    }

    /// Walks one of the GPU's kernels. A zip's is told from the other by its tile.
    pub fn walk_kernel(&mut self, rung: Rung, has_tile: Option<bool>) {
        self.walk_with(Some(Target::WebGpu));
        (self.walk.rung, self.show) = (rung, Panel::Walk);
        if let Some(has_tile) = has_tile {
            self.walk.off.retain(|&switch| switch != Switch::Tiling);
            self.walk.off.extend((!has_tile).then_some(Switch::Tiling));
        }
    }

    pub fn is_on_gpu(&self) -> bool {
        self.walk.walker == Target::WebGpu && !self.is_picture && self.has_work()
    }

    /// Whether the GPU's kernels are compared, in place of one being walked. A step is then a load.
    pub fn shows_warps(&self) -> bool {
        self.is_on_gpu()
            && if self.panels.is_empty() { self.show == Panel::Warps } else { self.panels.contains(&Panel::Warps) }
    }

    /// Races the layout with the walk's own switches. The plain run is off in a walk only so that every wheel shows.
    pub fn race_as_walked(&mut self) {
        self.race_off = self.walk.off.iter().copied().filter(|&switch| switch != Switch::PlainRun).collect();
        self.open(Tab::Race);
    }
}
