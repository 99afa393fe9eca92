//! The recorded cost of attacking each key.

use std::sync::LazyLock;

use manyboot_engines::KeyUse;
use manyboot_lattice::Distribution;
use serde::Deserialize;

use crate::preset::SECURE_BITS;

/// What ring rotations are taken to cost a sparse key for which they were not estimated.
const RING_MARGIN: f64 = 8.0;

#[derive(Deserialize)]
struct Estimate {
    dimension: usize,
    log2_modulus: f64,
    log2_sigma: f64,
    secret: Distribution,
    plain: f64,
    ring: Option<f64>,
    #[serde(default)]
    partial: bool,
}

impl Estimate {
    /// An estimate also holds for a problem that is plainly no easier: with more noise, a smaller
    /// modulus or, for a dense secret, a larger dimension. The noise must still span the integers.
    fn covers(&self, key: &KeyUse) -> bool {
        let (spec, slack) = (key.spec, 1e-3);
        let dense = spec.secret.weight().is_none();
        self.secret == spec.secret
            && (self.dimension == spec.dimension() || dense && self.dimension < spec.dimension())
            && key.log2_modulus <= self.log2_modulus + slack
            && spec.log2_sigma >= self.log2_sigma - slack
            && spec.log2_sigma + key.log2_modulus
                >= (self.log2_sigma + self.log2_modulus).min(8.0) - slack
    }
}

/// If the record did not parse, every preset would count as weak.
static ESTIMATES: LazyLock<Vec<Estimate>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Record {
        estimates: Vec<Estimate>,
    }
    toml::from_str(include_str!("../estimates.toml")).map_or(Vec::new(), |r: Record| r.estimates)
});

/// One secret of a preset, and the cost of attacking it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeySecurity {
    /// The engine that uses the secret.
    pub engine: &'static str,
    /// What the secret is for.
    pub role: &'static str,
    /// The lattice problem, in words.
    pub description: String,
    /// Bits of security, after ring rotations and rejection sampling, if an estimate is recorded.
    pub bits: Option<f64>,
    /// Whether that estimate left out some attacks, so that the true figure may be lower.
    pub partial: bool,
}

impl KeySecurity {
    pub(crate) fn of(engine: &'static str, key: &KeyUse) -> Self {
        let spec = key.spec;
        let margin = if spec.secret.weight().is_some() { RING_MARGIN } else { 0.0 };
        let bits = |e: &Estimate| e.ring.unwrap_or(e.plain - margin) - key.rejection_bits;
        let better = |a: &&Estimate, b: &&Estimate| {
            b.partial.cmp(&a.partial).then(bits(a).total_cmp(&bits(b)))
        };
        let best = ESTIMATES.iter().filter(|e| e.covers(key)).max_by(better);
        Self {
            engine,
            role: key.role,
            description: format!(
                "dimension {}, {}, modulus 2^{:.0}, noise 2^{:.1} of it",
                spec.dimension(),
                spec.secret,
                key.log2_modulus,
                spec.log2_sigma
            ),
            bits: best.map(bits),
            partial: best.is_some_and(|e| e.partial),
        }
    }
}

/// What is known of the security of the weakest of `keys`, in words.
pub fn describe_security(keys: &[KeySecurity]) -> String {
    let least = keys.iter().filter_map(|key| key.bits).reduce(f64::min);
    match (least, keys.iter().all(|key| key.bits.is_some())) {
        (Some(bits), true) if keys.iter().any(|key| key.partial) => {
            format!("{bits:.1} bits (partial estimate)")
        }
        (Some(bits), true) => format!("{bits:.1} bits"),
        (Some(bits), false) if bits < SECURE_BITS => format!("at most {bits:.1} bits"),
        _ => "not estimated".to_owned(),
    }
}
