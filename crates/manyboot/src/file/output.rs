//! Writing a file all at once or not at all.

use std::io::Write;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use tempfile::TempPath;

use super::container::claims_to_be;
use super::header::Kind;
use crate::machine::system_rng;
use crate::{Error, Result};

/// Which existing files may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    /// None.
    Nothing,
    /// Any but a client key or a server key, whose loss could not be made good.
    ExceptKeys,
    /// Any but a client key.
    ExceptSecrets,
    /// Any.
    Anything,
}

impl Overwrite {
    fn check(self, path: &Path) -> Result<()> {
        let Ok(existing) = path.metadata() else { return Ok(()) };
        let problem = match self {
            _ if !existing.is_file() => "is not a regular file, so it cannot be replaced",
            Self::Nothing => "already exists, and is not overwritten unasked",
            Self::ExceptKeys | Self::ExceptSecrets if claims_to_be(&Kind::ClientKey, path)? => {
                "is a client key, and is not overwritten unasked"
            }
            Self::ExceptKeys if claims_to_be(&Kind::ServerKey, path)? => {
                "is a server key, which only another may replace"
            }
            _ => return Ok(()),
        };
        Err(Error::file(path, problem))
    }
}

/// A file that appears under its name only when it is committed.
pub struct Output {
    file: AtomicWriteFile,
    path: PathBuf,
    overwrite: Overwrite,
    /// Where `file` goes first if it may replace nothing, to be renamed by a call that cannot.
    stopover: Option<TempPath>,
}

impl Output {
    /// Starts a file with the usual permissions.
    pub fn create(path: &Path, overwrite: Overwrite) -> Result<Self> {
        Self::open(path, overwrite, &AtomicWriteFile::options())
    }

    /// Starts a file that only its owner can read.
    pub(crate) fn create_secret(path: &Path, overwrite: Overwrite) -> Result<Self> {
        let mut options = AtomicWriteFile::options();
        #[cfg(unix)]
        {
            use std::os::unix::fs::OpenOptionsExt as _;

            use atomic_write_file::unix::OpenOptionsExt as _;
            options.preserve_mode(false).preserve_owner(false).mode(0o600);
        }
        Self::open(path, overwrite, &options)
    }

    fn open(
        path: &Path,
        overwrite: Overwrite,
        options: &atomic_write_file::OpenOptions,
    ) -> Result<Self> {
        overwrite.check(path)?;
        let hidden = path.with_file_name(format!(".manyboot-{:016x}", system_rng()?.word()));
        let stopover = (overwrite == Overwrite::Nothing).then(|| TempPath::try_from_path(hidden));
        let stopover = stopover.transpose().map_err(Error::io(path))?;
        let file = options.open(stopover.as_deref().unwrap_or(path)).map_err(Error::io(path))?;
        Ok(Self { file, path: path.to_owned(), overwrite, stopover })
    }

    /// The name that it will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Does all of [`Self::commit`] that is slow or likely to fail, so that several files can then
    /// appear together.
    pub(crate) fn settle(&self) -> Result<()> {
        self.file.sync_all().map_err(Error::io(&self.path))?;
        // Again, since the job may have been long.
        self.overwrite.check(&self.path)
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        self.settle()?;
        self.file.commit().map_err(Error::io(&self.path))?;
        let renamed = self.stopover.map_or(Ok(()), |file| file.persist_noclobber(&self.path));
        renamed.map_err(|error| Error::io(&self.path)(error.error))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.flush()
    }
}
