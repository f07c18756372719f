//! How deep the walk goes: from no loops at all, down to a GPU's invocations.

use leptos::prelude::*;
use stridelab::plan::Target;
use stridelab_lab::state::{Panel, State, Tab};

use crate::controls::{Choices, named};
use crate::reactive::memo;
use crate::store::{Place, store};

const DEPTHS: [(Option<Target>, &str); 5] = [
    (None, "Picture"),
    (Some(Target::Odometer), "Loops"),
    (Some(Target::Simd), "Vectors"),
    (Some(Target::Threads), "Threads"),
    (Some(Target::WebGpu), "GPU"),
];

#[component]
pub fn Depth() -> impl IntoView {
    let store = store();
    let walker = store.watch(|state| Some(state.walk.walker).filter(|_| !state.is_picture));
    let depth =
        memo(move || walker.get().map(|walker| if walker == Target::Naive { Target::Odometer } else { walker }));
    let choose = move |walker: Option<Target>| {
        store.playing.set(false);
        store.edit(Place::Walker, |state| state.walk_with(walker));
    };
    let loops = Choices::new(
        named(&[Target::Odometer, Target::Naive]),
        move || walker.get().unwrap_or(Target::Odometer),
        move |walker| choose(Some(walker)),
    );
    let shows_warps = store.watch(State::shows_warps);
    let on_gpu = Choices::new(
        [(true, "Warps"), (false, "Workgroup")],
        move || shows_warps.get(),
        move |warps| {
            store.playing.set(false);
            store.edit(Place::Walker, |state| {
                (state.show, state.step) = (if warps { Panel::Warps } else { Panel::Walk }, 0)
            });
        },
    );
    view! {
        <div class="depth" hidden=store.watch(|state| state.embed || state.tab == Tab::Learn)>
            {Choices::new(DEPTHS, move || depth.get(), choose).segments("Depth")}
            <span class="loops" hidden=move || depth.get() != Some(Target::Odometer)>
                {loops.segments("Walker")}
            </span>
            <span class="loops" hidden=move || depth.get() != Some(Target::WebGpu)>
                {on_gpu.segments("What to show")}
            </span>
        </div>
    }
}
