//! The secrets, and the sections of the server key.

use manyboot_lattice::{GlweSecret, SecretRng};
use manyboot_ring::simd::Isa;
use zeroize::Zeroizing;

use super::Params;
use super::gsw::{DotKeys, Message, Scheme, Secret};
use super::packing::Packing;
use super::part::Part;
use super::switch::LweSwitch;
use crate::Secrets;

/// The places of the sections. Each part of the transform then has two.
pub(super) const PACKING: usize = 0;
pub(super) const BOOTSTRAP: usize = 1;
pub(super) const SWITCHING: usize = 2;
pub(super) const PARTS: usize = 3;

const NAMES: [&str; 9] = [
    "packing",
    "bootstrap",
    "switching",
    "automorphisms-1",
    "minus-secret-1",
    "automorphisms-2",
    "minus-secret-2",
    "automorphisms-3",
    "minus-secret-3",
];

impl Params {
    pub(super) fn lwe_switch(&self) -> LweSwitch {
        LweSwitch { from: self.p, to: self.user_key(), bits: self.switch_bits }
    }

    pub(super) fn scheme(&self, isa: Isa) -> Scheme {
        Scheme::new(isa, self.field(), self.primes)
    }
}

/// The name and the length of each section.
pub fn sections(params: &Params) -> Vec<(&'static str, usize)> {
    let (p, parts) = (params.p, params.parts());
    let bootstrap = parts[0].stored(p, params.slots);
    let fixed = [Packing::key_len(params), bootstrap.bytes(), params.lwe_switch().key_len()];
    let own = parts.iter().flat_map(|part| [part.automorphisms(p), part.stored(p, 1)]);
    NAMES.into_iter().zip(fixed.into_iter().chain(own.map(|list| list.bytes()))).collect()
}

/// The secrets that decrypt, the accumulators' secret, and the [`sections`].
pub fn generate(params: &Params, isa: Isa, rng: &mut SecretRng) -> (Secrets, Secret, Vec<Vec<u8>>) {
    let scheme = params.scheme(isa);
    let user = GlweSecret::sample(&params.user_key(), rng);
    let packed = GlweSecret::sample(&params.packed_key(), rng);
    let secret = Secret::sample(&scheme, params.primes, rng);
    // The bootstrapping key holds minus the packed key, transformed.
    let negated = packed.coefficients().iter().map(|&z| params.field().reduce(-i64::from(z)));
    let mut exponents = Zeroizing::new(Vec::from_iter(negated));
    params.ntt().forward(&mut exponents);
    let (parts, power) = (params.parts(), |i: usize| Message::Power(exponents[i] as usize));
    let mut sections = vec![
        Packing::new(isa, *params).generate(&user, &packed, rng),
        parts[0].stored(params.p, params.slots).write(&scheme, &secret, power, rng),
        params.lwe_switch().generate(&secret, &user, rng),
    ];
    sections.extend(parts.iter().flat_map(|part| part.generate_keys(&scheme, &secret, rng)));
    (Secrets { user, packed }, secret, sections)
}

impl Part {
    /// Its two sections.
    pub fn generate_keys(
        &self,
        scheme: &Scheme,
        secret: &Secret,
        rng: &mut SecretRng,
    ) -> [Vec<u8>; 2] {
        let p = scheme.ring().degree();
        let units: Vec<_> = self.steps.keyed(p).map(|step| scheme.unit_of(step)).collect();
        [
            self.automorphisms(p).write(scheme, secret, |i| Message::Automorphism(units[i]), rng),
            self.stored(p, 1).write(scheme, secret, |_| Message::MinusSecret, rng),
        ]
    }

    /// Transforms its two sections.
    pub fn load_keys(&self, scheme: &Scheme, sections: &[Vec<u8>]) -> DotKeys {
        let p = scheme.ring().degree();
        DotKeys {
            steps: self.steps,
            automorphisms: self.automorphisms(p).load(scheme, &sections[0]),
            minus_secret: self.stored(p, 1).load(scheme, &sections[1]),
        }
    }
}
