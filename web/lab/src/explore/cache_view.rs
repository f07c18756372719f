use stridelab::trace::{Cache, Held, Touch};

/// The cache as a step of any walk or loop leaves it.
pub struct CacheView<'a> {
    pub cache: &'a Cache,
    /// Those of this step.
    pub touches: &'a [Touch],
    /// The name of each buffer, and the bytes of its elements.
    pub buffers: Vec<(String, u64)>,
}

impl CacheView<'_> {
    /// The touch to speak of: the first that misses, if any does.
    pub fn touch(&self) -> Option<&Touch> {
        self.touches.iter().find(|touch| touch.miss.is_some()).or(self.touches.first())
    }

    /// How many of a line's slots have been used, and how many it has.
    pub fn use_of(&self, held: &Held) -> (u64, u64) {
        let size = self.buffers[held.line.buffer].1;
        (u64::from(held.used.count_ones()) / size, self.cache.model.line_bytes / size)
    }
}
