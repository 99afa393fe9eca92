// A step of the blind rotation over the torus: c += C (X^a c - c), and for a ternary secret the
// same with C' and X^-a. A polynomial with fewer than LEVELS digits meets rows of zeros in the key.

constexpr u64 ODD_PART = 1;
constexpr u32 TWOS = TORUS_BITS;

typedef Value Coefficient;

// `point(j)` is coefficient j on the 32-bit torus.
template <class Point>
DEVICE Coefficient initial(u32 position, Point point) {
    return {i32(point(position)) / 0x1p32, i32(point(position + POINTS)) / 0x1p32};
}

DEVICE Value to_tile(Coefficient x) { return x; }
DEVICE i64 from_tile(u32 poly, u32 j) {
    return torus_integer(tile_of(poly)[padded(j % POINTS)], j >= POINTS);
}

DEVICE void cmux(Coefficient (&accumulator)[HELD], u32 exponent, const Value* key) {
    Value difference[HELD], sums[1][HELD] = {};
    store<COEFFICIENTS>(accumulator);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        // X^POINTS is the imaginary unit.
        u32 from = position_of<COEFFICIENTS>(i) - exponent;
        Value x = tile_of(own_poly())[padded(from % POINTS)];
        if (from & POINTS) x = {x.im, -x.re};
        if (from & 2 * POINTS) x = {-x.re, -x.im};
        difference[i] = fraction(x - accumulator[i]);
    }
    __syncthreads();
    bool mask = own_poly() < RANK;
    int base_log = mask ? MASK_BASE_LOG : BODY_BASE_LOG,
        top = (mask ? MASK_LEVELS : BODY_LEVELS) - 1;
#pragma unroll 1
    for (int level = 0; level < LEVELS; level++) {
        Value digits[HELD];
#pragma unroll
        for (int i = 0; i < HELD; i++)
            digits[i] = torus_digit(difference[i], base_log, min(level, top));
        add_stage<LEVELS == 1>(digits, key + level * STAGE_LEN, sums, [](int) {});
    }
    inverse(sums[0]);
#pragma unroll
    for (int i = 0; i < HELD; i++) accumulator[i] = fraction(accumulator[i] + fraction(sums[0][i]));
}

// Values of the key for one coefficient of the input secret.
constexpr u64 STEP_LEN = KEY_SIGNS * LEVELS * STAGE_LEN;

DEVICE void step(Coefficient (&accumulator)[HELD], u32 a, const Value* key, const Value*) {
#pragma unroll 1
    for (int sign = 0; sign < KEY_SIGNS; sign++)
        cmux(accumulator, sign ? -a : a, key + sign * LEVELS * STAGE_LEN);
}
