// CUDA C++ as host C++: the part of the language that the kernels use.
#pragma once

#include "kernel.h"

#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
// This is an error on a static shared array, which would otherwise be each thread's own.
#define __shared__ __attribute__((weak))

#define threadIdx (harness_running.thread)
#define blockIdx (harness_running.block)
#define blockDim (harness_running.block_size)
#define gridDim (harness_running.grid_size)

#define HARNESS_QUOTE(text) #text
#define HARNESS_SITE(line) __FILE__ ":" HARNESS_QUOTE(line)
#define __syncthreads() harness_sync_block(HARNESS_SITE(__LINE__))
#define __syncwarp(...) harness_sync_warp(HARNESS_SITE(__LINE__), harness_mask(__VA_ARGS__))

inline unsigned harness_mask(unsigned mask = ~0u) { return mask; }

struct alignas(16) double2 { double x, y; };
struct alignas(8) uint2 { unsigned x, y; };
struct alignas(16) uint4 { unsigned x, y, z, w; };
struct alignas(16) ulonglong2 { unsigned long long x, y; };
inline double2 make_double2(double x, double y) { return {x, y}; }

template <class T>
T __ldg(const T* from) { return *from; }
template <class T>
T __ldcg(const T* from) { return *from; }

#define memcpy __builtin_memcpy

template <class T>
T __shfl_sync(unsigned mask, T value, int lane) {
    unsigned long long word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    word = harness_shuffle(mask, word, lane & 31);
    __builtin_memcpy(&value, &word, sizeof value);
    return value;
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped) {
    return __shfl_sync(mask, value, (threadIdx.y * blockDim.x + threadIdx.x) ^ flipped);
}

template <class T>
T min(T a, T b) { return a < b ? a : b; }
template <class T>
T max(T a, T b) { return a < b ? b : a; }

inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double rint(double x) { return __builtin_rint(x); }
inline long long __double2ll_rn(double x) { return __builtin_llrint(x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __double2loint(double x) { return __double_as_longlong(x); }

inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}

inline unsigned __brev(unsigned x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    return __builtin_bswap32((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

// Calling a kernel with the arguments of its launch. nvrtc.cpp adds an Entry for each kernel.

extern "C" const char __ehdr_start[] __attribute__((visibility("hidden")));
extern "C" const char _end[] __attribute__((visibility("hidden")));

template <class T>
T harness_argument(int index) {
    static_assert(sizeof(T) <= 8, "a parameter is a number or a pointer");
    T value;
    __builtin_memcpy(&value, &harness_running.arguments[index], sizeof value);
    return value;
}

template <auto kernel, class... Parameters>
Entry harness_entry(void (*)(Parameters...), unsigned max_threads, unsigned = 0) {
    struct Call {
        // Braces evaluate from left to right, where a call need not.
        Call(Parameters... arguments) { kernel(arguments...); }
        static void run() {
            int index = 0;
            Call{harness_argument<Parameters>(index++)...};
        }
    };
    return {Call::run, sizeof...(Parameters), max_threads, __ehdr_start, _end};
}
