// The start, the ring pass and the extraction. A block takes one part of one polynomial of one
// slot: the slot is its x index, and the rest its y index.

DEVICE Gadget gadget_of(u32 column) {
    return column < RANK ? Gadget{MASK_BASE_LOG, MASK_LEVELS} : Gadget{BODY_BASE_LOG, BODY_LEVELS};
}

// One part of X^exponent p(X^power), where p is a polynomial of an accumulator. With several parts
// the power is 1 or -1, and so its own inverse.
DEVICE void read_moved(Ring ring, Points& x, const Complex* sums, u32 part, u32 position,
                       u32 column, u32 power, u32 exponent) {
    const u32 source = (part - exponent) * power % PARTS;
    load(x, sums + in_sums(source, position, column));
    to_torus(ring, x);
    substitute(x, power, (source * power + exponent) / PARTS);
}

// Writes table(1/X) + zero X^exponent. There are either clear tables, or encrypted ones that have
// been inverted and are laid out like the sums. Slots past the last table reuse others.
extern "C" __global__ void __launch_bounds__(THREADS)
start(const Complex* twiddles, const double* __restrict__ zero,
      const u32* __restrict__ exponents, const u32* __restrict__ clear, u32 clear_count,
      const Complex* __restrict__ encrypted, u32 encrypted_count, Complex* __restrict__ sums) {
    constexpr u32 LENGTH = PARTS * DEGREE;
    const u32 slot = blockIdx.x, part = blockIdx.y / COLUMNS, column = blockIdx.y % COLUMNS;
    const u32 exponent = exponents[slot];
    const bool has_table = clear_count > 0 && column == RANK;
    const u32* table = clear + (has_table ? slot % clear_count << BITS : 0);
    Points x;
    gather(x, [=](u32 i) {
        const u32 at = i * PARTS + part, from = at - exponent;
        const double* polynomial = zero + (from % PARTS * COLUMNS + column) * DEGREE;
        const double term = polynomial[from / PARTS % DEGREE];
        const double entry = has_table ? from_word(table[-at % LENGTH / (LENGTH >> BITS)]) : 0.0;
        return (from & LENGTH ? -term : term) + (at == 0 ? entry : -entry);
    });
    to_spectrum(Ring{twiddles}, x);
    if (encrypted_count > 0) {
        const Complex* spectrum = encrypted + in_sums(part, slot % encrypted_count, column);
#pragma unroll
        for (int j = 0; j < 8; j++) x[j] = x[j] + spectrum[point(j)];
    }
    store(x, sums + in_sums(part, HISTORY + slot, column));
}

// Multiplies each accumulator from the position `first` on by X to its slot's exponent, and writes
// the spectra of its digits. An inverted copy turns the other way.
extern "C" __global__ void __launch_bounds__(THREADS, RING_BLOCKS)
ring_pass(const Complex* twiddles, const Complex* __restrict__ sums, u32 first,
          const u32* __restrict__ exponents, u32 log_lanes, Complex* __restrict__ digits) {
    const Ring ring{twiddles};
    const u32 position = first + blockIdx.x;
    const u32 part = blockIdx.y / COLUMNS, column = blockIdx.y % COLUMNS;
    const u32 exponent = exponents[(position - HISTORY) % SLOTS];
    Points x;
    read_moved(ring, x, sums, part, position, column, 1, position < HISTORY ? -exponent : exponent);
    const Gadget gadget = gadget_of(column);
#pragma unroll 1
    for (u32 level = 0; level < gadget.levels; level++) {
        Points spectrum;
        gadget.spectrum(ring, x, level, spectrum);
        // A tile is no wider than a block, so a thread's points lie evenly apart.
        const u32 row = column * MASK_LEVELS + level;
        Complex* out = digits + in_digits(part, row, position, threadIdx.x, log_lanes);
#pragma unroll
        for (int j = 0; j < 8; j++) out[u64(j) * THREADS * PARTS * ROWS * POSITIONS] = spectrum[j];
    }
}

// Writes the LWE ciphertext of coefficient `index` of the first part.
extern "C" __global__ void __launch_bounds__(THREADS)
extract(const Complex* twiddles, const Complex* __restrict__ sums, u32 index,
        u32* __restrict__ results) {
    const u32 slot = blockIdx.x, column = blockIdx.y;
    u32* out = results + u64(slot) * (RANK * DEGREE + 1) + column * DEGREE;
    Points x;
    load(x, sums + in_sums(0, HISTORY + slot, column));
    to_torus(Ring{twiddles}, x);
    scatter(x, [=](u32 i, double value) {
        const u32 word = to_word(value);
        if (column < RANK || i == index) out[(index - i) % DEGREE] = i <= index ? word : -word;
    });
}
