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
use manyboot::ServerKey;
use manyboot::unstable::Cluster;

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
    Gpu(commands::gpu::Args),
    PaperNtt(commands::paper_ntt::Args),
}

/// Joins the cluster whose scheduler has this address, and gives its workers the key.
pub type Connect<'a> = &'a (dyn Fn(&str, &ServerKey) -> manyboot::Result<Box<dyn Cluster>> + Sync);

/// Runs the command that `arguments` name, and returns its exit status. It sizes rayon's global pool,
/// so a process calls it once.
pub fn run(arguments: impl IntoIterator<Item = OsString>, connect: Option<Connect>) -> u8 {
    let command = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command,
        Err(usage) => {
            let _unheard = usage.print();
            return usage.exit_code() as u8;
        }
    };
    let result = match command {
        Command::Demo(args) => commands::demo::run(args),
        Command::Presets(args) => commands::presets::run(args),
        Command::Keygen(args) => commands::keygen::run(args),
        Command::Encrypt(args) => commands::encrypt::run(args),
        Command::EncryptTable(args) => commands::encrypt_table::run(args),
        Command::Apply(args) => commands::apply::run(args, connect),
        Command::Decrypt(args) => commands::decrypt::run(args),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::Bench(args) => commands::bench::run(args),
        Command::Noise(args) => commands::noise::run(args),
        Command::Gpu(args) => commands::gpu::run(args),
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

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    fn surface(command: &clap::Command, path: &str) -> String {
        let mut lines = format!("{path}\n");
        for argument in command.get_arguments().filter(|argument| argument.get_id() != "help") {
            let short =
                argument.get_short().map(|short| format!(" or -{short}")).unwrap_or_default();
            let required = if argument.is_required_set() { ", required" } else { "" };
            lines += &format!("    {argument}{short}{required}");
            if argument.get_action().takes_values() {
                for value in argument.get_possible_values() {
                    lines += &format!(" | {}", value.get_name());
                }
                for value in argument.get_default_values() {
                    lines += &format!(", default {}", value.display());
                }
            }
            lines += "\n";
        }
        let inner = command.get_subcommands().filter(|inner| inner.get_name() != "help");
        inner.fold(lines, |lines, inner| {
            lines + &surface(inner, &format!("{path} {}", inner.get_name()))
        })
    }

    #[test]
    fn commands_and_flags_match_their_snapshot() {
        let mut command = super::Cli::command();
        command.build();
        let (found, path) = (
            surface(&command, "manyboot"),
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../api/cli.txt"),
        );
        if std::env::var_os("MANYBOOT_RECORD").is_some() {
            std::fs::write(path, &found).unwrap();
        }
        assert_eq!(found, std::fs::read_to_string(path).unwrap());
    }
}
