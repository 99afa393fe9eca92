//! The kernels of a plan, specialised for its parameters.

use manyboot_engines::classic::{Params, Product};
use manyboot_lattice::{Distribution, KeySpec};

use super::arithmetic::{levels, prime};
use super::plan::Block;
use super::{Arithmetic, Plan};
use crate::{Shape, Source};

macro_rules! file {
    ($name:literal) => {
        (concat!("classic/", $name), include_str!(concat!("../../kernels/classic/", $name)))
    };
}

/// The digits that a block of the key switch stages at a time. It divides every dimension.
const TERMS: usize = 256;

/// The most threads in a block of the key switch. A longer row takes several turns.
const SWITCH_THREADS: usize = 512;

/// One kernel, ready to compile.
pub struct Program {
    /// The kernel's name in its source.
    pub name: &'static str,
    /// The source.
    pub source: Source,
    /// The shape of a launch of one block.
    pub shape: Shape,
}

impl Plan {
    /// The megakernel, the key switch, the way in from users' ciphertexts and, for a common mask,
    /// the way back.
    pub fn programs(&self) -> Vec<Program> {
        let mut programs = vec![self.rotation(), self.key_switch()];
        match self.common {
            None => {
                let shape = Shape { grid: [1, 1], block: [256, 1], shared: 512 };
                programs.push(Program { name: "round_inputs", shape, ..self.key_switch() });
            }
            Some([pack, unpack]) => {
                programs
                    .extend([self.common_mask("pack", pack), self.common_mask("unpack", unpack)]);
            }
        }
        programs
    }

    fn rotation(&self) -> Program {
        let params = &self.params;
        let modular = |prime: u64, modulus: u64, base_log| {
            let rescaling = ((u128::from(modulus) << 64) / u128::from(prime)) as u64;
            self.template(self.rotate, &[file!("exact_step.cuh"), file!("rotate.cu")])
                .define("MODULUS", format!("{modulus}ll"))
                .define("RESCALING", format!("{rescaling}ull"))
                .define("BASE_LOG", base_log)
        };
        let source = match params.product {
            Product::Torus { mask, body } => self
                .template(self.rotate, &[file!("torus_step.cuh"), file!("rotate.cu")])
                .define("MASK_BASE_LOG", mask.base_log)
                .define("MASK_LEVELS", mask.levels)
                .define("BODY_BASE_LOG", body.base_log)
                .define("BODY_LEVELS", body.levels),
            Product::Gadget { prime, base_log } => modular(prime, prime, base_log),
            Product::Raised { prime, log2_modulus } => {
                modular(prime, 1 << log2_modulus, log2_modulus)
            }
        };
        let source = source.define("LEVELS", levels(params)).define("KEY_SIGNS", params.signs());
        Program { name: "rotate", source, shape: self.rotate.shape([1, 1]) }
    }

    fn common_mask(&self, name: &'static str, block: Block) -> Program {
        let source = self
            .template(block, &[file!("common_mask.cu")])
            .define("BASE_LOG", self.params.common_gadget.base_log)
            .define("LEVELS", self.params.common_gadget.levels);
        Program { name, source, shape: block.shape([1, 1]) }
    }

    /// The arithmetic, the transform and the staged product, and then `files`.
    fn template(&self, block: Block, files: &[(&'static str, &'static str)]) -> Source {
        let (tiling, key) = (block.tile.tiling, self.params.accumulator);
        let numbers = match tiling.arithmetic {
            Arithmetic::Integers32 | Arithmetic::Integers64 => file!("montgomery.cuh"),
            Arithmetic::Doubles => file!("doubles.cuh"),
            Arithmetic::Complex => file!("complex.cuh"),
        };
        let shared = [file!("lwe.cuh"), numbers, file!("transform.cuh"), file!("stage.cuh")];
        let source = Source::new(&[&shared, files].concat())
            .define("DEGREE", key.degree)
            .define("RANK", key.rank)
            .define("BINARY", is_binary(key))
            .define("POLYS", block.polys)
            .define("BLOCKS", block.resident)
            .define("LOG_WPP", tiling.wpp.ilog2())
            .define("LOG_HELD", tiling.held().ilog2())
            .define("LOG_COLUMNS", block.tile.log_columns)
            .define("PAD_A", block.tile.padding[0])
            .define("PAD_B", block.tile.padding[1]);
        let Some(q) = prime(&self.params).filter(|_| tiling.arithmetic != Arithmetic::Complex)
        else {
            return source;
        };
        // Newton's iteration doubles the right bits, of which the prime itself has three.
        let newton = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(q.get().wrapping_mul(x)));
        source
            .define("PRIME", format!("{}ll", q.get()))
            .define("WORD_BITS", 8 * tiling.arithmetic.size())
            .define("INVERSE_OF_PRIME", format!("{}ull", (0..5).fold(q.get(), newton)))
            .define("FACTOR_OF_ONE", format!("{}ull", tiling.arithmetic.factors(q)(1)))
    }

    fn key_switch(&self) -> Program {
        let (switch, row) = (self.params.key_switch, switch_row_bytes(&self.params));
        let source = Source::new(&[file!("lwe.cuh"), file!("switch.cu")])
            .define("WORD", format!("u{}", 8 * switch.width()))
            .define("TABULATED", switch.tabulated)
            .define("GROUP", switch_group(&self.params))
            .define("TERMS", TERMS)
            .define("MAX_THREADS", SWITCH_THREADS);
        let turns = (row / 16).div_ceil(SWITCH_THREADS);
        let threads = (row / 16).div_ceil(turns).next_multiple_of(32);
        let shared = 512 + switch_group(&self.params) * (TERMS * size_of::<i32>() + row);
        Program {
            name: "key_switch",
            source,
            shape: Shape { grid: [1, 1], block: [threads, 1], shared },
        }
    }
}

pub fn is_binary(key: KeySpec) -> bool {
    key.secret == Distribution::Binary
}

/// The ciphertexts that share a block of the key switch, and each read of its key.
pub fn switch_group(params: &Params) -> usize {
    if params.key_switch.tabulated { 1 } else { 4 }
}

/// A row of the key switch's key, padded to whole loads.
pub fn switch_row_bytes(params: &Params) -> usize {
    ((params.input.rank + params.bodies) * params.key_switch.width()).next_multiple_of(16)
}
