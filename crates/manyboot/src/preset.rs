//! Parameter sets, named and custom.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use manyboot_engines::statistics::log2_failure;
use manyboot_engines::{Engine, Layout};

use crate::definition::Definition;
use crate::error::one_line;
use crate::security::describe_security;
use crate::{Error, KeySecurity, Result};

/// The bits of security, and of failure probability, that make a preset secure.
pub(crate) const SECURE_BITS: f64 = 128.0;
const MAX_TOML_BYTES: u64 = 1 << 20;
const CUSTOM: &str = "custom";

/// A checked set of parameters: an engine, a precision, and the sizes of the keys.
#[derive(Clone)]
pub struct Preset {
    inner: Arc<Checked>,
    weak_allowed: bool,
}

struct Checked {
    name: String,
    definition: Definition,
    engines: Vec<Box<dyn Engine>>,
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

    /// The name of its main engine.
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
        let keys = self.engines().iter().flat_map(|engine| {
            engine.keys().into_iter().map(|key| KeySecurity::of(engine.name(), &key))
        });
        keys.collect()
    }

    /// The bits of security of the weakest key, if every key has a recorded estimate.
    pub fn security_bits(&self) -> Option<f64> {
        self.keys().iter().try_fold(f64::INFINITY, |least, key| Some(least.min(key.bits?)))
    }

    /// log2 of the probability that the lookup of one value is wrong, at the largest norm.
    pub fn log2_failure(&self) -> f64 {
        let packing =
            self.engines().iter().map(|engine| engine.packing_variance()).fold(0.0, f64::max);
        log2_failure(
            self.norm().powi(2) * self.output_variance() + packing,
            self.layout().plaintext_modulus,
        )
    }

    /// Whether it falls short of 128 bits of security by complete estimates, or of a failure
    /// probability of 2^-128.
    pub fn is_weak(&self) -> bool {
        let secure = self.security_bits().is_some_and(|bits| bits >= SECURE_BITS);
        let partial = self.keys().iter().any(|key| key.partial);
        !(secure && !partial && self.log2_failure() <= -SECURE_BITS)
    }

    /// The size of a server key, without the header of its file.
    pub fn server_key_bytes(&self) -> usize {
        self.sections().iter().map(|(_, len)| len).sum()
    }

    /// About the memory that a server takes to look up one batch.
    pub fn memory_bytes(&self) -> usize {
        let expanded: usize = self.engines().iter().map(|engine| engine.memory().0).sum();
        self.server_key_bytes() + expanded + engine(self).memory().1
    }

    /// A stored preset. It keeps its name only if that name means these parameters.
    pub(crate) fn stored(name: &str, definition: Definition) -> Result<Self> {
        let known = Definition::named(name).filter(|(_, known)| *known == definition);
        Self::check(known.map_or(CUSTOM.to_owned(), |(name, _)| name), definition)
    }

    fn check(name: String, definition: Definition) -> Result<Self> {
        let engines = definition.engines()?;
        Ok(Self { inner: Arc::new(Checked { name, definition, engines }), weak_allowed: false })
    }

    /// The main engine, and then the one for small batches if there is one.
    pub(crate) fn engines(&self) -> &[Box<dyn Engine>] {
        &self.inner.engines
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.inner.definition
    }

    pub(crate) fn layout(&self) -> Layout {
        engine(self).layout()
    }

    /// The variance of a lookup's result: the unit in which arrays count their noise.
    pub(crate) fn output_variance(&self) -> f64 {
        self.engines().iter().map(|engine| engine.output_variance()).fold(0.0, f64::max)
    }

    /// The name and the length of each section of a server key.
    pub(crate) fn sections(&self) -> Vec<(String, usize)> {
        let sections = self.engines().iter().flat_map(|engine| {
            engine
                .sections()
                .into_iter()
                .map(|(name, len)| (format!("{}.{name}", engine.name()), len))
        });
        sections.collect()
    }
}

/// The preset of this name, or the custom one in this `.toml` file.
pub fn find_preset(name: impl AsRef<Path>) -> Result<Preset> {
    let path = name.as_ref();
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Preset::named(&path.to_string_lossy());
    }
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    let text = std::io::read_to_string(file.take(MAX_TOML_BYTES)).map_err(Error::io(path))?;
    if text.len() as u64 == MAX_TOML_BYTES {
        return Err(Error::file(path, "is larger than 1 MiB"));
    }
    Preset::from_toml(&text).map_err(|error| Error::Preset(format!("{path:?}: {error}")))
}

/// Refuses a weak preset, unless that was allowed.
pub fn check_strength(preset: &Preset) -> Result<()> {
    if preset.weak_allowed || !preset.is_weak() {
        return Ok(());
    }
    let security = describe_security(&preset.keys());
    Err(Error::Weak(format!(
        "preset {} is weak: its security is {security} and a lookup fails with probability \
             2^{:.0}, where 128 bits and 2^-128 are needed",
        preset.name(),
        preset.log2_failure()
    )))
}

/// The main engine of `preset`.
pub fn engine(preset: &Preset) -> &dyn Engine {
    &*preset.engines()[0]
}

impl std::fmt::Debug for Preset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Preset").field(&self.name()).finish()
    }
}
