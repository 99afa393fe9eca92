//! The named parameter sets.

use manyboot_lattice::{Distribution, Gadget, KeySpec};

use super::{KeySwitch, Literal, Product};

/// log2 of 3.19, the deviation of all noise in the paper's sets.
const LOG2_SIGMA: f64 = 1.673_556_424;

/// Every preset of this engine, by name. [`preset`] also takes other numbers of bodies.
pub fn presets() -> Vec<(String, Literal)> {
    std::iter::once(("gate".to_owned(), gate())).chain(paper()).collect()
}

/// The preset of this name. After a paper's set, a suffix from `-r1` to `-r32` gives the bodies that
/// share a mask.
pub fn preset(name: &str) -> Option<Literal> {
    let suffixed = |(known, literal): (String, Literal)| {
        let suffix = name.strip_prefix(&known)?;
        (1..=32).find(|r| suffix == format!("-r{r}")).map(|bodies| Literal { bodies, ..literal })
    };
    let plain = presets().into_iter().find(|(known, _)| known == name);
    plain.map(|(_, literal)| literal).or_else(|| paper().into_iter().find_map(suffixed))
}

/// The engine for small batches of the ciphertexts of `lut2` or `lut4`, by their `bits`.
pub fn companion(bits: usize) -> Literal {
    let accumulator = binary_key(1, 2048, -48.3);
    let (norm, precision, base_log) = if bits <= 2 { (3.0, 12, 4) } else { (5.0, 15, 3) };
    Literal {
        bits,
        norm,
        bodies: 1,
        parts: 2,
        log2_modulus: 12,
        product: Product::Torus { mask: gadget(23, 1), body: gadget(19, 1) },
        accumulator,
        input: binary_key(866, 1, -18.9),
        key_switch: KeySwitch { log2_modulus: 32, precision, base_log, tabulated: false },
        common_gadget: gadget(12, 3),
    }
}

/// Bits leave room for a coarser key switch, and for rank 2 with its fewer transformed points.
fn gate() -> Literal {
    let base = companion(1);
    Literal {
        norm: 16.0,
        parts: 1,
        log2_modulus: 11,
        accumulator: binary_key(2, 1024, -48.3),
        key_switch: KeySwitch { base_log: 6, ..base.key_switch },
        ..base
    }
}

/// Table 6 of the paper. It gives only the primes' bits: each is the largest that is 1 modulo 2N.
fn paper() -> Vec<(String, Literal)> {
    let digits = |prime, base_log| (prime, Product::Gadget { prime, base_log });
    let raised = |prime, log2_modulus| (prime, Product::Raised { prime, log2_modulus });
    // Name, bits, n, log2 q, N, k, the product, log2 of the key switch's modulus and base.
    let rows = [
        ("g1", 1, 503, 10, 1024, 1, digits((1 << 27) - 2047, 8), 14, 5),
        ("g2", 1, 600, 11, 2048, 1, digits((1 << 50) - 16383, 25), 15, 5),
        ("g3", 1, 512, 10, 1024, 1, digits((1 << 27) - 2047, 7), 14, 5),
        ("g4", 3, 1305, 11, 2048, 1, digits((1 << 54) - 77823, 27), 35, 5),
        ("g5", 2, 1305, 11, 1024, 1, digits((1 << 27) - 2047, 5), 35, 5),
        ("m1", 1, 512, 9, 1024, 1, raised((1 << 36) - 12287, 16), 14, 9),
        ("m2", 1, 1024, 10, 2048, 1, raised((1 << 50) - 16383, 22), 21, 5),
        ("m3", 1, 512, 10, 512, 3, raised((1 << 41) - 1023, 18), 14, 7),
        ("m4", 1, 512, 11, 1024, 2, raised((1 << 41) - 4095, 18), 14, 7),
        ("m5", 1, 1088, 11, 1024, 3, raised((1 << 44) - 16383, 19), 15, 5),
        ("m6", 1, 1024, 10, 2048, 1, raised((1 << 37) - 131071, 17), 16, 8),
    ];
    let key = |rank, degree, log2_modulus: usize| {
        let log2_sigma = LOG2_SIGMA - log2_modulus as f64;
        KeySpec { rank, degree, secret: Distribution::Ternary, log2_sigma }
    };
    let preset =
        |(name, bits, n, log2_modulus, degree, rank, (prime, product), precision, base_log)| {
            let literal = Literal {
                bits,
                // A gate adds two results, which may be the same one.
                norm: 2.0,
                bodies: 1,
                parts: 1,
                log2_modulus,
                product,
                accumulator: key(rank, degree, u64::ilog2(prime) as usize + 1),
                input: key(n, 1, precision),
                key_switch: KeySwitch {
                    log2_modulus: precision,
                    precision,
                    base_log,
                    tabulated: true,
                },
                common_gadget: gadget(6, 4),
            };
            (format!("paper-bolt-{name}"), literal)
        };
    rows.map(preset).to_vec()
}

fn binary_key(rank: usize, degree: usize, log2_sigma: f64) -> KeySpec {
    KeySpec { rank, degree, secret: Distribution::Binary, log2_sigma }
}

fn gadget(base_log: usize, levels: usize) -> Gadget {
    Gadget { base_log, levels }
}
