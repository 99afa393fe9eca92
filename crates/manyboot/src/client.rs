//! The secret key: encryption and decryption.

use std::ops::RangeInclusive;
use std::path::Path;

use manyboot_engines::Secrets;
use manyboot_lattice::Encryptor;

use crate::batch::{Batch, fresh_format, fresh_variance};
use crate::encoding::{Span, decode};
use crate::encrypt::encrypt;
use crate::file::ArrayReader;
use crate::keygen::Owner;
use crate::machine::isa;
use crate::{ArrayInfo, EncryptedArray, Error, Form, KeyId, Preset, Result};

/// The secret that encrypts and decrypts. It is wiped on drop, and never printed.
#[derive(Debug)]
pub struct ClientKey {
    pub(crate) owner: Owner,
    pub(crate) secrets: Secrets,
}

impl ClientKey {
    /// The preset that it was made for.
    pub fn preset(&self) -> &Preset {
        &self.owner.preset
    }

    /// The name that it shares with its server key.
    pub fn key_id(&self) -> KeyId {
        self.owner.id
    }

    /// Encrypts `values`, which must lie in `range`. The range is public, and may span at most
    /// [`Preset::table_len`] values.
    pub fn encrypt(&self, values: &[i64], range: RangeInclusive<i64>) -> Result<EncryptedArray> {
        self.encrypt_within(values, Span::new(range, self.preset().table_len())?)
    }

    /// Like [`Self::encrypt`], with a range up to twice as wide, for [negacyclic
    /// tables](crate::Table::negacyclic) only.
    pub fn encrypt_wide(
        &self,
        values: &[i64],
        range: RangeInclusive<i64>,
    ) -> Result<EncryptedArray> {
        self.encrypt_within(values, Span::new(range, self.preset().layout().plaintext_modulus)?)
    }

    /// The values of `array`, in row-major order.
    pub fn decrypt(&self, array: &EncryptedArray) -> Result<Vec<i64>> {
        self.check_decryptable(array)?;
        let mut values = Vec::with_capacity(array.len());
        for batch in &array.batches {
            values.extend(self.decrypt_batch(array, batch)?);
        }
        Ok(values)
    }

    /// What is public about the array in a file, and its values, one batch at a time.
    pub fn decrypt_file<P: AsRef<Path>>(
        &self,
        path: P,
    ) -> Result<(ArrayInfo, impl Iterator<Item = Result<Vec<i64>>> + use<'_, P>)> {
        let (info, batches) = ArrayReader::open(path.as_ref())?;
        self.check_decryptable(&info)?;
        Ok((info.clone(), batches.map(move |batch| self.decrypt_batch(&info, &batch?))))
    }

    fn encrypt_within(&self, values: &[i64], range: Span) -> Result<EncryptedArray> {
        let layout = self.preset().layout();
        let encryptor = Encryptor::new(isa()?, fresh_format(&layout), &self.secrets.user);
        encrypt(
            &self.owner,
            values,
            range,
            (Form::Fresh, fresh_variance(&layout)),
            |points, rng| Batch::encrypt(&layout, &encryptor, points, rng),
        )
    }

    fn check_decryptable(&self, info: &ArrayInfo) -> Result<()> {
        self.owner.check("the array", &info.owner)?;
        info.check_decryptable()
    }

    fn decrypt_batch(&self, info: &ArrayInfo, batch: &Batch) -> Result<Vec<i64>> {
        let (layout, least) = (self.preset().layout(), info.facts.range.min);
        let value = |phase| {
            let value = i64::try_from(decode(phase, layout.plaintext_modulus, least));
            value.map_err(|_| Error::Range("a value decrypted to more than 64 bits".into()))
        };
        batch.phases(&layout, &self.secrets).into_iter().map(value).collect()
    }
}
