//! The uneven jumps behind a failed `view`, and the shapes behind a failed broadcast.

use stridelab::code::ArrayId;
use stridelab::layout::{Clash, lined_up};

use super::ribbon;
use crate::pictures::svg::{Rect, Svg};
use crate::sentences::code::refusals::{along, clash_of};
use crate::state::Script;
use crate::words::format::{fitted, grouped, signed, with_sign};
use crate::words::{rich, styled};

const TOP: f64 = 52.0;

/// The slots along two axes, in the order that one axis would take them.
pub fn jumps(script: &Script, array: ArrayId, clash: Clash, width: f64) -> Svg {
    let (subject, view, mut svg) = (script.layout(array), &script.array(array).view, Svg::default());
    let (run, rows) = (view.shape()[clash.inner] as i64, view.shape()[clash.outer] as i64);
    let slot = |index: i64| along(view, clash, index as u64);
    let least = (fitted(view.extent().1, 7).len() as f64 * 8.0 + 12.0).max(34.0);
    let cells = ribbon::cells(
        &mut svg,
        run * rows,
        &[run, run - 1, run + 1, run - 2, 0],
        Rect::new(0.0, TOP, width, 0.0),
        least,
    );
    for &(index, at) in &cells {
        let is_at_the_seam = index == run - 1 || index == run;
        svg.rect(if is_at_the_seam { "now" } else { "cell" }, at, 5.0);
        svg.text(
            if is_at_the_seam { "m sm b on" } else { "m sm i2" },
            (at.middle(), at.baseline()),
            fitted(slot(index), 7),
        );
    }
    for pair in cells.windows(2).filter(|pair| pair[1].0 == pair[0].0 + 1 && (run - 2..=run).contains(&pair[0].0)) {
        let hue = subject.hue(if pair[1].0 == run { clash.outer } else { clash.inner });
        let label = with_sign(slot(pair[1].0) - slot(pair[0].0));
        ribbon::jump(&mut svg, &hue, [pair[0].1, pair[1].1], 1.0, label);
    }
    let (hue, y) = (subject.hue(clash.outer), TOP + ribbon::HEIGHT + 12.0);
    for row in cells.chunk_by(|a, b| a.0 / run == b.0 / run) {
        let (left, right) = (row[0].1.x + 1.0, row[row.len() - 1].1.right() - 1.0);
        svg.line(&format!("s {hue}"), [(left, y - 6.0), (left, y), (right, y), (right, y - 6.0)]);
        let (at, name) = (row[0].0 / run, subject.axis_name(clash.outer));
        svg.text(
            &hue,
            ((left + right) / 2.0, y + 17.0),
            if right - left > 80.0 { format!("{name} at {at}") } else { at.to_string() },
        );
    }
    svg.height = y + 26.0;
    svg
}

/// The axes as blocks, with the test that two of them fail.
pub fn axes(script: &Script, array: ArrayId, Clash { outer, inner, .. }: Clash, width: f64) -> Svg {
    let (subject, mut svg) = (script.layout(array), Svg::default());
    let pitch = (width / subject.axes.len() as f64).min(190.0);
    let block = |axis: usize| Rect::new(axis as f64 * pitch, 4.0, pitch * 0.8, 50.0);
    for (place, axis) in subject.axes.iter().enumerate() {
        let (hue, at) = (subject.hue(place), block(place));
        let [size, stride] = if at.width > 56.0 + 7.5 * fitted(axis.stride.max(axis.size as i64), 7).len() as f64 {
            ["size ", "stride "]
        } else {
            ["", ""]
        };
        svg.rect(&format!("paper ring w {hue}"), at, 8.0);
        svg.text(&format!("m b {hue}"), (at.middle(), 25.0), format!("{size}{}", fitted(axis.size as i64, 7)));
        svg.text(&format!("m {hue}"), (at.middle(), 43.0), format!("{stride}{}", fitted(axis.stride, 7)));
    }
    let (left, right, seam) = (block(outer).x, block(inner).right(), block(inner).x - pitch * 0.1);
    svg.dot("solid ink", (seam, 29.0), (pitch * 0.1).min(12.0));
    svg.text("inv b", (seam, 33.0), "≠");
    svg.line("edge", [(left, 62.0), (left, 68.0), (right, 68.0), (right, 62.0)]);
    let ([big, small], middle) = (
        [outer, inner].map(|axis| &subject.axes[axis]),
        ((left + right) / 2.0).clamp(140.0, (width - 140.0).max(140.0)),
    );
    svg.text("i3", (middle, 86.0), format!("would have to become one axis of {}", grouped(big.size * small.size)));
    let reach = styled(subject.hue(inner), format!("{} × {}", small.size, signed(small.stride)));
    svg.text("m lg b", (middle, 114.0), rich![styled(subject.hue(outer), signed(big.stride)), " ≠ ", reach]);
    svg.text("i2", (middle, 134.0), "An outer step must land just past the inner axis.");
    svg.height = 142.0;
    svg
}

/// Two shapes, lined up from the right.
pub fn shapes(script: &Script, inputs: [ArrayId; 2], width: f64) -> Svg {
    const ROW: f64 = 54.0;
    let (mut svg, shapes) = (Svg::default(), inputs.map(|input| script.array(input).view.shape()));
    let names = [0, 1].map(|side| {
        script.label(inputs[side]).filter(|name| name.len() as f64 * 27.0 < width).unwrap_or(["left", "right"][side])
    });
    let (rank, left) = (shapes[0].len().max(shapes[1].len()), names[0].len().max(names[1].len()) as f64 * 8.5 + 20.0);
    let (pitch, seam) = (((width - left) / rank as f64).min(130.0), clash_of(script, inputs).map(|(axis, _)| axis));
    for axis in 0..rank {
        let sizes = shapes.map(|shape| lined_up(shape, rank, axis));
        for (side, size) in sizes.into_iter().enumerate() {
            let at = Rect::new(left + axis as f64 * pitch, 4.0 + side as f64 * ROW, pitch - 6.0, ROW - 6.0);
            let (fill, ink) = if Some(axis) == seam {
                ("now", "on b")
            } else if size.is_none() {
                ("paper repeat", "i3")
            } else {
                ("cell", "ink")
            };
            svg.rect(fill, at, 6.0);
            svg.text(
                &format!("m {ink} {}", if pitch > 70.0 { "lg" } else { "xs" }),
                (at.middle(), at.baseline() + 1.0),
                size.map_or("–".into(), |size| fitted(size as i64, 6)),
            );
        }
        let verdict = match sizes.map(|size| size.unwrap_or(1)) {
            [a, b] if a == b => "equal",
            [1, _] | [_, 1] => "stretches",
            _ => "clash",
        };
        svg.text(
            if verdict == "clash" { "b" } else { "i3" },
            (left + (axis as f64 + 0.5) * pitch - 3.0, 2.0 * ROW + 18.0),
            if pitch > 56.0 { verdict } else { "" },
        );
    }
    names.into_iter().zip([0.0, ROW]).for_each(|(name, y)| svg.text("l m md b", (0.0, y + 33.0), name));
    svg.height = 2.0 * ROW + 26.0;
    svg
}
