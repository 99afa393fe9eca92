//! Writing a file all at once or not at all.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::container::holds_secret;
use crate::{Error, Result};

/// Which existing files may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    /// None.
    Nothing,
    /// Any but a client key, whose loss could not be made good.
    ExceptSecrets,
    /// Any.
    Anything,
}

/// A file that appears under its name only when it is committed.
pub struct Output {
    file: AtomicWriteFile,
    path: PathBuf,
    overwrite: Overwrite,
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
        if let Ok(existing) = path.metadata() {
            if !existing.is_file() {
                return Err(Error::file(path, "is not a regular file, so it cannot be replaced"));
            }
            if overwrite == Overwrite::Nothing {
                return Err(Error::file(path, "already exists, and is not overwritten unasked"));
            }
            if overwrite == Overwrite::ExceptSecrets && holds_secret(path) {
                return Err(Error::file(path, "is a client key, and is not overwritten unasked"));
            }
        }
        Ok(Self {
            file: options.open(path).map_err(Error::io(path))?,
            path: path.to_owned(),
            overwrite,
        })
    }

    /// The name that it will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        if self.overwrite == Overwrite::Nothing {
            // Claiming the name settles a race with another writer.
            self.file.sync_all().map_err(Error::io(&self.path))?;
            std::fs::File::create_new(&self.path).map_err(|cause| match cause.kind() {
                ErrorKind::AlreadyExists => {
                    Error::file(&self.path, "was made by another writer meanwhile")
                }
                _ => Error::io(&self.path)(cause),
            })?;
        }
        self.file.commit().map_err(Error::io(&self.path))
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
