//! The gaps of a sparse secret, and what it costs to bound them.

use manyboot_lattice::GlweSecret;
use manyboot_lattice::packing::Selection;
use zeroize::Zeroizing;

/// From the top down, the distance to each nonzero coefficient with that coefficient, and then the
/// distance to place 0. The distances sum to the degree.
pub fn gaps(secret: &GlweSecret) -> Zeroizing<Vec<(usize, i8)>> {
    // Allocated once, so that no copy is left behind by growth.
    let mut gaps = Zeroizing::new(Vec::with_capacity(secret.degree() + 1));
    let mut above = secret.degree();
    for (place, &coefficient) in secret.coefficients().iter().enumerate().rev() {
        if coefficient != 0 {
            gaps.push((above - place, coefficient));
            above = place;
        }
    }
    gaps.push((above, 0));
    gaps
}

/// -log2 of the share of the secrets of `weight` whose gaps are all less than `bound`.
pub fn gap_rejection_bits(degree: usize, weight: usize, bound: usize) -> f64 {
    // share[p]: supports of k + 1 places that end at p and fit so far, over binomial(degree, k + 1).
    let mut share: Vec<f64> = (0..degree).map(|p| f64::from(p < bound) / degree as f64).collect();
    for k in 1..weight {
        let mut below = vec![0.0];
        share.iter().for_each(|x| below.push(below[below.len() - 1] + x));
        let scale = (k + 1) as f64 / (degree - k) as f64;
        share = (0..degree)
            .map(|p| (below[p] - below[(p + 1).saturating_sub(bound)]) * scale)
            .collect();
    }
    -share[(degree + 1).saturating_sub(bound)..].iter().sum::<f64>().log2()
}

/// -log2 of the share of the secrets of `weight` that `selection` admits.
pub fn block_rejection_bits(dimension: usize, weight: usize, selection: Selection) -> f64 {
    // Independent coefficients of the same density, given that their weight is right.
    let density = weight as f64 / (dimension + 1) as f64;
    let chance = |n: usize, k: usize| {
        let ln_factorial = |x: usize| libm::lgamma(x as f64 + 1.0);
        let ln_ways = ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k);
        (ln_ways + k as f64 * density.ln() + (n - k) as f64 * (-density).ln_1p()).exp()
    };
    let in_block: Vec<f64> = (0..=selection.picks).map(|k| chance(selection.block, k)).collect();
    // Entry w: the chance that so many blocks all fit, and have the weight w. It doubles the blocks
    // at each step, as a file may name 2^16 of them.
    let (blocks, mut fitting) = (dimension / selection.block, vec![1.0]);
    for bit in (0..=blocks.ilog2()).rev() {
        fitting = convolve(&fitting, &fitting, weight);
        if blocks >> bit & 1 == 1 {
            fitting = convolve(&fitting, &in_block, weight);
        }
    }
    (chance(dimension, weight) / fitting[weight]).log2().max(0.0)
}

/// Coefficients 0 to `last` of the product of two polynomials.
fn convolve(x: &[f64], y: &[f64], last: usize) -> Vec<f64> {
    let mut product = vec![0.0; last + 1];
    for (place, x) in x.iter().enumerate() {
        product[place..].iter_mut().zip(y).for_each(|(sum, y)| *sum += x * y);
    }
    product
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejection_matches_a_count_of_all_secrets() {
        let secret = |bits: u32| (0..16).map(|i| (bits >> i & 1) as i8).collect();
        let all = (0..1u32 << 16).filter(|bits| bits.count_ones() == 4);
        let all: Vec<_> = all.map(|bits| GlweSecret::from_coefficients(16, secret(bits))).collect();
        let bits = |kept: usize| (all.len() as f64 / kept as f64).log2();
        for bound in [5, 6, 9, 17] {
            let kept = all.iter().filter(|s| gaps(s).iter().all(|&(gap, _)| gap < bound)).count();
            assert!((gap_rejection_bits(16, 4, bound) - bits(kept)).abs() < 1e-9);
        }
        for (block, picks) in [(4, 1), (4, 2), (8, 3), (2, 2)] {
            let selection = Selection { block, picks };
            let kept = all.iter().filter(|s| selection.admits(s)).count();
            assert!((block_rejection_bits(16, 4, selection) - bits(kept)).abs() < 1e-9);
        }
    }

    #[test]
    fn one_pick_a_block_keeps_the_share_of_a_closed_formula() {
        for (dimension, weight, block) in [(12, 3, 2), (7 * 256, 7, 256), (8 << 14, 1024, 2)] {
            // Nonzero coefficient k must miss the k blocks that are taken.
            let share = |k| (dimension - k * block) as f64 / (dimension - k) as f64;
            let bits: f64 = (0..weight).map(|k| -share(k).log2()).sum();
            let found = block_rejection_bits(dimension, weight, Selection { block, picks: 1 });
            assert!((found - bits).abs() < 1e-3, "{found}, not {bits}");
        }
        assert_eq!(block_rejection_bits(16, 5, Selection { block: 4, picks: 1 }), f64::INFINITY);
    }

    /// Table 8 of the paper, which was found by sampling.
    #[test]
    fn rejection_matches_the_papers_table() {
        for (weight, bound, bits) in [(21, 256, 2.62), (28, 256, 1.16), (18, 512, 0.15)] {
            assert!((gap_rejection_bits(2048, weight, bound) - bits).abs() < 0.3);
        }
    }
}
