//! Secret keys and their distributions.

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::SecretRng;

const GAUSSIAN_SIGMA: f64 = 3.2;

/// How the coefficients of a secret are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Distribution {
    /// Uniform in {0, 1}.
    Binary,
    /// Uniform in {-1, 0, 1}.
    Ternary,
    /// Rounded Gaussians of standard deviation 3.2.
    Gaussian,
    /// Ones at uniform places.
    SparseBinary {
        /// How many.
        weight: usize,
    },
    /// Equally many of 1 and -1 at uniform places, as the lattice estimator assumes.
    SparseTernary {
        /// How many in all.
        weight: usize,
    },
    /// Uniform nonzero integers at uniform places.
    SparseGeneral {
        /// How many.
        weight: usize,
        /// Their greatest magnitude.
        bound: u8,
    },
}

impl Distribution {
    /// The number of nonzero coefficients, if it is fixed.
    pub fn weight(self) -> Option<usize> {
        match self {
            Self::Binary | Self::Ternary | Self::Gaussian => None,
            Self::SparseBinary { weight }
            | Self::SparseTernary { weight }
            | Self::SparseGeneral { weight, .. } => Some(weight),
        }
    }
}

impl std::fmt::Display for Distribution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Binary => write!(f, "uniform binary"),
            Self::Ternary => write!(f, "uniform ternary"),
            Self::Gaussian => write!(f, "Gaussian"),
            Self::SparseBinary { weight } => write!(f, "binary of weight {weight}"),
            Self::SparseTernary { weight } => write!(f, "ternary of weight {weight}"),
            Self::SparseGeneral { weight, bound } => {
                write!(f, "-{bound} to {bound} of weight {weight}")
            }
        }
    }
}

/// A GLWE problem: the shape of a secret, and the noise of encryptions under it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeySpec {
    /// Polynomials in the secret.
    pub rank: usize,
    /// Coefficients in each.
    pub degree: usize,
    /// How they are drawn.
    pub secret: Distribution,
    /// The standard deviation of the noise over the modulus, as a power of two.
    pub log2_sigma: f64,
}

impl KeySpec {
    /// Coefficients in all: the dimension as an LWE key.
    pub fn dimension(&self) -> usize {
        self.rank * self.degree
    }

    /// The variance of fresh noise.
    pub fn variance(&self) -> f64 {
        (2.0 * self.log2_sigma).exp2()
    }

    /// The expected sum of the secret's squares, by which errors in a mask are magnified.
    pub fn square_norm(&self) -> f64 {
        match self.secret {
            Distribution::Binary => self.dimension() as f64 / 2.0,
            Distribution::Ternary => self.dimension() as f64 * 2.0 / 3.0,
            Distribution::Gaussian => {
                self.dimension() as f64 * (GAUSSIAN_SIGMA.powi(2) + 1.0 / 12.0)
            }
            Distribution::SparseBinary { weight } | Distribution::SparseTernary { weight } => {
                weight as f64
            }
            Distribution::SparseGeneral { weight, bound } => {
                weight as f64 * (f64::from(bound) + 1.0) * (2.0 * f64::from(bound) + 1.0) / 6.0
            }
        }
    }
}

/// Polynomials with small coefficients; read flat, an LWE secret. Wiped on drop, and never printed.
pub struct GlweSecret {
    degree: usize,
    coefficients: Zeroizing<Vec<i8>>,
}

impl GlweSecret {
    /// Draws a secret. A fixed weight must not pass the dimension.
    pub fn sample(spec: &KeySpec, rng: &mut SecretRng) -> Self {
        let dimension = spec.dimension();
        let mut secret = Self::from_coefficients(spec.degree, vec![0; dimension]);
        let drawn = spec.secret.weight().unwrap_or(dimension);
        for (index, coefficient) in secret.coefficients[..drawn].iter_mut().enumerate() {
            *coefficient = match spec.secret {
                Distribution::Binary => rng.below(2) as i8,
                Distribution::Ternary => rng.below(3) as i8 - 1,
                Distribution::Gaussian => (GAUSSIAN_SIGMA * rng.normal_pair()[0]).round() as i8,
                Distribution::SparseBinary { .. } => 1,
                Distribution::SparseTernary { .. } => [1, -1][index % 2],
                Distribution::SparseGeneral { bound, .. } => {
                    (1 + rng.below(bound.into()) as i8) * (2 * rng.below(2) as i8 - 1)
                }
            };
        }
        // Fisher and Yates' shuffle, from the end, where the steps among the zeros change nothing.
        for from in (0..drawn).rev() {
            secret.coefficients.swap(from, from + rng.below((dimension - from) as u64) as usize);
        }
        secret
    }

    /// A secret from its polynomials, one after another.
    pub fn from_coefficients(degree: usize, coefficients: Vec<i8>) -> Self {
        Self { degree, coefficients: Zeroizing::new(coefficients) }
    }

    /// Coefficients in each polynomial.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The secret itself.
    pub fn coefficients(&self) -> &[i8] {
        &self.coefficients
    }

    /// The secret itself, to be read into without a copy.
    pub fn coefficients_mut(&mut self) -> &mut [i8] {
        &mut self.coefficients
    }
}

impl std::fmt::Debug for GlweSecret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GlweSecret").finish_non_exhaustive()
    }
}
