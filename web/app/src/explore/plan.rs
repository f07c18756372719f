//! Plan: repartitioning as a short animation with its reasons, and the four planners side by side.

use std::time::Duration;

use leptos::prelude::*;
use stridelab::plan::{Planner, Repartition, Target};
use stridelab_lab::explore::Scene;
use stridelab_lab::pictures::blocks;
use stridelab_lab::sentences::reasons;
use stridelab_lab::sentences::reasons::{comparison_legend, comparison_title, tally};
use stridelab_lab::state::{Panel, planner_name};
use stridelab_lab::words::Rich;

use crate::controls::Choices;
use crate::drawing::Drawing;
use crate::reactive::{effect, memo};
use crate::store::store;
use crate::text::ToView;

const STAGE_TIME: Duration = Duration::from_millis(1100);

fn reason_view((claim, why): (Rich, Rich)) -> AnyView {
    view! {
        <span class="claim">{claim.view()}</span>
        <span class="note">{why.view()}</span>
    }
    .into_any()
}

fn choices_view(scene: &Scene, planner: Planner) -> AnyView {
    let choice = |choice: Rich| view! { <p>{choice.view()}</p> };
    view! { <div class="why">{reasons::choices(scene, planner).into_iter().map(choice).collect_view()}</div> }
        .into_any()
}

pub fn panel() -> AnyView {
    let store = store();
    let planner = store.watch(|state| state.planner.or(Planner::of(state.walk.walker)).unwrap_or(Planner::Libnd4j));
    let plan = memo(move || store.scene.with(|scene| scene.repartition_by(planner.get())));
    let last = memo(move || plan.with(|plan| plan.as_ref().map_or(0, |plan| plan.stages.len() - 1)));
    let chosen = store.watch(|state| state.stage);
    let stage = memo(move || chosen.get().map_or(last.get(), |stage| stage.min(last.get())));
    let replaying = RwSignal::new(false);
    let show = move |stage: usize| store.glance(|state| state.stage = Some(stage.min(last.get_untracked())));
    let go_to = move |stage: usize| {
        replaying.set(false);
        show(stage);
    };
    effect(move || {
        let (next, going) = (stage.get() + 1, replaying.get());
        let tick = move || if next > last.get_untracked() { replaying.set(false) } else { show(next) };
        if let Some(Ok(timer)) = going.then(|| set_timeout_with_handle(tick, STAGE_TIME)) {
            on_cleanup(move || timer.clear());
        }
    });
    let replay = move |_| {
        show(0);
        replaying.set(true);
    };
    let planners = Choices::new(
        Planner::ALL.iter().map(|&each| (each, planner_name(each))),
        move || planner.get(),
        move |planner| {
            store.glance(|state| (state.planner, state.stage) = (Some(planner), None));
        },
    );
    let draw = move |width| {
        let draw = |scene: &Scene, plan: &Repartition| {
            blocks::draw(&scene.subject, plan, stage.get(), chosen.get().is_some(), width)
        };
        store.scene.with(|scene| plan.with(|plan| plan.as_ref().map(|plan| draw(scene, plan)).unwrap_or_default()))
    };
    let reasons = move || {
        let reasons = store.scene.with(|scene| plan.with(|plan| reasons::all(scene, plan)));
        let item = |(at, reason): (usize, (Rich, Rich))| {
            let class = move || match chosen.get().map(|_| at.cmp(&stage.get())) {
                Some(std::cmp::Ordering::Equal) => "here",
                Some(std::cmp::Ordering::Greater) => "later",
                _ => "",
            };
            view! { <li class=class>{reason_view(reason)}</li> }
        };
        reasons.into_iter().map(item).collect_view()
    };
    let about = move || {
        store.scene.with(|scene| {
            let unused = if scene.walk.walker == Target::Naive { "; naive uses no plan" } else { "" };
            plan.with(|plan| tally(scene, plan)) + unused
        })
    };
    view! {
        <section class="plan">
            <h2>
                "Plan"<small>{about}</small>
                <span class="end row actions">
                    {planners.menu("Planner")}
                    <button
                        class="link"
                        aria-label="Previous decision"
                        on:click=move |_| go_to(stage.get().saturating_sub(1))
                    >
                        "‹"
                    </button> <button class="link" on:click=replay>
                        "Replay"
                    </button> <button class="link" aria-label="Next decision" on:click=move |_| go_to(stage.get() + 1)>
                        "›"
                    </button>
                    <button
                        class="link swap"
                        on:click=move |_| store.edit(crate::store::Place::Address, |state| state.show = Panel::Compare)
                    >
                        "Compare"
                    </button>
                </span>
            </h2>
            <div class="plan-body" class:many=move || store.scene.with(|scene| scene.plan.job.view.rank() > 5)>
                <Drawing label="The axes as blocks, reordered and then merged into loops" draw />
                <ol class="reasons">{reasons}</ol>
            </div>
            <details class="kernels" open=store.watch(|state| state.walk.version == 1)>
                <summary hidden=store.watch(|state| state.walk.version == 1)>"Which kernel runs, and why"</summary>
                {move || store.scene.with(|scene| choices_view(scene, planner.get()))}
            </details>
        </section>
    }
    .into_any()
}

pub fn comparison() -> AnyView {
    let store = store();
    let column = move |&planner: &Planner| {
        let plan = memo(move || store.scene.with(|scene| scene.repartition_by(planner)));
        let draw = move |width| {
            let draw = |scene: &Scene, plan: &Repartition| {
                blocks::draw(&scene.subject, plan, plan.stages.len() - 1, false, width)
            };
            store.scene.with(|scene| plan.with(|plan| plan.as_ref().map(|plan| draw(scene, plan)).unwrap_or_default()))
        };
        let details = move || {
            store.scene.with(|scene| {
                let reasons = plan
                    .with(|plan| reasons::all(scene, plan))
                    .into_iter()
                    .map(|(_, reason)| view! { <li>{reason_view(reason)}</li> });
                view! {
                    <ol class="reasons">{reasons.collect_view()}</ol>
                    {choices_view(scene, planner)}
                }
            })
        };
        view! {
            <article>
                <h2>
                    {planner_name(planner)}
                    <small>{move || store.scene.with(|scene| plan.with(|plan| tally(scene, plan)))}</small>
                </h2>
                <Drawing label="The axes as blocks, reordered and then merged into loops" draw />
                {details}
            </article>
        }
    };
    let headline = move || comparison_title(&store.scene.read()).view();
    view! {
        <section class="compare">
            <div class="row">
                <h1>{headline}</h1>
                <button
                    class="btn end swap"
                    on:click=move |_| store.edit(crate::store::Place::Address, |state| state.show = Panel::Plan)
                >
                    "Back to the walk"
                </button>
            </div>
            <p class="i2">{move || comparison_legend(&store.scene.read())}</p>
            <div class="planners">{Planner::ALL.iter().map(column).collect_view()}</div>
        </section>
    }
    .into_any()
}
