use crate::named_enum;

named_enum! {
    /// The three ways to reduce on a GPU, from the plainest up.
    Rung, "gpuKernel" {
        ThreadPerOutput = "thread_per_output",
        BlockPerOutput = "block_per_output",
        Stridelab = "stridelab",
    }
}
