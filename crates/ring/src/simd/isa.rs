//! The instruction sets, and the choice among them at run time.

use pulp::Scalar128b;

use super::Lanes;

/// The environment variable that forces a path, such as `portable`.
pub const SETTING: &str = "MANYBOOT_SIMD";

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// Two lanes of plain Rust, with no fused multiply-add.
    Portable(Scalar128b),
    /// AVX2 with FMA.
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    /// AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    /// NEON.
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

/// [`SETTING`] names a path that this processor lacks.
#[derive(Debug, thiserror::Error)]
#[error("{SETTING} is {asked:?}, but this processor offers only: {offered}")]
pub struct UnknownIsa {
    asked: String,
    offered: String,
}

impl Isa {
    /// Every path that runs here, the fastest first.
    pub fn available() -> Vec<Self> {
        let mut found = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            found.extend(pulp::x86::V4::try_new().map(Self::Avx512));
            found.extend(pulp::x86::V3::try_new().map(Self::Avx2));
        }
        #[cfg(target_arch = "aarch64")]
        found.extend(pulp::aarch64::Neon::try_new().map(Self::Neon));
        found.push(Self::Portable(Scalar128b));
        found
    }

    /// The path that [`SETTING`] names, or else the fastest.
    pub fn chosen() -> Result<Self, UnknownIsa> {
        let asked = std::env::var_os(SETTING).unwrap_or_default();
        let available = Self::available();
        let wanted = |isa: &&Self| asked.is_empty() || asked.eq_ignore_ascii_case(isa.name());
        available.iter().find(wanted).copied().ok_or_else(|| UnknownIsa {
            asked: asked.to_string_lossy().into_owned(),
            offered: available.iter().map(|isa| isa.name()).collect::<Vec<_>>().join(", "),
        })
    }

    /// The name that [`SETTING`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }

    /// Doubles in a vector.
    pub fn lanes(self) -> usize {
        crate::dispatch!(self, |simd| simd.lanes())
    }
}
