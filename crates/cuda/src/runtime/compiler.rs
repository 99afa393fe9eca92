//! Finding NVRTC, and compiling sources with it.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use manyboot_engines::Error;

use super::nvrtc::Nvrtc;
use super::{Resources, lock};
use crate::Result;

/// The variable that names NVRTC's library, or its directory.
const VARIABLE: &str = "MANYBOOT_NVRTC";

/// The major versions that are looked for.
const MAJORS: [i32; 2] = [13, 12];

/// The third makes constexpr functions and lambdas device code, as all code here is.
const OPTIONS: [&str; 4] =
    ["--std=c++17", "--device-int128", "--device-as-default-execution-space", "--ptxas-options=-v"];

const REMEDY: &str = "run `pip install nvidia-cuda-nvrtc-cu12`, and outside Python set \
    MANYBOOT_NVRTC to the directory of its libnvrtc.so.12, or use the device cpu";

static DIRECTORIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Has [`Gpus::open`](super::Gpus::open) look for NVRTC here before it tries the system's.
pub fn add_nvrtc_directory(directory: impl Into<PathBuf>) {
    lock(&DIRECTORIES).push(directory.into());
}

/// CUDA C++ files and the macros that specialise them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    defines: String,
    files: Vec<(&'static str, &'static str)>,
}

impl Source {
    /// Joins `files`, each a name and a text, after `kernels/device.cuh`.
    pub fn new(files: &[(&'static str, &'static str)]) -> Self {
        let first = ("device.cuh", include_str!("../../kernels/device.cuh"));
        Self { defines: String::new(), files: [&[first], files].concat() }
    }

    /// Defines a macro for all the files.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.defines += &format!("#define {name} {value}\n");
        self
    }

    fn text(&self) -> String {
        let files = self.files.iter().map(|(name, text)| format!("#line 1 \"{name}\"\n{text}\n"));
        self.defines.clone() + &files.collect::<String>()
    }
}

/// Machine code for one architecture.
pub struct Compiled {
    pub(super) image: Vec<u8>,
    /// What each kernel takes.
    pub resources: Vec<Resources>,
}

/// NVRTC, and all that it has compiled.
pub struct Compiler {
    nvrtc: Nvrtc,
    compiled: Mutex<HashMap<(Source, usize), Arc<Compiled>>>,
}

impl Compiler {
    /// Loads the library at `path`, or the newest in that directory.
    pub fn at(path: impl AsRef<Path>) -> Result<Self> {
        Self::named(path.as_ref(), MAJORS[0])
    }

    /// The first NVRTC whose code a driver for CUDA `major` can run.
    pub(super) fn find(major: i32) -> Result<Self> {
        if let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
            return Self::named(path.as_ref(), major);
        }
        // With no directory, the loader searches its own path.
        let system = ["", "/usr/local/cuda/lib64"].map(PathBuf::from);
        let directories = [&lock(&DIRECTORIES)[..], &system].concat();
        Self::first(directories.iter().flat_map(|directory| libraries(directory)), major, "")
    }

    fn named(path: &Path, major: i32) -> Result<Self> {
        let paths = if path.is_dir() { libraries(path).to_vec() } else { vec![path.to_owned()] };
        Self::first(paths, major, &format!(" at {path:?}"))
    }

    fn first(paths: impl IntoIterator<Item = PathBuf>, major: i32, place: &str) -> Result<Self> {
        let mut complaint = format!("NVRTC, the compiler of CUDA kernels, was not found{place}");
        for nvrtc in paths.into_iter().filter_map(|path| Nvrtc::load(&path).ok()) {
            let found = nvrtc.version.0;
            if (12..=major).contains(&found) {
                return Ok(Self { nvrtc, compiled: Mutex::default() });
            }
            complaint = format!("NVRTC {found} does not suit a driver for CUDA {major}");
        }
        Err(Error::Device(format!("{complaint}: {REMEDY}")))
    }

    /// The major and the minor version.
    pub fn version(&self) -> (i32, i32) {
        self.nvrtc.version
    }

    /// Compiles for sm_`arch`, unless it has before. This needs no GPU.
    pub fn compile(&self, source: &Source, arch: usize) -> Result<Arc<Compiled>> {
        let key = (source.clone(), arch);
        if let Some(compiled) = lock(&self.compiled).get(&key) {
            return Ok(compiled.clone());
        }
        let mut options = vec![format!("--gpu-architecture=sm_{arch}")];
        options.extend(OPTIONS.map(str::to_owned));
        // Code from the driver's cache would come without the assembler's report.
        options.extend((self.version() >= (12, 9)).then(|| "--no-cache".to_owned()));
        let (image, log) = self.nvrtc.compile(&source.text(), &options);
        let Some(image) = image else {
            let (major, minor) = self.version();
            return Err(Error::Device(format!(
                "NVRTC {major}.{minor} could not compile a kernel for sm_{arch}: set {VARIABLE} to \
                a release that knows this card, or use the device cpu\n{log}"
            )));
        };
        let compiled = Arc::new(Compiled { image, resources: Resources::parse(&log) });
        lock(&self.compiled).insert(key, compiled.clone());
        Ok(compiled)
    }
}

fn libraries(directory: &Path) -> [PathBuf; 2] {
    MAJORS.map(|major| directory.join(format!("libnvrtc.so.{major}")))
}
