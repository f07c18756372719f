//! The inputs under the job's shape, and what is made of them.

use std::collections::BTreeSet;

use stridelab::job::Operand;
use stridelab::walk::{Element, Event};

use crate::explore::{Focus, Moment};
use crate::pictures::grid::DIGIT;
use crate::pictures::look::Look;
use crate::pictures::svg::{Rect, Svg};
use crate::pictures::{grid, output};
use crate::words::{Rich, format, rich};

const TITLE: f64 = 42.0;
/// The room for a sign between two arrays.
const SIGN: f64 = 30.0;
const NARROWEST: f64 = 210.0;

/// Several grids of more axes are sliced, or they would take thousands of shapes.
const MOST_WHOLE_AXES: usize = 6;

struct Painter<'a> {
    moment: &'a Moment,
    focus: &'a Focus,
    tile: BTreeSet<(u64, u64)>,
}

pub fn arrays(moment: &Moment, focus: &Focus, width: f64, short: bool) -> Svg {
    let (scene, painter) = (&*moment.scene, Painter { moment, focus, tile: moment.tile() });
    let operator =
        scene.subject.zip.op.operator().map_or(",".into(), |_| scene.subject.combined("", "").trim().to_owned());
    let shown = match scene.subject.kind.combines() {
        true => vec![(Operand::Input, String::new()), (Operand::Second, operator), (Operand::Output, "=".into())],
        false => vec![(Operand::Input, String::new()), (Operand::Output, "→".into())],
    };
    let share = (width + SIGN) / shown.len() as f64;
    let (is_stacked, mut svg) = (share - SIGN < NARROWEST, Svg::default());
    for (place, (array, sign)) in shown.into_iter().enumerate() {
        if is_stacked {
            let top = svg.height + if place == 0 { 0.0 } else { 12.0 };
            svg.place((0.0, top), painter.array(array, &sign, width, true));
            continue;
        }
        let drawn = painter.array(array, "", share - SIGN, short || scene.subject.axes.len() > MOST_WHOLE_AXES);
        svg.text("lg b", (share * place as f64 - SIGN / 2.0, (drawn.height + TITLE + 24.0) / 2.0), sign);
        svg.place((share * place as f64, 0.0), drawn);
    }
    if scene.plan.job.is_fused() {
        svg.height += 12.0;
        output::strip(&mut svg, moment, focus, width);
    }
    svg
}

impl Painter<'_> {
    fn array(&self, array: Operand, sign: &str, width: f64, short: bool) -> Svg {
        let (mut svg, touched) = (Svg { height: TITLE, ..Svg::default() }, self.moment.touched(array));
        let cell = |svg: &mut Svg, element, at| self.cell(svg, (array, &touched), element, at);
        let columns = grid::draw(&mut svg, self.moment, self.focus, (width, short), &cell);
        let (title, layout) = self.heading(array);
        let centre =
            |length: usize, digit: f64| ((columns.left + columns.right) / 2.0).max(length as f64 * digit / 2.0);
        let title = format!("{sign} {title}").trim().to_owned();
        svg.text("m md b", (centre(title.chars().count(), 8.5), 14.0), title);
        if layout.length() as f64 * DIGIT <= width {
            svg.text(
                "m xs i2",
                (centre(layout.length(), DIGIT).min(width - layout.length() as f64 * DIGIT / 2.0), 32.0),
                layout,
            );
        }
        // What is narrower than its share stands in the middle of it.
        let mut centred = Svg::default();
        centred.place((((width - columns.right) / 2.0 - columns.left / 2.0).max(0.0), 0.0), svg);
        centred
    }

    fn heading(&self, array: Operand) -> (String, Rich) {
        let scene = &*self.moment.scene;
        let (subject, view) = (&scene.subject, scene.view_of(array));
        let shape = subject.tuple(view.shape().iter().enumerate());
        if array == Operand::Output && scene.plan.job.is_fused() {
            return (format!("{}, never built", subject.combination()), rich!["shape ", shape]);
        }
        let is_stretched = view.shape().iter().zip(view.strides()).any(|(&size, &stride)| size > 1 && stride == 0);
        let strides = subject.tuple(view.strides().iter().map(|&stride| format::signed(stride)).enumerate());
        (
            format!("{}{}", scene.subject.array_name(array), if is_stretched { ", stretched" } else { "" }),
            rich![shape, " strides ", strides],
        )
    }

    fn cell(&self, svg: &mut Svg, (array, touched): (Operand, &[i64]), element: Element, at: Rect) {
        let (moment, scene, room) = (self.moment, &*self.moment.scene, (at.width / DIGIT) as usize);
        let (job, key) = (&scene.plan.job, (element.output, element.index));
        let (offset, is_made) = (job.offsets(element)[array], moment.visited.contains(&key));
        let in_tile = self.tile.contains(&key);
        let mut look = Look {
            now: moment.now().contains(&element),
            pointed: self.focus.slot.is_some() && self.focus.element == Some(element),
            shares_output: in_tile,
            ..Look::default()
        };
        let text = if array == Operand::Output {
            (look.shares_output, look.visited, look.is_virtual) = (in_tile || is_made, is_made, job.is_fused());
            match () {
                () if !is_made => String::new(),
                () if scene.results_hidden => "?".into(),
                () => format::value(scene.value_of(element), room),
            }
        } else {
            let strides = scene.view_of(array).strides().iter();
            look.is_virtual = job
                .coordinates(element.output, element.index)
                .iter()
                .zip(strides)
                .any(|(&at, &stride)| at > 0 && stride == 0);
            look.now |= matches!(moment.event(), Some(Event::Load { .. })) && touched.contains(&offset);
            format::value(scene.input_at(array, offset), room)
        };
        look.draw(svg, at, &scene.output_hue(), text);
    }
}
