use crate::named_enum;

named_enum! {
    /// The five backends.
    Target, "backend" {
        Naive = "naive",
        Odometer = "odometer",
        Simd = "simd",
        Threads = "threads",
        WebGpu = "webgpu",
    }
}
