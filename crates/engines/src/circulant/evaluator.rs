//! The server key, expanded for lookups.

use std::sync::Arc;

use manyboot_lattice::{LweBatch, Packed};
use manyboot_ring::modular::IncompleteNtt;
use manyboot_ring::simd::Isa;

use super::Params;
use super::extract::{extract, test_polynomial};
use super::gsw::{DotKeys, Gsw, Scheme};
use super::keygen::{PACKING, PARTS, SWITCHING};
use super::packing::Packing;
use super::part::Part;
use super::transform::Transform;
use crate::{Amortized, Error, Progress, Tables};

/// A server key ready for lookups. Only the automorphism keys are held transformed.
pub struct Bootstrapper {
    isa: Isa,
    packing: Packing,
    pub(super) params: Params,
    pub(super) scheme: Scheme,
    pub(super) ntt: IncompleteNtt,
    pub(super) parts: Vec<Part>,
    pub(super) keys: Vec<DotKeys>,
    pub(super) sections: Arc<Vec<Vec<u8>>>,
}

impl Bootstrapper {
    /// Prepares sections of the right lengths.
    pub fn new(params: &Params, isa: Isa, sections: Arc<Vec<Vec<u8>>>) -> Self {
        let (scheme, parts) = (params.scheme(isa), params.parts());
        let own = parts.iter().zip(sections[PARTS..].chunks_exact(2));
        let keys = own.map(|(part, sections)| part.load_keys(&scheme, sections)).collect();
        let packing = Packing::new(isa, *params);
        Self { isa, packing, params: *params, scheme, ntt: params.ntt(), parts, keys, sections }
    }

    /// The scheme of its accumulators, which also counts the operations.
    pub fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    pub(super) fn last_part(&self) -> &Part {
        &self.parts[self.parts.len() - 1]
    }

    /// For each value, a GSW ciphertext of X to the power of its phase modulo p. Such a result
    /// keeps a prime for a further product, so Q needs two more primes than the depth.
    pub fn bootstrap_to_gsw(&self, inputs: &Packed, progress: Progress) -> Result<Vec<Gsw>, Error> {
        let (params, depth) = (&self.params, self.parts.len());
        if params.primes < depth + 2 {
            let (primes, least) = (params.primes, depth + 2);
            return Err(Error::Parameters(format!(
                "too few primes: Q has {primes}, and GSW output at depth {depth} needs {least}"
            )));
        }
        let (target, keys) = (params.gadget_after(depth), &self.keys[depth - 1]);
        let transform = Transform::start(self, inputs, target.digits(), progress)?;
        transform.finish(target.digits(), |index, terms, row| {
            self.scheme.dot_gsw(inputs.body[index] as usize % params.p, terms, row, keys, target)
        })
    }

    /// A lookup short of its last key switch: for each offset and each value, a mask and a body
    /// under the accumulators' secret.
    pub(super) fn accumulate(
        &self,
        inputs: &Packed,
        tables: &[u32],
        offsets: &[usize],
        progress: Progress,
        mut each_offset: impl FnMut(Vec<Vec<u32>>),
    ) -> Result<(), Error> {
        let (t, count) = (self.params.plaintext_modulus, inputs.body.len());
        if tables.len() != t && tables.len() != t * count {
            let shape = format!("a batch takes one table of {t} entries, or one for each value");
            return Err(Error::Parameters(shape));
        }
        let (scheme, last) = (&self.scheme, self.last_part());
        let transform = Transform::start(self, inputs, offsets.len(), progress)?;
        for &offset in offsets {
            each_offset(transform.finish(1, |index, terms, row| {
                let (table, shift) = (&tables[index * t % tables.len()..][..t], inputs.body[index]);
                let start =
                    test_polynomial(scheme, table, offset, shift as usize, last.gadget.covered);
                extract(scheme, scheme.dot_constant(&start, terms, row, &self.keys[last.index]))
            })?);
        }
        Ok(())
    }

    pub(super) fn switch_back(&self, extracted: &[Vec<u32>]) -> LweBatch {
        self.params.lwe_switch().apply(self.isa, &self.sections[SWITCHING], extracted)
    }
}

impl Amortized for Bootstrapper {
    fn pack(&self, inputs: &LweBatch) -> Result<Packed, Error> {
        Ok(self.packing.pack(&self.sections[PACKING], inputs))
    }

    /// Each offset runs the last part anew: t does not divide p, so no rotation is exact.
    fn bootstrap(
        &self,
        inputs: &Packed,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>, Error> {
        let Tables::Clear(tables) = tables else {
            return Err(Error::Unsupported("encrypted tables"));
        };
        let mut results = Vec::new();
        let switch = |extracted: Vec<_>| results.push(self.switch_back(&extracted));
        self.accumulate(inputs, tables, offsets, progress, switch)?;
        Ok(results)
    }
}
