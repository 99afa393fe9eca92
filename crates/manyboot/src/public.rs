//! The key that only encrypts.

use std::ops::RangeInclusive;

use manyboot_lattice::PublicEncryptor;

use crate::batch::Batch;
use crate::encoding::Span;
use crate::encrypt::encrypt;
use crate::keygen::Owner;
use crate::machine::{isa, system_rng};
use crate::{ClientKey, EncryptedArray, Form, KeyId, Preset, Result};

/// A key that lets anyone encrypt for the holder of a [`ClientKey`]. It cannot decrypt.
#[derive(Clone)]
pub struct PublicKey {
    pub(crate) owner: Owner,
    pub(crate) stored: Vec<u8>,
}

impl ClientKey {
    /// Makes a public key. Each call gives another, and their arrays mix freely.
    pub fn public_key(&self) -> Result<PublicKey> {
        let spec = self.preset().layout().user_key;
        let stored =
            PublicEncryptor::generate(isa()?, spec, &self.secrets.user, &mut system_rng()?);
        Ok(PublicKey { owner: self.owner.clone(), stored })
    }
}

impl PublicKey {
    /// The preset that it was made for.
    pub fn preset(&self) -> &Preset {
        &self.owner.preset
    }

    /// The name that it shares with its client key.
    pub fn key_id(&self) -> KeyId {
        self.owner.id
    }

    /// As [`ClientKey::encrypt`], in the [public form](Form::Public).
    pub fn encrypt(&self, values: &[i64], range: RangeInclusive<i64>) -> Result<EncryptedArray> {
        self.encrypt_within(values, Span::new(range, self.preset().table_len())?)
    }

    /// As [`ClientKey::encrypt_wide`], in the [public form](Form::Public).
    pub fn encrypt_wide(
        &self,
        values: &[i64],
        range: RangeInclusive<i64>,
    ) -> Result<EncryptedArray> {
        self.encrypt_within(values, Span::new(range, self.preset().layout().plaintext_modulus)?)
    }

    fn encrypt_within(&self, values: &[i64], range: Span) -> Result<EncryptedArray> {
        let (spec, isa) = (self.preset().layout().user_key, isa()?);
        let (key, form) = (
            PublicEncryptor::new(spec, &self.stored),
            (Form::Public, PublicEncryptor::variance(spec)),
        );
        encrypt(&self.owner, values, range, form, |points, rng| {
            Batch::Public(
                points
                    .chunks(spec.degree)
                    .flat_map(|points| key.encrypt(isa, points, rng))
                    .collect(),
            )
        })
    }
}

impl std::fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PublicKey").field(&self.owner).finish()
    }
}
