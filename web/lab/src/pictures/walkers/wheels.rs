//! `odometer`: a wheel for each loop, and under them the cursors.

use stridelab::plan::OdometerMethod;
use stridelab::trace::Scope;
use stridelab::walk::{Element, Event, Running};

use super::parts::pill;
use crate::explore::{Moment, Move};
use crate::pictures::svg::{Rect, Svg};
use crate::state::loop_letter;
use crate::words::{format, rich, styled};

const DRUM_TOP: f64 = 22.0;
const DRUM_HEIGHT: f64 = 108.0;

pub fn draw(svg: &mut Svg, moment: &Moment, method: &OdometerMethod, width: f64) {
    let (scene, loops, moves) = (&*moment.scene, &moment.scene.plan.repartition.loops, moment.moves());
    let first = loops.len().saturating_sub((width / 44.0) as usize);
    let pitch = (width / (loops.len() - first).max(1) as f64).min(150.0);
    let left = (width - pitch * (loops.len() - first) as f64) / 2.0;
    for (place, counter) in moment.counters().into_iter().enumerate().skip(first) {
        let each = &loops[place];
        let (hue, made) = (scene.subject.loop_hue(each), moves.iter().find(|each| each.place == place));
        let window_width = (pitch - if pitch > 90.0 { 40.0 } else { 8.0 }).min(84.0);
        let window = Rect::new(
            left + pitch * (place - first) as f64 + (pitch - window_width) / 2.0,
            DRUM_TOP + 34.0,
            window_width,
            40.0,
        );
        let (x, letter) = (window.middle(), styled(format!("m b {hue}"), loop_letter(loops, place)));
        let (name, axes) = (scene.subject.loop_name(each), each.members.iter().map(|member| member.axis.to_string()));
        let name =
            if name.length() as f64 * 6.0 + 16.0 < pitch { name } else { styled(&hue, format::separated(axes, "·")) };
        svg.text("xs i2", (x, 12.0), rich![letter, " ", name]);
        let is_run = method.plain_run && each.reduced && place + 1 == loops.len();
        wheel(svg, &hue, window, (counter, each.size), is_run);
        caption(svg, &hue, (x, pitch), counter, made);
        if made.is_some_and(|made| made.wraps) && place > first && pitch > 90.0 {
            let (y, from, to) = (window.y + 20.0, window.x - 3.0, window.right() - pitch + 4.0);
            svg.line("s w ink", [(from, y), (to, y)]);
            svg.line("s w ink", [(to + 5.0, y - 4.0), (to, y), (to + 5.0, y + 4.0)]);
            svg.text("xs b", ((from + to) / 2.0, y - 9.0), "carry");
        }
    }
    svg.height = DRUM_TOP + DRUM_HEIGHT + 48.0;
    cursors(svg, moment, method, width);
}

fn wheel(svg: &mut Svg, hue: &str, window: Rect, (counter, size): (u64, u64), is_run: bool) {
    let (x, room) = (window.middle(), (window.width / 8.0) as usize);
    let digit = |value: u64| format::fitted(value as i64, room);
    if is_run {
        let track = Rect::new(window.x, window.bottom() + 8.0, window.width, 6.0);
        svg.rect(&format!("tint2 {hue}"), track, 3.0);
        svg.rect(
            &format!("solid {hue}"),
            Rect { width: (track.width * (counter + 1) as f64 / size as f64).max(3.0), ..track },
            3.0,
        );
        svg.text("xs i3", (x, window.y - 8.0), format!("run of {}", format::fitted(size as i64, 5)));
    } else {
        svg.rect(&format!("tint {hue}"), Rect::new(window.x + 5.0, DRUM_TOP, window.width - 10.0, DRUM_HEIGHT), 12.0);
        svg.text(&format!("m md {hue}"), (x, window.y - 12.0), digit((counter + size - 1) % size));
        svg.text(&format!("m md {hue}"), (x, window.bottom() + 22.0), digit((counter + 1) % size));
    }
    svg.rect(&format!("paper ring w {hue}"), window, 7.0);
    let large = digit(counter).len() as f64 * 15.0 < window.width;
    // Only a digit that has changed is drawn anew, so only that one rolls in.
    svg.glide(Rect { y: window.y + 14.0, ..window }, window, |svg| {
        let class = format!("m b {hue} {}", if large { "xl" } else { "" });
        svg.text(&class, (x, window.baseline() + if large { 4.0 } else { 0.0 }), digit(counter));
    });
}

fn caption(svg: &mut Svg, hue: &str, (x, pitch): (f64, f64), counter: u64, made: Option<&Move>) {
    let y = DRUM_TOP + DRUM_HEIGHT + 17.0;
    let Some(made) = made else { return svg.text("xs i3", (x, y), "holds") };
    let turn = format!("{counter} → {}", if made.wraps { 0 } else { counter + 1 });
    svg.text(
        &format!("m xs b {hue}"),
        (x, y),
        if turn.len() as f64 * 5.5 < pitch + 8.0 { turn } else { "turns".into() },
    );
    let change = format::offset_change(made.change);
    let brief = format!("{}{}", if made.change < 0 { "" } else { "+" }, format::fitted(made.change, 5));
    svg.text(&format!("m xs {hue}"), (x, y + 16.0), if change.len() as f64 * 6.7 < pitch { change } else { brief });
}

/// One cursor or four, each with its input and output offsets and its running state; or a merge of such states.
fn cursors(svg: &mut Svg, moment: &Moment, method: &OdometerMethod, width: f64) {
    let (scene, y) = (&*moment.scene, svg.height);
    svg.height += 44.0;
    let mut so_far = scene.trace.steps[..=moment.index].iter().rev().map(|step| &step.event);
    let latest = so_far.find(|event| !matches!(event, Event::Write { .. }));
    let mut boxes: Vec<(Running, String, bool)> = Vec::new();
    match latest {
        Some(Event::Read { elements, states, .. }) => {
            let label = |element: &Element| {
                let (input, output) = (element.offset, scene.output_offset(element.output));
                match input - elements[0].offset {
                    _ if elements.len() == 1 => format!(
                        "input offset {}, output offset {}",
                        format::fitted(input, 9),
                        format::fitted(output, 9)
                    ),
                    _ if input < 10_000 && output < 1000 => format!("in {input} out {output}"),
                    // Long offsets differ only in digits that there is no room for.
                    0 => format!("in {}", format::fitted(input, 9)),
                    apart => format!("{}{}", if apart > 0 { "+" } else { "" }, format::fitted(apart, 8)),
                }
            };
            boxes.extend(states.iter().zip(elements).map(|(&state, element)| (state, label(element), false)));
        }
        Some(Event::Combine { parts, results, .. }) => {
            boxes.extend(parts.iter().enumerate().map(|(place, &part)| (part, place.to_string(), false)));
            boxes.push((results[0], "merged".into(), true));
        }
        // One thread has no shares to compare.
        _ if method.threads.value == 1 => boxes.push((Running::Empty, "nothing read yet".into(), false)),
        _ => {
            let thread = moment.step().map_or(0, |step| step.thread);
            let pitch = width / method.threads.value as f64;
            for share in 0..method.threads.value {
                let (at, units) = (Rect::new(pitch * share as f64, y, pitch - 3.0, 26.0), method.share(share));
                svg.rect(if share == thread { "now" } else { "cell" }, at, 4.0);
                let label =
                    format!("{}–{}", format::fitted(units.start as i64, 4), format::fitted(units.end as i64 - 1, 4));
                svg.text(if share == thread { "m xs on" } else { "m xs i3" }, (at.middle(), at.baseline()), label);
                svg.text(
                    "xs i3",
                    (at.middle(), y + 40.0),
                    if pitch > 90.0 { format!("thread {share}'s share") } else { share.to_string() },
                );
            }
        }
    }
    let pitch = width / boxes.len().max(1) as f64;
    for (place, (state, label, now)) in boxes.into_iter().enumerate() {
        let pill_width = (pitch - 6.0).min(110.0);
        let at = Rect::new(pitch * (place as f64 + 0.5) - pill_width / 2.0, y, pill_width, 26.0);
        pill(svg, scene, at, state, now);
        svg.text("xs i3", (at.middle(), y + 40.0), label);
        if pitch == width {
            let partial = if moment.step().is_some_and(|step| step.scope == Scope::Share) { "partial " } else { "" };
            svg.text("l xs i3", (at.right() + 8.0, at.baseline()), format!("{partial}{}", scene.state_legend()));
        }
    }
}
