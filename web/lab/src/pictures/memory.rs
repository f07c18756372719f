//! The buffer as a ribbon of slots, with its cache lines and the next move.

use stridelab::job::Operand;
use stridelab::plan::Method;
use stridelab::walk::Element;

use super::look::Look;
use super::svg::{Rect, Svg};
use super::tracks::{GROUP, stretches};
use super::zip;
use crate::explore::{Focus, Moment, Pointer};
use crate::words::format;

const ELLIPSIS: f64 = 18.0;
const SLOT_HEIGHT: f64 = 28.0;
/// The elements in a slot are counted up to here.
const MOST_SHARERS: usize = 99;

/// The offsets that the next move passes through, each with the class and the label of the hop that reaches it.
fn hops(moment: &Moment) -> Vec<(i64, i64, String)> {
    let (Some(cursor), scene) = (moment.cursor, &moment.scene) else { return Vec::new() };
    let moves = moment.moves();
    if let ([], [now], [next]) = (moves.as_slice(), moment.now(), moment.coming()) {
        return vec![(now.offset, next.offset, "i2".into())];
    }
    let hue = |place: usize| scene.subject.loop_hue(&scene.plan.loops()[place]);
    let back: i64 = moves.iter().filter(|each| each.wraps).map(|each| each.change).sum();
    let wrap =
        moves.iter().find(|each| each.wraps).map(|first| (cursor.offset, cursor.offset + back, hue(first.place)));
    let advance = moves
        .iter()
        .find(|each| !each.wraps)
        .map(|each| (cursor.offset + back, cursor.offset + back + each.change, hue(each.place)));
    wrap.into_iter().chain(advance).collect()
}

/// The slots to draw: all that fit, or else the stretches that matter most.
fn visible_slots(moment: &Moment, focus: &Focus, length: i64, room: usize) -> Vec<i64> {
    let offsets = |elements: &[Element]| elements.iter().map(|element| element.offset).collect::<Vec<_>>();
    let landings = hops(moment).into_iter().map(|hop| hop.1);
    let wanted = [focus.anchor_slot]
        .into_iter()
        .chain(landings)
        .chain(offsets(moment.now()))
        .chain(offsets(moment.coming()))
        .chain([0, length - 1]);
    stretches(wanted, focus.anchor_slot, length, room)
}

fn lay_out(moment: &Moment, focus: &Focus, width: f64, short: bool, headroom: f64) -> (Vec<(i64, Rect)>, f64) {
    const ROW: f64 = 76.0;
    let (length, line) = (moment.scene.plan.job.view.buffer_length() as i64, moment.scene.line_length(Operand::Input));
    let least = moment.scene.least_cell_width;
    let fitting = ((width / least.max(20.5)) as i64 / 8 * 8).max(8);
    // Beside a tall walker the ribbon is narrow, and has room for a second row.
    let rows = if short {
        if width < 700.0 { 2 } else { 1 }
    } else if width < 600.0 {
        3
    } else {
        2
    };
    let whole = length <= fitting * rows;
    let per_row = if whole {
        fitting.min(length.max(1))
    } else {
        ((width / (least + 6.0).max(27.0)) as i64 / GROUP * GROUP).max(GROUP)
    };
    let rows = if whole {
        (length + per_row - 1) / per_row
    } else if width < 600.0 {
        2
    } else {
        1
    };
    let offsets =
        if whole { (0..length).collect() } else { visible_slots(moment, focus, length, (per_row * rows) as usize) };
    let mut slots = Vec::new();
    for (row, offsets) in offsets.chunks(per_row as usize).enumerate() {
        let gap = |pair: &[i64]| {
            if pair[1] > pair[0] + 1 {
                ELLIPSIS
            } else if pair[1] % line == 0 {
                8.0
            } else {
                0.0
            }
        };
        let pitch = ((width - offsets.windows(2).map(gap).sum::<f64>()) / per_row as f64).min(least.max(44.0));
        let mut x = 0.0;
        for (place, &offset) in offsets.iter().enumerate() {
            slots.push((offset, Rect::new(x, headroom + ROW * row as f64, pitch - 1.5, SLOT_HEIGHT)));
            x += pitch + offsets.get(place..place + 2).map_or(0.0, gap);
        }
    }
    (slots, headroom + ROW * rows.max(1) as f64 - 14.0)
}

pub fn draw(moment: &Moment, focus: &Focus, width: f64, short: bool) -> Svg {
    if moment.scene.is_zip() {
        return zip::ribbons(moment, focus, width);
    }
    let (scene, mut svg) = (&*moment.scene, Svg::default());
    let (job, hue) = (&scene.plan.job, scene.output_hue());
    let walks_singly = matches!(scene.plan.method, Method::Empty | Method::Naive | Method::Odometer(_));
    let headroom = if walks_singly { 50.0 } else { 14.0 };
    let (slots, height) = lay_out(moment, focus, width, short, headroom);
    svg.height = height;
    let repeats = job.view.shape().iter().zip(job.view.strides()).filter(|(_, stride)| **stride == 0);
    let repeats: u64 = repeats.map(|(size, _)| size).product();
    let near = |element: &Element, offset| element.offset == offset;
    for (place, &(offset, at)) in slots.iter().enumerate() {
        let sharers = job.view.elements_at(offset, MOST_SHARERS);
        let mut elements: Vec<Element> = sharers.iter().flatten().map(|coordinates| job.element(coordinates)).collect();
        let count = elements.len() as u64 * repeats;
        // The search leaves broadcast axes at zero, so the elements in hand are added.
        elements.extend(
            moment.now().iter().chain(moment.coming()).chain(&focus.element).filter(|element| near(element, offset)),
        );
        svg.target(Pointer::Slot(offset), |svg| {
            if sharers.is_some() && count == 0 {
                return svg.rect(if focus.slot == Some(offset) { "paper pointed" } else { "hollow" }, at, 4.0);
            }
            Look::of(&elements, moment, focus).draw(svg, at, &hue, scene.value_at(offset, (at.width / 6.7) as usize));
        });
        if count > 1 {
            let more = if count == MOST_SHARERS as u64 * repeats { "+" } else { "" };
            svg.text("tiny i2", (at.middle(), at.y - 3.0), format!("×{}{more}", format::rounded(count)));
        }
        if slots.get(place + 1).is_some_and(|&(next, beside)| next > offset + 1 && beside.y == at.y) {
            svg.text("i3", (at.right() + ELLIPSIS / 2.0, at.baseline()), "…");
        }
    }
    offset_labels(&mut svg, moment, focus, &slots, width);
    cache_lines(&mut svg, moment, &slots);
    let hops = if walks_singly { hops(moment) } else { Vec::new() };
    let mut labels = Vec::new();
    for (number, (from, to, class)) in hops.iter().enumerate().filter(|(_, hop)| hop.0 != hop.1) {
        let find =
            |offset: i64| slots.iter().find(|slot| slot.0 == offset).map(|slot| (slot.1.middle(), slot.1.y - 2.0));
        let (Some(start), Some(end)) = (find(*from), find(*to)) else { continue };
        let (span, last) = ((end.0 - start.0).abs(), number + 1 == hops.len());
        let highest = if start.1.min(end.1) > headroom {
            16.0
        } else if last {
            44.0
        } else {
            22.0
        };
        let lift = if last && hops.len() > 1 { highest } else { (12.0 + span / 8.0).min(highest) };
        svg.hop(class, start, end, lift);
        // The label goes inside an arc that has room for it, and else above.
        let label = format::offset_change(to - from);
        let inside = span > label.len() as f64 * 9.0 && lift > 20.0;
        let (x, y) = ((start.0 + end.0) / 2.0, (start.1 + end.1) / 2.0 - lift);
        // The label of a short wrap stands beside it, clear of the long arc that rises from its end.
        let beside = start.0 + (start.0 - end.0).signum() * (label.len() as f64 * 3.4 + 8.0);
        let (x, y) = match () {
            () if inside => (x, y + 13.0),
            () if !last && (50.0..width - 50.0).contains(&beside) => (beside, start.1 - 5.0),
            () => (x, y - 8.0),
        };
        labels.push((class, (x.clamp(50.0, width.max(100.0) - 50.0), y.max(10.0)), label));
    }
    labels.into_iter().for_each(|(class, at, label)| svg.text(&format!("m xs halo {class}"), at, label));
    svg
}

/// Numbers under the slots, the most telling first, and none on top of another.
fn offset_labels(svg: &mut Svg, moment: &Moment, focus: &Focus, slots: &[(i64, Rect)], width: f64) {
    let marked = |offset: i64| {
        focus.element.iter().chain(moment.coming().first()).any(|element| element.offset == offset)
            || focus.slot == Some(offset)
    };
    let opens = |place: usize| place == 0 || slots[place - 1].0 + 1 != slots[place].0;
    let rank = |place: usize| match slots[place].0 {
        offset if marked(offset) => Some(0),
        _ if opens(place) || place + 1 == slots.len() => Some(1),
        offset => (offset % 4 == 0 || slots[place].1.width > 30.0).then_some(2),
    };
    let mut wanted: Vec<_> = (0..slots.len()).filter_map(|place| Some((rank(place)?, place))).collect();
    wanted.sort_unstable();
    let mut taken: Vec<Rect> = Vec::new();
    for (rank, place) in wanted {
        let (offset, slot) = slots[place];
        let length = offset.to_string().len() as f64 * 6.7 + 4.0;
        let label = Rect::new((slot.middle() - length / 2.0).min(width - length).max(0.0), slot.y, length, 0.0);
        if !taken.iter().any(|other| other.y == label.y && other.x < label.right() && label.x < other.right()) {
            svg.text(if rank == 0 { "m xs b" } else { "m xs i3" }, (label.middle(), slot.bottom() + 13.0), offset);
            taken.push(label);
        }
    }
}

fn cache_lines(svg: &mut Svg, moment: &Moment, slots: &[(i64, Rect)]) {
    let line_of = |offset: i64| offset / moment.scene.line_length(Operand::Input);
    for run in slots.chunk_by(|a, b| line_of(a.0) == line_of(b.0) && a.1.y == b.1.y) {
        let (line, first, last) = (line_of(run[0].0), run[0].1, run[run.len() - 1].1);
        let (y, cached) = (first.bottom() + 25.0, moment.is_cached(Operand::Input, line));
        svg.line(
            if cached { "edge" } else { "edge dash" },
            [(first.x, y - 5.0), (first.x, y), (last.right() - 1.0, y), (last.right() - 1.0, y - 5.0)],
        );
        let status = match () {
            () if cached => ", cached",
            () if moment.coming().iter().any(|element| line_of(element.offset) == line) => ", fetched next",
            () => "",
        };
        let labels = [format!("cache line {line}{status}"), format!("line {line}{status}"), format!("line {line}")];
        if let Some(label) = labels.into_iter().find(|label| label.len() as f64 * 5.8 + 12.0 < last.right() - first.x) {
            svg.text("xs i3 halo", ((first.x + last.right()) / 2.0, y + 4.0), label);
        }
    }
}
