// The slot pass: at each frequency, sums[j] = the sum over d of digits[j - d STEP] times key[d].
//
// A block takes one tile of frequencies and one window, whose entries lie STEP slots apart. Each
// part has so many WINDOWS, and each of those gives HOP outputs.

constexpr u32 HALF = DEGREE / 2;
constexpr u32 LANES = 1 << LOG_LANES;

// Blocks start in the order of their indices. The tiles that share a cache line of the sums come
// first, and then all windows of those tiles, which so find their key in the cache.
struct Place {
    u32 tile, part, first_output;

    DEVICE Place() {
        const u32 unit = blockIdx.x / TILES_TOGETHER, window = unit % WINDOWS;
        tile = blockIdx.y * TILES_TOGETHER + blockIdx.x % TILES_TOGETHER;
        part = unit / WINDOWS;
        first_output = HISTORY + window / STEP * HOP * STEP + window % STEP;
    }

    DEVICE u32 frequency() const { return tile * LANES + threadIdx.x % LANES; }
};

#if WINDOW > 1
using Window = Transform<WINDOW, LANES, true>;
static_assert(BLOCK == Window::THREADS * LANES, "a thread holds 8 entries of one lane");

// Which entry of a window is this thread's j-th.
DEVICE u32 entry(int j) { return Window::thread() + j * Window::THREADS; }

// Keys are [tile][row][column][j][thread of the block].
DEVICE u64 in_key(u32 tile, u32 row_and_column) {
    return (u64(tile) * ROWS * COLUMNS + row_and_column) * 8 * BLOCK + threadIdx.x;
}

// Transforms one digit's key, [tap][row][column][frequency], along its taps.
extern "C" __global__ void __launch_bounds__(BLOCK)
window_key(const Complex* twiddles, const Complex* __restrict__ spectra,
           Complex* __restrict__ key) {
    const u32 tile = blockIdx.x, row_and_column = blockIdx.y;
    const Complex* line = spectra + u64(row_and_column) * HALF + tile * LANES + Window::lane();
    Points x = {};
#pragma unroll
    for (int j = 0; j < 8; j++) {
        if (entry(j) < TAPS) x[j] = line[u64(entry(j)) * ROWS * COLUMNS * HALF] * (1.0 / WINDOW);
    }
    Window{twiddles}.forward(x);
#pragma unroll
    for (int j = 0; j < 8; j++) key[in_key(tile, row_and_column) + j * BLOCK] = x[j];
}

// Overlap-save: the first TAPS - 1 results of a window have wrapped around, and are dropped.
extern "C" __global__ void __launch_bounds__(BLOCK, 1)
slot_pass(const Complex* twiddles, const Complex* __restrict__ digits,
          const Complex* __restrict__ key, Complex* __restrict__ sums) {
    const Window window{twiddles};
    const Place place;
    const u32 own = place.first_output + (Window::thread() - (TAPS - 1)) * STEP;
    constexpr u32 APART = Window::THREADS * STEP;
    digits += in_digits(place.part, 0, own, place.frequency(), LOG_LANES);
    sums += in_sums(place.part, own, 0) + place.frequency();
    key += in_key(place.tile, 0);
    Points sum[COLUMNS] = {}, next = {};
    const auto fetch = [&] {
#pragma unroll
        for (int j = 0; j < 8; j++) {
            if (own + j * APART < POSITIONS) next[j] = digits[j * APART * LANES];
        }
        digits += POSITIONS * LANES;
    };
    fetch();
#pragma unroll 1
    for (u32 row = 0; row < ROWS; row++, key += COLUMNS * 8 * BLOCK) {
        Points x;
#pragma unroll
        for (int j = 0; j < 8; j++) x[j] = next[j];
        // The next row arrives while this one is transformed.
        if (row + 1 < ROWS) fetch();
        window.forward(x);
#pragma unroll
        for (u32 column = 0; column < COLUMNS; column++) {
#pragma unroll
            for (int j = 0; j < 8; j++) {
                sum[column][j] = plus_product(sum[column][j], x[j], key[(column * 8 + j) * BLOCK]);
            }
        }
    }
#pragma unroll
    for (u32 column = 0; column < COLUMNS; column++) {
        window.inverse(sum[column]);
#pragma unroll
        for (int j = 0; j < 8; j++) {
            if (entry(j) >= TAPS - 1 && own + j * APART < POSITIONS) {
                sums[in_sums(0, j * APART, column)] = sum[column][j];
            }
        }
    }
}
#else
// With two taps the plain sum is quicker, and a thread gives one output. The key stays
// [tap][row][column][frequency].
extern "C" __global__ void __launch_bounds__(BLOCK)
slot_pass(const Complex* /* twiddles */, const Complex* __restrict__ digits,
          const Complex* __restrict__ key, Complex* __restrict__ sums) {
    const Place place;
    const u32 position = place.first_output + threadIdx.x / LANES * STEP;
    if (position >= POSITIONS) return;
    Complex sum[COLUMNS] = {};
    key += place.frequency();
    for (u32 tap = 0; tap < TAPS; tap++) {
#pragma unroll
        for (u32 row = 0; row < ROWS; row++, key += COLUMNS * HALF) {
            const u32 from = position - tap * STEP, frequency = place.frequency();
            const Complex x = digits[in_digits(place.part, row, from, frequency, LOG_LANES)];
#pragma unroll
            for (u32 c = 0; c < COLUMNS; c++) sum[c] = plus_product(sum[c], x, key[c * HALF]);
        }
    }
#pragma unroll
    for (u32 c = 0; c < COLUMNS; c++) {
        sums[in_sums(place.part, position, c) + place.frequency()] = sum[c];
    }
}
#endif
