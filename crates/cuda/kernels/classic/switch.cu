// Algorithm 4 with signed digits, and the modulus switch after it.
//
// A row of the key is its mask and its bodies in words of the type WORD, padded to 16 bytes. Each
// thread sums 16 bytes of the rows. A TABULATED key has a row for each magnitude of a digit. In any
// other, all ciphertexts use the same rows, so a block takes a GROUP of them.

typedef WORD Word;
typedef decltype(Word() + 0u) Sum;
constexpr u32 RUN = 16 / sizeof(Word);

// For one digit of each ciphertext: the multiple of the row to take off, or if TABULATED, the sign
// times one more than the row's number.
struct __align__(4 * GROUP) Term {
    i32 of[GROUP];
};

// Shared memory has room for `write_rounded`, then TERMS terms, then the GROUP results.
DEVICE Term* staged_terms() { return reinterpret_cast<Term*>(shared_memory<u8>() + 512); }
DEVICE Word* switched() { return reinterpret_cast<Word*>(staged_terms() + TERMS); }

// Digit `level` of |x|, times the sign of x.
DEVICE i32 signed_digit(i64 x, u32 level, u32 levels, u32 base_log) {
    auto rounded = [=](u32 shift) { return ((x < 0 ? -x : x) + (1ll << shift >> 1)) >> shift; };
    i32 digit = rounded(level * base_log) -
                (level + 1 < levels ? rounded((level + 1) * base_log) << base_log : 0);
    return x < 0 ? -digit : digit;
}

// Block x rounds a user's ciphertext for `key_switch`, where there is no common mask.
extern "C" __global__ void __launch_bounds__(MAX_THREADS)
    round_inputs(const u32* inputs, u32 dimension, u32 degree, u32 parts, u32 log_modulus,
                 u32 binary, u64* results, u32 bits, u32 mask_bits) {
    u64 first = u64(blockIdx.x) * (dimension + 1);
    auto read = [=](u32 index) {
        return user_word(inputs + first, index, dimension, degree, parts, log_modulus);
    };
    auto write = [=](u32 index, u64 word) { results[first + index] = word; };
    write_rounded<1>({dimension, 1, bits, mask_bits, binary != 0}, 32, shared_memory<u64>(), read,
                     write);
}

// From `count` ciphertexts of `dimension` modulo 2^`bits`, whose masks have `precision` bits, to
// masks of `n` words modulo 2^`log_modulus`. The key has `rows` rows for each coefficient.
extern "C" __global__ void __launch_bounds__(MAX_THREADS)
    key_switch(const Word* key, u32 rows, const u64* inputs, u32 count, u32 dimension, u32 bodies,
               u32 bits, u32 precision, u32 base_log, u32* results, u32 n, u32 log_modulus,
               u32 binary) {
    u32 levels = (precision + base_log - 1) / base_log, pitch = (n + bodies + RUN - 1) / RUN * RUN;
    u32 members = min(u32(GROUP), count - blockIdx.x * GROUP);
    inputs += u64(blockIdx.x) * GROUP * (dimension + bodies);
    results += u64(blockIdx.x) * GROUP * (n + bodies);

    auto term_of = [=](u32 member, u32 term) {
        if (member >= members) return 0;
        u32 index = term / levels, level = term % levels;
        i64 x =
            i64(inputs[member * (dimension + bodies) + index] << (64 - bits)) >> (64 - precision);
        i32 digit = signed_digit(x, level, levels, base_log),
            before = index * rows + (level << (base_log - 1));
        return !TABULATED || digit == 0 ? digit : digit < 0 ? digit - before : digit + before;
    };

    for (u32 start = 0; start < pitch; start += blockDim.x * RUN) {
        u32 column = start + threadIdx.x * RUN;
        Sum sums[GROUP][RUN] = {};
        for (u32 first = 0; first < dimension * levels; first += TERMS) {
            // The dimension is a multiple of TERMS.
            for (u32 at = threadIdx.x; at < TERMS * GROUP; at += blockDim.x) {
                staged_terms()[at / GROUP].of[at % GROUP] = term_of(at % GROUP, first + at / GROUP);
            }
            __syncthreads();
            if (column < pitch) {
#pragma unroll 8
                for (u32 at = 0; at < TERMS; at++) {
                    Term term = staged_terms()[at];
                    u32 row = first + at;
                    if (TABULATED) {
                        // A digit of zero reads row 0, since a branch would hold up the next loads.
                        row = max(max(term.of[0], -term.of[0]), 1) - 1;
                        term.of[0] = min(max(term.of[0], -1), 1);
                    }
                    Vector<Word> words = load_once(key + u64(row) * pitch + column);
#pragma unroll
                    for (u32 i = 0; i < GROUP * RUN; i++)
                        sums[i / RUN][i % RUN] -= Sum(term.of[i / RUN]) * words.items[i % RUN];
                }
            }
            __syncthreads();
        }
#pragma unroll
        for (u32 i = 0; i < GROUP * RUN; i++) {
            if (column < pitch)
                switched()[i / RUN * pitch + column + i % RUN] = sums[i / RUN][i % RUN];
        }
    }

    for (u32 member = 0; member < members; member++) {
        // The results are whole, and the last member is done with the spare memory.
        __syncthreads();
        auto read = [=](u32 index) {
            u64 body =
                index < n ? 0 : inputs[member * (dimension + bodies) + dimension + index - n];
            return (switched()[member * pitch + index] + body) & ((1ull << bits) - 1);
        };
        auto write = [=](u32 index, u64 word) { results[member * (n + bodies) + index] = word; };
        write_rounded<1>({n, bodies, log_modulus, log_modulus, binary != 0}, bits,
                         shared_memory<u64>(), read, write);
    }
}
