//! What is public about a file.

use std::ops::RangeInclusive;
use std::path::Path;

use super::container::Reader;
use super::header::{Header, Kind, VERSION};
use crate::{ArrayInfo, KeyId, Preset, Result};

/// What [`crate::inspect`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileInfo {
    /// The version of the file format.
    pub version: u32,
    /// The size of the file.
    pub bytes: u64,
    /// The preset of its keys.
    pub preset: Preset,
    /// The name of its keys.
    pub key_id: KeyId,
    /// What it holds.
    pub contents: Contents,
}

/// The kinds of file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Contents {
    /// A [`crate::ClientKey`].
    ClientKey,
    /// A [`crate::PublicKey`].
    PublicKey,
    /// A [`crate::ServerKey`].
    ServerKey,
    /// An [`crate::EncryptedArray`].
    Array(ArrayInfo),
    /// An encrypted [`crate::Table`].
    #[non_exhaustive]
    Table {
        /// The range that it is for.
        inputs: RangeInclusive<i64>,
        /// The range of its results.
        outputs: RangeInclusive<i64>,
    },
}

/// Checks the whole of a file, and says what it holds. Nothing secret is returned.
pub fn inspect(path: impl AsRef<Path>) -> Result<FileInfo> {
    let mut reader = Reader::open(path.as_ref())?;
    reader.verify()?;
    let Header { owner, kind } = reader.header;
    let contents = match kind {
        Kind::ClientKey => Contents::ClientKey,
        Kind::PublicKey => Contents::PublicKey,
        Kind::ServerKey => Contents::ServerKey,
        Kind::Array(facts) => Contents::Array(ArrayInfo { owner: owner.clone(), facts }),
        Kind::Table(facts) => {
            Contents::Table { inputs: facts.inputs.range(), outputs: facts.outputs.range() }
        }
    };
    Ok(FileInfo {
        version: VERSION,
        bytes: reader.file_len,
        preset: owner.preset,
        key_id: owner.id,
        contents,
    })
}
