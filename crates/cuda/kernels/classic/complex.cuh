// Real polynomials modulo X^N + 1 as complex ones modulo X^(N/2) - i. A value holds coefficients j
// and j + N/2, so the transform that is an NTT for residues is an FFT for these.

struct __align__(16) Value {
    double re, im;
};
typedef Value Wide;

// Nothing overflows, so nothing is reduced.
constexpr i64 HEADROOM = 1 << 30;
constexpr i64 max_terms(i64) { return HEADROOM; }
DEVICE Value reduce(Value x) { return x; }
DEVICE Wide widen(Value x) { return x; }
DEVICE Value narrow(Wide x) { return x; }

DEVICE Value operator+(Value x, Value y) { return {x.re + y.re, x.im + y.im}; }
DEVICE Value operator-(Value x, Value y) { return {x.re - y.re, x.im - y.im}; }

DEVICE Value times(Value x, Value w) {
    return {fma(x.re, w.re, -x.im * w.im), fma(x.re, w.im, x.im * w.re)};
}

DEVICE Wide plus_product(Wide sum, Value x, Value w) {
    return {fma(x.re, w.re, fma(-x.im, w.im, sum.re)), fma(x.re, w.im, fma(x.im, w.re, sum.im))};
}

// Points of the torus become integers modulo 2^TORUS_BITS.
constexpr int TORUS_BITS = 48;

// The integer nearest to x times `scale`.
DEVICE double nearest(double x, double scale = 1) {
    constexpr double ROUNDER = 3ll << 51;
    return fma(x, scale, ROUNDER) - ROUNDER;
}

// Each part modulo 1, from -1/2 to 1/2.
DEVICE Value fraction(Value x) { return {x.re - nearest(x.re), x.im - nearest(x.im)}; }

// Digit `level` of two points from -1/2 to 1/2. Level 0 is the highest.
DEVICE Value torus_digit(Value x, int base_log, int level) {
    double base = 1 << base_log, above = __longlong_as_double(i64(1023 + base_log * level) << 52);
    Value digit = {nearest(x.re, above * base), nearest(x.im, above * base)};
    if (level == 0) return digit;
    return {fma(-base, nearest(x.re, above), digit.re), fma(-base, nearest(x.im, above), digit.im)};
}

// One of the two points, as an integer modulo 2^TORUS_BITS. It is odd or zero, as on the CPU, so
// that a later rounding meets no tie and takes opposite points to opposite words.
DEVICE i64 torus_integer(Value x, bool upper) {
    i64 whole = (upper ? x.im : x.re) * double(1ll << TORUS_BITS);
    return whole > 0 ? whole | 1 : whole < 0 ? -(-whole | 1) : 0;
}
