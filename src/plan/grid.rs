//! Cuts a loop nest into pieces. A panel is a box of outputs; each piece is one panel over one chunk of the
//! reduced loops. Pieces are numbered panel by panel, so merging them in order finishes one panel at a time.

use super::Loop;
use crate::sorting::sort_few;

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// How much of each loop one piece covers.
    pub blocks: Vec<u64>,
    /// The loops, in the order in which their blocks vary from piece to piece, fastest first.
    order: Vec<usize>,
    pub panels: u64,
    pub chunks: u64,
}

/// The part of each loop that one piece covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub starts: Vec<u64>,
    pub sizes: Vec<u64>,
}

impl Grid {
    pub fn new(loops: &[Loop], blocks: Vec<u64>) -> Self {
        let count = |reduced| {
            let side = loops.iter().zip(&blocks).filter(|(each, _)| each.reduced == reduced);
            side.map(|(each, block)| each.size.div_ceil(*block)).product()
        };
        // Chunks follow the input. Panels follow the output, so that one after another they write the same pages.
        let mut order: Vec<usize> = (0..loops.len()).rev().collect();
        sort_few(&mut order, |&place| if loops[place].reduced { 0 } else { loops[place].logical.abs() });
        Self { panels: count(false), chunks: count(true), blocks, order }
    }

    pub fn pieces(&self) -> u64 {
        self.panels * self.chunks
    }

    pub fn region(&self, loops: &[Loop], piece: u64) -> Region {
        let mut rest = [piece / self.chunks, piece % self.chunks];
        let mut region = Region { starts: vec![0; loops.len()], sizes: self.blocks.clone() };
        for (place, each) in self.order.iter().map(|&place| (place, &loops[place])) {
            let (rest, block) = (&mut rest[usize::from(each.reduced)], self.blocks[place]);
            let cuts = each.size.div_ceil(block);
            region.starts[place] = *rest % cuts * block;
            region.sizes[place] = block.min(each.size - region.starts[place]);
            *rest /= cuts;
        }
        region
    }
}

impl Region {
    /// The number of outputs, or of elements for each output.
    pub fn count(&self, loops: &[Loop], reduced: bool) -> u64 {
        loops.iter().zip(&self.sizes).filter(|(each, _)| each.reduced == reduced).map(|(_, size)| size).product()
    }

    /// The offset of the region's first element from the nest's.
    pub fn offset(&self, loops: &[Loop]) -> i64 {
        loops.iter().zip(&self.starts).map(|(each, &start)| start as i64 * each.stride).sum()
    }

    /// The output, or the index, of the region's first element. A flipped loop counts down from its end.
    pub fn logical(&self, loops: &[Loop], reduced: bool) -> i64 {
        let side = loops.iter().zip(&self.starts).filter(|(each, _)| each.reduced == reduced);
        side.map(|(each, &start)| start as i64 * each.logical - (each.size as i64 - 1) * each.logical.min(0)).sum()
    }
}
