// A step of the blind rotation modulo a prime: c += (X^a - 1) c C + (X^-a - 1) c C'.
//
// Modulus raising is the gadget product with one level, and a MODULUS that is a power of two.

constexpr bool RAISED = MODULUS != PRIME;
constexpr u64 ODD_PART = RAISED ? 1 : PRIME;
constexpr u32 TWOS = RAISED ? BASE_LOG : 0;

// From -MODULUS / 2, and below MODULUS / 2.
#if MODULUS <= 1 << 29
typedef i32 Coefficient;
#else
typedef i64 Coefficient;
#endif

// From within 3/2 of the modulus, or from anywhere if that is a power of two.
DEVICE Coefficient centre(Coefficient x) {
    constexpr Coefficient HALF = MODULUS / 2, WHOLE = MODULUS;
    if (RAISED) return ((x + HALF) & (WHOLE - 1)) - HALF;
    return x > HALF ? x - WHOLE : x < -HALF ? x + WHOLE : x;
}

// `point(j)` is coefficient j on the 32-bit torus.
template <class Point>
DEVICE Coefficient initial(u32 position, Point point) {
    return centre((__int128(i32(point(position))) * MODULUS + (1u << 31)) >> 32);
}

DEVICE Value to_tile(Coefficient x) { return from_integer(x); }
DEVICE i64 from_tile(u32 poly, u32 j) { return to_integer(tile_of(poly)[padded(j)]); }

// round(x / B^l) - B round(x / B^(l + 1)). The top digit is the first term alone.
DEVICE i32 digit(Coefficient x, int level) {
    auto rounded = [=](int shift) { return (x + (Coefficient(1) << shift >> 1)) >> shift; };
    u32 above = level + 1 < LEVELS ? rounded((level + 1) * BASE_LOG) : 0;
    return u32(rounded(level * BASE_LOG)) - (above << BASE_LOG);
}

// round(x MODULUS / PRIME) modulo MODULUS, for x within one prime. RESCALING is 2^64 times that
// ratio, so the guess is right or 1 too low, and the remainder tells which.
DEVICE Coefficient rescale(i64 x) {
    if (!RAISED) return x;
    u64 positive = x + PRIME, guess = __umul64hi(positive, RESCALING);
    return (guess + (i64((positive << BASE_LOG) - guess * PRIME) > PRIME / 2)) % MODULUS;
}

// (root^exponent - 1) / N. A warp's exponents agree modulo 2 WPP, and the table keeps those
// together.
DEVICE Value monomial(const Value* twiddles, u32 exponent) {
    constexpr u32 CLASSES = 2 << LOG_WPP, EACH = 2 * DEGREE / CLASSES;
    return __ldg(twiddles + 2 * TWIDDLES + exponent % CLASSES * EACH + exponent / CLASSES % EACH);
}

// Values of the key for one coefficient of the input secret.
constexpr u64 STEP_LEN = LEVELS * KEY_SIGNS * STAGE_LEN;

DEVICE void step(Coefficient (&accumulator)[HELD], u32 a, const Value* key, const Value* twiddles) {
    Value sums[KEY_SIGNS][HELD] = {}, product[HELD];
    // Value t of a spectrum is the polynomial at root^(2 rev(t) + 1).
    u32 first_exponent = a * (__brev(first_position<SPECTRUM>()) >> (31 - LOG_POINTS) | 1);
    auto rotate = [&](int i) {
        u32 exponent = first_exponent + a * (__brev(i) >> (31 - LOG_POINTS));
        Wide total = plus_product(Wide(), sums[0][i], monomial(twiddles, exponent));
        if (KEY_SIGNS == 2)
            total = plus_product(total, sums[KEY_SIGNS - 1][i], monomial(twiddles, -exponent));
        product[i] = narrow(total);
    };
#pragma unroll 1
    for (int level = 0; level < LEVELS; level++) {
        Value digits[HELD];
#pragma unroll
        for (int i = 0; i < HELD; i++) digits[i] = digit(accumulator[i], level);
        // With one level, rotating each sum at once frees its registers.
        add_stage<LEVELS == 1>(digits, key + level * KEY_SIGNS * STAGE_LEN, sums, [&](int i) {
            if (LEVELS == 1) rotate(i);
        });
    }
#pragma unroll
    for (int i = 0; LEVELS > 1 && i < HELD; i++) rotate(i);
    inverse(product);
#pragma unroll
    for (int i = 0; i < HELD; i++)
        accumulator[i] = centre(accumulator[i] + rescale(to_integer(product[i])));
}
