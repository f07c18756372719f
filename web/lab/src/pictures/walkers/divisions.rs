//! `naive`: the table of starting offsets, and the flat index divided into coordinates.

use stridelab::walk::Running;

use super::parts::pill;
use crate::explore::Moment;
use crate::pictures::svg::{Rect, Svg};
use crate::pictures::tracks::window;
use crate::sentences::captions::single_stride_note;
use crate::words::{format, rich, styled};

const LINE: f64 = 21.0;
const MOST_DIVISIONS: usize = 8;

pub fn draw(svg: &mut Svg, moment: &Moment, width: f64) {
    let (scene, Some(element)) = (&*moment.scene, moment.cursor) else { return };
    let (subject, job) = (&scene.subject, &scene.plan.job);
    let start = |output| job.view.offset_of(&job.coordinates(output, 0));
    svg.text("l i3", (0.0, 13.0), "TAD");
    svg.text("l i3", (0.0, 36.0), "starts at");
    let pitch = (job.view.buffer_length().max(job.outputs).to_string().len() as f64 * 7.3 + 10.0).max(36.0);
    let mut x = 58.0;
    for output in window(job.outputs, (((width - x - 28.0) / pitch) as u64).max(1), element.output) {
        let Some(output) = output else {
            svg.text("i3", (x + 6.0, 36.0), "…");
            x += 14.0;
            continue;
        };
        let at = Rect::new(x, 20.0, pitch - 2.0, 24.0);
        svg.rect(
            &if output == element.output { format!("{} tint2", scene.output_hue()) } else { "cell".into() },
            at,
            4.0,
        );
        svg.text(&format!("m xs {}", scene.output_hue()), (at.middle(), 13.0), output);
        svg.text("m", (at.middle(), at.baseline()), start(output));
        x += pitch;
    }

    let (mut y, mut rest) = (70.0, element.index);
    svg.text("l i3", (0.0, y), rich!["index ", styled("m b ink", element.index)]);
    svg.text("r i3", (width, y), rich!["from ", styled("m ink", start(element.output))]);
    let reduced: Vec<usize> = subject.axes_where(|axis| axis.reduced).collect();
    for &axis in reduced.iter().rev().take(MOST_DIVISIONS) {
        let (size, stride, hue) = (subject.axes[axis].size, subject.axes[axis].stride, subject.hue(axis));
        y += LINE;
        let division = rich![
            format!("{} ÷ ", format::fitted(rest as i64, 7)),
            styled(&hue, format::fitted(size as i64, 7)),
            format!(" = {} rest ", format::fitted((rest / size) as i64, 7))
        ];
        svg.text("l m", (0.0, y), rich![division, styled(format!("b {hue}"), rest % size)]);
        svg.text(
            "r m",
            (width, y),
            rich![
                styled(&hue, format!("{axis}: ")),
                "+ ",
                styled(&hue, format!("{}·{}", rest % size, format::fitted(stride, 7)))
            ],
        );
        rest /= size;
    }
    svg.line("hair", [(0.0, y + 9.0), (width, y + 9.0)]);
    y += LINE + 10.0;
    svg.text("r m", (width, y), rich!["offset ", styled("b", element.offset)]);
    svg.text("l i3", (104.0, y), scene.state_legend());
    let state = moment.running.get(&element.output).copied().unwrap_or(Running::Empty);
    pill(svg, scene, Rect::new(0.0, y - 17.0, 96.0, 26.0), state, false);

    svg.text("l i2", (0.0, y + 30.0), single_stride_note(scene));
    svg.height = y + 36.0;
}
