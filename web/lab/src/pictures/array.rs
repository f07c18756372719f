//! The array that is reduced, with its outputs under it.

use stridelab::walk::Element;

use super::grid::{Columns, DIGIT};
use super::look::Look;
use super::svg::{Rect, Svg};
use super::{grid, output, zip};
use crate::explore::{Focus, Moment};
use crate::words::rich;

pub fn draw(moment: &Moment, focus: &Focus, width: f64, short: bool) -> Svg {
    let (scene, mut svg) = (&*moment.scene, Svg::default());
    let (subject, job, shape) = (&scene.subject, &scene.plan.job, scene.plan.job.view.shape());
    if let Some(empty) = shape.iter().position(|&size| size == 0) {
        svg.text(
            "l i2 md",
            (0.0, 32.0),
            rich!["There are no elements, because ", subject.coloured(empty), " has size 0."],
        );
        svg.height = 56.0;
        if job.op().is_some() {
            output::strip(&mut svg, moment, focus, width);
        }
        return svg;
    }
    if scene.is_zip() {
        return zip::arrays(moment, focus, width, short);
    }
    let hue = scene.output_hue();
    let cell = |svg: &mut Svg, element: Element, at: Rect| {
        Look::of(&[element], moment, focus).draw(
            svg,
            at,
            &hue,
            scene.value_at(element.offset, (at.width / DIGIT) as usize),
        );
    };
    let Columns { axes: across, spans: column_spans, left, right, cursor } =
        grid::draw(&mut svg, moment, focus, (width, short), &cell);

    // Where the kept axes are the outermost columns, each output sits under the elements that it reduces.
    let kept: Vec<usize> = subject.axes_where(|axis| !axis.reduced).collect();
    let groups = column_spans.iter().filter(|span| span.level + 1 == kept.len() && span.index.is_some());
    if scene.output_gap() > 0
        || !across.starts_with(&kept)
        || groups.clone().any(|span| span.to - span.from < output::least_width(scene))
    {
        svg.height += 12.0;
        output::strip(&mut svg, moment, focus, width);
        return svg;
    }
    let output_of = |path: &[u64]| {
        let mut coordinates = cursor.clone();
        kept.iter().zip(path).for_each(|(&axis, &index)| coordinates[axis] = index);
        job.element(&coordinates).output
    };
    let whole = kept.is_empty().then_some((0, left, right));
    output::under_groups(
        &mut svg,
        moment,
        focus,
        &groups.map(|span| (output_of(&span.path), span.from, span.to)).chain(whole).collect::<Vec<_>>(),
    );
    svg
}
