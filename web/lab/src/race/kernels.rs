//! What Race says of the GPU's kernels, timed alone.

use stridelab::plan::{Rung, Target};

use super::heat::Heat;
use super::outcome::{Contender, GpuPhases, Machine, Outcome};
use crate::explore::Warps;
use crate::sentences::warps::short;
use crate::state::rung_name;
use crate::words::format::{counted, duration, figure, grouped, separated};

/// A smaller lead may be noise.
const CLEARLY: f64 = 1.1;
const PLAIN: [Rung; 2] = [Rung::ThreadPerOutput, Rung::BlockPerOutput];

/// The two plain kernels against each other, if both were raced.
pub fn headline(heat: &Heat) -> Option<(String, String)> {
    let [thread, block] = PLAIN.map(|rung| heat.kernel(rung));
    let [first, second] = PLAIN.map(rung_name);
    let beats = |winner: &str, how: String, loser: &str| format!("{winner} {how} {}.", loser.to_lowercase());
    let headline = match (thread?, block?) {
        (Outcome::Refused(_), _) | (_, Outcome::Refused(_)) => return None,
        (Outcome::Timed(thread), Outcome::Timed(block)) => match block.median / thread.median {
            lead @ CLEARLY.. => beats(first, format!("is {}× as fast as", figure(lead)), second),
            lead if 1.0 / lead >= CLEARLY => beats(second, format!("is {}× as fast as", figure(1.0 / lead)), first),
            _ => beats(first, "is level with".into(), second),
        },
        (Outcome::Timed(_), _) => beats(first, "finishes within the time budget, unlike".into(), second),
        (_, Outcome::Timed(_)) => beats(second, "finishes within the time budget, unlike".into(), first),
        _ => "Neither plain kernel finishes within the time budget.".into(),
    };
    let caveat = "This adapter is software, with no warps or sectors, so its times say nothing about a real GPU.";
    let detail = why(heat).into_iter().chain(heat.machine.software_adapter.then(|| caveat.into()));
    Some((headline, separated(detail, " ")))
}

fn why(heat: &Heat) -> Option<String> {
    let warps = Warps::new(&heat.setup.subject, &heat.setup.subject, &heat.setup.off).ok()?;
    let [thread, block] = PLAIN.map(|rung| {
        let kernel = warps.kernels.iter().find(|kernel| kernel.rung == rung)?;
        let (load, busy) = (kernel.load(0)?, kernel.occupancy.busy);
        let threads = if busy == 1 { "1 thread".into() } else { format!("{} threads", grouped(busy)) };
        let (sectors, used) = (counted(load.sectors().len(), "sector"), short(100.0 * load.share_used()));
        Some(format!("{sectors} ({used}% used) and keeps {threads} busy"))
    });
    Some(format!("In the model, a load with a thread for each output touches {}; with a block, {}.", thread?, block?))
}

/// What the kernels' table is of.
pub fn clock_note(heat: Option<&Heat>) -> String {
    let phases = heat.and_then(|heat| Rung::ALL.iter().find_map(|&rung| heat.kernel(rung)?.timed()?.gpu));
    let clock = match phases {
        None => "",
        Some(GpuPhases { timestamps: true, .. }) => ", by timestamp queries",
        Some(_) => ", in wall time, since the adapter keeps no timestamps",
    };
    let device =
        if heat.is_some_and(|heat| heat.machine.software_adapter) { "this software adapter" } else { "the GPU" };
    format!("with no upload or read-back{clock}; the ceiling is a plain read on {device}")
}

/// The parts of a run that uploads its data. The last is whatever the other two leave.
pub fn phases(heat: &Heat) -> Option<[(&'static str, f64); 3]> {
    let whole = heat.outcome(Contender::Uploading)?.timed()?.gpu?;
    let kernel = heat.kernel(Rung::Stridelab)?.timed()?.median;
    Some([
        ("upload", whole.upload),
        ("kernel", kernel),
        ("wait and read-back", (whole.kernel + whole.readback - kernel).max(0.0)),
    ])
}

pub fn adapter_note(heat: &Heat) -> String {
    let kernels = heat.kernels.iter().flat_map(|it| &it.outcomes).filter_map(|(_, outcome)| outcome.timed());
    let compiling: f64 = kernels.chain(heat.timed(Target::WebGpu)).filter_map(|timed| Some(timed.gpu?.compile)).sum();
    let compiling = if compiling > 0.0 {
        format!("Compiling shaders took {}, and is not counted.", duration(compiling))
    } else {
        "The shaders were already compiled.".into()
    };
    format!("Adapter: {}. {compiling}", heat.machine.adapter.as_deref().unwrap_or_default())
}

/// The engine's findings, under what they are of.
pub fn test_report(machine: &Machine, findings: &str) -> String {
    let adapter = machine.adapter.as_deref().unwrap_or_default();
    format!("Stridelab {}, a test of {adapter}\n{}\n\n{findings}", env!("CARGO_PKG_VERSION"), machine.browser)
}
