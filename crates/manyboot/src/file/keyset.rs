//! Saving new keys together.

use std::path::Path;

use super::stored::Stored;
use super::{Output, Overwrite};
use crate::{ClientKey, Error, Result, ServerKey};

/// Saves the keys that `generate` makes, and a public key if it has a path. No file appears until all
/// are written, and a path that cannot be written is found before `generate` is called.
pub fn save_keys(
    [client_path, server_path]: [&Path; 2],
    public_path: Option<&Path>,
    overwrite: Overwrite,
    generate: impl FnOnce() -> Result<(ClientKey, ServerKey)>,
) -> Result<()> {
    let secret = Output::create_secret(client_path, overwrite)?;
    let for_server = Output::create(server_path, overwrite)?;
    let for_all = public_path.map(|path| Output::create(path, overwrite)).transpose()?;
    let place = |path: &Path| {
        let absolute = std::path::absolute(path).ok()?;
        Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
    };
    let mut places = std::collections::HashSet::new();
    let mut paths = [client_path, server_path].into_iter().chain(public_path);
    if let Some(path) = paths.find(|path| !places.insert(place(path))) {
        return Err(Error::file(path, "is named for two keys"));
    }
    let (client, server) = generate()?;
    let for_all = for_all.map(|output| client.public_key()?.fill(output)).transpose()?;
    let written = [for_all, Some(server.fill(for_server)?), Some(client.fill(secret)?)];
    written.iter().flatten().try_for_each(Output::settle)?;
    written.into_iter().flatten().try_for_each(Output::commit)
}
