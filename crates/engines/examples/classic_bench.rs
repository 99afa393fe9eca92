//! Times the classic engine on one thread, and checks what it timed.
//!
//! `classic_bench NAME COUNT...` takes a preset, `companion-2` or `companion-4`. For each count it
//! prints the median of five runs, or of as many as begin within a second. A preset of one bit runs
//! NAND gates, and any other a random table.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use manyboot_engines::classic::{Params, companion, preset};
use manyboot_engines::statistics::log2_failure;
use manyboot_engines::{Engine, Evaluator, Tables};
use manyboot_lattice::{GlweSecret, LweBatch, SecretRng};
use manyboot_ring::simd::Isa;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut arguments = std::env::args().skip(1);
    let name = arguments.next().ok_or("usage: classic_bench NAME COUNT...")?;
    let literal = match name.strip_prefix("companion-") {
        Some(bits) => companion(bits.parse()?),
        None => preset(&name).ok_or("no such preset")?,
    };
    let (params, isa, mut rng) = (Params::new(literal)?, Isa::chosen()?, SecretRng::insecure(1));
    let (layout, output) = (params.layout(), params.output_variance());
    let variance = layout.norm.powi(2) * output + params.packing_variance();
    println!(
        "{name} on {}: key {:.1} MB, expanded {:.0} MB, variance 2^{:.2}, failure 2^{:.1}",
        isa.name(),
        params.sections().iter().map(|&(_, len)| len).sum::<usize>() as f64 / 1e6,
        params.memory().0 as f64 / 1e6,
        output.log2(),
        log2_failure(variance, layout.plaintext_modulus),
    );
    let counts = arguments.map(|count| count.parse()).collect::<Result<Vec<usize>, _>>()?;
    if counts.is_empty() {
        return Ok(());
    }

    let start = Instant::now();
    let (secrets, sections) = params.generate(isa, &mut rng);
    let generated = start.elapsed();
    let evaluator = params.evaluator(isa, Arc::new(sections));
    println!("  generation {generated:.2?}, expansion {:.2?}", start.elapsed() - generated);

    let step = 1 << (31 - params.bits);
    for count in counts {
        let mut draw = |len| -> Vec<u32> {
            (0..len).map(|_| rng.below(layout.table_len as u64) as u32 * step).collect()
        };
        let (x, y, table) = (draw(count), draw(count), draw(layout.table_len));
        let operands = [&x, &y].map(|points| encrypt(points, &secrets.user, &mut rng));
        let expected = |index: usize| match params.bits {
            1 => step ^ (x[index] & y[index]),
            _ => table[(x[index] / step) as usize],
        };
        let (mut times, mut wrong) = (Vec::new(), 0);
        while times.len() < 5 && times.iter().sum::<f64>() < 1.0 {
            let start = Instant::now();
            let results = match params.bits {
                1 => nand(&*evaluator, &operands)?,
                _ => lookup(&*evaluator, &operands[0], &table)?,
            };
            times.push(start.elapsed().as_secs_f64());
            for (index, phase) in results.phases(&secrets.user).into_iter().enumerate() {
                wrong += usize::from(phase.wrapping_add(step / 2) / step * step != expected(index));
            }
        }
        times.sort_by(f64::total_cmp);
        let each = 1e3 * times[times.len() / 2] / count as f64;
        println!("  {count} values: {each:.2} ms each, {wrong} wrong");
    }
    Ok(())
}

/// Ciphertexts without noise, which does not change the time.
fn encrypt(points: &[u32], secret: &GlweSecret, rng: &mut SecretRng) -> LweBatch {
    let mut batch = LweBatch::uniform(secret.coefficients().len(), points.len(), rng);
    batch.set_phases(secret, points.iter().copied());
    batch
}

fn lookup(evaluator: &dyn Evaluator, inputs: &LweBatch, table: &[u32]) -> Outcome<LweBatch> {
    Ok(evaluator.lookup(inputs, Tables::Clear(table), &[0], &|_| true)?.remove(0))
}

/// A bit is 0 or 1/4. The sums 0 and 1 find 1/8, the sum 2 finds that negated, and 1/8 is added.
fn nand(evaluator: &dyn Evaluator, [x, y]: &[LweBatch; 2]) -> Outcome<LweBatch> {
    const EIGHTH: u32 = 1 << 29;
    let mut sum = x.clone();
    sum.words_mut().iter_mut().zip(y.words()).for_each(|(x, &y)| *x = x.wrapping_add(y));
    let mut results = lookup(evaluator, &sum, &[EIGHTH; 2])?;
    results.add_to_bodies(std::iter::repeat(EIGHTH));
    Ok(results)
}
