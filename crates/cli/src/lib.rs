//! The `manyboot` command. As a library it is unstable: any release may change it.

mod commands;
mod input;
mod options;
mod output;
mod progress;
mod trial;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::{Parser, Subcommand};

/// Lookup tables on thousands of encrypted integers at once
#[derive(Parser)]
#[command(name = "manyboot", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(commands::demo::Args),
    Presets(commands::presets::Args),
    Keygen(commands::keygen::Args),
    Encrypt(commands::encrypt::Args),
    EncryptTable(commands::encrypt_table::Args),
    Apply(commands::apply::Args),
    Decrypt(commands::decrypt::Args),
    Inspect(commands::inspect::Args),
    Bench(commands::bench::Args),
    Noise(commands::noise::Args),
    PaperNtt(commands::paper_ntt::Args),
}

/// Runs the command that `arguments` name, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let result = match Cli::parse_from(arguments).command {
        Command::Demo(args) => commands::demo::run(args),
        Command::Presets(args) => commands::presets::run(args),
        Command::Keygen(args) => commands::keygen::run(args),
        Command::Encrypt(args) => commands::encrypt::run(args),
        Command::EncryptTable(args) => commands::encrypt_table::run(args),
        Command::Apply(args) => commands::apply::run(args),
        Command::Decrypt(args) => commands::decrypt::run(args),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::Bench(args) => commands::bench::run(args),
        Command::Noise(args) => commands::noise::run(args),
        Command::PaperNtt(args) => commands::paper_ntt::run(args),
    };
    let Err(error) = result else { return 0 };
    if error.downcast_ref::<std::io::Error>().is_some_and(|e| e.kind() == ErrorKind::BrokenPipe) {
        return 0;
    }
    let hint = match error.downcast_ref() {
        Some(manyboot::Error::Weak(_)) => "; pass --allow-weak to use it anyway",
        _ => "",
    };
    output::note(format_args!("error: {error:#}{hint}"));
    1
}
