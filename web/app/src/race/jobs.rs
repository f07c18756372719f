//! The order in which a race, a duel and a sweep take their measurements.

use leptos::prelude::*;
use stridelab_lab::race::{Contender, Duel, Duellist, Heat, Machine, RacedLoops, Setup, Stop, Swept};
use stridelab_lab::state::Sweep;
use stridelab_protocol::Failure;

use super::runner::{Rules, Runner};

pub const RUN_LIMIT_MS: f64 = 4000.0;
/// Larger than the caches of most machines.
const CEILING_BYTES: u64 = 128 << 20;
const SWEEP_LIMIT_MS: f64 = 1000.0;

/// `code` has loops to race too. `compares_kernels` adds the GPU's two plain kernels.
pub async fn race(
    runner: &mut Runner,
    setup: Setup,
    code: Option<String>,
    compares_kernels: bool,
    shown: RwSignal<Option<Heat>>,
) -> Result<(), Failure> {
    let (job, contenders) = (setup.job()?, setup.contenders());
    let rules =
        Rules { off: &setup.off, threads: runner.machine.threads, check: true, sampling: 300.0, limit: RUN_LIMIT_MS };
    let mut heat = Heat::new(setup.as_recorded(), runner.machine.clone(), Vec::new());
    shown.set(Some(heat.clone()));
    let kernels = setup.kernels(compares_kernels);
    runner.tasks = contenders.len() + kernels.len() + 4 + usize::from(code.is_some());
    if let Some(code) = code {
        heat.own = Some(RacedLoops { loops: runner.race_loops(&code, RUN_LIMIT_MS).await?, code });
        shown.set(Some(heat.clone()));
    }
    let plainly = runner.time_ceiling(job.destination().is_some(), CEILING_BYTES, &rules).await?;
    heat.ceiling = plainly.map(|milliseconds| CEILING_BYTES as f64 / milliseconds / 1e6);
    runner.load(&setup.subject.all_contents(), &job).await?;
    let (on_gpu, on_cpu): (Vec<_>, Vec<_>) = contenders.into_iter().partition(|it| it.is_on_gpu());
    // The last contender finishes the race, so the kernels come before it.
    for contender in on_cpu.into_iter().chain(kernels).chain(on_gpu) {
        let outcome = runner.measure(contender, &job, &rules).await?;
        if let Contender::Kernel(_) = contender {
            let alone = heat
                .kernels
                .get_or_insert_with(|| Heat::new(heat.setup.clone(), heat.machine.clone(), Vec::new()).into());
            if alone.ceiling.is_none() && outcome.timed().is_some() {
                alone.ceiling = runner.gpu_ceiling().await?;
            }
            alone.outcomes.push((contender, outcome));
        } else {
            heat.outcomes.push((contender, outcome));
        }
        shown.set(Some(heat.clone()));
    }
    Ok(())
}

pub async fn duel(runner: &mut Runner, mut duel: Duel) -> Result<Duel, Failure> {
    runner.tasks = duel.0.iter().map(|side| side.calls.len() * (Duel::BACKENDS.len() + 1)).sum();
    for Duellist { calls, heats, .. } in &mut duel.0 {
        for setup in calls.iter() {
            let (job, threads, mut outcomes) = (setup.job()?, runner.machine.threads, Vec::new());
            let rules = Rules { off: &setup.off, threads, check: false, sampling: 300.0, limit: RUN_LIMIT_MS };
            runner.load(&setup.subject.all_contents(), &job).await?;
            for contender in Duel::BACKENDS.map(Contender::Backend) {
                outcomes.push((contender, runner.measure(contender, &job, &rules).await?));
            }
            heats.push(Heat::new(setup.clone(), runner.machine.clone(), outcomes));
        }
    }
    Ok(duel)
}

pub async fn sweep(
    runner: &mut Runner,
    setup: Setup,
    sweep: Sweep,
    shown: RwSignal<Vec<Swept>>,
) -> Result<(), Failure> {
    let (mut swept, stops) = Swept::start(&setup, sweep, runner.machine.threads)?;
    let loads_each = matches!(sweep, Sweep::Size | Sweep::Stride);
    runner.tasks = stops.len() * swept.contenders().len() + if loads_each { stops.len() } else { 1 };
    for Stop { setup, threads, .. } in stops {
        let job = setup.job()?;
        if swept.heats.is_empty() || loads_each {
            runner.load(&setup.subject.all_contents(), &job).await?;
        }
        let rules = Rules { off: &setup.off, threads, check: false, sampling: 50.0, limit: SWEEP_LIMIT_MS };
        let mut outcomes = Vec::new();
        for contender in swept.contenders() {
            outcomes.push((contender, runner.measure(contender, &job, &rules).await?));
        }
        let machine = Machine { threads, ..runner.machine.clone() };
        swept.add(Heat::new(setup.as_recorded(), machine, outcomes));
        shown.update(|all| swept.clone().put_among(all));
    }
    Ok(())
}
