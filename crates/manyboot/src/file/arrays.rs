//! Saving and loading arrays, a batch at a time.

use std::io::Write;
use std::path::Path;

use super::container::{Reader, Writer};
use super::header::{Header, Kind};
use super::stored::Stored;
use super::{Output, Overwrite};
use crate::batch::Batch;
use crate::machine::check_memory;
use crate::{ArrayInfo, EncryptedArray, Form, Result};

impl Stored for EncryptedArray {
    fn header(&self) -> Result<Header> {
        Ok(header(self))
    }

    fn write(&self, writer: &mut Writer<impl Write>) -> Result<()> {
        self.batches.iter().try_for_each(|batch| writer.write(&batch.bytes()))
    }

    fn read(reader: Reader) -> Result<Self> {
        check_memory(reader.file_len as usize)?;
        let (info, batches) = ArrayReader::new(reader)?;
        Ok(Self::new(info, batches.collect::<Result<_>>()?))
    }
}

fn header(info: &ArrayInfo) -> Header {
    Header { owner: info.owner.clone(), kind: Kind::Array(info.facts.clone()) }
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

pub struct ArrayWriter(Writer<Output>);

impl ArrayWriter {
    pub fn create(path: &Path, info: &ArrayInfo) -> Result<Self> {
        Writer::to_file(Output::create(path, Overwrite::ExceptKeys)?, &header(info)).map(Self)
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
pub struct ArrayReader<'a> {
    reader: Reader<'a>,
    form: Form,
    values_left: usize,
}

impl<'a> ArrayReader<'a> {
    pub fn open(path: &Path) -> Result<(ArrayInfo, Self)> {
        Self::new(Reader::open(path)?)
    }

    fn new(mut reader: Reader<'a>) -> Result<(ArrayInfo, Self)> {
        let info = ArrayInfo::of(&reader)?;
        reader.verify()?;
        let batches = Self { reader, form: info.form(), values_left: info.len() };
        Ok((info, batches))
    }

    /// The next batch, of which there must be one.
    pub fn read(&mut self) -> Result<Batch> {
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

impl Iterator for ArrayReader<'_> {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        (self.values_left > 0).then(|| self.read())
    }
}
