//! TFHE-rs's side, with its Gaussian parameters for 2^-128, which are faster than the TUniform ones.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use manyboot_lattice::SecretRng;
use tfhe::core_crypto::prelude::{FourierLweBootstrapKey, LweKeyswitchKey};
use tfhe::shortint::atomic_pattern::{AtomicPatternServerKey, StandardAtomicPatternServerKey};
use tfhe::shortint::ciphertext::MaxDegree;
use tfhe::shortint::parameters::{ClassicPBSParameters, PBSOrder, v1_8};
use tfhe::shortint::server_key::{ModulusSwitchConfiguration, ShortintBootstrappingKey};
use tfhe::shortint::{ClientKey, ServerKey};

use crate::timed;

pub struct Theirs {
    parameters: ClassicPBSParameters,
    /// None at 8 bits, where real keys take too long to make: results are then not checked.
    pub client: Option<ClientKey>,
    server: ServerKey,
}

impl Theirs {
    pub fn new(bits: u32) -> Result<Self> {
        let parameters = match bits {
            2 => v1_8::V1_8_PARAM_MESSAGE_1_CARRY_1_KS_PBS_GAUSSIAN_2M128,
            4 => v1_8::V1_8_PARAM_MESSAGE_2_CARRY_2_KS_PBS_GAUSSIAN_2M128,
            6 => v1_8::V1_8_PARAM_MESSAGE_3_CARRY_3_KS_PBS_GAUSSIAN_2M128,
            8 => v1_8::V1_8_PARAM_MESSAGE_4_CARRY_4_KS_PBS_GAUSSIAN_2M128,
            _ => bail!("TFHE-rs is compared at 2, 4, 6 and 8 bits"),
        };
        let client = (bits < 8).then(|| ClientKey::new(parameters));
        let server = client
            .as_ref()
            .map_or_else(|| random_key(parameters), |client| Ok(ServerKey::new(client)))?;
        Ok(Self { parameters, client, server })
    }

    /// Looks up random values, one after another, for about `duration`.
    pub fn ms_per_value(&self, table: &[u64], duration: Duration) -> Result<f64> {
        let lookup_table = self.server.generate_lookup_table(|v| table[v as usize]);
        let (mut rng, mut total, mut count) = (SecretRng::from_os()?, Duration::ZERO, 0);
        while total < duration {
            let value = rng.below(table.len() as u64);
            let mut input = self.server.create_trivial(0);
            match &self.client {
                Some(client) => input = client.unchecked_encrypt(value),
                None => {
                    input.ct.as_mut().fill_with(|| rng.word());
                    input.set_noise_level_to_nominal();
                }
            }
            let (result, took) =
                timed(|| black_box(self.server.apply_lookup_table(&input, &lookup_table)));
            let right = |client: &ClientKey| {
                client.decrypt_message_and_carry(&result) == table[value as usize]
            };
            ensure!(self.client.as_ref().is_none_or(right), "TFHE-rs was wrong");
            (total, count) = (total + took, count + 1);
        }
        Ok(1e3 * total.as_secs_f64() / f64::from(count))
    }

    /// The bodies of its bootstrapping and key-switching keys: a compressed server key.
    pub fn seeded_key_bytes(&self) -> usize {
        let p = self.parameters;
        let (rank, degree) = (p.glwe_dimension.0, p.polynomial_size.0);
        8 * degree * (p.lwe_dimension.0 * (rank + 1) * p.pbs_level.0 + rank * p.ks_level.0)
    }
}

/// A server key of the right shape that holds random numbers. It takes as long as a real one.
fn random_key(p: ClassicPBSParameters) -> Result<ServerKey> {
    let (mut rng, big) =
        (SecretRng::from_os()?, p.glwe_dimension.to_equivalent_lwe_dimension(p.polynomial_size));
    let words: Vec<u64> = (0..1 << 16).map(|_| rng.word()).collect();
    let mut switch = LweKeyswitchKey::new(
        0,
        p.ks_base_log,
        p.ks_level,
        big,
        p.lwe_dimension,
        p.ciphertext_modulus,
    );
    switch.as_mut().iter_mut().zip(words.iter().cycle()).for_each(|(x, &word)| *x = word);
    let mut bsk = FourierLweBootstrapKey::new(
        p.lwe_dimension,
        p.glwe_dimension.to_glwe_size(),
        p.polynomial_size,
        p.pbs_base_log,
        p.pbs_level,
    );
    for (x, &word) in bsk.as_mut_view().data().iter_mut().zip(words.iter().cycle()) {
        (x.re, x.im) = (f64::from(word as i32) / 4e9, f64::from((word >> 32) as i32) / 4e9);
    }
    let modulus_switch_noise_reduction_key = ModulusSwitchConfiguration::CenteredMeanNoiseReduction;
    let bootstrap = ShortintBootstrappingKey::Classic { bsk, modulus_switch_noise_reduction_key };
    let pattern = StandardAtomicPatternServerKey::from_raw_parts(
        switch,
        bootstrap,
        PBSOrder::KeyswitchBootstrap,
    );
    let max_degree = MaxDegree::from_msg_carry_modulus(p.message_modulus, p.carry_modulus);
    Ok(ServerKey::from_raw_parts(
        AtomicPatternServerKey::Standard(pattern),
        p.message_modulus,
        p.carry_modulus,
        max_degree,
        p.max_noise_level,
    ))
}
