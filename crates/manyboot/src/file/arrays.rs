//! Saving and loading arrays, a batch at a time.

use std::path::Path;

use super::container::{Reader, Writer};
use super::header::{Header, Kind};
use super::{Output, Overwrite};
use crate::batch::Batch;
use crate::server::check_memory;
use crate::{ArrayInfo, EncryptedArray, Form, Result};

impl EncryptedArray {
    /// Writes the array in its present form. It replaces any file but a client key.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut writer = ArrayWriter::create(path.as_ref(), self)?;
        self.batches.iter().try_for_each(|batch| writer.write(batch))?;
        writer.finish()
    }

    /// Reads what [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (info, batches) = ArrayReader::open(path.as_ref())?;
        check_memory(batches.reader.file_len as usize)?;
        Ok(Self::new(info, batches.collect::<Result<_>>()?))
    }
}

impl ArrayInfo {
    /// Reads the header of an array's file. The values are not read, so their checksum is not
    /// compared: [`crate::inspect`] does that.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::of(&Reader::open(path.as_ref())?)
    }

    fn of(reader: &Reader) -> Result<Self> {
        match &reader.header.kind {
            Kind::Array(facts) => {
                Ok(Self { owner: reader.header.owner.clone(), facts: facts.clone() })
            }
            _ => Err(reader.wrong_kind("an encrypted array")),
        }
    }
}

pub struct ArrayWriter(Writer);

impl ArrayWriter {
    pub fn create(path: &Path, info: &ArrayInfo) -> Result<Self> {
        let header = Header { owner: info.owner.clone(), kind: Kind::Array(info.facts.clone()) };
        Writer::new(Output::create(path, Overwrite::ExceptSecrets)?, &header).map(Self)
    }

    pub fn write(&mut self, batch: &Batch) -> Result<()> {
        self.0.write(&batch.bytes())
    }

    pub fn finish(self) -> Result<()> {
        self.0.finish()?.commit()
    }
}

/// The batches of a file. Its checksum is compared before the first, and again with the last, in
/// case it changed in between.
pub struct ArrayReader {
    reader: Reader,
    form: Form,
    values_left: usize,
}

impl ArrayReader {
    pub fn open(path: &Path) -> Result<(ArrayInfo, Self)> {
        let mut reader = Reader::open(path)?;
        let info = ArrayInfo::of(&reader)?;
        reader.verify()?;
        let batches = Self { reader, form: info.form(), values_left: info.len() };
        Ok((info, batches))
    }

    fn read(&mut self) -> Result<Batch> {
        let layout = self.reader.header.owner.preset.layout();
        let count = self.values_left.min(layout.slots);
        self.values_left -= count;
        let batch = Batch::read(&layout, self.form, count, |bytes| self.reader.fill(bytes))?;
        if self.values_left == 0 {
            self.reader.finish()?;
        }
        Ok(batch)
    }
}

impl Iterator for ArrayReader {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        (self.values_left > 0).then(|| self.read())
    }
}
