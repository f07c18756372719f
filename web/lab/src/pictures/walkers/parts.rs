//! What the walkers' pictures have in common.

use stridelab::walk::Running;

use crate::explore::Scene;
use crate::pictures::svg::{Rect, Svg};
use crate::words::{Rich, rich, styled};

/// A running state, drawn the same way for every walker.
pub fn pill(svg: &mut Svg, scene: &Scene, at: Rect, state: Running, now: bool) {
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
pub fn loaded(svg: &mut Svg, scene: &Scene, at: Rect, offset: i64, now: bool) {
    svg.rect(&if now { "now".into() } else { format!("{} tint2", scene.output_hue()) }, at, 4.0);
    svg.text(
        if now { "m b on" } else { "m" },
        (at.middle(), at.baseline()),
        scene.value_at(offset, (at.width / 7.4) as usize),
    );
}

/// A name and a quieter note, left of a row.
pub fn row_label(svg: &mut Svg, y: f64, name: impl Into<Rich>, note: &str) {
    svg.text("l b", (0.0, y + if note.is_empty() { 17.0 } else { 11.0 }), name);
    svg.text("l xs i3", (0.0, y + 24.0), note);
}
