// Products of single accumulators by keys, from sums to sums. A block takes one part of one slot:
// its x index is the position in both `in` and `out`, and its y index the part.

struct Result : Products<COLUMNS> {
    // Adds the digits of x, polynomial `poly` of a ciphertext, times their rows of the key.
    DEVICE void add_product(Ring ring, const Points& x, u32 poly, const Complex* key) {
        add_decomposed(ring, x, gadget_of(poly), key + poly * MASK_LEVELS * COLUMNS * HALF);
    }

    // Adds x itself to polynomial `poly`, and spoils it.
    DEVICE void add(Ring ring, Points& x, u32 poly) {
        to_spectrum(ring, x);
#pragma unroll
        for (u32 c = 0; c < COLUMNS; c++) {
#pragma unroll
            for (int j = 0; j < 8; j++) column[c][j] = plus_product(column[c][j], x[j], c == poly);
        }
    }

    DEVICE void write(Complex* out) const {
#pragma unroll
        for (u32 c = 0; c < COLUMNS; c++) {
            store(column[c], out + in_sums(blockIdx.y, blockIdx.x, c));
        }
    }
};

DEVICE void read_own(Ring ring, Points& x, const Complex* in, u32 poly, u32 power, u32 exponent) {
    read_moved(ring, x, in, blockIdx.y, blockIdx.x, poly, power, exponent);
}

// Turns the message m(X) into m(X^power), under the same secret. Key k is for the power -(2k + 1).
extern "C" __global__ void __launch_bounds__(THREADS)
automorphism(const Complex* twiddles, const Complex* __restrict__ in,
             const u32* __restrict__ powers, const Complex* __restrict__ keys,
             Complex* __restrict__ out) {
    const Ring ring{twiddles};
    const u32 power = powers[blockIdx.x];
    const Complex* key = keys + u64(-power / 2 % DEGREE) * RANK * MASK_LEVELS * COLUMNS * HALF;
    Result result;
    Points x;
#pragma unroll 1
    for (u32 poly = 0; poly < RANK; poly++) {
        read_own(ring, x, in, poly, power, 0);
        result.add_product(ring, x, poly, key);
    }
    read_own(ring, x, in, RANK, power, 0);
    result.add(ring, x, RANK);
    result.write(out);
}

#if TERNARY
// c + key (X^(2 mask) c - c), where the key encrypts whether the secret's coefficient is 1.
extern "C" __global__ void __launch_bounds__(THREADS)
coefficient(const Complex* twiddles, const Complex* __restrict__ in,
            const u32* __restrict__ masks, const Complex* __restrict__ key,
            Complex* __restrict__ out) {
    const Ring ring{twiddles};
    Result result;
#pragma unroll 1
    for (u32 poly = 0; poly < COLUMNS; poly++) {
        Points x, turned;
        read_own(ring, x, in, poly, 1, 0);
        read_own(ring, turned, in, poly, 1, 2 * masks[blockIdx.x]);
#pragma unroll
        for (int j = 0; j < 8; j++) turned[j] = fraction(turned[j] - x[j]);
        result.add(ring, x, poly);
        result.add_product(ring, turned, poly, key);
    }
    result.write(out);
}
#elif GENERAL
// key c, where the key encrypts X to the power of the secret's coefficient.
extern "C" __global__ void __launch_bounds__(THREADS)
coefficient(const Complex* twiddles, const Complex* __restrict__ in,
            const u32* /* masks */, const Complex* __restrict__ key, Complex* __restrict__ out) {
    const Ring ring{twiddles};
    Result result;
#pragma unroll 1
    for (u32 poly = 0; poly < COLUMNS; poly++) {
        Points x;
        read_own(ring, x, in, poly, 1, 0);
        result.add_product(ring, x, poly, key);
    }
    result.write(out);
}
#endif
