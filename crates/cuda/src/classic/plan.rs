//! The planner: which kernels serve a set of parameters on a card, and in which shape.

use manyboot_engines::Error;
use manyboot_engines::classic::{Params, Product};

use super::arithmetic::levels;
use super::tiling::Tile;
use super::{Arithmetic, Tiling};
use crate::{Limits, Result, Shape};

/// The registers of a thread beside its values: addresses, twiddles and keys in flight.
const BASE_REGISTERS: usize = 40;

/// Warps on a multiprocessor that are taken to hide the latency of the key's loads.
const ENOUGH_WARPS: usize = 16;

/// The blocks of a kernel that transforms `polys` polynomials at once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub tile: Tile,
    pub polys: usize,
    /// The blocks that a multiprocessor is to hold, which caps the registers of each.
    pub resident: usize,
    /// The registers that a thread is expected to want.
    wanted: usize,
}

impl Block {
    /// A thread holds `copies` of its share of a polynomial at once.
    fn new(tiling: Tiling, polys: usize, copies: usize, limits: &Limits) -> Self {
        let wanted = BASE_REGISTERS + copies * tiling.held() * tiling.arithmetic.size() / 4;
        let block = Self { tile: Tile::new(tiling), polys, resident: 1, wanted };
        Self { resident: block.fit(limits, wanted).clamp(1, 16), ..block }
    }

    /// Figure 4.
    pub fn shape(self, grid: [usize; 2]) -> Shape {
        let shared = self.tile.shared_bytes(self.polys);
        Shape { grid, block: [32 * self.polys, self.tile.tiling.wpp], shared }
    }

    fn fit(self, limits: &Limits, registers: usize) -> usize {
        let shape = self.shape([1, 1]);
        limits.resident_blocks(shape.threads(), shape.shared, registers)
    }

    /// Lower is better: no spills, short code, enough warps, and little traffic in shared memory.
    fn cost(self, limits: &Limits) -> (usize, bool, usize, usize) {
        let Tiling { wpp, ipt, arithmetic } = self.tile.tiling;
        // Unrolled products of 64 bits are long, and in Table 8 an IPT of 16 never wins.
        let long = arithmetic == Arithmetic::Integers64 && ipt > 8;
        let spilled = if self.fit(limits, self.wanted) == 0 { self.wanted } else { 0 };
        let warps = self.resident * self.polys * wpp;
        (spilled, long, ENOUGH_WARPS.saturating_sub(warps), self.tile.traffic())
    }

    /// The best of `tilings` that a card can run.
    fn best(
        tilings: impl Iterator<Item = Tiling>,
        (polys, copies): (usize, usize),
        limits: &Limits,
    ) -> Result<Self> {
        let blocks: Vec<_> =
            tilings.map(|tiling| Self::new(tiling, polys, copies, limits)).collect();
        let fitting = blocks.iter().filter(|block| block.fit(limits, 1) > 0);
        fitting.min_by_key(|block| block.cost(limits)).copied().ok_or_else(|| {
            let shapes = blocks.iter().map(|block| block.shape([1, 1]));
            let (threads, shared) =
                shapes.map(|s| (s.threads(), s.shared)).min().unwrap_or_default();
            Error::Device(format!(
                "an accumulator of {polys} polynomials does not fit this card: it takes {threads} \
                threads and {} KiB of shared memory, where a block has {} and {} KiB. Use fewer \
                bodies (r), another tiling, a larger card or the device cpu",
                shared.div_ceil(1024),
                Limits::THREADS_PER_BLOCK,
                limits.shared_per_block / 1024
            ))
        })
    }
}

/// The kernels of one set of parameters on one card.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) params: Params,
    pub(super) rotate: Block,
    /// The blocks that pack and unpack, where there is a common mask.
    pub(super) common: Option<[Block; 2]>,
}

impl Plan {
    /// Applies Equations 12 and 13 to `limits`. Without a `tiling`, it takes the likeliest to be fast.
    pub fn new(params: &Params, limits: &Limits, tiling: Option<Tiling>) -> Result<Self> {
        let degree = params.accumulator.degree;
        let arithmetic = tiling.map_or(Arithmetic::candidates(params, limits)[0], |t| t.arithmetic);
        let tilings = || Tiling::all(degree, arithmetic).filter(|&t| t == tiling.unwrap_or(t));
        if let Some(tiling) = tiling
            && !(arithmetic.serves(params) && tilings().count() == 1)
        {
            return Err(Error::Device(format!(
                "the tiling {tiling} does not suit this preset, whose degree is {degree}: \
                `manyboot gpu tune` lists those that do"
            )));
        }
        // The accumulator and the digits, and between levels the sums and what they are made from.
        let copies = match params.product {
            _ if levels(params) == 1 => 2,
            Product::Torus { .. } => 4,
            _ => 2 + params.signs(),
        };
        let rotate = Block::best(tilings(), (params.polys(), copies), limits)?;
        let common =
            |polys| Block::best(Tiling::all(degree, Arithmetic::Complex), (polys, 2), limits);
        let common = match params.bodies {
            1 => None,
            _ => Some([common(params.polys())?, common(params.accumulator.rank + 1)?]),
        };
        Ok(Self { params: params.clone(), rotate, common })
    }

    /// A plan for each tiling that fits and is worth timing.
    pub fn all(params: &Params, limits: &Limits) -> Vec<Self> {
        let arithmetics = Arithmetic::candidates(params, limits).into_iter();
        let tilings = arithmetics.flat_map(|a| Tiling::all(params.accumulator.degree, a));
        tilings.filter_map(|tiling| Self::new(params, limits, Some(tiling)).ok()).collect()
    }

    /// The tiling of the megakernel.
    pub fn tiling(&self) -> Tiling {
        self.rotate.tile.tiling
    }
}
