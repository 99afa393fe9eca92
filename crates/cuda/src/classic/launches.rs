//! The kernels on one card, and the arguments of each.

use manyboot_engines::classic::{Params, StoredKey};

use super::Plan;
use super::keys::Keys;
use super::sources::{is_binary, switch_group};
use crate::{Argument, Buffer, Card, Kernel, Result, Shape, Stream};

/// `TORUS_BITS` of the kernels: the modulus of ciphertexts on their way to be unpacked.
const TORUS_BITS: usize = 48;

/// The memory of one lane.
pub struct Scratch {
    /// The ciphertexts that it has room for, each with r bodies.
    pub capacity: usize,
    /// Users' ciphertexts: the inputs, and later the results by offset.
    pub users: Buffer<u32>,
    /// Ciphertexts under the accumulator's secrets, by offset.
    large: Buffer<u64>,
    /// Ciphertexts modulo q under the input secrets.
    pub small: Buffer<u32>,
    tables: Buffer<u32>,
    offsets: Buffer<u32>,
}

impl Scratch {
    /// For `capacity` ciphertexts and this many `offsets`, at least 1.
    pub fn new(card: &Card, params: &Params, capacity: usize, offsets: usize) -> Result<Self> {
        let (dimension, values) = (params.accumulator.dimension(), capacity * params.bodies);
        let common_offsets = if params.bodies > 1 { offsets } else { 1 };
        Ok(Self {
            capacity,
            users: card.alloc(offsets * values * (dimension + 1))?,
            large: card.alloc(common_offsets * capacity * (dimension + params.bodies))?,
            small: card.alloc(capacity * (params.input.rank + params.bodies))?,
            tables: card.alloc(values << params.bits)?,
            offsets: card.alloc(offsets)?,
        })
    }

    /// Makes room for this many `offsets`.
    pub fn reserve(&mut self, card: &Card, params: &Params, offsets: usize) -> Result<()> {
        if offsets > self.offsets.len() {
            *self = Self::new(card, params, self.capacity, offsets)?;
        }
        Ok(())
    }
}

/// Where the megakernel leaves its results.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// For [`Resident::switch`].
    Switch,
    /// As users' ciphertexts, or for a common mask, for [`Resident::leave`].
    User,
}

/// A server key and its kernels on one card. Counts must be within the scratch's capacity.
pub struct Resident {
    params: Params,
    keys: Keys,
    /// In the order of [`Plan::programs`].
    kernels: Vec<(Kernel, Shape)>,
}

impl Resident {
    pub fn new(plan: &Plan, stored: StoredKey, stream: &mut Stream) -> Result<Self> {
        let mut kernels = Vec::new();
        for program in plan.programs() {
            let kernel = stream.card().load(&program.source)?.kernel(program.name)?;
            kernels.push((kernel, program.shape));
        }
        Ok(Self { params: plan.params.clone(), keys: Keys::upload(plan, stored, stream)?, kernels })
    }

    /// Blind rotation of `count` ciphertexts in `small`.
    pub fn rotate(
        &self,
        stream: &mut Stream,
        scratch: &Scratch,
        count: usize,
        tables: &[u32],
        offsets: &[u32],
        destination: Destination,
    ) -> Result<()> {
        let (params, key, switch) = (&self.params, &self.keys.rotation, self.params.key_switch);
        stream.upload(tables, &scratch.tables, 0)?;
        stream.upload(offsets, &scratch.offsets, 0)?;
        let (results, rounding) = match (destination, params.bodies) {
            (Destination::Switch, _) => {
                (scratch.large.at(0), [switch.log2_modulus, switch.precision, 0])
            }
            (Destination::User, 1) => (scratch.users.at(0), [32, 32, params.parts]),
            (Destination::User, _) => (scratch.large.at(0), [TORUS_BITS, TORUS_BITS, 0]),
        };
        let arguments = [
            vec![key.stages.at(0), key.twiddles.at(0)],
            with(scratch.small.at(0), &[params.input.rank, params.log2_modulus]),
            with(scratch.tables.at(0), &[tables.len() >> params.bits, params.bits]),
            with(scratch.offsets.at(0), &[offsets.len()]),
            with(results, &rounding),
        ];
        self.launch(stream, 0, [count, 1], &arguments)
    }

    /// The key switch of `count` ciphertexts, from `large` to `small`.
    pub fn switch(&self, stream: &mut Stream, scratch: &Scratch, count: usize) -> Result<()> {
        let (params, switch) = (&self.params, self.params.key_switch);
        let shape = [count, params.accumulator.dimension(), params.bodies];
        let digits = [switch.log2_modulus, switch.precision, switch.base_log];
        let to = [params.input.rank, params.log2_modulus, is_binary(params.input).into()];
        let arguments = [
            with(self.keys.switch.at(0), &[switch.row_count()]),
            with(scratch.large.at(0), &[shape, digits].concat()),
            with(scratch.small.at(0), &to),
        ];
        self.launch(stream, 1, [count.div_ceil(switch_group(params)), 1], &arguments)
    }

    /// From this many `values` in `users` to `large`, ready for the key switch.
    pub fn enter(&self, stream: &mut Stream, scratch: &Scratch, values: usize) -> Result<()> {
        let (params, key, switch) = (&self.params, self.params.accumulator, self.params.key_switch);
        let results = with(scratch.large.at(0), &[switch.log2_modulus, switch.precision]);
        let arguments = match &self.keys.common {
            None => {
                let binary = is_binary(key).into();
                let shape =
                    [key.dimension(), key.degree, params.parts, params.log2_modulus, binary];
                vec![with(scratch.users.at(0), &shape), results]
            }
            Some([pack, _]) => vec![
                vec![pack.stages.at(0), pack.twiddles.at(0)],
                with(scratch.users.at(0), &[values, params.parts, params.log2_modulus]),
                results,
            ],
        };
        self.launch(stream, 2, [values.div_ceil(params.bodies), 1], &arguments)
    }

    /// From a common mask in `large` to `users`. With one body, the results are there already.
    pub fn leave(
        &self,
        stream: &mut Stream,
        scratch: &Scratch,
        values: usize,
        offsets: usize,
    ) -> Result<()> {
        let Some([_, unpack]) = &self.keys.common else { return Ok(()) };
        let arguments = [
            vec![unpack.stages.at(0), unpack.twiddles.at(0)],
            with(scratch.large.at(0), &[self.params.bodies]),
            with(scratch.users.at(0), &[self.params.parts]),
        ];
        self.launch(stream, 3, [values, offsets], &arguments)
    }

    fn launch(
        &self,
        stream: &mut Stream,
        program: usize,
        grid: [usize; 2],
        arguments: &[Vec<Argument>],
    ) -> Result<()> {
        let (kernel, shape) = &self.kernels[program];
        // SAFETY: each caller above lists its kernel's parameters in order. The keys, the scratch
        // and the shape were sized from the parameters that the kernel was compiled for, and no
        // index depends on a key's or a ciphertext's words without being wrapped into range.
        unsafe { stream.launch(kernel, Shape { grid, ..*shape }, &arguments.concat()) }
    }
}

/// A pointer, and the numbers that describe what it points to.
fn with(pointer: Argument, numbers: &[usize]) -> Vec<Argument> {
    std::iter::once(pointer).chain(numbers.iter().map(|&number| number.into())).collect()
}
