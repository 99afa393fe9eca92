//! The accumulators of a batch, as spectra.

use std::ops::Range;

use bytemuck::Pod;
use manyboot_ring::{Buffer, Columns};

use super::Params;

/// Slots in one task of a ring pass.
const BLOCK: usize = 32;

/// Complex vectors as \[tile]\[part]\[row]\[slot], where a tile is one vector of a spectrum.
///
/// A ring pass writes each row's digits, and a shift turns them into the polynomials of the moved
/// accumulators, in the first rows. Before slot 0 of each line stand the last slots, inverted.
pub struct Grid {
    buffer: Buffer,
    /// Where the slots are in a line.
    pub slots: Range<usize>,
    /// From one line to the next. It is odd, so that a slot's entries spread over the cache.
    pub stride: usize,
}

/// Neighbouring slots of every line.
pub struct Block<'a, V> {
    /// The slots.
    pub slots: Range<usize>,
    /// Their entries.
    pub columns: Columns<'a, V>,
    /// Where their inverted copies go, if they can wrap.
    pub wrapped: Option<Columns<'a, V>>,
}

impl Grid {
    pub fn new(params: &Params) -> Self {
        let slots = Self::place(params);
        Self { buffer: Buffer::zeroed(Self::len(params)), stride: slots.end + 1, slots }
    }

    /// The doubles that it takes.
    pub fn len(params: &Params) -> usize {
        (Self::place(params).end + 1)
            * params.parts
            * params.rows().rows()
            * params.accumulator.degree
    }

    fn place(params: &Params) -> Range<usize> {
        let history = params.digits().map(|(taps, step)| (taps - 1) * step).max().unwrap_or(0);
        let start = history.next_multiple_of(BLOCK);
        start..start + params.slots()
    }

    /// All lines, one after another.
    pub fn lines<V: Pod>(&mut self) -> &mut [V] {
        self.buffer.vectors_mut()
    }

    /// Cuts across the lines.
    pub fn blocks<V: Pod>(&mut self) -> Vec<Block<'_, V>> {
        let mut history = Columns::split(self.buffer.vectors_mut(), self.stride, BLOCK);
        let slots = history.split_off(self.slots.start / BLOCK).into_iter().enumerate().rev();
        let block = |(index, columns)| Block {
            slots: index * BLOCK..(index + 1) * BLOCK,
            columns,
            wrapped: history.pop(),
        };
        let mut blocks: Vec<_> = slots.map(block).collect();
        blocks.reverse();
        blocks
    }
}
