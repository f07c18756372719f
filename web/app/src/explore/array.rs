//! The logical array as nested grids: the last axis runs across, the one before it down, and so on outwards.

use leptos::prelude::*;

use super::pointing::{Focus, Look, Pointer};
use super::tracks::{Span, Track};
use super::{Moment, live, output};
use crate::draw::{Drawing, Rect, Rich, Svg, format, rich, styled};
use crate::state::Subject;

/// Axes outside these are sliced at the cursor.
const MOST_DRAWN_AXES: usize = 8;
const HEADER: f64 = 19.0;
const DIGIT: f64 = 6.7;

pub fn panel() -> AnyView {
    let live = live();
    let draw =
        move |width| live.moment.with(|moment| live.focus.with(|focus| draw(moment, focus, width, live.short.get())));
    let key = |shape: &'static str, label: &'static str| {
        view! { <span class="key"><svg width="13" height="13" aria-hidden="true"><rect class=shape x="1" y="1" width="11" height="11" rx="3" /></svg>{label}</span> }
    };
    let indexed = Memo::new(move |_| live.moment.with(|moment| moment.scene.problem.recipe().fold.is_indexed()));
    view! {
        <section class="arr">
            <h2>
                "Array"<small>"tinted cells share an output"</small>
                <small class="end">
                    {key("now", "now")}
                    {key("paper next", "next")}
                    <Show when=move || indexed.get()><span class="key"><u class="lead"></u>"best so far"</span></Show>
                </small>
            </h2>
            <Drawing label="The array's elements, and under them its outputs" draw />
        </section>
    }
    .into_any()
}

fn draw(moment: &Moment, focus: &Focus, width: f64, short: bool) -> Svg {
    let (scene, mut svg) = (&*moment.scene, Svg::default());
    let (subject, problem, shape) = (&scene.subject, &scene.problem, scene.problem.view.shape());
    if let Some(empty) = shape.iter().position(|&size| size == 0) {
        svg.text(
            "l i2 md",
            (0.0, 32.0),
            rich!["There are no elements, because ", subject.coloured(empty), " has size 0."],
        );
        svg.height = 56.0;
        output::strip(&mut svg, moment, focus, width);
        return svg;
    }
    let cursor = focus.anchor.map_or(vec![0; shape.len()], |spot| problem.coordinates(spot.output, spot.index));
    let first_drawn =
        shape.len().saturating_sub(if short || width < 420.0 { MOST_DRAWN_AXES - 2 } else { MOST_DRAWN_AXES });
    if first_drawn > 0 {
        let at = subject.short_tuple((0..first_drawn).map(|axis| (axis, cursor[axis])));
        svg.text("l i3", (0.0, 12.0), rich!["The slice at ", at]);
        svg.height = HEADER;
    }
    let side =
        |parity| (first_drawn..shape.len()).filter(|axis| (shape.len() - 1 - axis) % 2 == parity).collect::<Vec<_>>();
    let (across, down) = (side(0), side(1));
    let digits = |axis: usize| (shape[axis] - 1).to_string().len() as f64;
    let row_label = |axis: usize| 28.0 + DIGIT * digits(axis);
    let title =
        across.iter().map(|&axis| subject.axis_name(axis).chars().count() as f64 * 6.2 + 8.0).fold(0.0, f64::max);
    let left = down.iter().map(|&axis| row_label(axis)).sum::<f64>().max(title).max(52.0);
    let top = svg.height + HEADER * across.len() as f64;

    let narrowest = across.last().map_or(0.0, |&axis| DIGIT * digits(axis) + 4.0).max(scene.least_cell_width);
    let columns =
        Track::fit(&across, shape, width - left, [narrowest.max(19.0), narrowest.max(36.0), narrowest.max(46.0)], 16.0);
    let room = if short {
        170.0 - top
    } else if problem.view.count() <= 512 {
        330.0
    } else {
        180.0
    };
    let room = if problem.view.count() <= 96 { room.min(200.0) } else { room };
    let rows = Track::fit(&down, shape, room, [17.0, 23.0, 28.0], 9.0);
    let (column_spans, row_spans) = (columns.spans(left, &cursor), rows.spans(top, &cursor));
    let lit = focus.element.map_or(cursor.clone(), |spot| problem.coordinates(spot.output, spot.index));
    column_headers(&mut svg, subject, &columns, &column_spans, &lit, left);
    let mut x = left - down.iter().map(|&axis| row_label(axis)).sum::<f64>();
    for (level, &axis) in down.iter().enumerate() {
        svg.upright_text("xs", (x + 9.0, top + rows.length() / 2.0), subject.coloured(axis));
        x += row_label(axis);
        row_headers(&mut svg, subject, &rows, (&row_spans, level), &lit, x);
    }

    let (hue, room) = (scene.output_hue(), (columns.cell / DIGIT) as usize);
    let mut coordinates = cursor.clone();
    for (y, row_path) in rows.cells(&row_spans, top) {
        down.iter().zip(row_path).for_each(|(&axis, &index)| coordinates[axis] = index);
        for (x, column_path) in columns.cells(&column_spans, left) {
            across.iter().zip(column_path).for_each(|(&axis, &index)| coordinates[axis] = index);
            let spot = problem.spot(&coordinates);
            let (look, at) = (Look::of(&[spot], moment, focus), Rect::new(x, y, columns.cell, rows.cell));
            Pointer::Element(spot).target(&mut svg, |svg| look.draw(svg, at, &hue, scene.element(spot.offset, room)));
        }
    }
    svg.height = top + rows.length();

    // Where the kept axes are the outermost columns, each output sits under the elements that it reduces.
    let kept: Vec<usize> = subject.axes_where(|axis| !axis.reduced).collect();
    if !across.starts_with(&kept) {
        svg.height += 12.0;
        output::strip(&mut svg, moment, focus, width);
        return svg;
    }
    let output_of = |path: &[u64]| {
        let mut coordinates = cursor.clone();
        kept.iter().zip(path).for_each(|(&axis, &index)| coordinates[axis] = index);
        problem.spot(&coordinates).output
    };
    let groups = column_spans.iter().filter(|span| span.level + 1 == kept.len() && span.index.is_some());
    let end = column_spans.last().map_or(left + columns.cell, |span| span.to);
    let whole = kept.is_empty().then_some((0, left, end));
    output::under_groups(
        &mut svg,
        moment,
        focus,
        &groups.map(|span| (output_of(&span.path), span.from, span.to)).chain(whole).collect::<Vec<_>>(),
    );
    svg
}

fn header_class(subject: &Subject, track: &Track, span: &Span, lit: &[u64]) -> String {
    let is_lit =
        span.index.is_some() && track.levels.iter().zip(&span.path).all(|(level, &index)| lit[level.axis] == index);
    format!("xs {}{}", subject.hue(track.levels[span.level].axis), if is_lit { " b" } else { "" })
}

fn index_label(span: &Span) -> Rich {
    span.index.map_or("…".into(), |index| styled("m", index))
}

fn column_headers(svg: &mut Svg, subject: &Subject, track: &Track, spans: &[Span], lit: &[u64], left: f64) {
    let top = svg.height;
    for (place, level) in track.levels.iter().enumerate() {
        let y = top + HEADER * place as f64 + 12.0;
        svg.text("r xs", (left - 8.0, y), subject.coloured(level.axis));
        for span in spans.iter().filter(|span| span.level == place) {
            let sliced = level.shown == 1 && level.size > 1 && span.to - span.from > 70.0;
            let label = match span.index {
                Some(index) if sliced => format!("{index} of {}", format::fitted(level.size as i64, 6)).into(),
                _ => index_label(span),
            };
            svg.text(&header_class(subject, track, span, lit), ((span.from + span.to) / 2.0, y), label);
            if place + 1 < track.levels.len() && span.index.is_some() {
                svg.line(&format!("s {}", subject.hue(level.axis)), [(span.from, y + 4.0), (span.to - 1.0, y + 4.0)]);
            }
        }
    }
}

fn row_headers(
    svg: &mut Svg,
    subject: &Subject,
    track: &Track,
    (spans, level): (&[Span], usize),
    lit: &[u64],
    right: f64,
) {
    for span in spans.iter().filter(|span| span.level == level) {
        let class = format!("r {}", header_class(subject, track, span, lit));
        svg.text(&class, (right - 8.0, (span.from + span.to) / 2.0 + 4.0), index_label(span));
        if level + 1 < track.levels.len() && span.index.is_some() {
            svg.line(
                &format!("s {}", subject.hue(track.levels[level].axis)),
                [(right - 5.0, span.from), (right - 5.0, span.to - 1.0)],
            );
        }
    }
}
