// The four-step transform of Section 5.1, for any arithmetic.
//
// A block has WPP warps for each of POLYS polynomials, and each polynomial a padded tile in shared
// memory: a matrix of ROWS x COLUMNS values. The columns are transformed, each value is multiplied
// by its twist, and the rows are transformed. Each column, and later each row, belongs to a few
// lanes of one warp, so the block has to meet only between the two.
//
// Layer b pairs the positions that differ in bit b. A thread holds HELD values whose positions
// differ in adjacent bits, and does those layers in registers before it exchanges them through the
// tile.

constexpr int HELD = 1 << LOG_HELD, POLY_THREADS = 32 << LOG_WPP, THREADS = POLYS * POLY_THREADS;
constexpr int LOG_POINTS = LOG_WPP + 5 + LOG_HELD, POINTS = 1 << LOG_POINTS;
constexpr int COLUMNS = 1 << LOG_COLUMNS, ROWS = POINTS / COLUMNS;

// Where a position stands in a tile. The host chooses the shifts against bank conflicts. Positions
// with no bit in common add up, so that a thread's values are at constant offsets.
constexpr u32 padded(u32 position) { return position + (position >> PAD_A) + (position >> PAD_B); }
constexpr int PITCH = padded(POINTS);

// The twiddles of one direction: a tree for the columns, one for the rows, and the twists.
constexpr int ROW_TREE = ROWS, TWISTS = ROWS + COLUMNS, TWIDDLES = TWISTS + POINTS;

// Equation 13: the tiles, the twiddles of both directions, and some room for `write_rounded`.
DEVICE Value* tile_of(int poly) { return shared_memory<Value>() + poly * PITCH; }
DEVICE Value* twiddles_of(bool inverse) { return tile_of(POLYS) + inverse * TWIDDLES; }
DEVICE u64* spare_memory() {
    return shared_memory<u64>() + ((POLYS * PITCH + 2 * TWIDDLES) * sizeof(Value) + 7) / 8;
}

// The block is dim3(32 POLYS, WPP).
DEVICE u32 own_poly() { return threadIdx.x / 32; }
DEVICE u32 thread_in_poly() { return threadIdx.y * 32 + threadIdx.x % 32; }

// The lowest of the bits that a thread's values differ in, while it does layer `bit`.
constexpr int lowest_held(int bit) {
    int top = bit < LOG_COLUMNS ? LOG_COLUMNS : LOG_POINTS,
        bottom = bit < LOG_COLUMNS ? 0 : LOG_COLUMNS;
    int low = top - ((top - 1 - bit) / LOG_HELD + 1) * LOG_HELD;
    return low < bottom ? bottom : low;
}

// The position of a thread's first value. Warps share out the columns, and later the rows.
template <int LOW>
DEVICE u32 first_position() {
    constexpr int SHARE = LOG_COLUMNS - LOG_WPP;
    u32 lane = threadIdx.x % 32;
    u32 rest = LOW < LOG_COLUMNS
                   ? thread_in_poly()
                   : lane >> SHARE << LOG_COLUMNS | threadIdx.y << SHARE | lane % (1 << SHARE);
    return rest >> LOW << (LOW + LOG_HELD) | rest % (1 << LOW);
}

// Outside a transform, threads hold coefficients or spectra with these lowest bits.
constexpr int COEFFICIENTS = lowest_held(LOG_POINTS - 1), SPECTRUM = 0;

template <int LOW>
DEVICE u32 position_of(int i) {
    return first_position<LOW>() + (i << LOW);
}

template <int LOW>
DEVICE void store(const Value (&values)[HELD]) {
    Value* first = tile_of(own_poly()) + padded(first_position<LOW>());
#pragma unroll
    for (int i = 0; i < HELD; i++) first[padded(i << LOW)] = values[i];
}

// A thread stores only where it last loaded, so nothing has to wait before the store.
template <int FROM, int TO>
DEVICE void exchange(Value (&values)[HELD]) {
    store<FROM>(values);
    if constexpr (LOG_WPP > 0 && (FROM < LOG_COLUMNS) != (TO < LOG_COLUMNS)) {
        __syncthreads();
    } else {
        __syncwarp();
    }
    const Value* first = tile_of(own_poly()) + padded(first_position<TO>());
#pragma unroll
    for (int i = 0; i < HELD; i++) values[i] = first[padded(i << TO)];
}

// Copies both directions' twiddles to shared memory, with the twists in the order of the threads.
DEVICE void load_twiddles(const Value* twiddles) {
    for (int inverse = 0; inverse < 2; inverse++, twiddles += TWIDDLES) {
        Value* to = twiddles_of(inverse);
        for (u32 i = own_poly() * POLY_THREADS + thread_in_poly(); i < TWISTS; i += THREADS)
            to[i] = twiddles[i];
        for (u32 i = own_poly(); i < HELD; i += POLYS) {
            to[TWISTS + i * POLY_THREADS + thread_in_poly()] =
                twiddles[TWISTS + position_of<LOG_COLUMNS>(i)];
        }
    }
    __syncthreads();
}

// It is fused with the columns' last layer, whose values are still in registers.
DEVICE void twist(Value (&values)[HELD], bool inverse) {
    const Value* twists = twiddles_of(inverse) + TWISTS + thread_in_poly();
#pragma unroll
    for (int i = 0; i < HELD; i++) values[i] = times(values[i], twists[i * POLY_THREADS]);
}

// The twiddles of layer BIT, from that of the thread's first value on.
template <int BIT>
DEVICE const Value* nodes(bool inverse) {
    u32 first = first_position<lowest_held(BIT)>();
    if (BIT >= LOG_COLUMNS) return twiddles_of(inverse) + ((POINTS + first) >> (BIT + 1));
    return twiddles_of(inverse) + ROW_TREE + ((COLUMNS + first % COLUMNS) >> (BIT + 1));
}

// The rows are cyclic, so the twiddle of this layer is 1.
constexpr int PLAIN_LAYER = LOG_COLUMNS - 1;

// Values before forward layer `bit` are within this many primes.
constexpr i64 forward_bound(int bit) {
    i64 bound = 1;
    for (int done = LOG_POINTS - 1; done > bit; done--) {
        bound = done == LOG_COLUMNS ? 1 : bound < HEADROOM ? bound + 1 : 2;
    }
    return bound;
}

// The same before inverse layer `bit`. It leaves room for a sum.
constexpr i64 inverse_bound(int bit) {
    i64 bound = 1;
    for (int done = 0; done < bit; done++) {
        bool reduced = done == PLAIN_LAYER || done == LOG_POINTS - 1 || 4 * bound > HEADROOM;
        bound = reduced ? 1 : 2 * bound;
    }
    return bound;
}

// From coefficients within one prime to the spectrum, in the order of the CPU's. It writes the
// tile.
template <int BIT = LOG_POINTS - 1>
DEVICE void forward(Value (&values)[HELD]) {
    constexpr int LOW = lowest_held(BIT), STEP = 1 << (BIT - LOW);
    constexpr bool FULL = forward_bound(BIT) == HEADROOM;
    const Value* twiddles = nodes<BIT>(false);
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        if (i & STEP) continue;
        Value x = FULL ? reduce(values[i]) : values[i], y = values[i + STEP];
        if (BIT != PLAIN_LAYER) y = times(y, twiddles[i / (2 * STEP)]);
        values[i] = x + y, values[i + STEP] = x - y;
    }
    if constexpr (BIT == LOG_COLUMNS) twist(values, false);
    if constexpr (BIT > 0) {
        if constexpr (BIT == LOW) exchange<LOW, lowest_held(BIT - 1)>(values);
        forward<BIT - 1>(values);
    }
}

// From a spectrum within one prime to POINTS times its coefficients, within one prime.
template <int BIT = 0>
DEVICE void inverse(Value (&values)[HELD]) {
    constexpr int LOW = lowest_held(BIT), STEP = 1 << (BIT - LOW);
    constexpr bool FULL = BIT != PLAIN_LAYER && inverse_bound(BIT + 1) == 1;
    const Value* twiddles = nodes<BIT>(true);
    if constexpr (BIT == LOG_COLUMNS) twist(values, true);
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        if (i & STEP) continue;
        Value sum = values[i] + values[i + STEP], difference = values[i] - values[i + STEP];
        values[i] = FULL ? reduce(sum) : sum;
        values[i + STEP] =
            BIT == PLAIN_LAYER ? difference : times(difference, twiddles[i / (2 * STEP)]);
    }
    if constexpr (BIT + 1 < LOG_POINTS) {
        if constexpr (lowest_held(BIT + 1) != LOW) exchange<LOW, lowest_held(BIT + 1)>(values);
        inverse<BIT + 1>(values);
    }
}
