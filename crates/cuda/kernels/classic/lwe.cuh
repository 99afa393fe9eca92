// Reading and writing LWE ciphertexts: a mask, and then the bodies that share it.

template <class T>
struct Vector {
    T items[16 / sizeof(T)];
};

// 16 aligned bytes of a key, which would only crowd the first-level cache.
template <class T>
DEVICE Vector<T> load_once(const T* from) {
    uint4 bytes = __ldcg(reinterpret_cast<const uint4*>(from));
    Vector<T> vector;
    memcpy(&vector, &bytes, sizeof vector);
    return vector;
}

// Where coefficient `index` of the accumulator's secret stands in the user's.
DEVICE u32 user_index(u32 index, u32 degree, u32 parts) {
    u32 within = index % degree;
    return index - within + within % parts * (degree / parts) + within / parts;
}

// Word `index` of a user's ciphertext, in the accumulator's order. Half a step of the modulus
// 2^`log_modulus` comes off the body, as on the CPU.
DEVICE u32 user_word(const u32* words, u32 index, u32 dimension, u32 degree, u32 parts,
                     u32 log_modulus) {
    return index < dimension ? words[user_index(index, degree, parts)]
                             : words[index] - (1u << (31 - log_modulus));
}

// Algorithm 3: word `index` of the ciphertext of coefficient `at` of each body. `coefficient(poly,
// j)` is smaller than `modulus`.
template <class Coefficient>
DEVICE u64 extracted(u32 index, u32 at, u32 rank, u32 degree, u64 modulus,
                     Coefficient coefficient) {
    bool body = index >= rank * degree;
    u32 within = body ? 0 : index % degree;
    i64 x =
        coefficient(body ? index - rank * degree + rank : index / degree, (at - within) % degree);
    if (within > at) x = -x;
    return x < 0 ? x + modulus : x;
}

// x / (ODD 2^twos), with halves rounded up.
template <u64 ODD>
DEVICE __int128 divide(__int128 x, u32 twos) {
    x = (x + (ODD << twos >> 1)) >> twos;
    return (x < 0 ? x - (ODD - 1) : x) / __int128(ODD);
}

// What `write_rounded` makes of a ciphertext.
struct Rounding {
    u32 dimension, bodies;
    // The new modulus, and the top bits of the mask that are kept.
    u32 bits, mask_bits;
    // Under a binary secret, half of the mask's rounding errors come off the bodies.
    bool binary;
};

// Equation 11, as `CommonLwe::rounded` has it: `write(index, word)` gets each `read(index)`, which
// is modulo ODD 2^twos. The whole block must call it, with 512 `spare` bytes of shared memory.
template <u64 ODD, class Read, class Write>
DEVICE void write_rounded(Rounding to, u32 twos, u64* spare, Read read, Write write) {
    u32 thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    u64 wrap = (1ull << to.bits) - 1;
    __int128 lost = 0;
#pragma unroll 1
    for (u32 index = thread; index < to.dimension; index += threads) {
        __int128 scaled = __int128(read(index)) << to.mask_bits,
                 rounded = divide<ODD>(scaled, twos);
        lost += scaled - rounded * (ODD << twos);
        write(index, u64(rounded) << (to.bits - to.mask_bits) & wrap);
    }
    if (to.binary) {
        // Halves of 40 bits and the rest leave room for the sum of a block.
        i64 low = i64(lost) & ((1ll << 40) - 1), high = lost >> 40;
#pragma unroll 1
        for (int distance = 1; distance < 32; distance *= 2) {
            low += __shfl_xor_sync(~0u, low, distance),
                high += __shfl_xor_sync(~0u, high, distance);
        }
        if (thread % 32 == 0) spare[thread / 16] = low, spare[thread / 16 + 1] = high;
        __syncthreads();
        low = high = 0;
#pragma unroll 1
        for (u32 at = 0; at < threads / 16; at += 2) low += spare[at], high += spare[at + 1];
        lost = (__int128(high) * (1ll << 40) + low) * (1ll << (to.bits - to.mask_bits));
    }
    if (thread < to.bodies) {
        __int128 doubled =
            (__int128(read(to.dimension + thread)) << (to.bits + 1)) - (to.binary ? lost : 0);
        write(to.dimension + thread, u64(divide<ODD>(doubled, twos + 1)) & wrap);
    }
}
