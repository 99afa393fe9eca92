//! The container: a safetensors file of byte sections, whose last is a checksum of all before it.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use safetensors::tensor::{Dtype, Metadata, TensorInfo};
use zeroize::Zeroizing;

use super::Output;
use super::header::{Header, Kind};
use crate::machine::check_memory;
use crate::{Error, Result};

const MAX_HEADER_LEN: u64 = 1 << 16;
/// What errors call bytes that are in no file.
const IN_MEMORY: &str = "<bytes>";
const FOREIGN: &str = "is not a manyboot file, or its header is damaged";

/// Where each section of a file with `header` lies, after the header.
fn tensors(header: &Header) -> Vec<(String, TensorInfo)> {
    let sections = header.sections().into_iter().chain([("checksum".to_owned(), blake3::OUT_LEN)]);
    let place = |start: &mut usize, (name, len)| {
        *start += len;
        Some((
            name,
            TensorInfo { dtype: Dtype::U8, shape: vec![len], data_offsets: (*start - len, *start) },
        ))
    };
    sections.scan(0, place).collect()
}

/// Writes a header, and then the bytes of its sections in order.
pub struct Writer<W> {
    to: W,
    path: PathBuf,
    hasher: Zeroizing<blake3::Hasher>,
}

impl Writer<Output> {
    pub fn to_file(output: Output, header: &Header) -> Result<Self> {
        Self::new(output.path().to_owned(), header, |_| Ok(output))
    }
}

impl Writer<Vec<u8>> {
    /// The buffer never grows, so it leaves no copy of a secret behind.
    pub fn to_memory(header: &Header) -> Result<Self> {
        Self::new(IN_MEMORY.into(), header, |len| {
            check_memory(len).map(|()| Vec::with_capacity(len))
        })
    }
}

impl<W: Write> Writer<W> {
    /// `open` is told the length of the whole.
    fn new(path: PathBuf, header: &Header, open: impl FnOnce(usize) -> Result<W>) -> Result<Self> {
        let encode = || -> std::result::Result<_, Box<dyn std::error::Error>> {
            let metadata = Metadata::new(Some(header.to_metadata()?), tensors(header))?;
            // In order, so that an object always has the same bytes.
            let mut json = serde_json::to_value(&metadata)?;
            json["__metadata__"].sort_all_objects();
            Ok((serde_json::to_vec(&json)?, metadata.data_len()))
        };
        let (mut json, data_len) = encode()
            .map_err(|error| Error::file(&path, format!("cannot be described: {error}")))?;
        json.resize(json.len().next_multiple_of(8), b' ');
        let mut writer =
            Self { to: open(8 + json.len() + data_len)?, path, hasher: Zeroizing::default() };
        writer.write(&(json.len() as u64).to_le_bytes())?;
        writer.write(&json)?;
        Ok(writer)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.hasher.update(bytes);
        self.to.write_all(bytes).map_err(Error::io(&self.path))
    }

    /// Adds the checksum. A file is then ready to commit.
    pub fn finish(mut self) -> Result<W> {
        let checksum = self.hasher.finalize();
        self.write(checksum.as_bytes())?;
        Ok(self.to)
    }
}

trait Source: Read + Seek + Send + Sync {}
impl<T: Read + Seek + Send + Sync> Source for T {}

/// Reads the bytes of the sections in order. The header has been checked, and fits the file's length.
pub struct Reader<'a> {
    pub header: Header,
    pub file_len: u64,
    path: PathBuf,
    file: Box<dyn Source + 'a>,
    hasher: Zeroizing<blake3::Hasher>,
}

impl<'a> Reader<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        let stat = path.metadata().map_err(Error::io(path))?;
        if !stat.is_file() {
            return Err(Error::file(path, "is not a regular file"));
        }
        Self::new(path, Box::new(File::open(path).map_err(Error::io(path))?), stat.len())
    }

    pub fn from_memory(bytes: &'a [u8]) -> Result<Self> {
        Self::new(IN_MEMORY.as_ref(), Box::new(Cursor::new(bytes)), bytes.len() as u64)
    }

    fn new(path: &Path, mut file: Box<dyn Source + 'a>, file_len: u64) -> Result<Self> {
        let (head, metadata) = read_head(path, &mut file, file_len)?;
        let entries = metadata.metadata().clone().unwrap_or_default();
        let header =
            Header::from_metadata(&entries).map_err(|problem| Error::file(path, problem))?;
        let expected = tensors(&header);
        let agrees = |(name, info): &(String, TensorInfo)| {
            metadata.info(name).is_some_and(|found| found.data_offsets == info.data_offsets)
        };
        if !expected.iter().all(agrees) || metadata.tensors().len() != expected.len() {
            return Err(Error::file(
                path,
                "has a damaged header: its sections do not fit its parameters",
            ));
        }
        let whole = (head.len() + metadata.data_len()) as u64;
        if file_len != whole {
            let fault =
                if file_len < whole { "is truncated" } else { "is altered: it is too long" };
            return Err(Error::file(path, format!("{fault}, with {file_len} bytes for {whole}")));
        }
        let mut hasher = Zeroizing::new(blake3::Hasher::new());
        hasher.update(&head);
        Ok(Self { header, file_len, path: path.to_owned(), file, hasher })
    }

    /// The error for a file that is not `wanted`, such as "a client key".
    pub fn wrong_kind(&self, wanted: &str) -> Error {
        Error::file(&self.path, format!("is {}, not {wanted}", self.header.kind.in_words()))
    }

    pub fn fill(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact(bytes).map_err(Error::io(&self.path))?;
        self.hasher.update(bytes);
        Ok(())
    }

    /// Every section, checked.
    pub fn read_sections(&mut self) -> Result<Vec<Vec<u8>>> {
        check_memory(self.file_len as usize)?;
        let mut sections: Vec<_> =
            self.header.sections().iter().map(|&(_, len)| vec![0; len]).collect();
        sections.iter_mut().try_for_each(|section| self.fill(section))?;
        self.finish().map(|()| sections)
    }

    /// After the last section, compares the checksum.
    pub fn finish(&mut self) -> Result<()> {
        let (found, mut stored) = (self.hasher.finalize(), [0; blake3::OUT_LEN]);
        self.fill(&mut stored)?;
        if found == stored {
            return Ok(());
        }
        Err(Error::file(&self.path, "is damaged or altered: its checksum does not match"))
    }

    /// Checks the rest of the file ahead of reading it, so that no work is done on a damaged one.
    pub fn verify(&mut self) -> Result<()> {
        let (start, hasher) = (self.hasher.count(), self.hasher.clone());
        let mut buffer = Zeroizing::new(vec![0; 1 << 16]);
        let len = (self.file_len - start) as usize - blake3::OUT_LEN;
        for at in (0..len).step_by(buffer.len()) {
            self.fill(&mut buffer[..(len - at).min(1 << 16)])?;
        }
        self.finish()?;
        self.hasher = hasher;
        self.file.seek(SeekFrom::Start(start)).map(drop).map_err(Error::io(&self.path))
    }
}

/// Whether a file calls itself of this `kind`. The header is searched, not parsed, so that a key of
/// another version, or a damaged one, is still known for what it is.
pub fn claims_to_be(kind: &Kind, path: &Path) -> Result<bool> {
    let mut head = Zeroizing::new(Vec::with_capacity(2 * MAX_HEADER_LEN as usize));
    let file = File::open(path).map_err(Error::io(path))?;
    file.take(MAX_HEADER_LEN).read_to_end(&mut head).map_err(Error::io(path))?;
    let mark = format!("\"{}\"", kind.name());
    Ok(head.windows(mark.len()).any(|bytes| bytes == mark.as_bytes()))
}

/// The bytes before the sections, and what they say.
fn read_head(path: &Path, file: &mut dyn Read, file_len: u64) -> Result<(Vec<u8>, Metadata)> {
    let mut prefix = [0; 8];
    if file_len < 8 {
        return Err(Error::file(path, "is too short: it is truncated, or not a manyboot file"));
    }
    file.read_exact(&mut prefix).map_err(Error::io(path))?;
    let json_len = u64::from_le_bytes(prefix);
    if json_len > MAX_HEADER_LEN {
        return Err(Error::file(path, FOREIGN));
    }
    if file_len < 8 + json_len {
        return Err(Error::file(path, "is truncated within its header"));
    }
    let mut head = prefix.to_vec();
    head.resize(8 + json_len as usize, 0);
    file.read_exact(&mut head[8..]).map_err(Error::io(path))?;
    let metadata = serde_json::from_slice(&head[8..]).map_err(|_| Error::file(path, FOREIGN))?;
    Ok((head, metadata))
}
