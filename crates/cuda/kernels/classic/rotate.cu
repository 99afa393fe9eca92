// The megakernel of Section 5.2: initialisation, blind rotation, extraction and modulus switch. One
// block takes one ciphertext, whose accumulator stays in registers throughout.

constexpr u32 BODIES = POLYS - RANK, DIMENSION = RANK * DEGREE;

// `inputs` are modulo 2^`log_modulus`, with masks of `steps` words. `tables` has `table_count`
// tables of 2^`table_bits` points, which the bodies take in turn. Results are [offset][block],
// modulo 2^`bits`: users' ciphertexts in 32-bit words, or if `parts` is 0, 64-bit words.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
    rotate(const Value* key, const Value* twiddles, const u32* inputs, u32 steps, u32 log_modulus,
           const u32* tables, u32 table_count, u32 table_bits, const u32* offsets, u32 offset_count,
           void* results, u32 bits, u32 mask_bits, u32 parts) {
    const u32* input = inputs + u64(blockIdx.x) * (steps + BODIES);
    u32 stride = 2 * DEGREE >> log_modulus, box = DEGREE >> table_bits;
    load_twiddles(twiddles);

    // Equation 8: each body is X^-(b + half a box) times the polynomial whose box m holds entry m.
    Coefficient accumulator[HELD] = {};
    if (own_poly() >= RANK) {
        u32 body = own_poly() - RANK, shift = input[steps + body] * stride + box / 2;
        const u32* table = tables + (u64((blockIdx.x * BODIES + body) % table_count) << table_bits);
        auto point = [=](u32 j) {
            u32 entry = table[((j + shift) % DEGREE << table_bits) / DEGREE];
            return (j + shift) & DEGREE ? -entry : entry;
        };
#pragma unroll
        for (int i = 0; i < HELD; i++) {
            accumulator[i] = initial(position_of<COEFFICIENTS>(i), point);
        }
    }

#pragma unroll 1
    for (u32 index = 0; index < steps; index++) {
        step(accumulator, input[index] * stride, key + index * STEP_LEN, twiddles);
    }

    Value coefficients[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++) coefficients[i] = to_tile(accumulator[i]);
    store<COEFFICIENTS>(coefficients);
#pragma unroll 1
    for (u32 offset = 0; offset < offset_count; offset++) {
        // The tiles are whole, and the last offset is done with the spare memory.
        __syncthreads();
        u64 first = (u64(offset) * gridDim.x + blockIdx.x) * (DIMENSION + BODIES);
        u32 at = offsets[offset] * box;
        auto coefficient = [](u32 poly, u32 j) { return from_tile(poly, j); };
        auto read = [=](u32 index) {
            return extracted(index, at, RANK, DEGREE, ODD_PART << TWOS, coefficient);
        };
        auto write = [=](u32 index, u64 word) {
            if (parts == 0) {
                static_cast<u64*>(results)[first + index] = word;
            } else {
                static_cast<u32*>(results)[first + user_index(index, DEGREE, parts)] = word;
            }
        };
        write_rounded<ODD_PART>({DIMENSION, BODIES, bits, mask_bits, BINARY}, TWOS, spare_memory(),
                                read, write);
    }
}
