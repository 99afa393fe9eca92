//! The server key, expanded for lookups.

use std::sync::{Arc, OnceLock};

use manyboot_lattice::{Glwe, KeyRows, LweBatch, Packed};
use manyboot_ring::dispatch;
use manyboot_ring::fft::Fft;
use manyboot_ring::simd::Isa;

use super::shift::Shift;
use super::{Params, keygen, rotation, switch};
use crate::{Amortized, Error, Progress, Tables};

/// Each section of the server key, with its masks, as spectra.
pub struct Bootstrapper {
    pub params: Params,
    /// For the accumulators.
    pub fft: Fft,
    /// For packed ciphertexts.
    pub slot_fft: Fft,
    pub packing: KeyRows,
    pub switch: KeyRows,
    pub zero: Glwe,
    pub automorphisms: KeyRows,
    pub coefficients: KeyRows,
    /// The bulk of the key, which a server that only packs never expands.
    shifts: OnceLock<Vec<Shift>>,
    stored: Arc<Vec<Vec<u8>>>,
}

impl Bootstrapper {
    /// `stored` is in the order of [`keygen::sections`].
    pub fn new(params: &Params, isa: Isa, stored: Arc<Vec<Vec<u8>>>) -> Self {
        let (fft, slot_fft) =
            (Fft::new(isa, params.accumulator.degree), Fft::new(isa, params.slots()));
        let sections = keygen::sections(params);
        let rows =
            |fft, section: usize| KeyRows::expand(fft, &sections[section].1, &stored[section]);
        let mut zero = Glwe::zeroed(&params.accumulator, params.parts);
        zero.read(&params.format(), &stored[2]);
        Self {
            params: params.clone(),
            packing: rows(&slot_fft, 0),
            switch: rows(&slot_fft, 1),
            zero,
            automorphisms: rows(&fft, 3),
            coefficients: rows(&fft, 4),
            shifts: OnceLock::new(),
            stored,
            fft,
            slot_fft,
        }
    }

    pub fn shifts(&self) -> &[Shift] {
        // Not inside the cell's lock: a rayon thread that waits may take up a task that needs it too.
        self.shifts.get().unwrap_or_else(|| {
            let shifts = Shift::expand(&self.params, &self.fft, &self.stored[5]);
            self.shifts.get_or_init(|| shifts)
        })
    }
}

impl Amortized for Bootstrapper {
    fn prepare(&self) {
        self.shifts();
    }

    fn pack(&self, inputs: &LweBatch) -> Result<Packed, Error> {
        let packed = self.params.packing.pack(&self.slot_fft, &self.packing, inputs);
        let sparse = switch::switch_key(&self.params, &self.slot_fft, &self.switch, &packed);
        Ok(switch::switch_modulus(&self.params, &sparse, inputs.count()))
    }

    fn bootstrap(
        &self,
        inputs: &Packed,
        tables: Tables,
        offsets: &[usize],
        progress: Progress,
    ) -> Result<Vec<LweBatch>, Error> {
        dispatch!(self.fft.isa(), |s| rotation::bootstrap(
            s, self, inputs, tables, offsets, progress
        ))
    }
}
