//! What is said of one load by a warp, for each of the GPU's kernels.

use stridelab::gpu::warp::{Access, Occupancy, SECTOR_BYTES, WARP};
use stridelab::job::Operand;
use stridelab::plan::{GpuKernel, Method, Rung};

use crate::explore::{WarpKernel, Warps};
use crate::state::rung_name;
use crate::words::format::{counted, figure, grouped, separated};
use crate::words::{Rich, rich};

/// Less than this is only a sector or so at the ends of a run.
const WASTEFUL: f64 = 1.5;

pub fn short(number: f64) -> String {
    figure(number).trim_end_matches(".0").into()
}

pub fn kernel_title(warps: &Warps, kernel: &WarpKernel) -> &'static str {
    match (warps.subject.kind.reduces(), warps.kernels.len(), kernel.has_tile()) {
        (true, ..) => rung_name(kernel.rung),
        (_, 1, _) => "The kernel",
        (_, _, true) => "The kernel with a tile",
        (_, _, false) => "The kernel with no tile",
    }
}

pub fn kernel_note(kernel: &WarpKernel) -> String {
    let Method::Gpu(method) = &kernel.plan.method else {
        return if kernel.has_tile() {
            "turns the tile round in workgroup memory"
        } else {
            "follows the result's order"
        }
        .into();
    };
    let (pass, width) = (method.dispatch.first, method.dispatch.width);
    match kernel.rung {
        Rung::BlockPerOutput => "libnd4j's kernel".into(),
        Rung::ThreadPerOutput => "the first that anyone writes".into(),
        Rung::Stridelab => {
            let shape = match pass.kernel {
                GpuKernel::Rows => format!("{} to an output", counted(pass.team_size, "thread")),
                GpuKernel::Narrow => "four outputs to a thread".into(),
                _ => "neighbours take neighbouring outputs".into(),
            };
            let split =
                (pass.splits > 1).then(|| format!("each output split among {} workgroups", grouped(pass.splits)));
            separated(
                [Some(shape), (width > 1).then(|| "four elements to a load".into()), split].into_iter().flatten(),
                ", ",
            )
        }
    }
}

pub fn headline(warps: &Warps, round: usize) -> (String, Rich) {
    let loads = warps.kernels.iter().filter_map(|kernel| Some((kernel, kernel.load(round)?.waste())));
    let headline = match loads.rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
        None => "There is nothing to load.".into(),
        Some((kernel, waste @ WASTEFUL..)) => {
            format!("{} fetches {}× the bytes that it reads.", kernel_title(warps, kernel), short(waste))
        }
        Some(_) => "These loads fetch little or nothing that they do not read.".into(),
    };
    let model = format!(
        "The {WARP} threads of a warp load together, and memory arrives in sectors of {SECTOR_BYTES} bytes: a model of NVIDIA's hardware."
    );
    let subject = &warps.subject;
    let resized =
        rich![" Drawn at ", subject.tuple(subject.shape().into_iter().enumerate()), ", the size that Race runs."];
    let retyped = if warps.is_retyped { " WebGPU lacks your type, so f32 stands in." } else { "" };
    (headline, rich![model, if warps.is_resized { resized } else { Rich::default() }, retyped])
}

/// What follows the number of sectors.
pub fn sectors_used(load: &Access) -> String {
    format!("sector{}, {}% used", if load.sectors().len() == 1 { "" } else { "s" }, short(100.0 * load.share_used()))
}

/// The distance from each busy invocation's load to the next one's, if that is always the same.
fn even_distance(load: &Access) -> Option<u64> {
    let offsets: Vec<i64> = load.offsets.iter().flatten().copied().collect();
    let first = offsets.get(1)? - offsets[0];
    offsets.windows(2).all(|pair| pair[1] - pair[0] == first).then_some(first.unsigned_abs())
}

pub fn pattern(load: &Access) -> String {
    let (busy, sectors) = (load.busy(), load.sectors().len());
    let (loads, fall_in) = (counted(busy, "load"), counted(sectors, "sector"));
    match even_distance(load) {
        _ if busy == 1 => "Only one thread of the warp has a load to make.".into(),
        Some(0) => format!("All {busy} threads read the same place, so one sector serves them."),
        Some(distance) if distance == load.width => {
            format!("Neighbours read neighbouring slots, so {loads} share {fall_in}.")
        }
        Some(distance) if sectors as u64 == busy => {
            format!("Neighbours are {} slots apart, so each load opens a sector of its own.", grouped(distance))
        }
        Some(distance) => format!("Neighbours are {} slots apart, so {loads} fall in {fall_in}.", grouped(distance)),
        None => format!("Neighbours are unevenly spaced, and {loads} fall in {fall_in}."),
    }
}

pub fn threads_at_work(kernel: &WarpKernel) -> String {
    let Occupancy { launched, busy, .. } = kernel.occupancy;
    let who = match busy {
        _ if busy == launched => format!("All {} threads have", grouped(busy)),
        1 => format!("1 of {} threads has", grouped(launched)),
        _ => format!("{} of {} threads have", grouped(busy), grouped(launched)),
    };
    match kernel.dispatches() {
        1 => format!("{who} work."),
        several => format!("{who} work, in the first of {} dispatches.", grouped(several)),
    }
}

pub fn caption(warps: &Warps, kernel: &WarpKernel, round: usize) -> String {
    let array = (kernel.plan.job.second.is_some())
        .then(|| format!("This is the load of {}.", warps.subject.array_name(kernel.array)));
    let load = kernel.load(round).map_or("This warp has no load left.".into(), |load| pattern(&load));
    let store = kernel.access(Operand::Output, round);
    let store = store.map(|store| format!("Its store touches {}.", counted(store.sectors().len(), "sector")));
    separated([array, Some(load), store, Some(threads_at_work(kernel))].into_iter().flatten(), " ")
}
