// Fourier transforms with eight points in each thread's registers.
//
// They walk the splitting tree of crates/ring with the same butterflies and the same table of
// twiddles, so they round as the noise model expects.

struct alignas(16) Complex {
    double re, im;
};

// One thread's share of a transform.
using Points = Complex[8];

DEVICE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
DEVICE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
DEVICE Complex operator*(Complex a, double b) { return {a.re * b, a.im * b}; }
DEVICE Complex operator*(Complex a, Complex b) {
    return {fma(-a.im, b.im, a.re * b.re), fma(a.im, b.re, a.re * b.im)};
}
DEVICE Complex times_i(Complex a) { return {-a.im, a.re}; }
DEVICE Complex swapped(Complex a) { return {a.im, a.re}; }

// sum + a b
DEVICE Complex plus_product(Complex sum, Complex a, double b) {
    return {fma(a.re, b, sum.re), fma(a.im, b, sum.im)};
}
DEVICE Complex plus_product(Complex sum, Complex a, Complex b) {
    return plus_product(plus_product(sum, b, a.re), times_i(b), a.im);
}

// (a, b) becomes (a + c, a - c).
DEVICE void butterfly(Complex& a, Complex& b, Complex c) {
    b = a - c;
    a = a + c;
}

// All levels of a transform of R points but the first.
template <int R> DEVICE void lower_levels(Complex (&x)[R]) {
#pragma unroll
    for (int k = 0; k < R / 4; k++) {
        butterfly(x[k], x[k + R / 4], x[k + R / 4]);
        butterfly(x[k + R / 2], x[k + 3 * R / 4], times_i(x[k + 3 * R / 4]));
    }
    if constexpr (R == 8) {
        butterfly(x[0], x[1], x[1]);
        butterfly(x[2], x[3], times_i(x[3]));
        // The last twiddles are (1 + i) / sqrt 2 and i times that.
        constexpr double ROOT_HALF = 0.70710678118654752440;
        const Complex u = x[5] + times_i(x[5]), v = times_i(x[7]) - x[7];
        x[5] = plus_product(x[4], u, -ROOT_HALF);
        x[4] = plus_product(x[4], u, ROOT_HALF);
        x[7] = plus_product(x[6], v, -ROOT_HALF);
        x[6] = plus_product(x[6], v, ROOT_HALF);
    }
}

// Splits a node in R, with the outputs in bit-reversed order. Power k of its twiddle is
// powers[k * pitch], or 1 if PLAIN.
template <int R, bool PLAIN> DEVICE void split(Complex (&x)[R], const Complex* powers, int pitch) {
#pragma unroll
    for (int k = 0; k < R / 2; k++) {
        if constexpr (PLAIN) {
            butterfly(x[k], x[k + R / 2], x[k + R / 2]);
        } else {
            const Complex a = k == 0 ? x[0] : x[k] * powers[k * pitch];
            x[k] = plus_product(a, x[k + R / 2], powers[(k + R / 2) * pitch]);
            // a - b = 2a - (a + b) takes two operations in place of four.
            x[k + R / 2] = plus_product({-x[k].re, -x[k].im}, a, 2.0);
        }
    }
    lower_levels(x);
}

// Undoes split, times R. Swapping real and imaginary parts turns a transform into its inverse.
template <int R, bool PLAIN> DEVICE void merge(Complex (&x)[R], const Complex* powers, int pitch) {
    const auto reversed = [](int k) { return ((k & 1) * 4 + (k & 2) + k / 4) / (8 / R); };
    Complex y[R];
#pragma unroll
    for (int k = 0; k < R; k++) y[k] = swapped(x[reversed(k)]);
    split<R, true>(y, powers, pitch);
#pragma unroll
    for (int k = 0; k < R; k++) {
        x[k] = swapped(PLAIN || k == 0 ? y[reversed(k)] : y[reversed(k)] * powers[k * pitch]);
    }
}

// LANES transforms of LENGTH points, interleaved over a whole block, which has 9/8 of their points
// as shared memory. They are modulo x^LENGTH - 1 if CYCLIC, and else modulo x^LENGTH - i.
//
// Thread t holds the inputs t + j THREADS. Spectra stay in the order that the tree leaves them in.
template <int LENGTH, int LANES, bool CYCLIC> struct Transform {
    static constexpr int THREADS = LENGTH / 8;
    // The first radix, which leaves a power of 8.
    static constexpr int TOP = LENGTH % 7 == 1 ? 8 : LENGTH % 7;
    static constexpr int NODES = LENGTH / 4;
    static constexpr int SECOND_RUN = THREADS / TOP;

    // Power k of node n's twiddle is at k NODES + n. Kernels do not declare it __restrict__: the
    // compiler would then keep the twiddles from one transform to the next, and spill.
    const Complex* twiddles;

    static DEVICE u32 thread() { return threadIdx.x / LANES; }
    static DEVICE u32 lane() { return threadIdx.x % LANES; }

    DEVICE void forward(Points& x) const {
        top<false>(x);
        __syncthreads();
        descend<THREADS, SECOND_RUN>(x);
    }

    // Undoes forward, times LENGTH.
    DEVICE void inverse(Points& x) const {
        __syncthreads();
        ascend<THREADS, SECOND_RUN>(x);
        top<true>(x);
    }

private:
    template <bool INVERSE> DEVICE void top(Points& x) const {
        constexpr int GROUPS = 8 / TOP;
#pragma unroll
        for (int group = 0; group < GROUPS; group++) {
            Complex y[TOP];
#pragma unroll
            for (int k = 0; k < TOP; k++) y[k] = x[group + k * GROUPS];
            if constexpr (INVERSE) {
                merge<TOP, CYCLIC>(y, twiddles + 1, GROUPS * NODES);
            } else {
                split<TOP, CYCLIC>(y, twiddles + 1, GROUPS * NODES);
            }
#pragma unroll
            for (int k = 0; k < TOP; k++) x[group + k * GROUPS] = y[k];
        }
    }

    // A step works on points that lie RUN apart, and the step before it on those ABOVE apart.
    template <int ABOVE, int RUN> DEVICE void descend(Points& x) const {
        exchange<ABOVE, RUN>(x);
        split<8, false>(x, twiddles + THREADS / RUN + thread() / RUN, NODES);
        if constexpr (RUN > 1) descend<RUN, RUN / 8>(x);
    }

    template <int ABOVE, int RUN> DEVICE void ascend(Points& x) const {
        if constexpr (RUN > 1) ascend<RUN, RUN / 8>(x);
        merge<8, false>(x, twiddles + THREADS / RUN + thread() / RUN, NODES);
        exchange<RUN, ABOVE>(x);
    }

    // A thread next writes just the places that it has read, so one barrier is enough.
    template <int FROM, int TO> static DEVICE void exchange(Points& x) {
#pragma unroll
        for (int j = 0; j < 8; j++) place<FROM>(j) = x[j];
        __syncthreads();
#pragma unroll
        for (int j = 0; j < 8; j++) x[j] = place<TO>(j);
    }

    // A gap after every 8 points keeps any 8 neighbouring threads on different banks.
    template <int RUN> static DEVICE Complex& place(int j) {
        const u32 first = thread() / RUN * 8 * RUN + thread() % RUN;
        Complex* own = shared_memory<Complex>() + (first + first / 8) * LANES + lane();
        return own[(j * RUN + j * RUN / 8) * LANES];
    }
};
