use super::odometer::Turn;
use crate::ops::Number;

/// Watches a kernel. In a timed run it is [`Unwatched`], and every report compiles to nothing.
pub trait Probe: Sync {
    const WATCHING: bool;

    fn record(&self, event: Event);

    /// Whether the probe wants no more, so that the kernel may stop.
    fn satisfied(&self) -> bool;

    #[inline(always)]
    fn report(&self, event: impl FnOnce() -> Event) {
        if Self::WATCHING && !self.satisfied() {
            self.record(event());
        }
    }
}

pub struct Unwatched;

impl Probe for Unwatched {
    const WATCHING: bool = false;

    fn record(&self, _: Event) {}

    #[inline(always)]
    fn satisfied(&self) -> bool {
        false
    }
}

/// One element: where it lies, which output it feeds, and its index among that output's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub offset: i64,
    pub output: u64,
    pub index: u64,
}

/// The running state of a fold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Running {
    Empty,
    Sum(Number),
    Product(Number),
    Extreme(Number),
    Winner { value: Number, index: i64 },
    Moments { count: f64, mean: f64, squares: f64 },
    LogSumExp { max: f64, sum: f64 },
}

/// How the elements of one read are loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Single,
    /// One element for each of four outputs.
    Block,
    /// One element from each quarter of a run.
    Quarters,
    /// One vector of a run, into one of the accumulators.
    Along {
        accumulator: usize,
    },
    /// One vector whose lanes are different outputs.
    Across,
    /// An element left over when the vectors are used up.
    Tail,
    /// A second look at a winning block, to find the index.
    Rescan,
    /// One round of a workgroup's grid-stride loop; the elements go with `Event::Invocations`.
    Grid,
}

/// What is being combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combining {
    Quarters,
    Shares,
    /// The lanes of one vector, into the value of their block.
    Lanes,
    /// Each lane into its own output's running state.
    Spill,
    /// A chunk's partial results into those of the chunks before it.
    Chunks {
        chunk: u64,
    },
    /// The first pass's partial results, into the invocations of the second.
    Partials,
    /// The upper members of each team into the lower, `distance` apart. `fold` marks the step down to a power of two.
    Tree {
        distance: u32,
        fold: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// `naive` starts on an output's sub-array.
    SubArray {
        output: u64,
        start: i64,
    },
    /// `odometer` seeks to a thread's share: `count` outputs or elements from number `first`.
    Share {
        thread: u64,
        first: u64,
        count: u64,
        offset: i64,
    },
    /// The kept or the reduced wheels turned.
    Turn {
        reduced: bool,
        turn: Turn,
    },
    Chunk {
        chunk: u64,
    },
    /// A workgroup starts, in the first or the second pass. Each of its teams has one of `outputs`, for each
    /// element of a vector.
    Workgroup {
        second_pass: bool,
        group: u64,
        split: u64,
        outputs: Vec<u64>,
    },
    /// Which of the workgroup's accumulators the next read feeds, one for each element or part.
    Invocations(Vec<usize>),
    /// Elements are read. `states` are those of the cursors, lanes or invocations afterwards.
    Read {
        how: Reading,
        elements: Vec<Element>,
        states: Vec<Running>,
    },
    Combine {
        what: Combining,
        outputs: Vec<u64>,
        parts: Vec<Running>,
        results: Vec<Running>,
    },
    /// An output's accumulator has taken in what the last step read or folded.
    Accumulated {
        output: u64,
        state: Running,
    },
    /// A workgroup leaves partial results for the second pass.
    Partials {
        split: u64,
        outputs: Vec<u64>,
        states: Vec<Running>,
    },
    Write {
        outputs: Vec<u64>,
        values: Vec<Number>,
    },
    /// Slots of a zip's first or second input are loaded, to be put in the destination's order.
    Load {
        input: usize,
        offsets: Vec<i64>,
    },
    /// Elements are copied or combined, and stored. Those that are `staged` go into a tile, for a fold to read.
    Store {
        elements: Vec<Element>,
        values: Vec<Number>,
        staged: bool,
    },
}
