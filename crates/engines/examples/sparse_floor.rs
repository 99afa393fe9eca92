//! This machine's multiply-add rate and memory bandwidth, and how near the two passes of a shift come
//! to them under the presets named as arguments. It prints JSON, one object a line.

use std::hint::black_box;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use manyboot_engines::sparse::{Literal, Params, preset};
use manyboot_engines::{Engine, Tables};
use manyboot_lattice::{LweBatch, SecretRng};
use manyboot_ring::fft::Filter;
use manyboot_ring::simd::{Isa, Lanes};
use manyboot_ring::{Buffer, Vector, dispatch};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RUNS: usize = 3;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let isa = Isa::chosen()?;
    let rate =
        (CHAINS * ROUNDS * isa.lanes()) as f64 / best(|| dispatch!(isa, |s| multiply_add(s)));
    let mut memory = Buffer::zeroed(1 << 26);
    let bandwidth = size_of_val(&*memory) as f64
        / best(|| dispatch!(isa, |_s| black_box(&mut *memory).iter_mut().for_each(|x| *x += 1.0)));
    drop(memory);
    println!(
        r#"{{"isa":"{}","multiply_adds_per_s":{rate},"bytes_per_s":{bandwidth}}}"#,
        isa.name()
    );

    for name in std::env::args().skip(1) {
        let p = preset(&name).ok_or("no such preset")?;
        let &[taps] = &p.taps[..] else { return Err("the gaps have several digits".into()) };
        let (rows, columns, slots) =
            (rows(&p) as f64, (p.accumulator.rank + 1) as f64, p.input.degree as f64);
        let (window, half) = (Filter::window_for(taps) as f64, (p.accumulator.degree / 2) as f64);
        let points = half * p.parts as f64;
        let ring = points * (rows + columns) * 3.0 * half.log2();
        let per_point = (rows + columns) * 3.0 * window.log2() + 4.0 * rows * columns;
        let slot = points * per_point * window / (window - taps as f64 + 1.0);
        let (state, key) =
            (16.0 * points * rows, 16.0 * half * rows * columns * taps as f64 / slots);
        let slot_pass = dispatch!(isa, |s| slot_pass(s, &p));
        let ring_pass = shift(isa, &p)? - slot_pass;
        for (pass, operations, bytes, seconds) in
            [("ring", ring, state, ring_pass), ("slot", slot, state + key, slot_pass)]
        {
            let [arithmetic, memory, measured] =
                [operations / rate, bytes / bandwidth, seconds / slots].map(|s| s * 1e6);
            println!(
                r#"{{"preset":"{name}","pass":"{pass}","arithmetic_us":{arithmetic},"memory_us":{memory},"measured_us":{measured}}}"#
            );
        }
    }
    Ok(())
}

/// Enough independent sums to hide the latency.
const CHAINS: usize = 12;
const ROUNDS: usize = 1 << 24;

#[inline(always)]
fn multiply_add<S: Lanes>(s: S) {
    let (half, mut sums) = (black_box(s.splat_f64s(0.5)), black_box([s.splat_f64s(1.0); CHAINS]));
    for _ in 0..ROUNDS {
        for sum in &mut sums {
            *sum = s.add_product(half, half, *sum);
        }
    }
    black_box(sums);
}

fn rows(p: &Literal) -> usize {
    p.accumulator.rank * p.mask_gadget.levels + p.body_gadget.levels
}

/// The seconds that the filter takes over memory of the size of a batch and of a shift's key.
fn slot_pass<S: Lanes>(s: S, p: &Literal) -> f64 {
    let (taps, rows, columns, degree) =
        (p.taps[0], rows(p), p.accumulator.rank + 1, p.accumulator.degree);
    let (filter, outputs) = (Filter::new(taps, 1, rows, columns), taps..taps + p.input.degree);
    let (stride, mut scratch) = (outputs.end + 1, filter.scratch(S::LANES));
    let (mut grid, mut key) = (
        Buffer::zeroed(stride * p.parts * rows * degree),
        Buffer::zeroed(taps * rows * columns * degree),
    );
    key.fill(0.5);
    best(|| {
        let tiles = grid.vectors_mut().chunks_exact_mut(p.parts * rows * stride);
        for (tile, key) in tiles.zip(key.vectors::<Vector<S>>().chunks_exact(taps * rows * columns))
        {
            filter.apply(s, key, tile, stride, outputs.clone(), &mut scratch);
        }
    })
}

/// The seconds from one shift of a real lookup to the next.
fn shift(isa: Isa, literal: &Literal) -> Result<f64> {
    let (params, mut rng) = (Params::new(literal.clone())?, SecretRng::from_os()?);
    let evaluator = params.evaluator(isa, Arc::new(params.generate(isa, &mut rng).1));
    let inputs = LweBatch::uniform(params.accumulator.dimension(), params.slots(), &mut rng);
    let (table, times) = (vec![1; 1 << literal.bits], Mutex::new(Vec::new()));
    let note_time = |_| {
        times.lock().is_ok_and(|mut times| {
            times.push(Instant::now());
            times.len() <= RUNS
        })
    };
    let _stopped = evaluator.lookup(&inputs, Tables::Clear(&table), &[0], &note_time);
    Ok(times
        .into_inner()?
        .windows(2)
        .map(|two| (two[1] - two[0]).as_secs_f64())
        .fold(f64::MAX, f64::min))
}

/// The seconds of the fastest of a few runs.
fn best(mut work: impl FnMut()) -> f64 {
    let run = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(run).fold(f64::MAX, f64::min)
}
