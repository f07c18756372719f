//! One line for each term of art.

macro_rules! terms {
    ($($variant:ident $name:literal: $meaning:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Term { $($variant),+ }

        pub const GLOSSARY: &[(Term, &str, &str)] = &[$((Term::$variant, $name, $meaning)),+];
    };
}

terms! {
    Stride "Stride": "How far the offset moves when one coordinate goes up by 1.";
    Offset "Offset": "An element's place in the flat buffer. A view's own offset is that of its first element.";
    Reduce "Reduced axis": "An axis that is folded away. Each combination of the other, kept axes gets one output.";
    Keepdims "Keep dims": "Leaves each reduced axis in the result's shape, with size 1.";
    Index "Index": "An element's position among those of its output, counted in C order over the reduced axes.";
    Contiguous "Contiguous": "Without gaps, and in order: the last axis is fastest in C order, the first in F order.";
    Gapped "Gapped": "Some slots between the first element and the last belong to no element.";
    Overlapping "Overlapping": "Different coordinates lead to the same slot, as in a sliding window.";
    Broadcast "Broadcast": "An axis with stride 0 repeats the same slots without copying them.";
    Reversed "Reversed": "An axis with a negative stride runs backwards through memory.";
    CacheLine "Cache line": "Memory arrives 64 bytes at a time, so the neighbours of a slot come free with it.";
    Squash "Squash": "To merge two loops into one, which works when the outer stride is the inner size × stride.";
    Tad "TAD": "Tensor along dimensions: libnd4j's name for the sub-array that one output reduces.";
    Odometer "Odometer": "Coordinates as wheels: the fastest turns at each step, and the offset follows by addition.";
    Carry "Carry": "A full wheel goes back to 0, undoing its moves, and the next wheel goes up by 1.";
    PlainRun "Plain run": "The fastest reduced loop as a simple counter, with no test for a carry at each element.";
    Movement "Movement": "libnd4j's code for getting from one output's first element to the next one's.";
    Kernel "Kernel": "The innermost code, which reads the elements and updates the running state.";
    Lane "Lane": "One of the four values in a vector, all of which one SIMD instruction handles at once.";
    Piece "Piece": "A box of outputs and elements that one thread works through. The plan alone cuts them.";
    Workgroup "Workgroup": "GPU invocations that run together, share a little memory and can wait for each other.";
    Invocation "Invocation": "One run of a shader: the GPU's lightweight thread.";
    GridStride "Grid-stride loop": "Each invocation skips ahead by the number of invocations, so neighbours read neighbours.";
    Bandwidth "Read bandwidth": "The most bytes a second that the processor can fetch from main memory.";
}

impl Term {
    pub fn id(self) -> String {
        format!("term-{}", self as usize)
    }
}
