// One polynomial modulo X^DEGREE + 1 in the registers of a block.
//
// Coefficients i and i + HALF make one complex point. Every key is scaled by 1 / HALF, so that the
// inverse transform of a product needs no factor.

constexpr u32 HALF = DEGREE / 2;
using Ring = Transform<HALF, 1, false>;
constexpr u32 THREADS = Ring::THREADS;

// Which point of a polynomial, or of a spectrum in memory, is this thread's j-th.
DEVICE u32 point(int j) { return threadIdx.x + j * THREADS; }

// The integer nearest to x scale, which must be below 2^51.
DEVICE double nearest(double x, double scale) {
    constexpr double ROUNDER = 6755399441055744.0;
    return fma(x, scale, ROUNDER) - ROUNDER;
}

DEVICE double fraction(double x) { return x - nearest(x, 1.0); }
DEVICE Complex fraction(Complex x) { return {fraction(x.re), fraction(x.im)}; }
DEVICE double from_word(u32 word) { return i32(word) * (1.0 / 4294967296.0); }
DEVICE u32 to_word(double x) { return u32(i64(nearest(x, 4294967296.0))); }

// Takes coefficient i from coefficient(i).
template <class F> DEVICE void gather(Points& x, F coefficient) {
#pragma unroll
    for (int j = 0; j < 8; j++) x[j] = {coefficient(point(j)), coefficient(point(j) + HALF)};
}

// Calls use(i, coefficient i).
template <class F> DEVICE void scatter(const Points& x, F use) {
#pragma unroll
    for (int j = 0; j < 8; j++) {
        use(point(j), x[j].re);
        use(point(j) + HALF, x[j].im);
    }
}

DEVICE void load(Points& x, const Complex* spectrum) {
#pragma unroll
    for (int j = 0; j < 8; j++) x[j] = spectrum[point(j)];
}

DEVICE void store(const Points& x, Complex* spectrum) {
#pragma unroll
    for (int j = 0; j < 8; j++) spectrum[point(j)] = x[j];
}

// From a spectrum to its coefficients on the torus.
DEVICE void to_torus(Ring ring, Points& x) {
    ring.inverse(x);
#pragma unroll
    for (int j = 0; j < 8; j++) x[j] = fraction(x[j]);
}

// Undoes to_torus.
DEVICE void to_spectrum(Ring ring, Points& x) {
#pragma unroll
    for (int j = 0; j < 8; j++) x[j] = x[j] * (1.0 / HALF);
    ring.forward(x);
}

// x(X) becomes X^exponent x(X^power), for an odd power.
DEVICE void substitute(Points& x, u32 power, u32 exponent) {
    double* moved = shared_memory<double>();
    __syncthreads();
    scatter(x, [=](u32 i, double value) {
        const u32 to = i * power + exponent;
        moved[to % DEGREE] = to & DEGREE ? -value : value;
    });
    __syncthreads();
    gather(x, [=](u32 i) { return moved[i]; });
}

struct Gadget {
    u32 base_log, levels;

    DEVICE double digit(double x, u32 level) const {
        const double base = double(1u << base_log), above = double(u64(1) << base_log * level);
        const double rounded = nearest(x, above * base);
        return level == 0 ? rounded : fma(nearest(x, above), -base, rounded);
    }

    // The spectrum of one level's digits of x.
    DEVICE void spectrum(Ring ring, const Points& x, u32 level, Points& out) const {
#pragma unroll
        for (int j = 0; j < 8; j++) out[j] = {digit(x[j].re, level), digit(x[j].im, level)};
        ring.forward(out);
    }
};

// A running sum of polynomials times key rows, as the spectra of one ciphertext.
template <int WIDTH> struct Products {
    Points column[WIDTH] = {};

    DEVICE void add_row(const Points& spectrum, const Complex* row) {
#pragma unroll
        for (int c = 0; c < WIDTH; c++) {
#pragma unroll
            for (int j = 0; j < 8; j++) {
                column[c][j] = plus_product(column[c][j], spectrum[j], row[c * HALF + point(j)]);
            }
        }
    }

    // Adds each level's digits of x times that level's row.
    DEVICE void add_decomposed(Ring ring, const Points& x, Gadget gadget, const Complex* rows) {
#pragma unroll 1
        for (u32 level = 0; level < gadget.levels; level++) {
            Points digits;
            gadget.spectrum(ring, x, level, digits);
            add_row(digits, rows + level * WIDTH * HALF);
        }
    }
};

// Turns one polynomial for each block into its spectrum, in place. The barriers of the transform
// stand between all reads and all writes.
extern "C" __global__ void __launch_bounds__(THREADS)
spectra(const Complex* twiddles, double* polynomials) {
    double* own = polynomials + u64(blockIdx.x) * DEGREE;
    Points x;
    gather(x, [=](u32 i) { return own[i]; });
    to_spectrum(Ring{twiddles}, x);
    store(x, reinterpret_cast<Complex*>(own));
}
