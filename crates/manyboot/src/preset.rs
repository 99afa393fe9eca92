//! Parameter sets, named and custom.

use std::sync::Arc;

use manyboot_engines::statistics::log2_failure;
use manyboot_engines::{Engine, Layout, circulant, sparse};
use serde::{Deserialize, Serialize};

use crate::error::one_line;
use crate::{Error, KeySecurity, Result};

/// The bits of security, and of failure probability, that make a preset secure.
pub(crate) const SECURE_BITS: f64 = 128.0;
const CUSTOM: &str = "custom";

/// Parameters in full, as files and TOML hold them: a table named after the engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Definition {
    #[serde(skip_serializing_if = "Option::is_none")]
    sparse: Option<sparse::Literal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    circulant: Option<circulant::Literal>,
}

impl Definition {
    fn all() -> Vec<(String, Self)> {
        let sparse = |(name, literal)| (name, Self { sparse: Some(literal), ..Self::default() });
        let circulant =
            |(name, literal)| (name, Self { circulant: Some(literal), ..Self::default() });
        let sparse = sparse::presets().into_iter().map(sparse);
        sparse.chain(circulant::presets().into_iter().map(circulant)).collect()
    }

    fn named(name: &str) -> Option<(String, Self)> {
        // An odd precision uses the next preset up.
        let mut name = name.trim().to_ascii_lowercase();
        for (odd, even) in [("lut1", "lut2"), ("lut3", "lut4"), ("lut5", "lut6"), ("lut7", "lut8")]
        {
            name = name.replace(odd, even);
        }
        Self::all().into_iter().find(|(known, _)| *known == name)
    }
}

/// A checked set of parameters: an engine, a precision, and the sizes of the keys.
#[derive(Clone)]
pub struct Preset {
    inner: Arc<Checked>,
    weak_allowed: bool,
}

struct Checked {
    name: String,
    definition: Definition,
    engine: Box<dyn Engine>,
}

impl Preset {
    /// The preset of this name, such as `lut4`.
    pub fn named(name: &str) -> Result<Self> {
        let Some((name, definition)) = Definition::named(name) else {
            let hint = "lut2, lut4, lut6 and lut8 are the usual ones; `manyboot presets` lists all";
            return Err(Error::Preset(format!("there is no preset {name:?}: {hint}")));
        };
        Self::check(name, definition)
    }

    /// Every named preset.
    pub fn all() -> Result<Vec<Self>> {
        Definition::all().into_iter().map(|(name, it)| Self::check(name, it)).collect()
    }

    /// Custom parameters, in the form that [`Self::to_toml`] writes.
    pub fn from_toml(text: &str) -> Result<Self> {
        let definition = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
            let line = before.matches('\n').count() + 1;
            Error::Preset(format!("parameters, line {line}: {}", one_line(error.message())))
        })?;
        Self::check(CUSTOM.to_owned(), definition)
    }

    /// The parameters in full.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self.definition()).map_err(|error| Error::Preset(error.to_string()))
    }

    /// Lets [`crate::keygen`] use this preset even if it [is weak](Self::is_weak).
    #[must_use]
    pub fn allow_weak(self) -> Self {
        Self { weak_allowed: true, ..self }
    }

    /// Its name, or "custom".
    pub fn name(&self) -> &str {
        &self.inner.name
    }

    /// The name of its engine.
    pub fn engine(&self) -> &'static str {
        engine(self).name()
    }

    /// The whole bits of precision of a table.
    pub fn bits(&self) -> u32 {
        self.table_len().ilog2()
    }

    /// The most values that the range of a table's inputs, or of its outputs, may span.
    pub fn table_len(&self) -> usize {
        self.layout().table_len
    }

    /// The values that are bootstrapped together.
    pub fn batch_size(&self) -> usize {
        self.layout().slots
    }

    /// The largest 2-norm of the integer weights applied between two lookups.
    pub fn norm(&self) -> f64 {
        self.layout().norm
    }

    /// Each secret, and the cost of attacking it.
    pub fn keys(&self) -> Vec<KeySecurity> {
        engine(self).keys().iter().map(KeySecurity::of).collect()
    }

    /// The bits of security of the weakest key, if every key has a recorded estimate.
    pub fn security_bits(&self) -> Option<f64> {
        self.keys().iter().try_fold(f64::INFINITY, |least, key| Some(least.min(key.bits?)))
    }

    /// log2 of the probability that the lookup of one value is wrong, at the largest norm.
    pub fn log2_failure(&self) -> f64 {
        let variance =
            self.norm().powi(2) * self.output_variance() + engine(self).packing_variance();
        log2_failure(variance, self.layout().plaintext_modulus)
    }

    /// Whether it falls short of 128 bits of security or of a failure probability of 2^-128.
    pub fn is_weak(&self) -> bool {
        let secure = self.security_bits().is_some_and(|bits| bits >= SECURE_BITS);
        !(secure && self.log2_failure() <= -SECURE_BITS)
    }

    /// The size of a server key, without the header of its file.
    pub fn server_key_bytes(&self) -> usize {
        self.sections().iter().map(|(_, len)| len).sum()
    }

    /// About the memory that a server takes to look up one batch.
    pub fn memory_bytes(&self) -> usize {
        let (expanded, batch) = engine(self).memory();
        self.server_key_bytes() + expanded + batch
    }

    /// A stored preset. It keeps its name only if that name means these parameters.
    pub(crate) fn stored(name: &str, definition: Definition) -> Result<Self> {
        let known = Definition::named(name).filter(|(_, known)| *known == definition);
        Self::check(known.map_or(CUSTOM.to_owned(), |(name, _)| name), definition)
    }

    fn check(name: String, definition: Definition) -> Result<Self> {
        let invalid = |error| Error::Preset(format!("invalid parameters: {error}"));
        let engine: Box<dyn Engine> = match definition.clone() {
            Definition { sparse: None, circulant: Some(literal) } => {
                Box::new(circulant::Params::new(literal).map_err(invalid)?)
            }
            Definition { sparse: Some(literal), circulant: None } => {
                Box::new(sparse::Params::new(literal).map_err(invalid)?)
            }
            _ => {
                return Err(Error::Preset(
                    "the parameters must name one engine, such as [sparse]".into(),
                ));
            }
        };
        Ok(Self { inner: Arc::new(Checked { name, definition, engine }), weak_allowed: false })
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.inner.definition
    }

    pub(crate) fn layout(&self) -> Layout {
        engine(self).layout()
    }

    /// The variance of a lookup's result: the unit in which arrays count their noise.
    pub(crate) fn output_variance(&self) -> f64 {
        engine(self).output_variance()
    }

    /// The name and the length of each section of a server key.
    pub(crate) fn sections(&self) -> Vec<(String, usize)> {
        let named = |(name, len)| (format!("{}.{name}", self.engine()), len);
        engine(self).sections().into_iter().map(named).collect()
    }
}

/// Refuses a weak preset, unless that was allowed.
pub fn check_strength(preset: &Preset) -> Result<()> {
    if preset.weak_allowed || !preset.is_weak() {
        return Ok(());
    }
    let known = preset.keys().iter().filter_map(|key| key.bits).reduce(f64::min);
    let security = match (preset.security_bits(), known) {
        (Some(bits), _) => format!("{bits:.1} bits"),
        (None, Some(bits)) if bits < SECURE_BITS => format!("at most {bits:.1} bits"),
        _ => "not estimated".to_owned(),
    };
    Err(Error::Weak(format!(
        "preset {} is weak: its security is {security} and a lookup fails with probability \
             2^{:.0}, where 128 bits and 2^-128 are needed",
        preset.name(),
        preset.log2_failure()
    )))
}

/// The engine of `preset`.
pub fn engine(preset: &Preset) -> &dyn Engine {
    &*preset.inner.engine
}

impl std::fmt::Debug for Preset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Preset").field(&self.name()).finish()
    }
}
