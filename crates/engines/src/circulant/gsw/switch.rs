//! Key switching and automorphisms, of circulant-LWE and of GSW ciphertexts.
//!
//! The keys of a GSW operation must cover all the primes of its operand.

use std::mem::swap;
use std::sync::atomic::Ordering::Relaxed;

use super::{Clwe, Gsw, Prepared, Scheme};

impl Scheme {
    /// Moves `ciphertext` from a secret z to the secret of `key`, a [`Message::Switch`] of z.
    ///
    /// [`Message::Switch`]: super::Message::Switch
    pub fn switch_key(&self, ciphertext: &mut Clwe, key: Prepared) {
        self.switches.fetch_add(1, Relaxed);
        self.with_workspace(|workspace| {
            self.gadget_product(&[&ciphertext.mask], key, workspace);
            self.ring.add(&mut workspace.spare.body, &ciphertext.body);
            swap(ciphertext, &mut workspace.spare);
        });
    }

    /// Turns a ciphertext of m(X) into one of m(X^`unit`) under the same secret.
    pub fn automorphism(&self, ciphertext: &mut Clwe, unit: usize, key: Prepared) {
        self.with_workspace(|workspace| {
            self.permute(&ciphertext.mask, unit, &mut workspace.spare.mask);
            self.permute(&ciphertext.body, unit, &mut workspace.spare.body);
            swap(ciphertext, &mut workspace.spare);
        });
        self.switch_key(ciphertext, key);
    }

    /// GSW key switching in two layers: the message rows are switched, and the others are rebuilt
    /// from the results by a product with `minus_secret`, a [`Message::MinusSecret`].
    ///
    /// [`Message::MinusSecret`]: super::Message::MinusSecret
    pub fn switch_gsw(&self, gsw: &mut Gsw, key: Prepared, minus_secret: Prepared) {
        gsw.rows.drain(..gsw.gadget.digits());
        gsw.rows.iter_mut().for_each(|row| self.switch_key(row, key));
        self.complete(gsw, minus_secret);
    }

    /// GSW key switching in parallel: the other rows are rebuilt from the old message rows by a
    /// product with `cross`, a [`Message::Cross`]. The noise of `key` is then never multiplied by
    /// the secret.
    ///
    /// [`Message::Cross`]: super::Message::Cross
    pub fn switch_gsw_in_parallel(&self, gsw: &mut Gsw, key: Prepared, cross: Prepared) {
        let digits = gsw.gadget.digits();
        gsw.rows.drain(..digits);
        self.complete(gsw, cross);
        gsw.rows[digits..].iter_mut().for_each(|row| self.switch_key(row, key));
    }

    /// Turns a GSW ciphertext of m(X) into one of m(X^`unit`), by the key switch in two layers.
    pub fn gsw_automorphism(
        &self,
        gsw: &mut Gsw,
        unit: usize,
        key: Prepared,
        minus_secret: Prepared,
    ) {
        gsw.rows.drain(..gsw.gadget.digits());
        gsw.rows.iter_mut().for_each(|row| self.automorphism(row, unit, key));
        self.complete(gsw, minus_secret);
    }

    /// Puts before the message rows, which are all that `gsw` has, their products by `factor`.
    pub(super) fn complete(&self, gsw: &mut Gsw, factor: Prepared) {
        let message_rows = gsw.rows.clone();
        self.gsw_product(gsw, factor);
        gsw.rows.extend(message_rows);
    }
}
