//! What this machine offers: memory, randomness and vector instructions.

use manyboot_lattice::SecretRng;
use manyboot_ring::simd::Isa;

use crate::{Error, Result};

/// Refuses work that needs more `bytes` than this machine, or this container, has free.
pub fn check_memory(bytes: usize) -> Result<()> {
    // Asking the system costs more than so little work.
    if bytes < 1 << 20 {
        return Ok(());
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    let free = limit.min(system.available_memory() + system.free_swap());
    if !sysinfo::IS_SUPPORTED_SYSTEM || bytes as u64 <= free {
        return Ok(());
    }
    let (needed, free) = (bytes as f64 / 1e9, free as f64 / 1e9);
    Err(Error::Machine(format!(
        "this needs {needed:.1} GB of memory, but only {free:.1} GB is free"
    )))
}

pub(crate) fn system_rng() -> Result<SecretRng> {
    SecretRng::from_os().map_err(|error| Error::Machine(format!("no system randomness: {error}")))
}

pub(crate) fn isa() -> Result<Isa> {
    #[cfg(debug_assertions)]
    {
        static WARNING: std::sync::Once = std::sync::Once::new();
        WARNING.call_once(|| {
            eprintln!("manyboot: this is a debug build, which can be very slow; use --release")
        });
    }
    Isa::chosen().map_err(Error::machine)
}
