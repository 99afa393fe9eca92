//! The tables of the four-step transform. Each entry is a power of one root of unity of order 2N.

use std::f64::consts::PI;

use manyboot_ring::modular::Modulus;

use super::tiling::Tile;

/// A complex number: its real and its imaginary part.
pub type Complex = [f64; 2];

/// Node k of a tree is a modulus X^2m - root^e, and splits into X^m -+ root^(e/2) at nodes 2k and
/// 2k + 1. This gives e for each node, so the twiddle of node k is entry 2k.
fn tree(top: usize, leaves: usize, degree: usize) -> Vec<usize> {
    let mut exponents = vec![top; 2 * leaves];
    for node in 2..2 * leaves {
        exponents[node] = exponents[node / 2] / 2 + node % 2 * degree;
    }
    exponents
}

/// The exponents of the columns' twiddles, the rows' and the twists, and then of their inverses.
fn exponents(tile: Tile, degree: usize) -> Vec<usize> {
    let (columns, rows) = tile.sides();
    let (down, across) = (tree(rows * columns, rows, degree), tree(0, columns, degree));
    // Row j is left modulo X^columns - root^e. Scaling X by root^(e / columns) makes it cyclic.
    let twists = down[rows..].iter().flat_map(|e| (0..columns).map(move |at| e / columns * at));
    let trees = down.iter().step_by(2).chain(across.iter().step_by(2)).copied();
    let forward: Vec<_> = trees.chain(twists).map(|e| e % (2 * degree)).collect();
    let inverse = forward.iter().map(|e| e.wrapping_neg() % (2 * degree));
    forward.iter().copied().chain(inverse).collect()
}

/// The twiddles modulo a prime, and then each (root^e - 1) / N in the order of `monomial`.
pub fn modular(tile: Tile, q: Modulus) -> Vec<u64> {
    let (degree, classes) = (tile.tiling.points(), 2 * tile.tiling.wpp);
    let root = q.root_of_unity(2 * degree as u64).expect("Params::new checks the prime");
    let powers: Vec<_> = q.powers(root).take(2 * degree).collect();
    let normaliser = q.inverse(degree as u64);
    let monomials = (0..classes).flat_map(|class| powers[class..].iter().step_by(classes));
    let monomials = monomials.map(|&power| q.mul(q.sub(power, 1), normaliser));
    exponents(tile, degree).into_iter().map(|e| powers[e]).chain(monomials).collect()
}

/// The twiddles over the torus.
pub fn complex(tile: Tile) -> Vec<Complex> {
    let degree = 2 * tile.tiling.points();
    exponents(tile, degree).into_iter().map(|e| power(e, degree)).collect()
}

/// An angle within an eighth of a turn keeps the error below the last bit.
fn power(exponent: usize, degree: usize) -> Complex {
    let quarters = (exponent + degree / 4) / (degree / 2);
    let rest = exponent as f64 - (quarters * degree / 2) as f64;
    let (sin, cos) = (rest * PI / degree as f64).sin_cos();
    [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][quarters % 4]
}

/// Transforms the keys on the torus, into the order of the kernels' spectra.
pub struct KeyTransform(Vec<Complex>);

impl KeyTransform {
    pub fn new(degree: usize) -> Self {
        let exponents = tree(degree / 2, degree / 2, degree);
        Self(exponents.into_iter().step_by(2).map(|e| power(e, degree)).collect())
    }

    /// The spectrum of `poly`, divided by what an inverse transform multiplies by.
    pub fn spectrum(&self, poly: &[f64]) -> Vec<Complex> {
        let (points, scale) = (self.0.len(), (self.0.len() as f64).recip());
        let mut values: Vec<_> =
            (0..points).map(|j| [poly[j] * scale, poly[j + points] * scale]).collect();
        for nodes in (0..points.ilog2()).map(|depth| 1 << depth) {
            for (node, &[cos, sin]) in values.chunks_mut(points / nodes).zip(&self.0[nodes..]) {
                let (low, high) = node.split_at_mut(node.len() / 2);
                for (x, y) in low.iter_mut().zip(high) {
                    let [re, im] = [y[0] * cos - y[1] * sin, y[0] * sin + y[1] * cos];
                    (*x, *y) = ([x[0] + re, x[1] + im], [x[0] - re, x[1] - im]);
                }
            }
        }
        values
    }
}
