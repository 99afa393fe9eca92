//! The `console` blocks of the README and the manual, run by a shell.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

#[test]
fn examples_print_what_the_manual_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let binaries = Path::new(env!("CARGO_BIN_EXE_manyboot")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut blocks = 0;
    for page in pages.chain([root.join("README.md")]) {
        for block in std::fs::read_to_string(&page).unwrap().split("```console\n").skip(1) {
            let lines = block.lines().take_while(|line| *line != "```");
            let (commands, shown): (Vec<_>, Vec<_>) =
                lines.partition(|line| line.starts_with("$ "));
            let script: Vec<_> = commands.iter().map(|command| &command[2..]).collect();
            let directory = tempfile::tempdir().unwrap();
            let mut shell = Command::new("sh");
            let output = shell
                .args(["-ec", &script.join("\n")])
                .env("PATH", &path)
                .current_dir(&directory)
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{page:?}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            assert_eq!(
                String::from_utf8_lossy(&output.stdout).lines().collect::<Vec<_>>(),
                shown,
                "{page:?}"
            );
            blocks += 1;
        }
    }
    assert!(blocks >= 3);
}
