//! The one model of a cache: sets of ways, least recently used, allocating on a write. It is no measurement.

use std::collections::{HashMap, VecDeque};

use crate::error::{Result, invalid};

/// Each buffer starts on a page of its own, and so in set 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheModel {
    pub sets: u64,
    pub ways: u64,
    pub line_bytes: u64,
}

impl CacheModel {
    pub const FOUR_LINES: Self = Self { sets: 1, ways: 4, line_bytes: 64 };

    pub fn new(sets: u64, ways: u64, line_bytes: u64) -> Result<Self> {
        let is_valid =
            sets.is_power_of_two() && sets <= 64 && (1..=16).contains(&ways) && [16, 32, 64].contains(&line_bytes);
        let needs = "a cache has 1 to 64 sets, a power of two; 1 to 16 ways; and lines of 16, 32 or 64 bytes";
        is_valid.then_some(Self { sets, ways, line_bytes }).ok_or_else(|| invalid(needs))
    }

    pub fn lines(self) -> u64 {
        self.sets * self.ways
    }

    pub fn set_of(self, line: Line) -> usize {
        line.number.rem_euclid(self.sets as i64) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub buffer: usize,
    pub number: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    FirstTouch,
    /// A cache of this size would have lost the line, even if any line could go anywhere.
    Capacity,
    /// Only its set was full.
    Conflict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    pub line: Line,
    /// A bit for each byte that has been used since it was fetched.
    pub used: u64,
    last_use: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub line: Line,
    /// The bytes of the line, as bits.
    pub bytes: u64,
    pub miss: Option<Miss>,
    pub pushed_out: Option<Held>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub accesses: u64,
    /// In the order of `Miss`.
    pub misses: [u64; 3],
    /// Of the bytes that were fetched.
    pub used_bytes: u64,
}

impl Totals {
    pub fn all_misses(self) -> u64 {
        self.misses.iter().sum()
    }
}

#[derive(Clone, Debug)]
pub struct Cache {
    pub model: CacheModel,
    /// A line keeps its way while it is held.
    pub sets: Vec<Vec<Held>>,
    pub totals: Totals,
    ideal: Ideal,
}

impl Cache {
    pub fn new(model: CacheModel) -> Self {
        Self { model, sets: vec![Vec::new(); model.sets as usize], totals: Totals::default(), ideal: Ideal::default() }
    }

    pub fn holds(&self, line: Line) -> bool {
        self.sets[self.model.set_of(line)].iter().any(|held| held.line == line)
    }

    /// Reads or writes one element, of `size` bytes.
    pub fn touch(&mut self, buffer: usize, offset: i64, size: u64) -> Touch {
        let (model, slots) = (self.model, (self.model.line_bytes / size) as i64);
        let line = Line { buffer, number: offset.div_euclid(slots) };
        let bytes = ((1 << size) - 1) << (offset.rem_euclid(slots) as u64 * size);
        self.totals.accesses += 1;
        let (set, now) = (&mut self.sets[model.set_of(line)], self.totals.accesses);
        let (would_be, fresh) =
            (self.ideal.touch(line, now, model.lines() as usize), Held { line, used: 0, last_use: now });
        let (way, miss, pushed_out) = match set.iter().position(|held| held.line == line) {
            Some(way) => (way, None, None),
            None if (set.len() as u64) < model.ways => {
                set.push(fresh);
                (set.len() - 1, Some(would_be), None)
            }
            None => {
                let way = (0..set.len()).min_by_key(|&way| set[way].last_use).unwrap_or(0);
                (way, Some(would_be), Some(std::mem::replace(&mut set[way], fresh)))
            }
        };
        miss.into_iter().for_each(|miss| self.totals.misses[miss as usize] += 1);
        self.totals.used_bytes += u64::from((bytes & !set[way].used).count_ones());
        (set[way].used, set[way].last_use) = (set[way].used | bytes, now);
        Touch { line, bytes, miss, pushed_out }
    }
}

/// A cache of the same size in which any line can go anywhere. It tells the kinds of miss apart.
#[derive(Clone, Debug, Default)]
struct Ideal {
    /// For every line that was ever touched: its last use, while it is held.
    last_uses: HashMap<Line, Option<u64>>,
    /// Uses in order. Those that a later one has outdated are dropped as they are met.
    uses: VecDeque<(Line, u64)>,
    held: usize,
}

impl Ideal {
    /// The kind that a miss on this line would be.
    fn touch(&mut self, line: Line, now: u64, room: usize) -> Miss {
        let before = self.last_uses.insert(line, Some(now));
        self.uses.push_back((line, now));
        self.held += usize::from(before.flatten().is_none());
        while self.held > room
            && let Some((oldest, then)) = self.uses.pop_front()
        {
            if let Some(last) = self.last_uses.get_mut(&oldest).filter(|last| **last == Some(then)) {
                (*last, self.held) = (None, self.held - 1);
            }
        }
        if self.uses.len() > 4 * room {
            self.uses.retain(|(line, then)| self.last_uses[line] == Some(*then));
        }
        before.map_or(Miss::FirstTouch, |held| if held.is_some() { Miss::Conflict } else { Miss::Capacity })
    }
}
