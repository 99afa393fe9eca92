//! One batch of an array in each form, and its bytes.

use std::borrow::Cow;

use manyboot_engines::{Amortized, Error, Evaluator, Layout, Secrets};
use manyboot_lattice::{Encryptor, LweBatch, Packed, SecretRng, Seeded, torus};

use crate::Form;

/// Up to [`Layout::slots`] values.
#[derive(Clone)]
pub enum Batch {
    /// Seeded GLWE ciphertexts, cut after the last value's coefficient.
    Fresh(Vec<u8>),
    /// GLWE ciphertexts with their masks, cut in the same way.
    Public(Vec<u32>),
    Full(LweBatch),
    Compact(Packed),
}

/// How fresh values are stored. Their bodies need no more bits than the full form has.
pub fn fresh_format(layout: &Layout) -> Seeded {
    Seeded { spec: layout.user_key, width: size_of::<u32>() }
}

/// The variance of fresh values, once their masks are rounded to the full form.
pub fn fresh_variance(layout: &Layout) -> f64 {
    fresh_format(layout).variance() + layout.user_key.square_norm() * torus::rounding_variance(32)
}

impl Batch {
    /// Encrypts points of the 32-bit torus.
    pub fn encrypt(
        layout: &Layout,
        encryptor: &Encryptor,
        points: &[u32],
        rng: &mut SecretRng,
    ) -> Self {
        let degree = layout.user_key.degree;
        let mut bytes = encryptor.encrypt(points.len().div_ceil(degree), rng, |row, out| {
            for (word, &point) in out.iter_mut().zip(&points[row * degree..]) {
                *word = u64::from(point) << 32;
            }
        });
        bytes.truncate(Self::byte_len(layout, Form::Fresh, points.len()));
        Self::Fresh(bytes)
    }

    /// One LWE ciphertext for each value, unless the batch is compact.
    pub fn unpacked(&self, layout: &Layout) -> Result<Cow<'_, LweBatch>, &Packed> {
        let extract = |words: &[u32]| Ok(Cow::Owned(LweBatch::extract(&layout.user_key, words)));
        match self {
            Self::Fresh(bytes) => extract(&expand(layout, bytes)),
            Self::Public(words) => extract(words),
            Self::Full(batch) => Ok(Cow::Borrowed(batch)),
            Self::Compact(packed) => Err(packed),
        }
    }

    /// The batch in the compact form.
    pub fn packed(&self, layout: &Layout, evaluator: &dyn Evaluator) -> Result<Self, Error> {
        match self.unpacked(layout) {
            Ok(inputs) => amortized(evaluator)?.pack(&inputs).map(Self::Compact),
            Err(_) => Ok(self.clone()),
        }
    }

    pub fn form(&self) -> Form {
        match self {
            Self::Fresh(_) => Form::Fresh,
            Self::Public(_) => Form::Public,
            Self::Full(_) => Form::Full,
            Self::Compact(_) => Form::Compact,
        }
    }

    /// Message plus noise of each value.
    pub fn phases(&self, layout: &Layout, secrets: &Secrets) -> Vec<u32> {
        match self.unpacked(layout) {
            Ok(batch) => batch.phases(&secrets.user),
            Err(packed) => packed.phases(&secrets.packed),
        }
    }

    /// The length of [`Self::bytes`] for `count` values.
    pub fn byte_len(layout: &Layout, form: Form, count: usize) -> usize {
        match form {
            Form::Fresh => Seeded::SEED_LEN + count * size_of::<u32>(),
            Form::Public => glwe_words(layout, count) * size_of::<u32>(),
            Form::Full => count * (layout.user_key.dimension() + 1) * size_of::<u32>(),
            Form::Compact => {
                ((layout.slots + count) * packed_bits(packed_modulus(layout))).div_ceil(8)
            }
        }
    }

    /// The batch as it is stored. All is little-endian, the bits of the compact form too.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Fresh(bytes) => bytes.into(),
            Self::Public(words) => bytemuck::cast_slice(words).into(),
            Self::Full(batch) => bytemuck::cast_slice(batch.words()).into(),
            Self::Compact(Packed { modulus, mask, body }) => {
                let width = packed_bits(*modulus);
                let mut bytes = vec![0; ((mask.len() + body.len()) * width).div_ceil(8)];
                let bits =
                    mask.iter().chain(body).flat_map(|word| (0..width).map(move |i| word >> i & 1));
                bits.enumerate().for_each(|(at, bit)| bytes[at / 8] |= (bit as u8) << (at % 8));
                bytes.into()
            }
        }
    }

    /// Undoes [`Self::bytes`] for `count` values, which `fill` supplies.
    pub fn read<E>(
        layout: &Layout,
        form: Form,
        count: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        if form == Form::Full {
            let mut batch = LweBatch::zeroed(layout.user_key.dimension(), count);
            fill(bytemuck::cast_slice_mut(batch.words_mut()))?;
            return Ok(Self::Full(batch));
        }
        if form == Form::Public {
            let mut words = vec![0; glwe_words(layout, count)];
            fill(bytemuck::cast_slice_mut(&mut words))?;
            return Ok(Self::Public(words));
        }
        let mut bytes = vec![0; Self::byte_len(layout, form, count)];
        fill(&mut bytes)?;
        if form == Form::Fresh {
            return Ok(Self::Fresh(bytes));
        }
        let (modulus, width) = (packed_modulus(layout), packed_bits(packed_modulus(layout)));
        let bit = |at: usize| u32::from(bytes[at / 8] >> (at % 8) & 1);
        let word = |index| (0..width).map(|i| bit(index * width + i) << i).sum::<u32>() % modulus;
        let (mask, body) = (0..layout.slots, layout.slots..layout.slots + count);
        Ok(Self::Compact(Packed {
            modulus,
            mask: mask.map(word).collect(),
            body: body.map(word).collect(),
        }))
    }
}

#[cfg(target_endian = "big")]
compile_error!("files hold the words of the full form as they are in a little-endian memory");

fn packed_modulus(layout: &Layout) -> u32 {
    layout.packed_modulus.unwrap_or(1)
}

fn packed_bits(modulus: u32) -> usize {
    modulus.next_power_of_two().ilog2() as usize
}

/// The packing half of `evaluator`.
pub fn amortized(evaluator: &dyn Evaluator) -> Result<&dyn Amortized, Error> {
    evaluator.amortized().ok_or(Error::Unsupported("arrays in the compact form"))
}

/// The words of seeded ciphertexts, with their masks.
fn expand(layout: &Layout, fresh: &[u8]) -> Vec<u32> {
    let (format, key) = (fresh_format(layout), layout.user_key);
    let count = (fresh.len() - Seeded::SEED_LEN) / format.width;
    let (mut words, mut glwe) = (Vec::new(), vec![0.0; key.dimension() + key.degree]);
    for row in 0..count.div_ceil(key.degree) {
        format.read(fresh, row, &mut glwe);
        words.extend(glwe.iter().map(|&x| torus::to_u32(x)));
    }
    words.truncate(glwe_words(layout, count));
    words
}

/// The words of the GLWE ciphertexts that hold `count` values.
fn glwe_words(layout: &Layout, count: usize) -> usize {
    count.div_ceil(layout.user_key.degree) * layout.user_key.dimension() + count
}
