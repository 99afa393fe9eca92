// What the parts of the stand-in driver share. The driver's lock guards all of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "kernel.h"

constexpr unsigned MAX_THREADS = 1024;
constexpr size_t STACK_BYTES = 64 * 1024 + 192;  // Uneven, to spread the stacks over the cache.

struct Launch {
    std::string name;
    Entry entry;
    Running start;
    size_t shared;
    int card;
    // The site of a barrier to leave out, and where to note the sites that are reached.
    std::string skipped;
    std::set<std::string>* reached;
};

// fibers.cpp

// Runs every block. Returns the first fault in words, or nothing.
std::string run(const Launch& launch);
// Ends the launch from within one of its threads.
[[noreturn]] void fault(const std::string& what);

extern char stacks[MAX_THREADS][STACK_BYTES];
// The index in its block of the thread that is running.
extern unsigned current;

// memory.cpp

// The owner of pinned host memory, in place of a card.
constexpr int HOST = -1;

void* allocate(int owner, size_t bytes);
bool release(int owner, const void* address);
size_t allocated(int owner);
bool owns(int owner, const void* address, size_t bytes);

void begin_block(const Launch& launch);
void end_launch();
void passed_block_barrier();
void passed_warp_barrier(unsigned warp);
