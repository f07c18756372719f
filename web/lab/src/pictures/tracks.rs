//! Lays nested axes along one direction of a grid, eliding the long ones round a cursor.

const ELLIPSIS: f64 = 16.0;

/// What a window must show, and the stretch around it that it shows too if it can.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub cursor: u64,
    low: u64,
    high: u64,
}

impl Wanted {
    pub fn around(cursor: u64, others: impl IntoIterator<Item = u64>) -> Self {
        let (low, high) = others.into_iter().fold((cursor, cursor), |(low, high), at| (low.min(at), high.max(at)));
        Self { cursor, low, high }
    }
}

pub fn window(size: u64, shown: u64, cursor: u64) -> Vec<Option<u64>> {
    window_over(size, shown, Wanted::around(cursor, []))
}

/// `shown` of the indices below `size`, with `None` where some are left out. The cursor is always among them,
/// and the window turns a page at a time, so that it does not slide at every step.
pub fn window_over(size: u64, shown: u64, wanted: Wanted) -> Vec<Option<u64>> {
    let page = |length: u64, first: u64, end: u64| {
        let [cursor, low, high] = [wanted.cursor, wanted.low, wanted.high].map(|at| at.clamp(first, end - 1));
        let start = first + (cursor - first) / length * length;
        let is_cut = high - low < length && (low < start || high >= start + length);
        let start = if is_cut { low } else { start }.min(end - length);
        start..start + length
    };
    let indices: Vec<u64> = match () {
        () if shown >= size => (0..size).collect(),
        () if shown < 4 => page(shown, 0, size).collect(),
        () => [0].into_iter().chain(page(shown - 2, 1, size - 1)).chain([size - 1]).collect(),
    };
    let mut slots = Vec::new();
    let mut expected = 0;
    for index in indices {
        slots.extend((index > expected).then_some(None));
        slots.push(Some(index));
        expected = index + 1;
    }
    slots.extend((expected < size).then_some(None));
    slots
}

/// One axis of a track, outermost first.
#[derive(Clone, Copy)]
pub struct Level {
    pub axis: usize,
    pub size: u64,
    pub shown: u64,
}

/// The stretch of a track that one index of one level covers.
pub struct Span {
    pub level: usize,
    /// `None` for an ellipsis.
    pub index: Option<u64>,
    pub from: f64,
    pub to: f64,
    /// This index and those of the levels outside it.
    pub path: Vec<u64>,
}

pub struct Track {
    pub levels: Vec<Level>,
    /// The length of one cell.
    pub cell: f64,
    /// The gap between the groups just outside the cells; outer groups get more.
    group_gap: f64,
}

impl Track {
    /// Shows every index if cells of at least `cells[0]` allow it, up to `cells[2]`; else elides, with cells of `cells[1]`.
    pub fn fit(axes: &[usize], shape: &[u64], room: f64, cells: [f64; 3], group_gap: f64) -> Self {
        let levels = axes.iter().map(|&axis| Level { axis, size: shape[axis], shown: shape[axis] }).collect();
        let mut track = Self { levels, cell: cells[2], group_gap };
        while track.length() > room && track.cell > cells[0] {
            track.cell -= 1.0;
            track.group_gap = (track.group_gap - 0.75).max(4.0);
        }
        if track.length() <= room {
            return track;
        }
        track.cell = cells[1];
        track.levels.iter_mut().for_each(|level| level.shown = 1);
        let mut growing = true;
        while std::mem::take(&mut growing) {
            for place in (0..axes.len()).rev() {
                // The innermost axis grows fastest: a few long rows say more than many stubs.
                for _ in 0..if place + 1 == axes.len() { 4 } else { 1 } {
                    growing |= track.show_one_more(place, room);
                }
            }
        }
        track
    }

    fn show_one_more(&mut self, place: usize, room: f64) -> bool {
        self.levels[place].shown += 1;
        let fits = self.levels[place].shown <= self.levels[place].size && self.length() <= room;
        self.levels[place].shown -= u64::from(!fits);
        fits
    }

    fn gap(&self, level: usize) -> f64 {
        match self.levels.len() - 1 - level {
            0 => 2.0,
            depth => self.group_gap * (0.5 + 0.5 * depth as f64),
        }
    }

    /// The most room that the track takes, wherever the cursor is.
    pub fn length(&self) -> f64 {
        self.levels.iter().enumerate().rev().fold(self.cell, |inner, (place, level)| {
            let ellipses = if (2..level.size).contains(&level.shown) { 2.0 } else { 0.0 };
            level.shown as f64 * (inner + self.gap(place)) - self.gap(place) + ellipses * ELLIPSIS
        })
    }

    /// Every span, with the cells as those of the last level. An axis that shows one index is a slice, not elided.
    pub fn spans(&self, start: f64, wanted: &[Wanted]) -> Vec<Span> {
        let mut spans = Vec::new();
        self.descend(&mut Vec::new(), start, wanted, &mut spans);
        spans
    }

    fn descend(&self, path: &mut Vec<u64>, mut at: f64, wanted: &[Wanted], spans: &mut Vec<Span>) -> f64 {
        let level = path.len();
        let Some(&Level { axis, size, shown }) = self.levels.get(level) else { return at + self.cell };
        let mut end = at;
        for index in window_over(size, shown, wanted[axis]).into_iter().filter(|index| shown > 1 || index.is_some()) {
            let from = if index.is_some() { at } else { end };
            path.extend(index);
            end = if index.is_some() { self.descend(path, at, wanted, spans) } else { at + ELLIPSIS };
            spans.push(Span { level, index, from, to: end, path: path.clone() });
            path.truncate(level);
            at = end + if index.is_some() { self.gap(level) } else { 0.0 };
        }
        end
    }

    /// Where each cell starts, with its index on every level.
    pub fn cells<'a>(&self, spans: &'a [Span], start: f64) -> Vec<(f64, &'a [u64])> {
        let cells = spans
            .iter()
            .filter(|span| span.path.len() == self.levels.len())
            .map(|span| (span.from, span.path.as_slice()));
        if self.levels.is_empty() { vec![(start, &[])] } else { cells.collect() }
    }
}

/// A long buffer is shown in stretches of this many slots.
pub const GROUP: i64 = 4;

/// Up to `room` of a buffer's slots: those around the `wanted` ones first, and then those around the `anchor`.
pub fn stretches(wanted: impl Iterator<Item = i64>, anchor: i64, length: i64, room: usize) -> Vec<i64> {
    // The rest of the room goes to the cursor's page, which stays put while the cursor is on it.
    let page = (room as i64 / 2).max(GROUP);
    let around = (0..length.min(room as i64 * 2)).map(|step| (anchor / page * page + step) % length);
    let mut groups: Vec<i64> = Vec::new();
    for group in wanted.chain(around).map(|offset| offset / GROUP) {
        if !groups.contains(&group) && (groups.len() + 1) * GROUP as usize <= room {
            groups.push(group);
        }
    }
    groups.sort_unstable();
    groups.into_iter().flat_map(|group| group * GROUP..length.min((group + 1) * GROUP)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_holds_the_cursor_and_marks_what_it_leaves_out() {
        assert_eq!(window(4096, 4, 0), [Some(0), Some(1), Some(2), None, Some(4095)]);
        assert_eq!(window(4096, 4, 70), [Some(0), None, Some(69), Some(70), None, Some(4095)]);
        let named = window_over(16, 7, Wanted::around(5, [6, 7, 8]));
        assert_eq!(named.into_iter().flatten().collect::<Vec<_>>(), [0, 5, 6, 7, 8, 9, 15]);
        for (size, shown) in (1..12).flat_map(|size| (1..14).map(move |shown| (size, shown))) {
            for cursor in 0..size {
                let indices: Vec<u64> = window(size, shown, cursor).into_iter().flatten().collect();
                assert!(
                    indices.contains(&cursor)
                        && indices.is_sorted_by(|a, b| a < b)
                        && indices.len() as u64 == shown.min(size)
                );
            }
        }
    }
}
