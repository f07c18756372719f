use crate::layout::Order;
use crate::named_enum;

named_enum! {
    /// An optimisation that can be turned off, to see what it is worth.
    Switch, "switch" {
        Squash = "squash",
        PlainRun = "plain_run",
        Block4 = "block4",
        Reorder = "reorder",
        BlockedSum = "blocked_sum",
    }
}

/// Every threshold and switch. The defaults are what timed runs use; a walk shrinks them to suit a small array.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub off: Vec<Switch>,
    /// The threads on offer.
    pub threads: u64,

    /// libnd4j's order label; by default F only for a view that is F- and not C-contiguous.
    pub order: Option<Order>,
    /// The step between neighbours in libnd4j's output.
    pub output_step: u64,
    /// The element count from which libnd4j uses threads.
    pub thread_threshold: u64,
    /// The run length from which libnd4j cuts a run into quarters.
    pub quarter_threshold: u64,

    /// A loop up to this long is too short to put lanes along.
    pub narrow: u64,
    /// So is a reduced loop up to this long, if the next output's follows at once. It is doubled for an index op, and
    /// halved for 64-bit elements.
    pub packed: u64,
    /// The elements that are loaded, converted and folded at a time.
    pub tile: u64,
    /// The most outputs side by side in a tile.
    pub strip: u64,
    /// How many times as wide a strip and a panel of 32-bit elements may be, where a large array is read in place. A
    /// tile along one output may grow by its square.
    pub stretch: u64,
    /// The rows of a wide tile that are loaded at a time.
    pub sweep: u64,
    /// The rows that amply repay sorting out lanes which mix kept and reduced loops. A narrow loop settles for fewer.
    pub mixed_rows: u64,
    /// The widest gap between elements that mixed lanes read over. Its lanes are left out when they are sorted.
    pub mixed_gap: u64,
    /// The most terms in a row that a lane adds up before it spills.
    pub block: u64,
    /// The most outputs whose running states are alive in one piece.
    pub panel: u64,
    /// The elements in a piece of work.
    pub piece: u64,
    /// The same where even those are plentiful. Each piece starts on a cache that the last one has emptied.
    pub large_piece: u64,
    /// The fewest elements that repay waking a thread, and waiting for it if it wakes late.
    pub thread_share: u64,

    /// The invocations in a workgroup.
    pub workgroup: u32,
    /// How many workgroups it takes to keep a large card busy.
    pub busy_workgroups: u64,
    /// The fewest loads that make an invocation worth starting.
    pub invocation_loads: u64,
    /// Whether an invocation may load four elements at once.
    pub vector_loads: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            off: Vec::new(),
            threads: 1,
            order: None,
            output_step: 1,
            thread_threshold: 4096,
            quarter_threshold: 2048,
            narrow: 16,
            packed: 32,
            tile: 4096,
            strip: 4096,
            stretch: 4,
            sweep: 8,
            mixed_rows: 32,
            mixed_gap: 16,
            block: 256,
            panel: 4096,
            piece: 1 << 18,
            large_piece: 1 << 19,
            thread_share: 1 << 19,
            workgroup: 256,
            busy_workgroups: 2048,
            invocation_loads: 8,
            vector_loads: true,
        }
    }
}

impl Tuning {
    pub fn is_on(&self, switch: Switch) -> bool {
        !self.off.contains(&switch)
    }
}
