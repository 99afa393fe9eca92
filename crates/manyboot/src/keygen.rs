//! Making keys, and telling them apart.

use manyboot_engines::Engine;
use manyboot_lattice::{GlweSecret, SecretRng};

use serde::{Deserialize, Serialize};

use crate::machine::{check_memory, isa, system_rng};
use crate::preset::{check_strength, engine};
use crate::{ClientKey, Error, Preset, Result, ServerKey};

/// Makes a pair of keys from the operating system's randomness.
///
/// A weak preset is refused, unless [`Preset::allow_weak`] was called.
pub fn keygen(preset: &Preset) -> Result<(ClientKey, ServerKey)> {
    let (owner, mut rng) = start(preset)?;
    let (secrets, mut sections) = engine(preset).generate(isa()?, &mut rng);
    sections.extend(sections_for(&preset.engines()[1..], &secrets.user, &mut rng)?);
    Ok((ClientKey { owner: owner.clone(), secrets }, ServerKey::new(owner, sections)))
}

/// Makes a server key for a secret that another library holds.
pub fn server_key_for(preset: &Preset, user: &GlweSecret) -> Result<ServerKey> {
    let (owner, mut rng) = start(preset)?;
    Ok(ServerKey::new(owner, sections_for(preset.engines(), user, &mut rng)?))
}

fn sections_for(
    engines: &[Box<dyn Engine>],
    user: &GlweSecret,
    rng: &mut SecretRng,
) -> Result<Vec<Vec<u8>>> {
    let mut sections = Vec::new();
    for engine in engines {
        sections.extend(engine.generate_for(isa()?, user, rng).map_err(Error::engine)?);
    }
    Ok(sections)
}

fn start(preset: &Preset) -> Result<(Owner, SecretRng)> {
    check_strength(preset)?;
    check_memory(preset.server_key_bytes())?;
    let (mut rng, mut id) = (system_rng()?, KeyId([0; 16]));
    id.0.copy_from_slice(&rng.seed()[..size_of::<KeyId>()]);
    Ok((Owner { preset: preset.clone(), id }, rng))
}

/// A random public name that a pair of keys, and all that is encrypted under it, share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KeyId(#[serde(with = "hex")] [u8; 16]);

impl std::fmt::Display for KeyId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// The pair of keys that an object belongs to.
#[derive(Clone, Debug)]
pub(crate) struct Owner {
    pub preset: Preset,
    pub id: KeyId,
}

impl Owner {
    /// Refuses `what` unless it has this owner too.
    pub fn check(&self, what: &str, other: &Self) -> Result<()> {
        if self.id == other.id && self.preset.definition() == other.preset.definition() {
            return Ok(());
        }
        Err(Error::KeyMismatch(format!(
            "key mismatch: {what} belongs to the key {} ({}), not to {} ({})",
            other.id,
            other.preset.name(),
            self.id,
            self.preset.name()
        )))
    }
}
