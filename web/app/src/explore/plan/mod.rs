//! Plan: repartitioning as a short animation with its reasons, and the four planners side by side.

mod blocks;
mod reasons;

use std::time::Duration;

use leptos::prelude::*;
use stridelab::internals::{Planner, Repartition, Result, StridelabPlan, Walker};

use super::Scene;
use crate::controls::Choices;
use crate::draw::format::counted;
use crate::draw::{Drawing, Rich, rich};
use crate::state::Panel;
use crate::store::store;
use crate::words::planner_name;

const STAGE_TIME: Duration = Duration::from_millis(1100);

fn repartition(scene: &Scene, planner: Planner) -> Result<Repartition> {
    match scene.repartition().filter(|_| scene.walk.walker.planner() == Some(planner)) {
        Some(walked) => Ok(walked.clone()),
        None if planner == Planner::Stridelab => Ok(StridelabPlan::new(&scene.problem, &scene.tuning).repartition),
        None => planner.repartition(&scene.problem.view, scene.problem.axes, false, &scene.tuning),
    }
}

fn tally(scene: &Scene, plan: &Result<Repartition>) -> String {
    let axes = match scene.problem.view.rank() {
        1 => "1 axis becomes".into(),
        rank => format!("{rank} axes become"),
    };
    plan.as_ref().map_or("no plan".into(), |plan| format!("{axes} {}", counted(plan.loops.len(), "loop")))
}

fn reason_view((claim, why): (Rich, Rich)) -> AnyView {
    view! { <span class="claim">{claim.view()}</span><span class="note">{why.view()}</span> }.into_any()
}

fn choices_view(scene: &Scene, planner: Planner) -> AnyView {
    let choice = |choice: Rich| view! { <p>{choice.view()}</p> };
    view! { <div class="why">{reasons::choices(scene, planner).into_iter().map(choice).collect_view()}</div> }
        .into_any()
}

pub fn panel() -> AnyView {
    let store = store();
    let planner = store.watch(|state| state.planner.or(state.walk.walker.planner()).unwrap_or(Planner::Libnd4j));
    let plan = Memo::new(move |_| store.scene.with(|scene| repartition(scene, planner.get())));
    let last = Memo::new(move |_| plan.with(|plan| plan.as_ref().map_or(0, |plan| plan.stages.len() - 1)));
    let chosen = store.watch(|state| state.stage);
    let stage = Memo::new(move |_| chosen.get().map_or(last.get(), |stage| stage.min(last.get())));
    let replaying = RwSignal::new(false);
    let show = move |stage: usize| store.glance(|state| state.stage = Some(stage.min(last.get_untracked())));
    let go_to = move |stage: usize| {
        replaying.set(false);
        show(stage);
    };
    Effect::new(move || {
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
            let unused = if scene.walk.walker == Walker::Naive { "; naive uses no plan" } else { "" };
            plan.with(|plan| tally(scene, plan)) + unused
        })
    };
    view! {
        <section class="plan">
            <h2>
                "Plan"<small>{about}</small>
                <span class="end row actions">
                    {planners.menu("Planner")}
                    <button class="link" aria-label="Previous decision" on:click=move |_| go_to(stage.get().saturating_sub(1))>"‹"</button>
                    <button class="link" on:click=replay>"Replay"</button>
                    <button class="link" aria-label="Next decision" on:click=move |_| go_to(stage.get() + 1)>"›"</button>
                    <button class="link swap" on:click=move |_| store.edit(crate::store::Place::Address, |state| state.show = Panel::Compare)>"Compare"</button>
                </span>
            </h2>
            <div class="plan-body" class:many=move || store.scene.with(|scene| scene.problem.view.rank() > 5)>
                <Drawing label="The axes as blocks, reordered and then merged into loops" draw />
                <ol class="reasons">{reasons}</ol>
            </div>
            {move || store.scene.with(|scene| choices_view(scene, planner.get()))}
        </section>
    }
    .into_any()
}

pub fn comparison() -> AnyView {
    let store = store();
    let column = move |&planner: &Planner| {
        let plan = Memo::new(move |_| store.scene.with(|scene| repartition(scene, planner)));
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
                view! { <ol class="reasons">{reasons.collect_view()}</ol>{choices_view(scene, planner)} }
            })
        };
        view! {
            <article>
                <h2>{planner_name(planner)}<small>{move || store.scene.with(|scene| plan.with(|plan| tally(scene, plan)))}</small></h2>
                <Drawing label="The axes as blocks, reordered and then merged into loops" draw />
                {details}
            </article>
        }
    };
    let headline = move || store.scene.with(|scene| rich!["Four plans for ", scene.subject.sentence(), "."]).view();
    view! {
        <section class="compare">
            <div class="row">
                <h1>{headline}</h1>
                <button class="btn end swap" on:click=move |_| store.edit(crate::store::Place::Address, |state| state.show = Panel::Plan)>"Back to the walk"</button>
            </div>
            <p class="i2">"Each block reads size:stride. In the bottom row the outermost loop is on the left."</p>
            <div class="planners">{Planner::ALL.iter().map(column).collect_view()}</div>
        </section>
    }
    .into_any()
}
