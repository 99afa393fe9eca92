//! Encrypted arrays, and what is public about them.

use std::ops::RangeInclusive;

use manyboot_engines::Layout;
use manyboot_engines::statistics::log2_failure;
use serde::{Deserialize, Serialize};

use crate::batch::Batch;
use crate::encoding::{NARROW, Span};
use crate::keygen::Owner;
use crate::linear::Bounds;
use crate::preset::SECURE_BITS;
use crate::{Error, KeyId, Preset, Result};

const MAX_VALUES: usize = u32::MAX as usize;
const MAX_DIMENSIONS: usize = 32;

/// How the values of an array are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// As encrypted: 4 bytes a value.
    Fresh,
    /// As encrypted with a [`crate::PublicKey`]: 8 or 12 bytes a value under the secure presets.
    Public,
    /// As a lookup leaves them: one LWE ciphertext each, of about 8 KB.
    Full,
    /// Packed for the next lookup: under 4 bytes a value. It allows only that and decryption.
    Compact,
}

impl std::fmt::Display for Form {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What anyone can see of an array.
#[derive(Clone, Debug)]
pub struct ArrayInfo {
    pub(crate) owner: Owner,
    pub(crate) facts: Facts,
}

/// The part of an [`ArrayInfo`] that a file holds under "array".
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Facts {
    pub shape: Vec<usize>,
    pub form: Form,
    pub range: Span,
    /// The length of a table from 0 that also suits: see [`crate::Table::new`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_zero: Option<usize>,
    /// See [`ArrayInfo::noise`].
    pub noise: f64,
    /// Whether the values come straight from encryption or a lookup, so that their masks tell which
    /// of them share noise.
    pub direct: bool,
}

impl Facts {
    /// [`Self::from_zero`] for a result of this `range`.
    pub fn passed_on(&self, range: Span) -> Option<usize> {
        self.from_zero.filter(|&len| range.min >= 0 && (range.max as u64) < len as u64)
    }

    /// The bytes of all batches.
    pub fn byte_len(&self, layout: &Layout) -> usize {
        let len: usize = self.shape.iter().product();
        let bytes = |count| if count == 0 { 0 } else { Batch::byte_len(layout, self.form, count) };
        len / layout.slots * bytes(layout.slots) + bytes(len % layout.slots)
    }
}

impl ArrayInfo {
    /// The preset of its keys.
    pub fn preset(&self) -> &Preset {
        &self.owner.preset
    }

    /// The name of its keys.
    pub fn key_id(&self) -> KeyId {
        self.owner.id
    }

    /// The length of each axis. Values are in row-major order.
    pub fn shape(&self) -> &[usize] {
        &self.facts.shape
    }

    /// The number of values.
    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// Whether it has no values.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The range that holds every value. It is declared or derived, and never read from the data.
    pub fn range(&self) -> RangeInclusive<i64> {
        self.facts.range.range()
    }

    /// How the values are held.
    pub fn form(&self) -> Form {
        self.facts.form
    }

    /// A bound on the noise's standard deviation, where that of a lookup's result is 1. A lookup
    /// takes up to [`Preset::norm`]. For the compact form, it is the noise before packing.
    pub fn noise(&self) -> f64 {
        self.facts.noise
    }

    /// Refuses an array whose noise is too large for a lookup, or for packing.
    pub(crate) fn check_noise(&self) -> Result<()> {
        let (noise, norm) = (self.noise(), self.preset().norm());
        if noise <= norm * (1.0 + 1e-9) {
            return Ok(());
        }
        Err(Error::Noise(format!(
            "the noise has grown to a norm of {noise:.2}, and {} allows {norm} between lookups: use \
             smaller weights, look up partial results first, or take a larger preset",
            self.preset().name()
        )))
    }

    /// Refuses an array that could decrypt wrongly.
    pub(crate) fn check_decryptable(&self) -> Result<()> {
        let (preset, modulus) = (self.preset(), self.preset().layout().plaintext_modulus);
        self.facts.range.check_len("the array's range", modulus, NARROW).map_err(Error::Range)?;
        let failure = log2_failure(self.noise().powi(2) * preset.output_variance(), modulus);
        // Without the packing of a lookup, there is room for more noise than the norm.
        if self.form() != Form::Compact && failure <= -SECURE_BITS {
            Ok(())
        } else {
            self.check_noise()
        }
    }
}

/// The number of values in an array of `shape`, within the limits.
pub(crate) fn count_values(shape: &[usize]) -> Result<usize> {
    let room = shape.iter().try_fold(1usize, |room, &len| room.checked_mul(len.max(1)));
    if shape.len() <= MAX_DIMENSIONS && room.is_some_and(|room| room <= MAX_VALUES) {
        return Ok(shape.iter().product());
    }
    Err(Error::Array(format!(
        "an array may have at most {MAX_DIMENSIONS} axes and {MAX_VALUES} values"
    )))
}

/// Encrypted integers, with the [`ArrayInfo`] that it dereferences to.
#[derive(Clone)]
pub struct EncryptedArray {
    pub(crate) info: ArrayInfo,
    pub(crate) batches: Vec<Batch>,
    /// For each value, if arithmetic has told more about it than `info` holds; else empty.
    pub(crate) bounds: Vec<Bounds>,
}

impl EncryptedArray {
    pub(crate) fn new(info: ArrayInfo, batches: Vec<Batch>) -> Self {
        Self { info, batches, bounds: Vec::new() }
    }

    /// The same values in another shape.
    pub fn reshape(mut self, shape: &[usize]) -> Result<Self> {
        check_shape(shape, self.len())?;
        self.info.facts.shape = shape.to_vec();
        Ok(self)
    }
}

/// Refuses a `shape` that does not hold exactly `len` values.
pub(crate) fn check_shape(shape: &[usize], len: usize) -> Result<()> {
    if count_values(shape)? == len {
        return Ok(());
    }
    Err(Error::Array(format!("{len} values do not have the shape {shape:?}")))
}

impl std::ops::Deref for EncryptedArray {
    type Target = ArrayInfo;
    fn deref(&self) -> &ArrayInfo {
        &self.info
    }
}

impl std::fmt::Debug for EncryptedArray {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("EncryptedArray").field(&self.info).finish()
    }
}
