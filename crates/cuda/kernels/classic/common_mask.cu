// From users' ciphertexts to a common mask and back. Each way is a GLWE key switch, since an LWE
// mask is a polynomial whose product by the secret has the phase in its constant term.

constexpr u32 BODIES = POLYS - RANK, DIMENSION = RANK * DEGREE;

// Rows of the key for one source. They are taken POLYS at a time, and the last stage ends in zeros.
constexpr u32 SOURCE_ROWS = RANK * LEVELS, STAGES = (BODIES * SOURCE_ROWS + POLYS - 1) / POLYS;

// Switches up to BODIES `sources` to one ciphertext. `point(source, index)` is a word of one of
// them on the 64-bit torus, where its body has the index DIMENSION.
template <class Point, class Write>
DEVICE void switch_sources(const Value* key, const Value* twiddles, u32 sources, u32 bits,
                           u32 mask_bits, Point point, Write write) {
    load_twiddles(twiddles);
    Value sums[1][HELD] = {};
#pragma unroll 1
    for (u32 stage = 0; stage < STAGES; stage++) {
        u32 row = stage * POLYS + own_poly(), source = row / SOURCE_ROWS,
            first = row / LEVELS % RANK * DEGREE;
        auto coefficient = [=](u32 j) {
            u64 word = source < sources ? point(source, first + -j % DEGREE) : 0;
            return i64(j == 0 ? word : -word) / 0x1p64;
        };
        Value digits[HELD];
#pragma unroll
        for (int i = 0; i < HELD; i++) {
            u32 j = position_of<COEFFICIENTS>(i);
            digits[i] =
                torus_digit({coefficient(j), coefficient(j + POINTS)}, BASE_LOG, row % LEVELS);
        }
        add_stage<STAGES == 1>(digits, key + stage * STAGE_LEN, sums, [](int) {});
    }
    inverse(sums[0]);
    u32 body = own_poly() - RANK;
    if (body < sources && thread_in_poly() == 0)
        sums[0][0].re += i64(point(body, DIMENSION)) / 0x1p64;
#pragma unroll
    for (int i = 0; i < HELD; i++) sums[0][i] = fraction(sums[0][i]);
    store<COEFFICIENTS>(sums[0]);
    __syncthreads();
    auto coefficient = [](u32 poly, u32 j) {
        return torus_integer(tile_of(poly)[padded(j % POINTS)], j >= POINTS);
    };
    auto read = [=](u32 index) {
        return extracted(index, 0, RANK, DEGREE, 1ull << TORUS_BITS, coefficient);
    };
    write_rounded<1>({DIMENSION, BODIES, bits, mask_bits, BINARY}, TORUS_BITS, spare_memory(), read,
                     write);
}

#if POLYS > RANK + 1

// Each block puts BODIES of the `count` users' ciphertexts under one mask, rounded for the key
// switch.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
    pack(const Value* key, const Value* twiddles, const u32* inputs, u32 count, u32 parts,
         u32 log_modulus, u64* results, u32 bits, u32 mask_bits) {
    u64 first = u64(blockIdx.x) * BODIES;
    u64* result = results + u64(blockIdx.x) * (DIMENSION + BODIES);
    auto point = [=](u32 source, u32 index) {
        const u32* words = inputs + (first + source) * (DIMENSION + 1);
        return u64(user_word(words, index, DIMENSION, DEGREE, parts, log_modulus)) << 32;
    };
    auto write = [=](u32 index, u64 word) { result[index] = word; };
    switch_sources(key, twiddles, min(BODIES, u32(count - first)), bits, mask_bits, point, write);
}

#else

// Block (x, y) makes a user's ciphertext of value x for offset y. `inputs` are modulo 2^TORUS_BITS,
// with `bodies` values each.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS)
    unpack(const Value* keys, const Value* twiddles, const u64* inputs, u32 bodies, u32* results,
           u32 parts) {
    u32 body = blockIdx.x % bodies, each_offset = (gridDim.x + bodies - 1) / bodies;
    const u64* input =
        inputs + (u64(blockIdx.y) * each_offset + blockIdx.x / bodies) * (DIMENSION + bodies);
    u32* result = results + (u64(blockIdx.y) * gridDim.x + blockIdx.x) * (DIMENSION + 1);
    auto point = [=](u32, u32 index) {
        return input[index < DIMENSION ? index : index + body] << (64 - TORUS_BITS);
    };
    auto write = [=](u32 index, u64 word) { result[user_index(index, DEGREE, parts)] = word; };
    switch_sources(keys + body * STAGES * STAGE_LEN, twiddles, 1, 32, 32, point, write);
}

#endif
