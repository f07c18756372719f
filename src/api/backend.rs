use crate::named_enum;
use crate::plan::{Target, Tuning};

named_enum! {
    /// A way to run a reduction on the CPU.
    #[non_exhaustive]
    Backend, "backend" {
        /// Divides every flat index into coordinates; the reference for the others:
        Naive = "naive",
        /// libnd4j's plan and scalar kernels:
        Odometer = "odometer",
        /// Stridelab's plan with 128-bit vectors:
        Simd = "simd",
        /// The same on rayon's pool, with the same results bit for bit. Needs the feature
        Threads = "threads",
    }
}

impl Backend {
    pub(super) fn target(self) -> Target {
        match self {
            Self::Naive => Target::Naive,
            Self::Odometer => Target::Odometer,
            Self::Simd => Target::Simd,
            Self::Threads => Target::Threads,
        }
    }

    pub(super) fn tuning(self) -> Tuning {
        #[cfg(feature = "threads")]
        if self == Self::Threads {
            return Tuning::timed(rayon::current_num_threads() as u64);
        }
        Tuning::timed(1)
    }
}
