//! Stand-ins for the CUDA driver and NVRTC, which let tests run the real kernels and the real host
//! code without a GPU. `docs/gpu.md` says what they check. They need Linux and g++.

use std::ffi::{CStr, CString, c_char, c_int};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use libloading::Library;

/// The ordinal of a card with the limits of an H100.
pub const H100: usize = 0;
/// The ordinal of a card with the limits of an A100.
pub const A100: usize = 1;
/// The ordinal of a card with the limits of an RTX 4090.
pub const RTX_4090: usize = 2;
/// The ordinal of a card with 16 MiB of memory, and 32 KiB of shared memory.
pub const SMALL: usize = 3;
/// The ordinal of a card that is too old.
pub const OLD: usize = 4;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cpp");
const TARGET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target");

/// The directory of both libraries, which are built if their sources have changed.
pub fn directory() -> &'static Path {
    static DIRECTORY: OnceLock<PathBuf> = OnceLock::new();
    DIRECTORY.get_or_init(|| {
        let entries = std::fs::read_dir(SOURCES).expect("the harness has sources");
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        let mut hasher = DefaultHasher::new();
        paths.iter().for_each(|path| (path, std::fs::read(path).ok()).hash(&mut hasher));
        let directory = Path::new(TARGET).join(format!("cuda-harness/{:016x}", hasher.finish()));
        std::fs::create_dir_all(&directory).expect("target/ can be written");
        build(&directory, "libcuda.so", &["driver.cpp", "fibers.cpp", "memory.cpp"]);
        build(&directory, "libnvrtc.so.12", &["nvrtc.cpp"]);
        directory
    })
}

fn build(directory: &Path, library: &str, sources: &[&str]) {
    if directory.join(library).exists() {
        return;
    }
    // Other processes may be building it too.
    let draft = directory.join(format!("{library}.{}", std::process::id()));
    let status = Command::new("g++")
        .args("-std=c++17 -O2 -Wall -shared -fPIC -Wl,-Bsymbolic-functions".split(' '))
        // Both would take a jump to another fiber's stack for an attack.
        .args(["-U_FORTIFY_SOURCE", "-fcf-protection=none"])
        .arg(format!("-Wl,-soname,{library}"))
        .arg(format!("-DSOURCES={SOURCES:?}"))
        .arg(format!("-DDIRECTORY={directory:?}"))
        .args(sources.iter().map(|source| Path::new(SOURCES).join(source)))
        .args(["-ldl", "-o"])
        .arg(&draft)
        .status();
    assert!(status.expect("the CUDA harness needs g++").success(), "{library} did not build");
    std::fs::rename(draft, directory.join(library)).expect("target/ can be written");
}

fn driver() -> &'static Library {
    static DRIVER: OnceLock<Library> = OnceLock::new();
    // SAFETY: the library is this crate's own, and is never unloaded.
    DRIVER.get_or_init(|| unsafe { Library::new(directory().join("libcuda.so")) }.expect("loads"))
}

/// Makes the stand-in this process's CUDA driver: the loader gives it to all who ask for its name.
/// Returns the directory of the stand-in for NVRTC.
pub fn load() -> &'static Path {
    driver();
    directory()
}

/// Has a child process find the stand-ins, and see these `cards`.
pub fn configure<'a>(command: &'a mut Command, cards: &[usize]) -> &'a mut Command {
    let cards: Vec<_> = cards.iter().map(usize::to_string).collect();
    command
        .env("LD_LIBRARY_PATH", directory())
        .env("MANYBOOT_NVRTC", directory())
        .env("HARNESS_CARDS", cards.join(","))
}

/// NVIDIA's own NVRTC: where `MANYBOOT_NVRTC` says, or else where `scripts/run` installs it.
pub fn real_nvrtc() -> PathBuf {
    let installed = || {
        let pythons = std::fs::read_dir(Path::new(TARGET).join("venv/lib")).ok()?.flatten();
        let mut places = pythons.map(|python| python.path().join("site-packages/nvidia/cu13/lib"));
        places.find(|place| place.is_dir())
    };
    std::env::var_os("MANYBOOT_NVRTC")
        .map(PathBuf::from)
        .or_else(installed)
        .expect("this test needs NVRTC: run it with `scripts/run test`, or set MANYBOOT_NVRTC")
}

/// The file and line of each barrier that the kernels reach which `work` launches on this thread.
pub fn barriers(work: impl FnOnce()) -> Vec<String> {
    // SAFETY: the type is that of driver.cpp, whose text lasts until this thread's next call.
    let take = || unsafe {
        let take = driver().get::<extern "C" fn() -> *const c_char>("harness_take_barriers");
        let sites = CStr::from_ptr(take.expect("it is defined")());
        sites.to_string_lossy().lines().map(str::to_owned).collect::<Vec<_>>()
    };
    take();
    work();
    take()
}

/// Does `work` as if the barrier at `site`, one of [`barriers`], were not in the source. A child
/// process takes the site from `HARNESS_SKIPPED_BARRIER`.
pub fn without_barrier<R>(site: &str, work: impl FnOnce() -> R) -> R {
    // SAFETY: the type is that of driver.cpp, which copies the text.
    let skip = |site: &str| unsafe {
        let skip = driver().get::<extern "C" fn(*const c_char)>("harness_skip_barrier");
        skip.expect("it is defined")(CString::new(site).unwrap_or_default().as_ptr());
    };
    skip(site);
    let result = work();
    skip("");
    result
}

/// The kernels that this thread has launched on `card`.
pub fn launches(card: usize) -> usize {
    // SAFETY: the type is that of driver.cpp.
    let count = unsafe { driver().get::<extern "C" fn(c_int) -> usize>("harness_launches") };
    count.expect("it is defined")(card as c_int)
}
