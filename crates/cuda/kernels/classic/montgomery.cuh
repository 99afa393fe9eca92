// Signed residues modulo PRIME in words of WORD_BITS, reduced lazily. A factor, such as a twiddle
// or a key, carries a 2^WORD_BITS that each product divides out.
//
// A value is within HEADROOM primes. `narrow` gives one within one prime, from a widened value plus
// up to `max_terms(bound)` products of values within `bound` primes.

#if WORD_BITS == 32

// A factor is within PRIME / 2.
typedef i32 Value;
typedef i64 Wide;

constexpr i64 HEADROOM = (1ll << 31) / PRIME;
constexpr i64 max_terms(i64 bound) { return (2 * HEADROOM - 1) / bound; }

DEVICE Wide plus_product(Wide sum, Value x, Value factor) { return sum + Wide(x) * factor; }
DEVICE Value narrow(Wide x) {
    return Value(x >> 32) - __mulhi(u32(x) * u32(INVERSE_OF_PRIME), PRIME);
}

#else

// A factor is from 0 to PRIME. Signed products of this width would take twice the instructions, so
// the other operand is lifted by HEADROOM primes.
typedef i64 Value;
typedef unsigned __int128 Wide;

constexpr i64 HEADROOM = PRIME < 1ll << 56 ? (1ll << 58) / PRIME : 4;
constexpr i64 max_terms(i64) { return (1ull << 63) / (HEADROOM * PRIME) - 1; }

DEVICE Wide plus_product(Wide sum, Value x, Value factor) {
    return sum + Wide(u64(x + HEADROOM * PRIME)) * u64(factor);
}
DEVICE Value narrow(Wide x) { return u64(x >> 64) - __umul64hi(u64(x) * INVERSE_OF_PRIME, PRIME); }

#endif

DEVICE Value from_integer(i64 x) { return x; }
DEVICE i64 to_integer(Value x) { return x; }

DEVICE Wide widen(Value x) { return plus_product(Wide(), x, Value(FACTOR_OF_ONE)); }
DEVICE Value times(Value x, Value factor) { return narrow(plus_product(Wide(), x, factor)); }
DEVICE Value reduce(Value x) { return narrow(widen(x)); }
