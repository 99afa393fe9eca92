use std::path::PathBuf;

use anyhow::{Result, ensure};
use manyboot::unstable::{Overwrite, save_keys};

use crate::options::{PresetChoice, Threads};
use crate::output::{megabytes, note};
use crate::progress::Progress;

/// Make a secret client key, and a server key that holds no secret
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    preset: PresetChoice,
    /// Where to write the key that encrypts and decrypts
    #[arg(long, value_name = "FILE")]
    client_key: PathBuf,
    /// Where to write the key that applies tables
    #[arg(long, value_name = "FILE")]
    server_key: PathBuf,
    /// Also write a key with which others can encrypt, and not decrypt
    #[arg(long, value_name = "FILE")]
    public_key: Option<PathBuf>,
    /// Replace existing files. What was encrypted under a replaced client key is lost
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: Args) -> Result<()> {
    args.threads.install()?;
    let (preset, paths) = (args.preset.get()?, [&*args.client_key, &args.server_key]);
    for path in paths.into_iter().chain(args.public_key.as_deref()) {
        ensure!(
            args.force || !path.exists(),
            "{path:?} already exists: pass --force to replace it"
        );
    }
    let overwrite = if args.force { Overwrite::Anything } else { Overwrite::Nothing };
    let progress = Progress::waiting("Making keys");
    save_keys(paths, args.public_key.as_deref(), overwrite, || manyboot::keygen(&preset))?;
    drop(progress);
    let (name, size) = (preset.name(), megabytes(preset.server_key_bytes()));
    note(format_args!(
        "Wrote {name} keys: keep {:?} secret, and send {:?} ({size}) to the server.",
        paths[0], paths[1]
    ));
    Ok(())
}
