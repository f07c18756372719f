use super::rung::Rung;
use crate::job::Job;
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
        Tiling = "tiling",
    }
}

/// What planners go by. There are two presets: `timed` for real runs, and `walk_v1` for walks.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub off: Vec<Switch>,
    /// The threads on offer.
    pub threads: u64,
    pub libnd4j: Libnd4jTuning,
    pub vector: VectorTuning,
    pub zip: ZipTuning,
    pub gpu: GpuTuning,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Libnd4jTuning {
    /// The order label; by default F only for a view that is F- and not C-contiguous.
    pub order: Option<Order>,
    /// The distance between neighbours in the output's buffer.
    pub output_step: u64,
    /// The element count from which it uses threads.
    pub thread_threshold: u64,
    /// The run length from which it cuts a run into quarters.
    pub quarter_threshold: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VectorTuning {
    /// A loop up to this long is too short to put lanes along.
    pub narrow: u64,
    /// So is a reduced loop up to this long, if the next output's follows at once.
    pub interleaved: u64,
    /// A block of outputs and their rows is bundled with others if that takes no more than this many moves.
    pub bundled: u64,
    /// The bytes in the widest element that is folded in lines.
    pub widest_lined: u64,
    /// The elements that are loaded, converted and folded at a time.
    pub tile: u64,
    /// The most outputs side by side in a tile.
    pub across: u64,
    /// The fewest rows that are loaded at a time, however wide the tile.
    pub rows_per_load: u64,
    /// How many times as wide a tile of 32-bit elements may be, where a large array is read in place.
    pub widening: u64,
    /// The most terms in a row that a lane adds up before it spills.
    pub block: u64,
    pub mixed: MixedTuning,
    pub chunk: ChunkTuning,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MixedTuning {
    /// The rows that amply repay sorting the lanes out. A narrow loop settles for fewer.
    pub rows: u64,
    /// The widest gap between elements that the lanes read over.
    pub gap: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkTuning {
    pub elements: u64,
    /// The elements in a chunk of a large array. Each chunk starts on a cache that the last one has emptied.
    pub large_elements: u64,
    /// The most outputs whose accumulators are alive in one chunk.
    pub outputs: u64,
    /// The fewest elements that repay waking a thread, and waiting for it if it wakes late.
    pub thread_share: u64,
    /// A job gets a chunk for each thread that it would repay, up to this many.
    pub ample: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZipTuning {
    /// A walk moves every type as if it had this size, so that a vector always has four lanes.
    pub element_size: Option<u64>,
    /// A tile of each input should stay in the second-level cache.
    pub tile_bytes: u64,
    /// A row takes in more loops until it has this many elements.
    pub shortest_row: u64,
    /// A longer row is taken in parts, which stay in the first-level cache.
    pub row_bytes: u64,
    /// Whether the processor can shuffle bytes by a table.
    pub shuffles: bool,
    /// The elements that a fused reduction combines before it folds them.
    pub staged: u64,
    /// An input that spans fewer bytes than this is likely to be in the cache already.
    pub prefetch_from: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuTuning {
    pub rung: Rung,
    /// The invocations in a workgroup.
    pub workgroup: u32,
    /// How many workgroups it takes to keep a large card busy.
    pub busy_workgroups: u64,
    /// The fewest loads that make an invocation worth starting.
    pub invocation_loads: u64,
    /// Those that amply repay its share of the tree. It gets that many where the card stays busy all the same.
    pub ample_loads: u64,
    /// A short row is shared among this many neighbours, so that they read it together.
    pub short_row_team: u64,
    /// Or among fewer, so that each gets about this many loads.
    pub short_row_loads: u64,
    /// Whether an invocation may load four elements at once.
    pub vector_loads: bool,
    /// An invocation takes whole rows if they are up to this long.
    pub narrow: u64,
    /// The most terms that an invocation adds up in a row.
    pub block: u64,
    /// The side of the tile that a workgroup transposes: a power of two, at most 32.
    pub tile_side: u64,
    /// `None` plans for a device that takes any layout in one dispatch.
    pub limits: Option<GpuLimits>,
}

/// What one dispatch may take on a real device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuLimits {
    /// The bytes that one binding holds.
    pub segment_bytes: u64,
    /// This keeps a dispatch short enough to cancel, and clear of the system's watchdog.
    pub elements: u64,
    pub outputs: u64,
    /// So does this, where an output is not split among workgroups. Mesa's software adapter also gives up on long loops.
    pub invocation_loads: u64,
}

impl GpuLimits {
    /// Those of a card with WebGPU's default limits.
    pub const USUAL: Self =
        Self { segment_bytes: 128 << 20, elements: 1 << 26, outputs: 1 << 21, invocation_loads: 2048 };
}

impl Tuning {
    pub fn timed(threads: u64) -> Self {
        Self {
            off: Vec::new(),
            threads,
            libnd4j: Libnd4jTuning { order: None, output_step: 1, thread_threshold: 4096, quarter_threshold: 2048 },
            vector: VectorTuning {
                narrow: 16,
                interleaved: 32,
                bundled: 256,
                // Where vectors have 128 bits, four lanes of f32 fill them.
                widest_lined: if cfg!(target_arch = "x86_64") { 8 } else { 2 },
                tile: 4096,
                across: 4096,
                rows_per_load: 8,
                widening: 4,
                block: 256,
                mixed: MixedTuning { rows: 32, gap: 16 },
                chunk: ChunkTuning {
                    elements: 1 << 18,
                    large_elements: 1 << 19,
                    outputs: 4096,
                    thread_share: 1 << 19,
                    ample: 64,
                },
            },
            zip: ZipTuning {
                element_size: None,
                tile_bytes: 256 << 10,
                shortest_row: 512,
                row_bytes: 8 << 10,
                shuffles: cfg!(any(target_feature = "simd128", target_feature = "ssse3", target_feature = "neon")),
                staged: 1 << 16,
                prefetch_from: 4 << 20,
            },
            gpu: GpuTuning {
                rung: Rung::Stridelab,
                short_row_team: 4,
                short_row_loads: 6,
                tile_side: 32,
                workgroup: 256,
                busy_workgroups: 1024,
                invocation_loads: 8,
                ample_loads: 64,
                vector_loads: true,
                narrow: 6,
                block: 256,
                limits: None,
            },
        }
    }

    /// Thresholds shrunk to suit an array that fits on a screen. The steps of links and lessons of version 1 come
    /// from these, so none of them may change.
    pub fn walk_v1(elements: u64, threads: u64) -> Self {
        let chunk = if threads == 1 { 128 } else { (elements / threads / 2).clamp(8, 64).next_multiple_of(4) };
        Self {
            off: Vec::new(),
            threads,
            libnd4j: Libnd4jTuning { order: None, output_step: 1, thread_threshold: 64, quarter_threshold: 16 },
            vector: VectorTuning {
                narrow: 3,
                interleaved: 1,
                bundled: 0,
                widest_lined: 0,
                tile: chunk.min(32),
                across: 8,
                rows_per_load: 4,
                widening: 1,
                block: 16,
                mixed: MixedTuning { rows: u64::MAX, gap: 0 },
                chunk: ChunkTuning {
                    elements: chunk,
                    large_elements: chunk,
                    outputs: 16,
                    thread_share: chunk,
                    ample: 1,
                },
            },
            zip: ZipTuning {
                element_size: Some(4),
                tile_bytes: 64,
                shortest_row: 4,
                row_bytes: 64,
                shuffles: true,
                staged: 16,
                prefetch_from: u64::MAX,
            },
            gpu: GpuTuning {
                rung: Rung::Stridelab,
                short_row_team: 1,
                short_row_loads: 2,
                tile_side: 4,
                workgroup: 8,
                busy_workgroups: 6,
                invocation_loads: 2,
                ample_loads: 2,
                vector_loads: false,
                narrow: 3,
                block: 16,
                limits: None,
            },
        }
    }

    pub fn on_rung(mut self, rung: Rung) -> Self {
        self.gpu.rung = rung;
        self
    }

    /// Plans for a card as a timed run would, with none at hand.
    pub fn on_usual_card(mut self) -> Self {
        self.gpu.limits = Some(GpuLimits::USUAL);
        self
    }

    /// Lets a walk mix its lanes, which it does only when asked to.
    pub fn with_mixed_lanes(mut self) -> Self {
        self.vector.mixed.rows = self.vector.rows_per_load;
        self
    }

    /// Lets a walk take short runs across their outputs, as a timed run does.
    pub fn with_interleaved_outputs(mut self) -> Self {
        self.vector.interleaved = Self::default().vector.interleaved;
        self
    }

    /// Lets a walk bundle small blocks, as a timed run does.
    pub fn with_bundled_runs(mut self) -> Self {
        self.vector.bundled = Self::default().vector.bundled;
        self
    }

    /// Plans as for WebAssembly, on any processor.
    pub fn in_a_browser(mut self) -> Self {
        self.vector.widest_lined = self.vector.widest_lined.min(2);
        self
    }

    /// Whether a CPU backend is to add this job's floats in their own type, with no blocks.
    pub fn sums_plainly(&self, job: &Job) -> bool {
        job.sums_floats() && !self.is_on(Switch::BlockedSum)
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        !self.off.contains(&switch)
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self::timed(1)
    }
}
