//! Every way in which a call is refused.

use std::path::{Path, PathBuf};

/// The result of a call that can be refused.
pub type Result<T> = std::result::Result<T, Error>;

/// A refusal. It prints as one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An unknown preset, invalid parameters, or a feature that the preset lacks.
    #[error("{0}")]
    Preset(String),
    /// Keys were asked for under a weak preset, without [`crate::Preset::allow_weak`].
    #[error("{0}")]
    Weak(String),
    /// A value outside its range, or a range that is too wide.
    #[error("{0}")]
    Range(String),
    /// A shape or a form that does not suit the operation.
    #[error("{0}")]
    Array(String),
    /// A table that does not suit the array or the preset.
    #[error("{0}")]
    Table(String),
    /// The noise has grown so that a result could be wrong.
    #[error("{0}")]
    Noise(String),
    /// Objects that belong to different keys.
    #[error("{0}")]
    KeyMismatch(String),
    /// This machine lacks the memory, the instructions or the randomness.
    #[error("{0}")]
    Machine(String),
    /// A file that is damaged, of another kind, or in the way.
    #[error("{path:?} {problem}")]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A file could not be read or written.
    #[error("{path:?}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn file(path: &Path, problem: impl Into<String>) -> Self {
        Self::File { path: path.to_owned(), problem: problem.into() }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn machine(cause: impl ToString) -> Self {
        Self::Machine(cause.to_string())
    }

    pub(crate) fn engine(error: manyboot_engines::Error) -> Self {
        match error {
            manyboot_engines::Error::Cancelled => Self::Cancelled,
            manyboot_engines::Error::Device(cause) => Self::Machine(cause),
            other => Self::Preset(other.to_string()),
        }
    }
}

/// Text that may quote an untrusted file, as a short line with no control characters.
pub(crate) fn one_line(text: impl ToString) -> String {
    let escape = |c: char| match c {
        '"' | '\'' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.to_string().chars().take(300).map(escape).collect()
}
