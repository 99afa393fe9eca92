//! The incomplete NTT of Z_p\[X\]/(X^N + 1), with its inverse as a product of sparse matrices.
//!
//! After l layers of butterflies a polynomial is 2^l blocks of N / 2^l coefficients, each a
//! residue modulo some X^(N / 2^l) - r. The transform of *level* L stops L layers short of
//! single coefficients, and so needs only a root of unity of order 2N / 2^L.

use std::ops::Range;

use super::Modulus;

/// The transform for one prime, degree and level.
#[derive(Clone, Debug)]
pub struct IncompleteNtt {
    modulus: Modulus,
    degree: usize,
    tree: Vec<u64>,
}

impl IncompleteNtt {
    /// `None` unless `degree` is a power of two, at least 2^level, and p is 1 modulo
    /// 2 degree / 2^level.
    pub fn new(modulus: Modulus, degree: usize, level: u32) -> Option<Self> {
        let blocks = degree.checked_shr(level).filter(|_| degree.is_power_of_two())?;
        let root = modulus.root_of_unity(2 * blocks as u64)?;
        Some(Self { modulus, degree, tree: modulus.twiddle_tree(root, blocks) })
    }

    /// The number of butterfly layers: log2 N - level.
    pub fn layers(&self) -> u32 {
        self.tree.len().ilog2()
    }

    /// Transforms N residues in place.
    pub fn forward(&self, values: &mut [u64]) {
        assert_eq!(values.len(), self.degree);
        let p = self.modulus;
        for layer in 0..self.layers() {
            let blocks = values.chunks_exact_mut(self.degree >> layer);
            for (block, &twiddle) in blocks.zip(&self.tree[1 << layer..]) {
                let (low, high) = block.split_at_mut(block.len() / 2);
                for (x, y) in low.iter_mut().zip(high) {
                    let product = p.mul(*y, twiddle);
                    (*x, *y) = (p.add(*x, product), p.sub(*x, product));
                }
            }
        }
    }

    /// The inputs of each independent block of the matrix that undoes `layers`.
    ///
    /// The matrix is block diagonal up to a permutation: the outputs at the positions of a
    /// block depend on the inputs at those positions alone. The part that undoes the last layer
    /// holds the base multiplication, so its blocks are whole runs of coefficients.
    pub fn blocks(&self, layers: &Range<u32>, multiplies: bool) -> Vec<Vec<usize>> {
        let size = self.degree >> layers.start;
        let stride = if multiplies { 1 } else { self.degree >> layers.end };
        let starts = (0..self.degree).step_by(size);
        starts
            .flat_map(|start| (0..stride).map(move |t| (start + t..start + size).step_by(stride)))
            .map(Iterator::collect)
            .collect()
    }

    /// Row `output` of the matrix that undoes `layers`, times 2 for each layer, over the inputs
    /// of its block.
    ///
    /// A block f = sum f_k X^(kS) has the residues sum f_k r_j^k modulo X^S - r_j, and so
    /// f_k is the mean of r_j^-k times residue j.
    pub fn row(&self, layers: &Range<u32>, output: usize) -> Vec<u64> {
        let (radix, size) = (1 << layers.len(), self.degree >> layers.end);
        let (first, k) = (output / size / radix * radix, output / size % radix);
        let order = 2u64 << layers.end;
        let power = |j| self.modulus.pow(self.root(layers.end, j), order - k as u64);
        (first..first + radix).map(power).collect()
    }

    /// Row `output` of the matrix that multiplies by `factor`, a transformed polynomial, and
    /// then undoes the layers from `top` down. It holds the scale factor of the whole inverse.
    pub fn product_row(&self, top: u32, factor: &[u64], output: usize) -> Vec<u64> {
        let (p, bottom) = (self.modulus, self.layers());
        let size = self.degree >> bottom;
        let scale = p.inverse(1 << bottom);
        let weights = self.row(&(top..bottom), output);
        let (first, t) = (output / size / weights.len() * weights.len(), output % size);
        let mut row = Vec::with_capacity(weights.len() * size);
        for (j, weight) in (first..).zip(weights) {
            let (block, weight) = (&factor[j * size..][..size], p.mul(weight, scale));
            let wrapped = p.mul(weight, self.root(bottom, j));
            row.extend(block[..=t].iter().rev().map(|&x| p.mul(x, weight)));
            row.extend(block[t + 1..].iter().rev().map(|&x| p.mul(x, wrapped)));
        }
        row
    }

    /// The r for which this block, after `layer` layers, is a residue modulo X^size - r.
    fn root(&self, layer: u32, block: usize) -> u64 {
        let node = (1 << layer) + block;
        let twiddle = self.tree[node / 2];
        if node.is_multiple_of(2) { twiddle } else { self.modulus.sub(0, twiddle) }
    }
}
