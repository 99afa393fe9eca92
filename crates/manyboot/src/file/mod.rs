//! Keys, arrays and encrypted tables on disk. `docs/file-format.md` describes the container.

mod arrays;
mod container;
mod header;
mod inspect;
mod keys;
mod keyset;
mod output;
mod stored;

pub(crate) use arrays::{ArrayReader, ArrayWriter};
pub use inspect::{Contents, FileInfo, inspect};
pub use keyset::save_keys;
pub use output::{Output, Overwrite};
pub use stored::Object;
