//! An array as nested grids: the last axis runs across, the one before it down, and so on outwards.

use stridelab::walk::Element;

use super::svg::{Rect, Svg};
use super::tracks::{Span, Track, Wanted};
use crate::explore::{Focus, Moment, Pointer};
use crate::state::Subject;
use crate::words::{Rich, format, rich, styled};

/// Axes outside these are sliced at the cursor.
const MOST_DRAWN_AXES: usize = 8;
const HEADER: f64 = 19.0;
pub const DIGIT: f64 = 6.7;

/// Where a grid's columns lie.
pub struct Columns {
    pub axes: Vec<usize>,
    pub spans: Vec<Span>,
    pub left: f64,
    pub right: f64,
    /// The coordinates at which any axes that are not drawn stand.
    pub cursor: Vec<u64>,
}

/// An array to draw, which must have an element.
pub struct Grid<'a> {
    pub subject: &'a Subject,
    /// For each axis, what stays in view where the axis is too long to show whole.
    pub wanted: Vec<Wanted>,
    /// The coordinates whose headers are bold.
    pub lit: Vec<u64>,
    pub least_cell_width: f64,
    /// How much larger than usual the cells may be.
    pub scale: f64,
}

/// The room for the arrays' names, to the left of their rows.
pub fn name_room(subject: &Subject) -> f64 {
    17.5 + 8.5 * subject.names.iter().map(|name| name.chars().count()).max().unwrap_or(1) as f64
}

/// Draws a moment's array below what is there.
pub fn draw(
    svg: &mut Svg,
    moment: &Moment,
    focus: &Focus,
    room: (f64, bool),
    cell: &dyn Fn(&mut Svg, Element, Rect),
) -> Columns {
    let (scene, job) = (&*moment.scene, &moment.scene.plan.job);
    let at = |element: Element| job.coordinates(element.output, element.index);
    let cursor = focus.anchor.map_or(vec![0; job.view.rank()], at);
    let (wanted, lit) = (wanted(moment, &cursor), focus.element.map_or(cursor, at));
    let grid = Grid { subject: &scene.subject, wanted, lit, least_cell_width: scene.least_cell_width, scale: 1.0 };
    lay_out(svg, &grid, room, &mut |svg, coordinates, at| {
        let element = job.element(coordinates);
        svg.target(Pointer::Element(element), |svg| cell(svg, element, at));
    })
}

/// Draws the headers, and says where each cell goes.
pub fn lay_out(
    svg: &mut Svg,
    grid: &Grid<'_>,
    (width, short): (f64, bool),
    cell: &mut dyn FnMut(&mut Svg, &[u64], Rect),
) -> Columns {
    let &Grid { subject, ref wanted, ref lit, least_cell_width, scale } = grid;
    let (shape, cursor) = (&subject.shape(), Vec::from_iter(wanted.iter().map(|wanted| wanted.cursor)));
    let count: u64 = shape.iter().product();
    let first_drawn =
        shape.len().saturating_sub(if short || width < 420.0 { MOST_DRAWN_AXES - 2 } else { MOST_DRAWN_AXES });
    if first_drawn > 0 {
        let at = subject.short_tuple((0..first_drawn).map(|axis| (axis, cursor[axis])));
        svg.text("l i3", (0.0, svg.height + 12.0), rich!["The slice at ", at]);
        svg.height += HEADER;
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

    let narrowest = across.last().map_or(0.0, |&axis| DIGIT * digits(axis) + 4.0).max(least_cell_width);
    let columns = Track::fit(
        &across,
        shape,
        width - left,
        [narrowest.max(19.0), narrowest.max(36.0), narrowest.max(46.0 * scale)],
        16.0,
    );
    let room = if short {
        170.0 - HEADER * (across.len() + first_drawn.min(1)) as f64
    } else if count <= 512 {
        330.0
    } else {
        180.0
    };
    let room = if count <= 96 { room.min(200.0 * scale) } else { room };
    let rows = Track::fit(&down, shape, room, [17.0, 23.0, 28.0 * scale], 9.0);
    let (column_spans, row_spans) = (columns.spans(left, wanted), rows.spans(top, wanted));
    column_headers(svg, subject, &columns, &column_spans, lit, left);
    let mut x = left - down.iter().map(|&axis| row_label(axis)).sum::<f64>();
    for (level, &axis) in down.iter().enumerate() {
        svg.upright_text("xs", (x + 9.0, top + rows.length() / 2.0), subject.coloured(axis));
        x += row_label(axis);
        row_headers(svg, subject, &rows, (&row_spans, level), lit, x);
    }

    let mut coordinates = cursor.clone();
    for (y, row_path) in rows.cells(&row_spans, top) {
        down.iter().zip(row_path).for_each(|(&axis, &index)| coordinates[axis] = index);
        for (x, column_path) in columns.cells(&column_spans, left) {
            across.iter().zip(column_path).for_each(|(&axis, &index)| coordinates[axis] = index);
            cell(svg, &coordinates, Rect::new(x, y, columns.cell, rows.cell));
        }
    }
    svg.height = top + rows.length();
    let right = column_spans.last().map_or(left + columns.cell, |span| span.to);
    Columns { axes: across, spans: column_spans, left, right, cursor }
}

/// For each axis, the cursor and the outputs and elements that this step's sentence names.
fn wanted(moment: &Moment, cursor: &[u64]) -> Vec<Wanted> {
    let job = &moment.scene.plan.job;
    let outputs: Vec<_> = moment.outputs().into_iter().map(|output| job.coordinates(output, 0)).collect();
    let elements: Vec<_> = moment.now().iter().map(|element| job.coordinates(element.output, element.index)).collect();
    let along = |axis: usize| {
        let named = if job.axes.contains(axis) || job.destination().is_some() { &elements } else { &outputs };
        Wanted::around(cursor[axis], named.iter().map(|coordinates| coordinates[axis]))
    };
    (0..cursor.len()).map(along).collect()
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
