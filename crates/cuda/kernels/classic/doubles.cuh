// Signed residues modulo a PRIME below 2^50, as exact integers in doubles, reduced lazily. This is
// the CPU's `Reducer`, which has the proof. A factor is within PRIME / 2.

typedef double Value;
typedef double Wide;

// A value is within this many primes.
constexpr i64 HEADROOM = (1ll << 52) / PRIME;

// The products that may be added to a widened value before `narrow`. Sums are exact up to 2^53.
constexpr i64 max_terms(i64) { return 2 * HEADROOM - 1; }

// Adding it rounds to an integer, which the low bits then hold.
constexpr double ROUNDER = 3ll << 51;

DEVICE Value from_integer(i64 x) { return x; }
DEVICE i64 to_integer(Value x) { return __double_as_longlong(x + ROUNDER) - 0x4338000000000000; }

DEVICE Value reduce(Value x) {
    return fma(ROUNDER - fma(x, 1.0 / PRIME, ROUNDER), double(PRIME), x);
}

// Within one prime. The second term is the exact error of the rounded product.
DEVICE Value times(Value x, Value factor) {
    double rounded = __dmul_rn(x, factor);
    return reduce(rounded) + fma(x, factor, -rounded);
}

DEVICE Wide plus_product(Wide sum, Value x, Value factor) { return sum + times(x, factor); }
DEVICE Wide widen(Value x) { return x; }
DEVICE Value narrow(Wide x) { return reduce(x); }
