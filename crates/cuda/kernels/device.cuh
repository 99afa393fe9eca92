// What every source starts with. NVRTC has no standard headers.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef int i32;
typedef long long i64;

#define DEVICE __device__ __forceinline__

extern __shared__ __align__(16) u8 shared_bytes[];

// The block's shared memory. It is all dynamic, since static arrays stop at 48 KB.
template <class T>
DEVICE T* shared_memory() {
    return reinterpret_cast<T*>(shared_bytes);
}
