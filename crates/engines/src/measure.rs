//! What the engines share in measuring their noise.

use manyboot_lattice::torus;

/// The noise that one stage of a lookup adds.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// The stage.
    pub name: &'static str,
    /// The variance by the noise model.
    pub predicted: f64,
    /// The errors measured, on the torus.
    pub errors: Vec<f64>,
}

impl Stage {
    /// The stage that took each phase of `from` to that of `to`.
    pub(crate) fn between(name: &'static str, predicted: f64, from: &[f64], to: &[f64]) -> Self {
        let errors = from.iter().zip(to).map(|(from, to)| torus::fraction(to - from)).collect();
        Self { name, predicted, errors }
    }
}

/// Points of the 32-bit torus as doubles.
pub fn doubles(words: &[u32]) -> Vec<f64> {
    words.iter().map(|&word| torus::from_u32(word)).collect()
}

/// What a negacyclic table gives for each of `phases`, which are above -1.
pub fn negacyclic_entries(table: &[u32], phases: &[f64]) -> Vec<f64> {
    let entry = |phase: &f64| {
        let index = ((phase + 1.0) * (2 * table.len()) as f64).round() as usize;
        torus::from_u32(table[index % table.len()]) * [1.0, -1.0][index / table.len() % 2]
    };
    phases.iter().map(entry).collect()
}
