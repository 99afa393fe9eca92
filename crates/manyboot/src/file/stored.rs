//! What can be saved, in a file or as bytes.

use std::io::Write;
use std::path::Path;

use super::container::{Reader, Writer};
use super::header::{Header, Kind};
use super::{Output, Overwrite};
use crate::{ClientKey, EncryptedArray, PublicKey, Result, ServerKey, Table};

pub(super) trait Stored: Sized {
    fn header(&self) -> Result<Header>;

    /// Writes the sections.
    fn write(&self, writer: &mut Writer<impl Write>) -> Result<()>;

    fn read(reader: Reader) -> Result<Self>;

    fn create(path: &Path) -> Result<Output> {
        Output::create(path, Overwrite::ExceptKeys)
    }

    /// Writes the whole file, which is then ready to commit.
    fn fill(&self, output: Output) -> Result<Output> {
        let mut writer = Writer::to_file(output, &self.header()?)?;
        self.write(&mut writer)?;
        writer.finish()
    }
}

macro_rules! saving {
    ($($type:ty: $save:literal;)*) => {$(
        impl $type {
            #[doc = $save]
            pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
                self.fill(Self::create(path.as_ref())?)?.commit()
            }

            /// Reads what [`Self::save`] wrote.
            pub fn load(path: impl AsRef<Path>) -> Result<Self> {
                Self::read(Reader::open(path.as_ref())?)
            }

            /// The bytes that [`Self::save`] would write.
            pub fn to_bytes(&self) -> Result<Vec<u8>> {
                let mut writer = Writer::to_memory(&self.header()?)?;
                self.write(&mut writer)?;
                writer.finish()
            }

            /// Reads the bytes of a file, with every check of [`Self::load`].
            pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
                Self::read(Reader::from_memory(bytes)?)
            }
        }
    )*};
}

saving! {
    ClientKey: "Writes a file that only its owner can read. An existing file is never overwritten.";
    PublicKey: "Writes the key. It replaces any file but a client or server key.";
    ServerKey: "Writes the key. It replaces any file but a client key.";
    EncryptedArray: "Writes the array in its present form. It replaces any file but a client or server key.";
    Table: "Writes an [encrypted](ClientKey::encrypt_table) table. It replaces any file but a client or server key.";
}

/// Whatever a file holds.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant is named after its type")]
pub enum Object {
    ClientKey(ClientKey),
    PublicKey(PublicKey),
    ServerKey(ServerKey),
    Array(EncryptedArray),
    Table(Table),
}

impl Object {
    /// Reads a file of any kind.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Reader::open(path.as_ref())?)
    }

    /// Reads the bytes of a file of any kind.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::read(Reader::from_memory(bytes)?)
    }

    /// Its kind, such as "a server key".
    pub fn in_words(&self) -> &'static str {
        match self {
            Self::ClientKey(_) => Kind::ClientKey.in_words(),
            Self::PublicKey(_) => Kind::PublicKey.in_words(),
            Self::ServerKey(_) => Kind::ServerKey.in_words(),
            Self::Array(_) => "an encrypted array",
            Self::Table(_) => "an encrypted table",
        }
    }

    fn read(reader: Reader) -> Result<Self> {
        match reader.header.kind {
            Kind::ClientKey => Stored::read(reader).map(Self::ClientKey),
            Kind::PublicKey => Stored::read(reader).map(Self::PublicKey),
            Kind::ServerKey => Stored::read(reader).map(Self::ServerKey),
            Kind::Array(_) => Stored::read(reader).map(Self::Array),
            Kind::Table(_) => Stored::read(reader).map(Self::Table),
        }
    }
}
