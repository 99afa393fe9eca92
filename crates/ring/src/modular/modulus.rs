//! Scalar arithmetic modulo a prime.

/// A prime below 2^62. Residues are `u64`s in `0..q`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modulus(u64);

impl Modulus {
    /// `None` unless `q` is a prime below 2^62.
    pub fn new(q: u64) -> Option<Self> {
        // Miller-Rabin with the first twelve primes as bases is exact for 64-bit integers.
        const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
        let modulus = Self(q);
        let passes = |base: u64| {
            let twos = (q - 1).trailing_zeros();
            let first = modulus.pow(base % q, (q - 1) >> twos);
            let squares = std::iter::successors(Some(first), |&x| Some(modulus.mul(x, x)));
            first == 1 || squares.take(twos as usize).any(|x| x == q - 1)
        };
        let in_range = (2..1 << 62).contains(&q);
        (in_range && (BASES.contains(&q) || BASES.into_iter().all(passes))).then_some(modulus)
    }

    /// The prime itself.
    pub fn get(self) -> u64 {
        self.0
    }

    /// a + b.
    pub fn add(self, a: u64, b: u64) -> u64 {
        (a + b) % self.0
    }

    /// a - b.
    pub fn sub(self, a: u64, b: u64) -> u64 {
        (a + self.0 - b) % self.0
    }

    /// a b, for any two words.
    pub fn mul(self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.0)) as u64
    }

    /// a to the power `exponent`.
    pub fn pow(self, a: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(1, |x, bit| {
            let square = self.mul(x, x);
            if exponent >> bit & 1 == 1 { self.mul(square, a) } else { square }
        })
    }

    /// 1, a, a^2, ... without end.
    pub fn powers(self, a: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(1), move |&x| Some(self.mul(x, a)))
    }

    /// 1 / a, for an `a` that is no multiple of q.
    pub fn inverse(self, a: u64) -> u64 {
        self.pow(a, self.0 - 2)
    }

    /// The residue of a signed integer.
    pub fn reduce(self, x: i64) -> u64 {
        x.rem_euclid(self.0 as i64) as u64
    }

    /// The representative of least magnitude.
    pub fn centre(self, a: u64) -> i64 {
        a as i64 - i64::from(a > self.0 / 2) * self.0 as i64
    }

    /// An element of exactly this order, or `None` unless `order` divides q - 1.
    ///
    /// The choice is part of the key format. It takes the square root of `order` in time, or
    /// less when its factors are small.
    pub fn root_of_unity(self, order: u64) -> Option<u64> {
        if !(self.0 - 1).is_multiple_of(order) {
            return None;
        }
        let factors = prime_factors(order);
        (1..self.0)
            .map(|x| self.pow(x, (self.0 - 1) / order))
            .find(|&root| factors.iter().all(|factor| self.pow(root, order / factor) != 1))
    }

    /// The twiddle tree of the NTT of `2 * count` points, for a `root` of that order.
    ///
    /// Entry k is root^bitreverse(k). Node k of the tree is a modulus X^2m - w_k^2, and its
    /// children 2k and 2k + 1 are X^m - w_k and X^m + w_k. Node 1 is X^m + 1.
    pub fn twiddle_tree(self, root: u64, count: usize) -> Vec<u64> {
        let powers: Vec<u64> = self.powers(root).take(count).collect();
        let shift = usize::BITS - count.ilog2();
        (0..count).map(|k| powers[k.reverse_bits().unbounded_shr(shift)]).collect()
    }
}

fn prime_factors(mut n: u64) -> Vec<u64> {
    let mut factors = Vec::new();
    let mut factor = 2;
    while factor * factor <= n {
        if n.is_multiple_of(factor) {
            factors.push(factor);
            while n.is_multiple_of(factor) {
                n /= factor;
            }
        }
        factor += 1;
    }
    factors.extend((n > 1).then_some(n));
    factors
}
