// Kernels that are right or wrong in one way each, for the tests of the runtime and the harness.

// Reverses each block's words, and gives each thread the sum over its warp.
extern "C" __global__ void __launch_bounds__(64) reverse_and_sum(u32* words, u64 first) {
    u32 *own = words + first + 64 * blockIdx.x + threadIdx.x, *tile = shared_memory<u32>();
    tile[threadIdx.x] = *own;
    __syncthreads();
    u32 sum = tile[63 - threadIdx.x];
    for (int distance = 1; distance < 32; distance *= 2) sum += __shfl_xor_sync(~0u, sum, distance);
    __syncthreads();
    tile[threadIdx.x] = sum;
    __syncwarp();
    *own = tile[threadIdx.x ^ 1];
}

extern "C" __global__ void __launch_bounds__(64) misbehave(u32* words, u64 how) {
    if (how == 0) words[threadIdx.x + 1] = 0;
    if (how == 1) words[threadIdx.x] = shared_memory<u32>()[threadIdx.x];
    if (how == 2) shared_memory<u32>()[threadIdx.x + 1] = 0;
    if (how == 3 && threadIdx.x == 0) words[0] = reinterpret_cast<uint4*>(words + 2)->y;
    if (how == 4 && threadIdx.x < 32) __syncthreads();
    if (how == 5 && threadIdx.x < 16) __syncwarp();
}
