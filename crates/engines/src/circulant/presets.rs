//! Named parameter sets.

use super::{Literal, Shrinking};

impl Literal {
    /// A transform of two parts, from the arguments of the command line of Paiva et al. in their
    /// order. It takes any numbers: [`Params::new`](super::Params::new) checks them.
    #[expect(clippy::too_many_arguments, reason = "these are the eight of the command line")]
    pub fn two_part(
        p: usize,
        plaintext_modulus: usize,
        slots: usize,
        level: u32,
        alpha: u32,
        primes: usize,
        switch_bits: u32,
        weight: usize,
    ) -> Self {
        // Twice the mean step, so that about one step in eight takes a second key switch.
        let terms = slots.unbounded_shr(alpha).max(1);
        let window = 2 * (p / terms).clamp(1, 512).next_power_of_two();
        let (depth, shrinking, norm) = (2, Shrinking::EachProduct, 1.0);
        Self {
            slots,
            p,
            plaintext_modulus,
            level,
            depth,
            alpha,
            primes,
            switch_bits,
            weight,
            window,
            shrinking,
            norm,
        }
    }
}

/// The secure preset, and then the rows of Table 2 of Paiva et al. for 8-bit values.
pub fn presets() -> Vec<(String, Literal)> {
    let small = |p, level| Literal::two_part(p, 256, 1024, level, 6, 3, 24, 256);
    let large = |p, level| Literal::two_part(p, 256, 2048, level, 6, 3, 27, 52);
    let presets = [
        (
            "circulant7",
            Literal { plaintext_modulus: 128, weight: 62, norm: 16.0, ..large(7937, 4) },
        ),
        ("paper-ntt-1024-12289", small(12289, 0)),
        ("paper-ntt-1024-7681", small(7681, 2)),
        ("paper-ntt-1024-7937", small(7937, 3)),
        ("paper-ntt-1024-16001", small(16001, 4)),
        ("paper-ntt-2048-7681", large(7681, 3)),
        ("paper-ntt-2048-7937", large(7937, 4)),
        ("paper-ntt-2048-12289", large(12289, 0)),
        ("paper-ntt-2048-15361", large(15361, 2)),
    ];
    presets.map(|(name, literal)| (name.to_owned(), literal)).into()
}

/// The preset of this name.
pub fn preset(name: &str) -> Option<Literal> {
    presets().into_iter().find(|(known, _)| known == name).map(|(_, literal)| literal)
}
