use leptos::prelude::*;
use stridelab_lab::race::{Duel, Heat, Setup, Swept, kernels};
use stridelab_lab::state::{State, Sweep};
use stridelab_protocol::Failure;
use web_sys::AbortController;

use super::runner::Runner;
use super::{jobs, kept};
use crate::store::Store;

/// What has been measured. Whatever has finished is kept in the browser, so that nothing but a newer one replaces it.
#[derive(Clone, Copy)]
pub struct Races {
    pub(super) heat: RwSignal<Option<Heat>>,
    pub(super) duel: RwSignal<Option<Duel>>,
    pub(super) swept: RwSignal<Vec<Swept>>,
    pub(super) pinned: RwSignal<Vec<Heat>>,
    pub(super) gpu_report: RwSignal<Option<String>>,
    /// Whether the last thing to keep reached the browser's storage.
    pub(super) are_kept: RwSignal<bool>,
    /// What is being measured, and how far the whole job has got. `None` while idle.
    pub(super) progress: RwSignal<Option<(String, f64)>>,
    pub(super) failure: RwSignal<Option<Failure>>,
    abort: StoredValue<Option<AbortController>, LocalStorage>,
}

pub fn races() -> Races {
    expect_context()
}

#[derive(Clone, Copy)]
pub enum Measurement {
    Race,
    Sweep(Sweep),
    TestGpu,
}

impl Races {
    pub fn provide() {
        let races = Self {
            heat: RwSignal::new(kept::latest(kept::RACE)),
            duel: RwSignal::new(kept::latest(kept::DUEL)),
            swept: RwSignal::new(kept::latest(kept::SWEEPS).unwrap_or_default()),
            pinned: RwSignal::new(kept::shared(kept::PINS).unwrap_or_default()),
            gpu_report: RwSignal::new(kept::latest(kept::GPU_REPORT)),
            are_kept: RwSignal::new(true),
            progress: RwSignal::new(None),
            failure: RwSignal::new(None),
            abort: StoredValue::new_local(None),
        };
        window_event_listener(leptos::ev::storage, move |_| races.take_stored_pins());
        provide_context(races);
    }

    /// Pins that could not be stored are newer than those that were.
    fn take_stored_pins(self) {
        if let Some(pins) = kept::shared(kept::PINS).filter(|_| self.are_kept.get_untracked()) {
            self.pinned.set(pins);
        }
    }

    /// The change is made to what is stored now, which another tab may have added to.
    pub(super) fn change_pins(self, change: impl FnOnce(&mut Vec<Heat>)) {
        self.take_stored_pins();
        self.pinned.update(change);
        self.are_kept.set(self.pinned.with_untracked(|pins| kept::share(kept::PINS, pins)));
    }

    /// Keeps what a job has finished. If it did not finish, the last one that did is shown again.
    async fn run(self, runner: &mut Runner, state: State, job: Measurement) -> Result<(), Failure> {
        let setup = Setup::new(&state);
        let is_kept = match job {
            Measurement::TestGpu => {
                let findings = runner.test_gpu().await?;
                let report = kernels::test_report(&runner.machine, &findings);
                self.gpu_report.set(Some(report.clone()));
                kept::share(kept::GPU_REPORT, &report)
            }
            Measurement::Race if let Some(duel) = Duel::new(&state) => {
                self.duel.set(Some(jobs::duel(runner, duel?).await?));
                self.duel.with_untracked(|duel| kept::keep_for_tab(kept::DUEL, duel) | kept::share(kept::DUEL, duel))
            }
            Measurement::Race => {
                let earlier = self.heat.get_untracked().filter(Heat::is_finished);
                let restore = |_: &Failure| earlier.into_iter().for_each(|heat| self.heat.set(Some(heat)));
                jobs::race(
                    runner,
                    setup,
                    Setup::grown(&state).map(|it| it.script.text.clone()),
                    state.is_on_gpu(),
                    self.heat,
                )
                .await
                .inspect_err(restore)?;
                self.heat.with_untracked(|heat| kept::keep_for_tab(kept::RACE, heat) | kept::share(kept::RACE, heat))
            }
            Measurement::Sweep(sweep) => {
                let earlier = self.swept.get_untracked().into_iter().filter(Swept::is_finished);
                let restore = |_: &Failure| self.swept.update(|all| earlier.for_each(|swept| swept.put_among(all)));
                jobs::sweep(runner, setup, sweep, self.swept).await.inspect_err(restore)?;
                self.keep_sweep(sweep)
            }
        };
        self.are_kept.update(|are_kept| *are_kept &= is_kept);
        Ok(())
    }

    /// Another tab may have stored sweeps of the other kinds.
    fn keep_sweep(self, sweep: Sweep) -> bool {
        let (own, mut shared) = (self.swept.get_untracked(), kept::shared(kept::SWEEPS).unwrap_or_default());
        own.iter().filter(|swept| swept.sweep == sweep).for_each(|swept| swept.clone().put_among(&mut shared));
        kept::keep_for_tab(kept::SWEEPS, &own) | kept::share(kept::SWEEPS, &shared)
    }

    pub(super) fn busy(self) -> bool {
        self.progress.read().is_some()
    }

    pub(super) fn start(self, store: Store, job: Measurement) {
        let (Ok(abort), false) = (AbortController::new(), untrack(|| self.busy())) else { return };
        let (state, signal) = (store.peek(State::clone), abort.signal());
        self.abort.set_value(Some(abort));
        self.failure.set(None);
        self.progress.set(Some(("Starting the engine".into(), 0.0)));
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = async { self.run(&mut Runner::start(signal, self.progress).await?, state, job).await };
            self.failure.set(outcome.await.err());
            self.progress.set(None);
        });
    }

    pub(super) fn cancel(self) {
        self.abort.with_value(|abort| abort.as_ref().map(AbortController::abort));
    }
}
