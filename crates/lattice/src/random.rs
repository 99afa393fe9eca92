//! Randomness, secret and public, from ChaCha20.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use zeroize::Zeroizing;

/// A public seed from which masks are expanded.
pub type Seed = [u8; 32];

/// Public uniform words: the ChaCha20 key stream (RFC 8439) with the seed as key and the index as
/// little-endian nonce, read as little-endian words. Stored files depend on exactly this.
pub struct MaskStream(ChaCha20);

impl MaskStream {
    /// Stream number `index` of `seed`. Each holds 256 GiB.
    pub fn new(seed: &Seed, index: u64) -> Self {
        let mut nonce = [0; 12];
        nonce[..8].copy_from_slice(&index.to_le_bytes());
        Self(ChaCha20::new(seed.into(), &nonce.into()))
    }

    /// The next words.
    pub fn fill(&mut self, words: &mut [u64]) {
        words.fill(0);
        self.0.apply_keystream(bytemuck::cast_slice_mut(words));
        words.iter_mut().for_each(|word| *word = u64::from_le(*word));
    }
}

/// The generator of secrets and noise. Its state is wiped on drop, and it cannot be cloned.
pub struct SecretRng {
    stream: MaskStream,
    buffer: Zeroizing<[u64; 64]>,
    used: usize,
}

impl SecretRng {
    /// A generator seeded by the operating system.
    pub fn from_os() -> std::io::Result<Self> {
        let mut key = Zeroizing::new([0; 32]);
        getrandom::fill(&mut *key).map_err(|error| std::io::Error::other(error.to_string()))?;
        Ok(Self::keyed(&key, 0))
    }

    /// A repeatable generator. It protects nothing: use it for tests and sample data only.
    pub fn insecure(seed: u64) -> Self {
        Self::keyed(&[0; 32], seed)
    }

    fn keyed(key: &[u8; 32], index: u64) -> Self {
        Self { stream: MaskStream::new(key, index), buffer: Zeroizing::new([0; 64]), used: 64 }
    }

    /// A family of independent generators for parallel work. Ask for each index once.
    pub fn fork(&mut self) -> impl Fn(usize) -> Self + Sync + use<> {
        let key = Zeroizing::new(self.seed());
        move |index| Self::keyed(&key, index as u64)
    }

    /// 32 uniform bytes.
    pub fn seed(&mut self) -> Seed {
        bytemuck::cast([(); 4].map(|()| self.word().to_le()))
    }

    /// A uniform word.
    pub fn word(&mut self) -> u64 {
        if self.used == self.buffer.len() {
            self.stream.fill(&mut *self.buffer);
            self.used = 0;
        }
        self.used += 1;
        self.buffer[self.used - 1]
    }

    /// A uniform integer below `bound`, by rejection, so without bias.
    pub fn below(&mut self, bound: u64) -> u64 {
        let mask = bound.checked_next_power_of_two().map_or(u64::MAX, |power| power - 1);
        loop {
            let candidate = self.word() & mask;
            if candidate < bound {
                return candidate;
            }
        }
    }

    /// Two independent standard normal samples, by the Box-Muller transform.
    pub fn normal_pair(&mut self) -> [f64; 2] {
        let mut uniform = || (self.word() as f64 + 0.5) / 2f64.powi(64);
        let radius = (-2.0 * uniform().ln()).sqrt();
        let (sin, cos) = (std::f64::consts::TAU * uniform()).sin_cos();
        [radius * cos, radius * sin]
    }
}
