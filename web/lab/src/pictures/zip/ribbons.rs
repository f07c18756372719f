//! A ribbon of slots for each array, with its next move and its offset spelled out.

use std::collections::BTreeMap;

use stridelab::job::Operand;
use stridelab::ops::Number;

use crate::explore::{Focus, Moment, Pointer};
use crate::pictures::grid::{DIGIT, name_room};
use crate::pictures::look::Look;
use crate::pictures::svg::{Rect, Svg};
use crate::pictures::tracks::stretches;
use crate::sentences::captions::offset_sum;
use crate::words::format;

const ELLIPSIS: f64 = 16.0;
const SLOT_HEIGHT: f64 = 27.0;
/// The room under a ribbon for its offsets.
const FOOT: f64 = 20.0;

struct Ribbon<'a> {
    moment: &'a Moment,
    focus: &'a Focus,
    array: Operand,
    touched: Vec<i64>,
}

pub fn ribbons(moment: &Moment, focus: &Focus, width: f64) -> Svg {
    let (scene, mut svg) = (&*moment.scene, Svg::default());
    let (arrays, headroom) = (scene.plan.job.arrays(), if scene.plain_run().is_some() { 28.0 } else { 6.0 });
    // The room for a sum depends on the layout alone, so that the slots stay put from step to step.
    let digits = |array| scene.view_of(array).buffer_length().to_string().len();
    let longest = arrays.iter().map(|&array| (digits(array) + 6) * (scene.plan.job.view.rank() + 1)).max().unwrap_or(0);
    let sums = Some(longest as f64 * DIGIT).filter(|&room| room < width / 3.5).unwrap_or(0.0);
    // A load into scratch touches slots that are not the cursor's.
    let is_loading = moment.now().is_empty() && arrays.iter().any(|&array| !moment.touched(array).is_empty());
    let spelled_out = focus.element.filter(|&element| sums > 0.0 && !(is_loading && moment.cursor == Some(element)));
    for array in arrays {
        let top = svg.height + headroom;
        svg.text("l m md b", (0.0, top + 18.0), scene.subject.array_name(array));
        if let Some(element) = spelled_out {
            svg.text("r m xs i2", (width, top + 18.0), offset_sum(scene, array, element));
        }
        Ribbon { moment, focus, array, touched: moment.touched(array) }.draw(
            &mut svg,
            top,
            width - sums - name_room(&scene.subject),
        );
        svg.height = top + SLOT_HEIGHT + FOOT;
    }
    svg
}

impl Ribbon<'_> {
    /// The offset of the element in focus.
    fn cursor(&self) -> Option<i64> {
        self.focus.element.map(|element| self.moment.scene.plan.job.offsets(element)[self.array])
    }

    /// Where the odometer goes from and to, and the wheels' shares of that move.
    fn hop(&self) -> Option<(i64, i64, String)> {
        let (plan, moves) = (&self.moment.scene.plan, self.moment.moves());
        let part = |wraps| {
            moves.iter().filter(|each| each.wraps == wraps).map(|each| each.change_in(plan.loops(), self.array)).sum()
        };
        let (back, forward): (i64, i64) = (part(true), part(false));
        let parts = [back, forward].into_iter().skip(usize::from(moves.iter().all(|each| !each.wraps)));
        let from = plan.job.offsets(self.moment.cursor.filter(|_| !moves.is_empty())?)[self.array];
        Some((from, from + back + forward, format::listed(parts.map(format::with_sign))))
    }

    fn slots(&self, top: f64, width: f64) -> Vec<(i64, Rect)> {
        let scene = &self.moment.scene;
        let (length, least) = (scene.view_of(self.array).buffer_length() as i64, scene.least_cell_width.max(26.0));
        let anchor = self.focus.anchor.map_or(0, |element| scene.plan.job.offsets(element)[self.array]);
        let anchor = self.touched.first().copied().filter(|_| self.focus.slot.is_none()).unwrap_or(anchor);
        let wanted =
            [anchor].into_iter().chain(self.hop().map(|hop| hop.1)).chain(self.touched.clone()).chain([0, length - 1]);
        let fits = length as f64 * least <= width;
        let offsets = if fits {
            (0..length).collect()
        } else {
            stretches(wanted, anchor, length, (width / (least + 4.0)) as usize)
        };
        let gap = |pair: &[i64]| if pair[1] > pair[0] + 1 { ELLIPSIS } else { 0.0 };
        let pitch = ((width - offsets.windows(2).map(gap).sum::<f64>()) / offsets.len() as f64).min(56.0);
        let mut x = name_room(&scene.subject);
        let slot = |(place, &offset): (usize, &i64)| {
            let at = Rect::new(x, top, pitch - 1.5, SLOT_HEIGHT);
            x += pitch + offsets.get(place..place + 2).map_or(0.0, gap);
            (offset, at)
        };
        offsets.iter().enumerate().map(slot).collect()
    }

    /// What has been stored, by its offset in the destination.
    fn written(&self) -> BTreeMap<i64, Number> {
        let (scene, written) =
            (&self.moment.scene, self.moment.written.iter().filter(|_| self.array == Operand::Output));
        written
            .map(|(&output, &value)| {
                (scene.view_of(self.array).offset_of(&scene.plan.job.coordinates(output, 0)), value)
            })
            .collect()
    }

    fn draw(&self, svg: &mut Svg, top: f64, width: f64) {
        let (scene, slots, written) = (&*self.moment.scene, self.slots(top, width), self.written());
        let mut labelled = f64::MIN;
        for (place, &(offset, at)) in slots.iter().enumerate() {
            self.slot(svg, offset, at, written.get(&offset));
            if self.moment.is_cached(self.array, offset / scene.line_length(self.array)) {
                svg.line("edge w", [(at.x + 1.0, at.bottom() + 2.0), (at.right(), at.bottom() + 2.0)]);
            }
            let opens = place == 0 || slots[place - 1].0 + 1 != offset;
            if opens && place > 0 {
                svg.text("i3", (at.x - ELLIPSIS / 2.0, at.baseline()), "…");
            }
            let half = offset.to_string().len() as f64 * DIGIT / 2.0;
            if (opens || offset % 4 == 0 || at.width > 30.0) && at.middle() - half > labelled {
                svg.text("m tiny i3", (at.middle().max(half), at.bottom() + 15.0), offset);
                labelled = at.middle().max(half) + half + 4.0;
            }
        }
        let find = |offset: i64| slots.iter().find(|slot| slot.0 == offset).map(|slot| (slot.1.middle(), top - 2.0));
        if let Some((Some(from), Some(to), label)) = self.hop().map(|(from, to, label)| (find(from), find(to), label)) {
            let hue = self
                .moment
                .moves()
                .last()
                .map_or(String::new(), |last| scene.subject.loop_hue(&scene.plan.loops()[last.place]));
            if from != to {
                svg.hop(&hue, from, to, 13.0);
            }
            svg.text(
                &format!("m xs halo {hue}"),
                ((from.0 + to.0) / 2.0, top - if from == to { 6.0 } else { 19.0 }),
                label,
            );
        }
    }

    fn slot(&self, svg: &mut Svg, offset: i64, at: Rect, written: Option<&Number>) {
        let (scene, room) = (&*self.moment.scene, (at.width / DIGIT) as usize);
        let sharers = scene.view_of(self.array).elements_at(offset, 1);
        let now = self.touched.contains(&offset);
        if sharers.as_ref().is_some_and(Vec::is_empty) && !now {
            return svg.rect("hollow", at, 4.0);
        }
        let text = match self.array {
            Operand::Output => written.map_or(String::new(), |&value| scene.result(value, room)),
            input => format::value(scene.input_at(input, offset), room),
        };
        let (pointed, is_written) = (self.focus.slot.is_some() && self.cursor() == Some(offset), written.is_some());
        let look = Look { now, pointed, shares_output: is_written, visited: is_written, ..Look::default() };
        let draw = |svg: &mut Svg| look.draw(svg, at, &scene.output_hue(), text);
        match sharers.iter().flatten().next() {
            Some(coordinates) => svg.target(Pointer::Element(scene.plan.job.element(coordinates)), draw),
            None => draw(svg),
        }
    }
}
