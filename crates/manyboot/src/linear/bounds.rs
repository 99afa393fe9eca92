//! What is known of one value: its range, and where its noise comes from.

use crate::encoding::Span;
use crate::{ArrayInfo, Error, Form, Result};

/// Noise is in units of a lookup's. Different sources are independent, so they add as squares.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub range: Span,
    /// The standard deviation from each source, in order of source.
    sources: Vec<(u64, f64)>,
    /// The standard deviation of noise of unknown origin, which may be correlated with any other.
    unknown: f64,
}

impl Bounds {
    /// For a `ciphertext` of an array about which arithmetic has told nothing more.
    ///
    /// Values share noise when they are copies, or come from one GLWE ciphertext. Their masks then
    /// hold the same words up to order and sign, so the sum of the magnitudes names the source.
    pub fn of(array: &ArrayInfo, ciphertext: &[u32]) -> Self {
        let (facts, engines) = (&array.facts, array.preset().engines());
        let masks_tell = facts.form == Form::Fresh
            || engines.iter().all(|engine| engine.masks_show_shared_noise());
        if !(facts.direct && masks_tell) {
            return Self { range: facts.range, sources: Vec::new(), unknown: facts.noise };
        }
        let mask = ciphertext[..ciphertext.len() - 1].iter();
        let source = mask.map(|&word| u64::from((word as i32).unsigned_abs())).sum();
        Self { range: facts.range, sources: vec![(source, facts.noise)], unknown: 0.0 }
    }

    /// For a weighted sum plus `constant`, whose point is off by `rounding`. Noise of one source never
    /// cancels, whatever the signs.
    pub fn of_sum<'a>(
        constant: i64,
        rounding: f64,
        terms: impl Iterator<Item = (&'a Self, i64)>,
    ) -> Result<Self> {
        let overflow = || Error::Range("the range of a result does not fit in 64 bits".into());
        let (mut range, mut sources, mut unknown) = (
            Span { min: constant, max: constant },
            Vec::new(),
            if constant == 0 { 0.0 } else { rounding },
        );
        for (term, weight) in terms {
            let Span { min, max } = term.range;
            let (low, high) = if weight < 0 { (max, min) } else { (min, max) };
            let add = |sum: i64, end: i64| {
                i64::try_from(i128::from(sum) + i128::from(end) * i128::from(weight))
            };
            range = Span {
                min: add(range.min, low).map_err(|_| overflow())?,
                max: add(range.max, high).map_err(|_| overflow())?,
            };
            let scale = (weight as f64).abs();
            sources.extend(
                term.sources.iter().map(|&(source, deviation)| (source, deviation * scale)),
            );
            unknown += term.unknown * scale;
        }
        sources.sort_by_key(|&(source, _)| source);
        let merge =
            |same: &[(u64, f64)]| (same[0].0, same.iter().map(|(_, deviation)| deviation).sum());
        Ok(Self {
            range,
            sources: sources.chunk_by(|a, b| a.0 == b.0).map(merge).collect(),
            unknown,
        })
    }

    /// A bound on the standard deviation, which stays finite so that a file can hold it.
    pub fn noise(&self) -> f64 {
        let known =
            self.sources.iter().map(|(_, deviation)| deviation * deviation).sum::<f64>().sqrt();
        (known + self.unknown).min(f64::MAX)
    }
}
