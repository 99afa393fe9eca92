//! External and GSW products.

use std::mem::swap;
use std::sync::atomic::Ordering::Relaxed;

use manyboot_ring::modular::RnsPoly;

use super::{Clwe, Gsw, Prepared, Scheme, Workspace};

impl Scheme {
    /// Multiplies the phase of `ciphertext` by the message of `factor`.
    pub fn external_product(&self, ciphertext: &mut Clwe, factor: Prepared) {
        self.products.fetch_add(1, Relaxed);
        if factor.correction.iter().any(|&residue| residue != 1) {
            for poly in [&mut ciphertext.mask, &mut ciphertext.body] {
                *poly = self.ring.scaled(poly, factor.correction);
            }
        }
        self.with_workspace(|workspace| {
            self.gadget_product(&[&ciphertext.mask, &ciphertext.body], factor, workspace);
            swap(ciphertext, &mut workspace.spare);
        });
    }

    /// Multiplies the message of `gsw` by that of `factor`, which covers all its primes.
    pub fn gsw_product(&self, gsw: &mut Gsw, factor: Prepared) {
        gsw.rows.iter_mut().for_each(|row| self.external_product(row, factor));
    }

    /// Leaves in `workspace.spare` the digits of `polys` times the rows of `key`.
    pub(super) fn gadget_product(
        &self,
        polys: &[&RnsPoly],
        key: Prepared,
        workspace: &mut Workspace,
    ) {
        let (gadget, Workspace { scratch, spare }) = (key.gadget, workspace);
        assert!(polys.iter().all(|poly| poly.primes() == gadget.covered), "the moduli differ");
        let digits = || polys.iter().flat_map(|&poly| (0..gadget.digits()).map(move |i| (poly, i)));
        // A digit of one prime is small enough to be its own residue modulo the others.
        let wide = digits().filter(|_| gadget.width > 1);
        let extended: Vec<_> =
            wide.map(|(poly, i)| self.ring.extend(poly, gadget.digit(i), gadget.primes)).collect();
        spare.mask.set_primes(gadget.primes);
        spare.body.set_primes(gadget.primes);
        for (prime, matrix) in key.data.chunks_exact(key.data.len() / gadget.primes).enumerate() {
            let inputs: Vec<_> = match gadget.width {
                1 => digits().map(|(poly, i)| poly.padded(i)).collect(),
                _ => extended.iter().map(|digit| digit.padded(prime)).collect(),
            };
            let outputs = &mut [&mut spare.mask, &mut spare.body];
            self.ring.multiply(prime, &inputs, matrix, outputs, scratch);
        }
        self.rescale(spare, gadget.covered);
    }
}
