//! The selected loop at its step, and the tally of the whole run, which the editor and the stage both show.

use std::sync::Arc;

use leptos::prelude::*;
use stridelab::code::routine::Stepper;
use stridelab::trace::CacheModel;
use stridelab_lab::explore::Replay;
use stridelab_lab::sentences::code::tally::Tally;

use crate::reactive::effect;
use crate::reader;
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct OwnLoop {
    pub replay: Memo<Option<Arc<Replay>>>,
    /// `None` while a worker is counting.
    pub tally: RwSignal<Option<Tally>>,
    pub failure: RwSignal<Option<String>>,
}

pub fn own_loop() -> OwnLoop {
    expect_context()
}

impl OwnLoop {
    pub fn provide(store: Store) {
        let shown = store.watch(|state| {
            state.drawn().filter(|_| state.is_loop()).map(|it| (it.clone(), state.walk.cache, state.step))
        });
        let replay = move |_: Option<&Option<Arc<Replay>>>| {
            shown.get().and_then(|(drawn, cache, step)| Replay::new(&drawn, cache, step)).map(Arc::new)
        };
        let own = Self {
            replay: Memo::new_with_compare(replay, |_, _| true),
            tally: RwSignal::new(None),
            failure: RwSignal::new(None),
        };
        let counted = store.watch(|state| {
            let script = state
                .drawn()
                .map(|drawn| drawn.script.clone())
                .filter(|script| state.is_loop() || script.is_cut_short());
            script.map(|script| (script, state.walk.cache))
        });
        effect(move || {
            own.failure.set(None);
            let counted = counted.get();
            let quick = counted.as_ref().filter(|(script, _)| !script.is_cut_short());
            own.tally.set(quick.and_then(|(script, cache)| Tally::new(&script.text, *cache, Stepper::quick()).ok()));
            if let Some((script, CacheModel { sets, ways, line_bytes })) =
                counted.filter(|(script, _)| script.is_cut_short())
            {
                let [sets, ways, line_bytes] = [sets, ways, line_bytes].map(|it| (it as u32).into());
                reader::ask_soon("tally", vec![script.text.as_str().into(), sets, ways, line_bytes], move |answer| {
                    match answer {
                        Ok(tally) => own.tally.set(Some(tally)),
                        Err(failure) => own.failure.set(Some(failure.message)),
                    }
                });
            }
        });
        provide_context(own);
    }
}
