// One stage of an external product (Figure 2): a polynomial of digits from each group of warps,
// times a square slice of the key. Shared memory does not grow with the number of stages.

// Values in a load of 16 bytes.
constexpr int RUN = 16 / sizeof(Value);

// Values in a stage of a key, for each sign. A stage is [row][sign][column][load][thread][RUN], so
// that a warp reads 512 bytes in a row.
constexpr u64 STAGE_LEN = POLYS * POLYS * POINTS;

// Transforms `digits`, and adds all the block's spectra times this polynomial's column of the
// `stage` to `sums`. It calls `done(i)` once the sums of value i are ready. After it, the tiles are
// free. The ONLY stage of a product need not read the sums.
template <bool ONLY, int SIGNS, class Done>
DEVICE void add_stage(Value (&digits)[HELD], const Value* stage, Value (&sums)[SIGNS][HELD],
                      Done done) {
    constexpr i64 TERMS = max_terms(forward_bound(-1));
    forward(digits);
    store<SPECTRUM>(digits);
    __syncthreads();
    const Value* spectra = tile_of(0) + padded(first_position<SPECTRUM>());
    const Value* column = stage + own_poly() * POINTS + thread_in_poly() * RUN;
#pragma unroll
    for (int first = 0; first < HELD; first += RUN) {
        Wide wide[SIGNS][RUN] = {};
#pragma unroll
        for (int j = 0; !ONLY && j < SIGNS * RUN; j++) {
            wide[j / RUN][j % RUN] = widen(sums[j / RUN][first + j % RUN]);
        }
#pragma unroll(POLYS <= 4 ? 4 : 2)
        for (int row = 0; row < POLYS; row++) {
#pragma unroll
            for (int sign = 0; sign < SIGNS; sign++) {
                Vector<Value> key = load_once(column + (row * SIGNS + sign) * POLYS * POINTS +
                                              first * POLY_THREADS);
#pragma unroll
                for (int j = 0; j < RUN; j++) {
                    Wide& sum = wide[sign][j];
                    if (TERMS < POLYS && row > 0 && row % TERMS == 0) sum = widen(narrow(sum));
                    sum = plus_product(sum, spectra[row * PITCH + padded(first + j)], key.items[j]);
                }
            }
        }
#pragma unroll
        for (int j = 0; j < RUN; j++) {
#pragma unroll
            for (int sign = 0; sign < SIGNS; sign++) sums[sign][first + j] = narrow(wide[sign][j]);
            done(first + j);
        }
    }
    __syncthreads();
}
