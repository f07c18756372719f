//! The messages between the page and the engine's worker, which both sides compile. None of this is promised.
//!
//! `stridelab.js` sends the same requests, with whatever its caller gave it in their fields. So each field has a type
//! that says what is wrong with a value, and `from_js` adds which field it was in.

mod fields;
mod js;
mod replies;
mod requests;
mod specs;

pub use fields::{Flag, Named, Numeric, Text};
pub use js::{Opaque, from_js, reply_from_js, to_js};
pub use replies::{
    AppliedView, Capabilities, Downloaded, EntrySpec, Failure, GpuPhasesMs, LoopSpec, Measured, ParsedLayout,
    PlanReply, ReadArray, ReadCode, ResultCheck, RunReply, RunTiming, StoppedLine, Stored, TimingMs, ZipLoop,
    ZipPlanReply,
};
pub use requests::{
    ApplyView, BudgetMs, Download, Generate, GpuCeiling, Load, Measure, Open, ParseLayout, PlanRequest, Request, Run,
    TestGpu, Upload, Write,
};
pub use specs::{ContentsSpec, JobSpec, Threads, ViewSpec};
