//! The `manyboot` executable.

fn main() -> std::process::ExitCode {
    manyboot_cli::run(std::env::args_os(), None).into()
}
