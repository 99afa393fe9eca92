//! How a polynomial is spread over threads and shared memory: the host's side of `transform.cuh`.

use std::fmt;
use std::str::FromStr;

use manyboot_engines::Error;

use super::Arithmetic;

/// The template parameters of the megakernel. In words it is `WPPxIPT-arithmetic`, as in `4x4-int64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// Warps per polynomial.
    pub wpp: usize,
    /// Coefficients per thread. Equation 12 is 32 WPP IPT = N.
    pub ipt: usize,
    /// The numbers of the transform.
    pub arithmetic: Arithmetic,
}

impl Tiling {
    /// Every tiling of a polynomial of `degree` that the template takes.
    pub(super) fn all(degree: usize, arithmetic: Arithmetic) -> impl Iterator<Item = Self> {
        let tilings = [2, 4, 8, 16, 32].map(|ipt| Self { wpp: degree / 32 / ipt, ipt, arithmetic });
        // A thread needs a butterfly and a whole load of the key. A warp needs a row and a column.
        tilings.into_iter().filter(move |tiling| {
            let held = tiling.held();
            (2..=16).contains(&held)
                && held * arithmetic.size() >= 16
                && (1..=32 * held).contains(&tiling.wpp)
        })
    }

    /// The values that a thread holds.
    pub(super) fn held(self) -> usize {
        self.ipt / self.arithmetic.coefficients()
    }

    /// The values of a polynomial.
    pub(super) fn points(self) -> usize {
        32 * self.wpp * self.held()
    }
}

impl fmt::Display for Tiling {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{}x{}-{}", self.wpp, self.ipt, self.arithmetic.name()))
    }
}

impl FromStr for Tiling {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (wpp, rest) = text.split_once('x')?;
            let (ipt, name) = rest.split_once('-')?;
            let arithmetic = Arithmetic::named(name)?;
            Some(Self { wpp: wpp.parse().ok()?, ipt: ipt.parse().ok()?, arithmetic })
        };
        let complaint = "write it as `manyboot gpu tune` does, such as 4x4-int64";
        parse().ok_or_else(|| Error::Device(format!("{text:?} is not a tiling: {complaint}")))
    }
}

/// A polynomial in shared memory: a matrix, with padding.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub tiling: Tiling,
    pub log_columns: u32,
    /// Position p stands at p + (p >> a) + (p >> b).
    pub padding: [u32; 2],
}

impl Tile {
    /// The matrix and the padding with the least traffic in shared memory, and then the least size.
    pub fn new(tiling: Tiling) -> Self {
        let (log_points, log_held) = (tiling.points().ilog2(), tiling.held().ilog2());
        let sides = log_held..=log_held + 5;
        let mut best = Self { tiling, log_columns: log_points / 2, padding: [31; 2] };
        let mut least = (usize::MAX, 0);
        for log_columns in sides.clone().filter(|log| sides.contains(&(log_points - log))) {
            // Shifts from 3 on add less than a fifth.
            for (a, b) in
                (3..=log_points).flat_map(|a| (a + 1..=log_points + 1).map(move |b| (a, b)))
            {
                let tile = Self { tiling, log_columns, padding: [a, b] };
                let cost = (tile.traffic(), tile.shared_bytes(2));
                if cost < least {
                    (best, least) = (tile, cost);
                }
            }
        }
        best
    }

    /// The length of a row, and of a column.
    pub fn sides(self) -> (usize, usize) {
        (1 << self.log_columns, self.tiling.points() >> self.log_columns)
    }

    /// Equation 13, with the padding, the twiddles of rows and columns, and the spare bytes.
    pub fn shared_bytes(self, polys: usize) -> usize {
        let (points, (columns, rows)) = (self.tiling.points(), self.sides());
        let values = polys * self.padded(points) + 2 * (points + rows + columns);
        (values * self.tiling.arithmetic.size()).next_multiple_of(8) + 512
    }

    /// The turns that shared memory takes to give one value to each of 128 bytes' worth of lanes,
    /// summed over the passes of a transform. Without bank conflicts it is their number.
    pub fn traffic(self) -> usize {
        let banks = 128 / self.tiling.arithmetic.size();
        let turns = |low| {
            let mut load = [0; 32];
            (0..banks).for_each(|lane| load[self.padded(self.position(low, lane)) % banks] += 1);
            load.into_iter().max().unwrap_or(0)
        };
        self.passes().map(turns).sum()
    }

    /// The lowest bit that each pass holds in registers.
    fn passes(self) -> impl Iterator<Item = u32> {
        let log_held = self.tiling.held().ilog2();
        let phases = [(self.log_columns, self.tiling.points().ilog2()), (0, self.log_columns)];
        phases.into_iter().flat_map(move |(bottom, top)| {
            let tops = (bottom + 1..=top).rev().step_by(log_held as usize);
            tops.map(move |top| top.saturating_sub(log_held).max(bottom))
        })
    }

    /// `first_position` of a lane of the first warp.
    fn position(self, low: u32, lane: usize) -> usize {
        let spread = |x: usize, at: u32, bits: u32| x >> at << (at + bits) | x & ((1 << at) - 1);
        let log_wpp = self.tiling.wpp.ilog2();
        let warp_bits = if low < self.log_columns { 0 } else { log_wpp };
        spread(spread(lane, self.log_columns - log_wpp, warp_bits), low, self.tiling.held().ilog2())
    }

    fn padded(self, position: usize) -> usize {
        position + (position >> self.padding[0]) + (position >> self.padding[1])
    }
}
