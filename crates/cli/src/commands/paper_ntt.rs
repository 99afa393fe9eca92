//! The command line and the CSV of the code of Paiva et al., so that their scripts and plots work.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use manyboot::unstable::check_memory;
use manyboot_engines::circulant::{Literal, Params, Trial, search_primes};
use manyboot_engines::{Engine, Evaluator, Tables};
use manyboot_lattice::SecretRng;
use manyboot_ring::modular::PRIME_BITS;
use manyboot_ring::simd::Isa;

use crate::options::install_pool;
use crate::output::print;
use crate::progress::Progress;

const HEADER: &str = "modulus_p,NTT_INCOMPLETENESS,INTT_QUADRATIC_LEVEL,N,l,bit_size,p_start_size,\
                      key_hw,N_prime,n_message_bits,std_err,dfr,OMP_NUM_THREADS,bootstrapping_time_ms";

/// The authors' scripts set the number of threads by this variable.
const THREADS: &str = "OMP_NUM_THREADS";

/// Bootstrap one batch with the circulant engine, and print the CSV row of Paiva et al.
///
/// The keys are thrown away, so any valid sizes are taken, however weak. OMP_NUM_THREADS sets the
/// number of threads [default: all cores].
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Args {
    #[command(subcommand)]
    other: Option<Other>,
    #[command(flatten)]
    run: Option<Run>,
}

#[derive(clap::Args)]
struct Run {
    /// The prime degree of the accumulators
    #[arg(value_parser = listed_number)]
    p: usize,
    /// Bits in each value
    #[arg(value_parser = bits())]
    bits: u32,
    /// Values in the batch: a power of two
    n: usize,
    /// Layers that the NTT leaves out
    incompleteness: u32,
    /// Layers in the second part of the inverse NTT
    alpha: u32,
    /// 49-bit primes in the accumulators' modulus
    primes: usize,
    /// Bits in the modulus of packing and key switching
    pstar_bits: u32,
    /// Nonzero coefficients in the ternary keys
    weight: usize,
}

#[derive(clap::Subcommand)]
#[command(rename_all = "snake_case")]
enum Other {
    /// Print the header of the CSV
    PrintHeader,
    /// List the primes P that N and the incompleteness allow, with the paper's failure rate
    ListPrimes {
        /// Bits in each value
        #[arg(value_parser = bits())]
        bits: u32,
        /// Values in the batch: a power of two
        n: usize,
        /// Layers that the NTT leaves out
        incompleteness: u32,
        /// Bits in the modulus of packing and key switching
        pstar_bits: u32,
        /// Nonzero coefficients in the ternary keys
        weight: usize,
    },
}

fn bits() -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=16)
}

/// One of the authors' scripts leaves the commas of its list on the primes.
fn listed_number(text: &str) -> Result<usize, std::num::ParseIntError> {
    text.strip_suffix(',').unwrap_or(text).parse()
}

pub fn run(args: Args) -> Result<()> {
    match args.other {
        None => bootstrap(&args.run.context("paper-ntt takes eight numbers: see --help")?),
        Some(Other::PrintHeader) => Ok(print(HEADER)?),
        Some(Other::ListPrimes { bits, n, incompleteness, pstar_bits, weight }) => {
            let any_p =
                Literal::two_part(0, 1 << bits, n, incompleteness, 0, 0, pstar_bits, weight);
            let found = search_primes(&any_p)?;
            print("p,least_incompleteness,log2_dfr")?;
            for prime in found {
                print(format_args!("{},{},{:.1}", prime.p, prime.level, prime.log2_failure))?;
            }
            Ok(())
        }
    }
}

fn install_threads() -> Result<()> {
    let asked = std::env::var_os(THREADS).filter(|text| !text.is_empty());
    let threads = asked.as_ref().and_then(|text| text.to_str()?.trim().parse().ok());
    let threads = threads.filter(|threads| (1..=1024).contains(threads));
    ensure!(asked.is_none() || threads.is_some(), "{THREADS} must be a number from 1 to 1024");
    install_pool(threads)
}

/// As the authors do, it looks up 0, 1, 2, ... in the identity, and times all but the keys.
fn bootstrap(run: &Run) -> Result<()> {
    let &Run { p, bits, n, incompleteness, alpha, primes, pstar_bits, weight } = run;
    let t = 1 << bits;
    let params =
        Params::new(Literal::two_part(p, t, n, incompleteness, alpha, primes, pstar_bits, weight))?;
    install_threads()?;
    let (held, batch) = params.memory();
    check_memory(params.sections().iter().map(|(_, len)| len).sum::<usize>() + held + batch)?;
    let (isa, rng) = (Isa::chosen()?, &mut SecretRng::from_os()?);
    let waiting = Progress::waiting("Making keys");
    let trial = Trial::new(params, isa, rng);
    drop(waiting);

    let values: Vec<_> = (0..n).map(|index| index % t).collect();
    let identity: Vec<_> = (0..t).map(|value| params.encode(value)).collect();
    let inputs = trial.encrypt(&values, rng);
    let (progress, start) = (Progress::new("Bootstrapping"), Instant::now());
    let outputs = trial
        .server
        .lookup(&inputs, Tables::Clear(&identity), &[0], &|share| progress.report(share))?;
    let milliseconds = 1e3 * start.elapsed().as_secs_f64();
    drop(progress);

    let distance = |(x, y): (usize, usize)| x.abs_diff(y).min(t - x.abs_diff(y));
    let distances: Vec<_> =
        trial.decrypt(&outputs[0]).into_iter().zip(values).map(distance).collect();
    let std_err = (distances.iter().map(|d| d * d).sum::<usize>() as f64 / n as f64).sqrt();
    let dfr = distances.iter().filter(|&&d| d != 0).count() as f64 / n as f64;
    let (n_prime, threads) = (2 * p.next_power_of_two(), rayon::current_num_threads());
    Ok(print(format_args!(
        "{p},{incompleteness},{alpha},{n},{primes},{PRIME_BITS},{pstar_bits},{weight},{n_prime},\
         {bits},{std_err:.6},{dfr:.6},{threads},{milliseconds:.4}"
    ))?)
}
