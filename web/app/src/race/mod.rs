//! The Race tab: the same kernels at full size, timed by the engine in its worker.

mod bars;
mod csv;
mod heat;
mod pins;
mod runner;
mod sidebar;
mod sweep;
mod sweep_charts;

use leptos::prelude::*;
use web_sys::AbortController;

use crate::controls::Choices;
use crate::draw::{Drawing, format, term};
use crate::engine::Failure;
use crate::glossary::Term;
use crate::state::Sweep;
use crate::store::{Store, store};
use heat::{Heat, Setup};
use runner::Runner;
use sweep::Swept;

/// What has been measured. It outlives the tab, so that a look at Explore loses nothing.
#[derive(Clone, Copy)]
pub struct Races {
    heat: RwSignal<Option<Heat>>,
    swept: RwSignal<Vec<Swept>>,
    pinned: RwSignal<Vec<Heat>>,
    /// What is being measured, and how far the whole job has got. `None` while idle.
    progress: RwSignal<Option<(String, f64)>>,
    failure: RwSignal<Option<Failure>>,
    abort: StoredValue<Option<AbortController>, LocalStorage>,
}

fn races() -> Races {
    expect_context()
}

#[derive(Clone, Copy)]
enum Job {
    Race,
    Sweep(Sweep),
}

impl Races {
    pub fn provide() {
        provide_context(Self {
            heat: RwSignal::new(None),
            swept: RwSignal::new(Vec::new()),
            pinned: RwSignal::new(Vec::new()),
            progress: RwSignal::new(None),
            failure: RwSignal::new(None),
            abort: StoredValue::new_local(None),
        });
    }

    fn busy(self) -> bool {
        self.progress.read().is_some()
    }

    fn start(self, store: Store, job: Job) {
        let (Ok(abort), false) = (AbortController::new(), untrack(|| self.busy())) else { return };
        let (setup, signal) = (store.peek(Setup::new), abort.signal());
        self.abort.set_value(Some(abort));
        self.failure.set(None);
        self.progress.set(Some(("Starting the engine".into(), 0.0)));
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = async {
                let mut runner = Runner::start(signal, self.progress).await?;
                match job {
                    Job::Race => heat::run(&mut runner, setup, self.heat).await,
                    Job::Sweep(sweep) => sweep::run(&mut runner, setup, sweep, self.swept).await,
                }
            };
            self.failure.set(outcome.await.err());
            self.progress.set(None);
        });
    }

    fn cancel(self) {
        self.abort.with_value(|abort| abort.as_ref().map(AbortController::abort));
    }
}

#[component]
pub fn Race() -> impl IntoView {
    let (store, races) = (store(), races());
    let setup = store.watch(Setup::new);
    let sentences = Memo::new(move |_| races.heat.with(|heat| bars::sentences(heat.as_ref(), races.busy())));
    let stale = move || races.heat.with(|heat| heat.as_ref().is_some_and(|heat| heat.setup != setup.get()));
    let failure = move || {
        races.failure.get().map(|failure| match failure.code.as_str() {
            "cancelled" => view! { <p class="i2" role="status">"Cancelled. What had been measured is kept."</p> }.into_any(),
            "engine_lost" => view! { <p class="complaint" role="alert">"The race stopped: "{failure.message}". Run starts a new engine."</p> }.into_any(),
            _ => view! { <p class="complaint" role="alert">"The race cannot run: "{failure.message}"."</p> }.into_any(),
        })
    };
    let bytes = move || {
        let bytes = races
            .heat
            .with(|heat| heat.as_ref().map(|heat| heat.setup.bytes()))
            .unwrap_or_else(|| setup.read().bytes());
        format!("{}B a run; longer is faster; the ceiling is the ", format::rounded(bytes))
    };
    let sweep = store.watch(|state| state.sweep);
    let sweeps = Choices::new(
        [(Sweep::Size, "Size"), (Sweep::Axes, "Axes"), (Sweep::Threads, "Threads")],
        move || sweep.get(),
        move |sweep| {
            store.glance(|state| state.sweep = sweep);
        },
    );
    let swept =
        Memo::new(move |_| races.swept.with(|all| all.iter().find(|swept| swept.sweep == sweep.get()).cloned()));
    view! {
        <sidebar::Sidebar setup />
        <main class="race" tabindex="0">
            <section class="say">
                <h1 aria-live="polite">{move || sentences.get().0}</h1>
                <p>{move || sentences.get().1}<Show when=stale><b class="ink">" The settings have changed since this race."</b></Show></p>
                {failure}
            </section>
            <section class="bars">
                <h2>"Throughput"<small>{bytes}{term(Term::Bandwidth, "read bandwidth").view()}</small></h2>
                <bars::Bars setup />
            </section>
            <section class="sweep">
                <h2>
                    "Sweep"<small>{move || sweep_charts::about(sweep.get())}</small>
                    <span class="end row">
                        {sweeps.segments("What to sweep")}
                        <button class="btn" disabled=move || races.busy() on:click=move |_| races.start(store, Job::Sweep(sweep.get()))>"Sweep"</button>
                    </span>
                </h2>
                <Drawing label="The sweep's times as a chart" draw=move |width| sweep_charts::draw(swept.get().as_ref(), width) />
                <p class="note">{move || swept.get().map(|swept| swept.note)}</p>
            </section>
            <pins::Pins />
        </main>
    }
}
