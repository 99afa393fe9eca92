#![allow(dead_code, reason = "each test file uses its own share")]

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

pub const MANYBOOT: &str = env!("CARGO_BIN_EXE_manyboot");

/// A directory where commands run.
pub struct Desk {
    directory: tempfile::TempDir,
    /// A shell's commands and words that go before each command line.
    prefix: Option<String>,
}

impl Desk {
    pub fn empty() -> Self {
        Self { directory: tempfile::tempdir().unwrap(), prefix: None }
    }

    /// With the keys c.key and s.key.
    pub fn new(preset: &str) -> Self {
        let desk = Self::empty();
        desk.keygen(preset);
        desk
    }

    pub fn keygen(&self, preset: &str) {
        let keys = "--client-key c.key --server-key s.key";
        self.run(&format!("keygen --preset {preset} --allow-weak {keys}"));
    }

    /// From now on, commands run under a shell's `ulimit` flag and GNU `env`'s arguments.
    pub fn confine(&mut self, limit: &str, environment: &str) {
        // A thread's stack and heap count against a limit, so their number is fixed.
        let env = format!("env {environment} RAYON_NUM_THREADS=2");
        self.prefix = Some(format!("ulimit -c 0 && ulimit {limit} && exec {env}"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Every file's length and time of change, by name.
    pub fn files(&self) -> BTreeMap<std::ffi::OsString, (u64, std::time::SystemTime)> {
        let state = |entry: std::fs::DirEntry| {
            let metadata = entry.metadata().unwrap();
            (entry.file_name(), (metadata.len(), metadata.modified().unwrap()))
        };
        std::fs::read_dir(&self.directory).unwrap().map(Result::unwrap).map(state).collect()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(if self.prefix.is_some() { "sh" } else { MANYBOOT });
        if let Some(prefix) = &self.prefix {
            command.args(["-c", &format!("{prefix} \"$@\""), "sh", MANYBOOT]);
        }
        command.args(line.split_whitespace()).current_dir(&self.directory);
        command
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a command that must succeed.
    #[track_caller]
    pub fn says(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{line}: {message}");
        message
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(line)).unwrap()
    }

    /// Checks that a command fails with one line that holds `cause`, and changes no file.
    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let (before, output) = (self.files(), self.command(line).output().unwrap());
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert!(
            message.contains(cause) && !message.trim_end().contains(char::is_control),
            "{line}: {message}"
        );
        assert!(output.stdout.is_empty() && self.files() == before, "{line}");
    }
}

pub fn lines(values: impl IntoIterator<Item = i64>) -> String {
    values.into_iter().map(|value| format!("{value}\n")).collect()
}

/// A key or array `file` with one change to the JSON of its header.
pub fn with_header(file: &[u8], from: &str, to: &str) -> Vec<u8> {
    let (len, rest) = file.split_first_chunk().unwrap();
    let (json, sections) = rest.split_at(u64::from_le_bytes(*len) as usize);
    let json = std::str::from_utf8(json).unwrap();
    assert!(json.contains(from), "{json}");
    let json = json.replace(from, to);
    [&(json.len() as u64).to_le_bytes(), json.as_bytes(), sections].concat()
}
