//! The kernels, the launches and the memory that a set of parameters takes.

use manyboot_engines::Error;
use manyboot_engines::sparse::{self, Params};
use manyboot_lattice::Distribution;
use manyboot_ring::fft::Filter;

use super::rotation::List;
use crate::{Card, Result, Shape, Source};

macro_rules! source {
    ($($file:literal),*) => {
        Source::new(&[$(($file, include_str!(concat!("../../kernels/", $file)))),*])
    };
}

/// The columns of the masks that one block packs: a cache sector or two of each ciphertext.
pub(super) const COLUMNS_A_SHARE: usize = 16;
/// The points of a transform that one thread holds.
const POINTS: usize = 8;
/// Complex numbers in a cache line.
const LINE: usize = 8;
/// The threads of a slot pass's block, where its window leaves the choice.
const BLOCK: usize = 128;
/// The threads of a ring pass that a multiprocessor must have registers for, so that some compute
/// while others wait for memory.
const RING_THREADS: usize = 512;
/// The most frequencies in a tile: the threads of the smallest ring pass.
const MAX_LANES: usize = 16;

/// Kernels that are compiled together, and the block that all of them take.
#[derive(Clone, Debug)]
pub struct Program {
    /// Their source.
    pub source: Source,
    threads: usize,
    shared: usize,
}

impl Program {
    /// Each thread exchanges its points through shared memory, with one more as padding.
    fn transforming(source: Source, threads: usize) -> Self {
        Self { source, threads, shared: threads * (POINTS + 1) * size_of::<[f64; 2]>() }
    }

    /// A launch of `grid` blocks.
    pub fn shape(&self, grid: [usize; 2]) -> Shape {
        Shape { grid, block: [self.threads, 1], shared: self.shared }
    }
}

/// The slot pass for one digit of the gaps.
#[derive(Clone, Debug)]
pub(super) struct Digit {
    pub program: Program,
    pub taps: usize,
    pub step: usize,
    /// The length of its transforms, or 1 for a plain sum.
    pub window: usize,
    /// The frequencies in a tile.
    pub lanes: usize,
    /// The blocks for one part: its windows and the tiles of a cache line, by the other tiles.
    pub grid: [usize; 2],
}

impl Digit {
    /// The last slots, which it can wrap.
    pub fn history(&self) -> usize {
        (self.taps - 1) * self.step
    }

    /// The points of its key for each row, column and frequency.
    pub fn key_points(&self) -> usize {
        self.window.max(self.taps)
    }
}

/// How a set of parameters runs on any card.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) params: Params,
    pub(super) packing: Program,
    pub(super) ring: Program,
    pub(super) digits: Vec<Digit>,
    /// The positions before slot 0.
    pub(super) history: usize,
}

impl Plan {
    /// The plan for `params`, unless they use a feature that has no kernel.
    pub fn new(params: &Params) -> Result<Self> {
        if params.packing.selection.is_some() {
            return Err(Error::Device(
                "sparse packing has no GPU kernel: make keys without packing.selection, or use \
                the device cpu"
                    .to_owned(),
            ));
        }
        let history = params.digits().map(|(taps, step)| (taps - 1) * step).max().unwrap_or(0);
        let history = history.next_multiple_of(LINE);
        Ok(Self {
            params: params.clone(),
            packing: packing(params),
            ring: ring(params, history),
            digits: params
                .digits()
                .map(|(taps, step)| digit(params, history, taps, step))
                .collect(),
            history,
        })
    }

    /// Every program: packing, the ring's, and the slot pass for each digit of a gap.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        [&self.packing, &self.ring].into_iter().chain(self.digits.iter().map(|d| &d.program))
    }

    /// The bytes of device memory that the keys take, and those that each lane takes.
    pub fn memory(&self) -> (usize, usize) {
        let [small @ .., _] = sparse::sections(&self.params)
            .map(|(_, format, rows)| rows * (format.spec.rank + 1) * format.spec.degree);
        let points: usize = self.digits.iter().map(Digit::key_points).sum();
        let keys = small.iter().sum::<usize>() + (self.params.weight() + 1) * points * self.ggsw();
        let (doubles, words) = self.scratch();
        (8 * keys, 8 * doubles.iter().sum::<usize>() + 4 * words.iter().sum::<usize>())
    }

    /// Refuses a card that cannot hold the blocks, or the keys and so many `lanes`.
    pub(super) fn check(&self, card: &Card, lanes: usize) -> Result<()> {
        let (limits, name, (keys, lane)) = (card.limits(), card.name(), self.memory());
        let free = card.free_memory()?;
        if keys + lanes * lane > free {
            let [keys, lane] = [keys, lane].map(|bytes| bytes.div_ceil(1 << 20));
            return Err(Error::Device(format!(
                "the {name} has {} MiB of memory free, and this key needs {keys} MiB and {lane} MiB for \
                each of {lanes} batches: use a -compact preset, a larger card or the device cpu",
                free >> 20
            )));
        }
        match self.programs().find(|p| limits.resident_blocks(p.threads, p.shared, 1) == 0) {
            None => Ok(()),
            Some(Program { shared, .. }) => Err(Error::Device(format!(
                "the {name} gives a block {} bytes of shared memory, and this key's transforms \
                need {shared}: use smaller degrees or taps, a larger card or the device cpu",
                limits.shared_per_block
            ))),
        }
    }

    /// The doubles of one part of an accumulator.
    pub(super) fn glwe(&self) -> usize {
        self.params.accumulator.dimension() + self.params.accumulator.degree
    }

    /// The doubles of a GGSW ciphertext.
    pub(super) fn ggsw(&self) -> usize {
        self.params.rows().rows() * self.glwe()
    }

    /// The slots and the history before them.
    pub(super) fn positions(&self) -> usize {
        self.history + self.params.slots()
    }

    /// The lengths of a lane's buffers of doubles and of words, in the order of its fields.
    pub(super) fn scratch(&self) -> ([usize; 3], [usize; 3]) {
        let (params, key) = (&self.params, self.params.accumulator);
        let ciphertexts = params.parts * self.positions();
        let (sums, digits) = (self.glwe(), params.rows().rows() * key.degree);
        let binary = matches!(params.input.secret, Distribution::SparseBinary { .. });
        (
            [sums, digits, if binary { 0 } else { sums }].map(|len| ciphertexts * len),
            [key.dimension() + 1, List::COUNT, 1 << params.bits].map(|len| params.slots() * len),
        )
    }
}

fn is_general(params: &Params) -> bool {
    matches!(params.input.secret, Distribution::SparseGeneral { .. })
}

fn packing(params: &Params) -> Program {
    let source = source!("sparse/fft.cuh", "sparse/poly.cuh", "sparse/pack.cu")
        .define("DEGREE", params.slots())
        .define("DIMENSION", params.accumulator.dimension())
        .define("COLUMNS_A_SHARE", COLUMNS_A_SHARE)
        .define("PACKING_BASE_LOG", params.packing.gadget.base_log)
        .define("PACKING_LEVELS", params.packing.gadget.levels)
        .define("SWITCH_LEVELS", params.switch_levels)
        .define("LOG_MODULUS", params.modulus().ilog2())
        .define("ODD_MASKS", is_general(params));
    Program::transforming(source, params.slots() / 2 / POINTS)
}

/// Defines what `grid.cuh` needs.
fn on_grid(source: Source, params: &Params, history: usize) -> Source {
    source
        .define("DEGREE", params.accumulator.degree)
        .define("RANK", params.accumulator.rank)
        .define("PARTS", params.parts)
        .define("SLOTS", params.slots())
        .define("HISTORY", history)
        .define("MASK_LEVELS", params.mask_gadget.levels)
        .define("BODY_LEVELS", params.body_gadget.levels)
}

fn ring(params: &Params, history: usize) -> Program {
    let source = source!(
        "sparse/fft.cuh",
        "sparse/poly.cuh",
        "sparse/grid.cuh",
        "sparse/ring.cu",
        "sparse/steps.cu"
    );
    let threads = params.accumulator.degree / 2 / POINTS;
    let source = on_grid(source, params, history)
        .define("BITS", params.bits)
        .define("MASK_BASE_LOG", params.mask_gadget.base_log)
        .define("BODY_BASE_LOG", params.body_gadget.base_log)
        .define("TERNARY", matches!(params.input.secret, Distribution::SparseTernary { .. }))
        .define("GENERAL", is_general(params))
        .define("RING_BLOCKS", (RING_THREADS / threads).clamp(1, 16));
    Program::transforming(source, threads)
}

fn digit(params: &Params, history: usize, taps: usize, step: usize) -> Digit {
    let window = Filter::window_for(taps);
    // Two lanes fill a sector. Past 1,024 entries, their threads would run out of registers.
    let least_lanes = if window > 1024 { 1 } else { 2 };
    let lanes = (BLOCK * POINTS / window).clamp(least_lanes, MAX_LANES);
    let source = source!("sparse/fft.cuh", "sparse/grid.cuh", "sparse/slot.cu");
    let threads = if window == 1 { BLOCK } else { window / POINTS * lanes };
    let hop = if window == 1 { BLOCK / lanes } else { window - taps + 1 };
    let (windows, together) = (params.slots().div_ceil(step * hop) * step, LINE.div_ceil(lanes));
    let source = on_grid(source, params, history)
        .define("TAPS", taps)
        .define("STEP", step)
        .define("WINDOW", window)
        .define("WINDOWS", windows)
        .define("HOP", hop)
        .define("LOG_LANES", lanes.ilog2())
        .define("BLOCK", threads)
        .define("TILES_TOGETHER", together);
    let program = match window {
        1 => Program { source, threads, shared: 0 },
        _ => Program::transforming(source, threads),
    };
    let grid = [windows * together, params.accumulator.degree / 2 / lanes / together];
    Digit { program, taps, step, window, lanes, grid }
}
