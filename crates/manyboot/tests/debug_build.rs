//! What a crate that depends on manyboot sees in a debug build.

use std::path::Path;
use std::process::Command;

const MAIN: &str = r#"fn main() -> manyboot::Result<()> {
    let (client, server) = manyboot::keygen(&manyboot::Preset::named("toy")?.allow_weak())?;
    let flipped = server.apply(&manyboot::Table::new([1, 0]), &client.encrypt(&[0, 1], 0..=1)?)?;
    println!("{:?}", client.decrypt(&flipped)?);
    Ok(())
}"#;

#[test]
fn a_debug_build_is_right_and_warns_once() {
    let ours = Path::new(env!("CARGO_MANIFEST_DIR"));
    let theirs = Path::new(env!("CARGO_TARGET_TMPDIR")).join("downstream");
    let manifest = format!(
        "[package]\nname = 'downstream'\nedition = '2024'\n[workspace]\n\
         [dependencies]\nmanyboot = {{ path = {ours:?} }}\n[profile.dev]\ndebug = false\n"
    );
    std::fs::create_dir_all(theirs.join("src")).unwrap();
    std::fs::write(theirs.join("Cargo.toml"), manifest).unwrap();
    std::fs::write(theirs.join("src/main.rs"), MAIN).unwrap();
    std::fs::copy(ours.join("../../Cargo.lock"), theirs.join("Cargo.lock")).unwrap();

    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline"])
        .current_dir(theirs)
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "[1, 0]\n", "{messages}");
    assert_eq!(messages.matches("this is a debug build").count(), 1, "{messages}");
}
