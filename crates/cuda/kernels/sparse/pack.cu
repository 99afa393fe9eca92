// From LWE ciphertexts of DIMENSION to one RLWE ciphertext with a coefficient for each, under the
// sparse key and at a small modulus.

constexpr u32 SHARES = DIMENSION / COLUMNS_A_SHARE;

DEVICE double input(const u32* inputs, u32 count, u32 slot, u32 column) {
    return slot < count ? from_word(inputs[u64(slot) * (DIMENSION + 1) + column]) : 0.0;
}

// Each block multiplies neighbouring columns of the masks by their key rows. Those columns share
// cache lines, so the inputs come from device memory only once.
extern "C" __global__ void __launch_bounds__(THREADS)
pack(const Complex* twiddles, const u32* __restrict__ inputs, u32 count,
     const Complex* __restrict__ key, double* __restrict__ shares) {
    const Ring ring{twiddles};
    Products<2> sum;
#pragma unroll 1
    for (u32 k = 0; k < COLUMNS_A_SHARE; k++) {
        const u32 column = blockIdx.x * COLUMNS_A_SHARE + k;
        Points x;
        gather(x, [=](u32 slot) { return input(inputs, count, slot, column); });
        const Complex* rows = key + u64(column) * PACKING_LEVELS * 2 * HALF;
        sum.add_decomposed(ring, x, {PACKING_BASE_LOG, PACKING_LEVELS}, rows);
    }
#pragma unroll
    for (int poly = 0; poly < 2; poly++) {
        to_torus(ring, sum.column[poly]);
        double* out = shares + (u64(poly) * SHARES + blockIdx.x) * DEGREE;
        scatter(sum.column[poly], [=](u32 i, double value) { out[i] = value; });
    }
}

// Adds all shares of one polynomial to x, in order, so that every run gives the same result.
DEVICE void add_shares(Points& x, const double* shares) {
#pragma unroll 2
    for (u32 share = 0; share < SHARES; share++) {
        Points term;
        gather(term, [=](u32 i) { return shares[u64(share) * DEGREE + i]; });
#pragma unroll
        for (int j = 0; j < 8; j++) x[j] = x[j] + term[j];
    }
}

// A digit in non-adjacent form, from x = (3x - x) / 2, bit by bit.
DEVICE double signed_bit(u32 x, u32 level) {
    const u32 bit = SWITCH_LEVELS - level;
    return i32(3 * x >> bit & 1) - i32(x >> bit & 1);
}

DEVICE u32 floor_to_modulus(double x) { return to_word(x) >> (32 - LOG_MODULUS); }

// One block switches the sum of the shares to the sparse key, and then to the modulus. Bodies are
// rounded down, and masks to the nearest integer, or the nearest odd one.
extern "C" __global__ void __launch_bounds__(THREADS)
switch_key(const Complex* twiddles, const u32* __restrict__ inputs, u32 count,
           const double* __restrict__ shares, const Complex* __restrict__ key,
           u32* __restrict__ packed) {
    const Ring ring{twiddles};
    Points x = {};
    add_shares(x, shares);
    u32 low[8], high[8];
#pragma unroll
    for (int j = 0; j < 8; j++) {
        low[j] = u32(i64(nearest(x[j].re, 1 << SWITCH_LEVELS)));
        high[j] = u32(i64(nearest(x[j].im, 1 << SWITCH_LEVELS)));
    }
    Products<2> sum;
#pragma unroll 1
    for (u32 level = 0; level < SWITCH_LEVELS; level++) {
#pragma unroll
        for (int j = 0; j < 8; j++) x[j] = {signed_bit(low[j], level), signed_bit(high[j], level)};
        ring.forward(x);
        sum.add_row(x, key + level * 2 * HALF);
    }
    Points &mask = sum.column[0], &body = sum.column[1];
    to_torus(ring, mask);
    scatter(mask, [=](u32 i, double a) {
        constexpr double HALF_STEP = 0.5 / (1 << LOG_MODULUS);
        packed[i] = ODD_MASKS ? floor_to_modulus(a) | 1 : floor_to_modulus(a + HALF_STEP);
    });
    to_torus(ring, body);
    add_shares(body, shares + u64(SHARES) * DEGREE);
    scatter(body, [=](u32 i, double b) {
        packed[DEGREE + i] = floor_to_modulus(b + input(inputs, count, i, DIMENSION));
    });
}
