//! Each walker's own picture.

mod divisions;
mod lanes;
mod threads;
mod wheels;
mod workgroup;

use leptos::prelude::*;
use stridelab::internals::{Running, Walker};
pub use workgroup::current_pass;

use super::scene::{Route, Scene};
use super::{Moment, live};
use crate::draw::{Drawing, Rect, Rich, Svg, rich, styled, term};
use crate::glossary::Term;

pub fn panel() -> AnyView {
    let live = live();
    let heading = Memo::new(move |_| live.moment.with(heading));
    view! {
        <section class="walk">
            <h2>{move || heading.get().0.view()}<small>{move || heading.get().1.view()}</small></h2>
            <Drawing label="How the walker moves" draw=move |width| live.moment.with(|moment| draw(moment, width)) />
        </section>
    }
    .into_any()
}

fn heading(moment: &Moment) -> (Rich, Rich) {
    match (&moment.scene.route, moment.scene.walk.walker) {
        (Route::Unplanned, walker) if walker != Walker::Naive => {
            (styled("m", walker), "an empty array needs no plan".into())
        }
        (Route::Unplanned, _) => ("Div and mod".into(), rich!["one ", term(Term::Tad, "TAD"), " for each output"]),
        (Route::Odometer(plan), _) => {
            let run = if plan.plain_run { " on: the fastest loop is no wheel" } else { " off: every loop is a wheel" };
            (term(Term::Odometer, "Odometer"), rich![term(Term::PlainRun, "plain run"), run])
        }
        (Route::Vector(_), Walker::Threads) => {
            ("Threads".into(), rich!["each claims the next free ", term(Term::Piece, "piece")])
        }
        (Route::Vector(_), _) => (term(Term::Lane, "Lanes"), "time runs downward".into()),
        (Route::Gpu(..), _) => (
            rich![term(Term::Workgroup, "Workgroup"), " ", moment.step().map_or(0, |step| step.group)],
            "time runs downward".into(),
        ),
    }
}

fn draw(moment: &Moment, width: f64) -> Svg {
    let mut svg = Svg::default();
    match (&moment.scene.route, moment.scene.walk.walker) {
        _ if moment.cursor.is_none() => {
            svg.text("l i2", (0.0, 24.0), "There is nothing to walk over.");
            svg.height = 40.0;
        }
        (Route::Unplanned, _) => divisions::draw(&mut svg, moment, width),
        (Route::Odometer(plan), _) => wheels::draw(&mut svg, moment, plan, width),
        (Route::Vector(plan), Walker::Threads) => threads::draw(&mut svg, moment, plan, width),
        (Route::Vector(plan), _) => lanes::draw(&mut svg, moment, plan, width),
        (Route::Gpu(_, dispatch), _) => workgroup::draw(&mut svg, moment, dispatch, width),
    }
    svg
}

/// A running state, drawn the same way for every walker.
fn pill(svg: &mut Svg, scene: &Scene, at: Rect, state: Running, now: bool) {
    svg.rect(if now { "now" } else { "paper pill" }, at, at.height / 2.0);
    let room = ((at.width - 8.0) / 7.0) as usize;
    let aside = scene.brief(state, room).1;
    let (main, _) = scene.brief(state, room.saturating_sub(aside.chars().count() + 1));
    let spare = room.saturating_sub(main.chars().count() + aside.chars().count() + 1);
    let size = if main.chars().count() + aside.chars().count() + 1 > room { "tiny" } else { "" };
    let aside = if aside.is_empty() {
        Rich::default()
    } else {
        styled(if now { "" } else { "i3" }, format!("{}{aside}", if spare >= 2 { " | " } else { "|" }))
    };
    svg.text(
        &format!("m {size} {}", if now { "on" } else { "" }),
        (at.middle(), at.baseline()),
        rich![styled("b", main), aside],
    );
}

/// An element that has been loaded.
fn loaded(svg: &mut Svg, scene: &Scene, at: Rect, offset: i64, now: bool) {
    svg.rect(&if now { "now".into() } else { format!("{} tint2", scene.output_hue()) }, at, 4.0);
    svg.text(
        if now { "m b on" } else { "m" },
        (at.middle(), at.baseline()),
        scene.element(offset, (at.width / 7.4) as usize),
    );
}

/// A name and a quieter note, left of a row.
fn row_label(svg: &mut Svg, y: f64, name: impl Into<Rich>, note: &str) {
    svg.text("l b", (0.0, y + if note.is_empty() { 17.0 } else { 11.0 }), name);
    svg.text("l xs i3", (0.0, y + 24.0), note);
}
