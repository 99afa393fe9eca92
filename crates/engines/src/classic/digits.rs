//! Exact signed digits of integers.

/// x is the sum of digit l times B^l, with digits from -B/2 to B/2.
#[derive(Clone, Copy, Debug)]
pub struct Digits {
    /// log2 of B.
    pub base_log: usize,
    /// x is within half of this.
    pub modulus: u64,
}

impl Digits {
    pub fn levels(self) -> usize {
        ((self.modulus - 1).ilog2() as usize + 1).div_ceil(self.base_log)
    }

    /// Gives digit `level`: round(x / B^l) - B round(x / B^(l + 1)), with halves rounded up. The top
    /// digit is the first term alone.
    #[inline(always)]
    pub fn at(self, level: usize) -> impl Fn(i64) -> i64 + Copy {
        let (base_log, low) = (self.base_log, level * self.base_log);
        let (high, kept) = if level + 1 < self.levels() { (low + base_log, -1) } else { (0, 0) };
        #[inline(always)]
        move |x| {
            let rounded = |shift: usize| (x + (1 << shift >> 1)) >> shift;
            rounded(low) - ((rounded(high) & kept) << base_log)
        }
    }

    /// How many values a digit takes, where the two extremes count as one.
    pub fn range(self, level: usize) -> f64 {
        let base = (self.base_log as f64).exp2();
        base.min(self.modulus as f64 / base.powi(level as i32))
    }

    /// The expected sum of the squares of a uniform integer's digits.
    pub fn energy(self) -> f64 {
        (0..self.levels()).map(|level| (self.range(level).powi(2) + 2.0) / 12.0).sum()
    }
}
