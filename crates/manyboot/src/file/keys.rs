//! The sections of keys and encrypted tables.

use std::io::Write;
use std::path::Path;

use manyboot_engines::Secrets;
use manyboot_lattice::GlweSecret;

use super::container::{Reader, Writer};
use super::header::{Header, Kind};
use super::stored::Stored;
use super::{Output, Overwrite};
use crate::table::{self, Encrypted};
use crate::{ClientKey, Error, PublicKey, Result, ServerKey, Table};

impl Stored for ClientKey {
    fn create(path: &Path) -> Result<Output> {
        Output::create_secret(path, Overwrite::Nothing)
    }

    fn header(&self) -> Result<Header> {
        Ok(Header { owner: self.owner.clone(), kind: Kind::ClientKey })
    }

    fn write(&self, writer: &mut Writer<impl Write>) -> Result<()> {
        let secrets = [&self.secrets.user, &self.secrets.packed];
        secrets.iter().zip(self.header()?.sections()).try_for_each(|(secret, (_, len))| {
            writer.write(bytemuck::cast_slice(&secret.coefficients()[..len]))
        })
    }

    fn read(mut reader: Reader) -> Result<Self> {
        let Kind::ClientKey = reader.header.kind else {
            return Err(reader.wrong_kind(Kind::ClientKey.in_words()));
        };
        let (layout, sections) = (reader.header.owner.preset.layout(), reader.header.sections());
        let mut secret = |section: usize, degree| {
            let mut secret = GlweSecret::from_coefficients(degree, vec![0; sections[section].1]);
            reader.fill(bytemuck::cast_slice_mut(secret.coefficients_mut())).map(|()| secret)
        };
        let secrets =
            Secrets { user: secret(0, layout.user_key.degree)?, packed: secret(1, layout.slots)? };
        reader.finish()?;
        Ok(Self { owner: reader.header.owner, secrets })
    }
}

impl Stored for PublicKey {
    fn header(&self) -> Result<Header> {
        Ok(Header { owner: self.owner.clone(), kind: Kind::PublicKey })
    }

    fn write(&self, writer: &mut Writer<impl Write>) -> Result<()> {
        writer.write(&self.stored)
    }

    fn read(mut reader: Reader) -> Result<Self> {
        let Kind::PublicKey = reader.header.kind else {
            return Err(reader.wrong_kind(Kind::PublicKey.in_words()));
        };
        Ok(Self { stored: reader.read_sections()?.remove(0), owner: reader.header.owner })
    }
}

impl Stored for ServerKey {
    fn create(path: &Path) -> Result<Output> {
        Output::create(path, Overwrite::ExceptSecrets)
    }

    fn header(&self) -> Result<Header> {
        Ok(Header { owner: self.owner.clone(), kind: Kind::ServerKey })
    }

    fn write(&self, writer: &mut Writer<impl Write>) -> Result<()> {
        self.sections().try_for_each(|section| writer.write(section))
    }

    fn read(mut reader: Reader) -> Result<Self> {
        let Kind::ServerKey = reader.header.kind else {
            return Err(reader.wrong_kind(Kind::ServerKey.in_words()));
        };
        let sections = reader.read_sections()?;
        Ok(Self::new(reader.header.owner, sections))
    }
}

impl Stored for Table {
    fn header(&self) -> Result<Header> {
        let table = encrypted(self)?;
        Ok(Header { owner: table.owner.clone(), kind: Kind::Table(table.facts) })
    }

    fn write(&self, writer: &mut Writer<impl Write>) -> Result<()> {
        writer.write(&encrypted(self)?.bytes)
    }

    fn read(mut reader: Reader) -> Result<Self> {
        let Kind::Table(facts) = reader.header.kind else {
            return Err(reader.wrong_kind("an encrypted table"));
        };
        let bytes = reader.read_sections()?.remove(0);
        Ok(Self(table::Kind::Encrypted(Encrypted { owner: reader.header.owner, facts, bytes })))
    }
}

fn encrypted(table: &Table) -> Result<&Encrypted> {
    match &table.0 {
        table::Kind::Encrypted(table) => Ok(table),
        table::Kind::Clear(_) => Err(Error::Table("only an encrypted table can be saved".into())),
    }
}
