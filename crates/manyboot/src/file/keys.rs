//! Saving and loading keys and encrypted tables.

use std::path::Path;

use manyboot_engines::Secrets;
use manyboot_lattice::GlweSecret;

use super::container::{Reader, Writer};
use super::header::{Header, Kind};
use super::{Output, Overwrite};
use crate::table::{self, Encrypted};
use crate::{ClientKey, Error, Result, ServerKey, Table};

impl ClientKey {
    /// Writes a file that only its owner can read. An existing file is never overwritten.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write(Output::create_secret(path.as_ref(), Overwrite::Nothing)?)?.commit()
    }

    /// Reads what [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut reader = Reader::open(path.as_ref())?;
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

    fn write(&self, output: Output) -> Result<Output> {
        let header = Header { owner: self.owner.clone(), kind: Kind::ClientKey };
        let mut writer = Writer::new(output, &header)?;
        for (secret, (_, len)) in
            [&self.secrets.user, &self.secrets.packed].iter().zip(header.sections())
        {
            writer.write(bytemuck::cast_slice(&secret.coefficients()[..len]))?;
        }
        writer.finish()
    }
}

impl ServerKey {
    /// Writes the key. It replaces any file but a client key.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write(Output::create(path.as_ref(), Overwrite::ExceptSecrets)?)?.commit()
    }

    /// Reads what [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut reader = Reader::open(path.as_ref())?;
        let Kind::ServerKey = reader.header.kind else {
            return Err(reader.wrong_kind(Kind::ServerKey.in_words()));
        };
        let sections = reader.read_sections()?;
        Ok(Self::new(reader.header.owner, sections))
    }

    fn write(&self, output: Output) -> Result<Output> {
        let mut writer =
            Writer::new(output, &Header { owner: self.owner.clone(), kind: Kind::ServerKey })?;
        self.sections().try_for_each(|section| writer.write(section))?;
        writer.finish()
    }
}

/// Saves the pair that `generate` makes. Neither file appears until both are written, and a path
/// that cannot be written is found before `generate` is called.
pub fn save_keys(
    [client_path, server_path]: [&Path; 2],
    overwrite: Overwrite,
    generate: impl FnOnce() -> Result<(ClientKey, ServerKey)>,
) -> Result<()> {
    let outputs =
        (Output::create_secret(client_path, overwrite)?, Output::create(server_path, overwrite)?);
    let place = |path: &Path| {
        let absolute = std::path::absolute(path).ok()?;
        Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
    };
    if place(client_path) == place(server_path) {
        return Err(Error::file(client_path, "is named for both keys"));
    }
    let (client, server) = generate()?;
    let (client, server) = (client.write(outputs.0)?, server.write(outputs.1)?);
    server.commit()?;
    client.commit()
}

impl Table {
    /// Writes an [encrypted](ClientKey::encrypt_table) table. It replaces any file but a client key.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let table::Kind::Encrypted(table) = &self.0 else {
            return Err(Error::Table("only an encrypted table can be saved".into()));
        };
        let header = Header { owner: table.owner.clone(), kind: Kind::Table(table.facts) };
        let mut writer =
            Writer::new(Output::create(path.as_ref(), Overwrite::ExceptSecrets)?, &header)?;
        writer.write(&table.bytes)?;
        writer.finish()?.commit()
    }

    /// Reads what [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut reader = Reader::open(path.as_ref())?;
        let Kind::Table(facts) = reader.header.kind else {
            return Err(reader.wrong_kind("an encrypted table"));
        };
        let bytes = reader.read_sections()?.remove(0);
        Ok(Self(table::Kind::Encrypted(Encrypted { owner: reader.header.owner, facts, bytes })))
    }
}
