// What a compiled kernel and the stand-in driver know of each other.
#pragma once

struct dim3 {
    unsigned x, y, z;
};

// The thread that is running. One kernel runs at a time, on one host thread.
struct Running {
    dim3 thread, block, block_size, grid_size;
    unsigned long long arguments[32];
};

// One kernel of a module.
struct Entry {
    void (*run)();
    int parameters;
    unsigned max_threads;
    // The module's own image, which holds its constants.
    const char *image_start, *image_end;
};

extern "C" {
extern Running harness_running;
void harness_sync_block(const char* site);
void harness_sync_warp(const char* site, unsigned mask);
unsigned long long harness_shuffle(unsigned mask, unsigned long long value, unsigned lane);
}
