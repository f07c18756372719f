use stridelab::layout::Order;
use stridelab::plan::{Rung, Switch, Target, Tuning};
use stridelab::trace::CacheModel;

pub const CACHES: [(CacheModel, &str); 4] = [
    (CacheModel::FOUR_LINES, "4 lines of 64 bytes"),
    (CacheModel { sets: 8, ways: 2, line_bytes: 32 }, "512 bytes, 2 ways"),
    (CacheModel { sets: 32, ways: 1, line_bytes: 32 }, "1 KiB, direct-mapped"),
    (CacheModel { sets: 64, ways: 8, line_bytes: 64 }, "32 KiB, 8 ways: a real L1"),
];
pub const WORKGROUP_SIZES: [u32; 3] = [4, 6, 8];
pub const MOST_THREADS: u64 = 8;

/// How the walk is run.
#[derive(Clone, Debug, PartialEq)]
pub struct Walk {
    /// The version of the address. From 2 on, a walk takes the kernel that a larger array would.
    pub version: u8,
    pub walker: Target,
    pub off: Vec<Switch>,
    pub threads: u64,
    pub workgroup: u32,
    pub rung: Rung,
    /// Whether lanes may mix kept and reduced loops, which at full size they do only in a large array.
    pub mixes: bool,
    pub order: Option<Order>,
    pub output_step: u64,
    pub cache: CacheModel,
}

impl Default for Walk {
    fn default() -> Self {
        Self {
            version: 1,
            walker: Target::Odometer,
            off: vec![Switch::PlainRun],
            threads: 3,
            workgroup: 6,
            rung: Rung::Stridelab,
            mixes: false,
            order: None,
            output_step: 1,
            cache: CacheModel::FOUR_LINES,
        }
    }
}

impl Walk {
    /// From version 2 the odometer has one cursor, so that a newcomer sees one element move and the wheels carry.
    pub fn of_version(version: u8) -> Self {
        let off = [Switch::PlainRun].into_iter().chain((version > 1).then_some(Switch::Block4)).collect();
        Self { version, off, ..Self::default() }
    }

    fn adjust(&self, mut tuning: Tuning) -> Tuning {
        (tuning.off, tuning.threads) = (self.off.clone(), self.threads);
        (tuning.libnd4j.order, tuning.libnd4j.output_step) = (self.order, self.output_step);
        tuning.on_rung(self.rung)
    }

    /// Thresholds shrunk to suit an array of this many elements.
    pub fn tuning(&self, elements: u64) -> Tuning {
        let sharing = if self.walker == Target::Threads { self.threads } else { 1 };
        let mut shrunk = Tuning::walk_v1(elements, sharing);
        shrunk.gpu.workgroup = self.workgroup;
        self.adjust(if self.mixes { shrunk.with_mixed_lanes() } else { shrunk })
    }

    pub fn full_size_tuning(&self) -> Tuning {
        self.adjust(Tuning::default().in_a_browser())
    }
}
