#![allow(dead_code, reason = "each test file uses its own share")]

use std::path::PathBuf;
use std::process::Command;

/// A directory with the keys c.key and s.key, where commands run.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new(preset: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.run(&format!(
            "keygen --preset {preset} --allow-weak --client-key c.key --server-key s.key"
        ));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_manyboot"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(line)).unwrap()
    }

    /// Checks that a command fails with one line that holds `cause`, and leaves no file.
    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let files = || std::fs::read_dir(&self.0).unwrap().count();
        let (before, output) = (files(), self.command(line).output().unwrap());
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert!(
            message.contains(cause) && !message.trim_end().contains(char::is_control),
            "{message}"
        );
        assert!(output.stdout.is_empty() && files() == before);
    }
}

pub fn lines(values: impl IntoIterator<Item = i64>) -> String {
    values.into_iter().map(|value| format!("{value}\n")).collect()
}
