//! Keys, arrays and encrypted tables on disk. `docs/file-format.md` describes the container.

mod arrays;
mod container;
mod header;
mod keys;
mod output;
mod stored;

pub(crate) use arrays::{ArrayReader, ArrayWriter};
pub use header::{Contents, FileInfo};
pub use keys::save_keys;
pub use output::{Output, Overwrite};
pub use stored::Object;

/// Checks the whole of a file, and says what it holds. Nothing secret is returned.
pub fn inspect(path: impl AsRef<std::path::Path>) -> crate::Result<FileInfo> {
    let mut reader = container::Reader::open(path.as_ref())?;
    reader.verify()?;
    Ok(reader.header.describe(reader.file_len))
}
