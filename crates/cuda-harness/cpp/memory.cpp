// Device and shared memory, and the check of each access to them. Kernels are compiled with
// -fsanitize=thread, which calls a function before every load and store. Those functions are here.

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "harness.h"

constexpr size_t MAX_SHARED = 256 * 1024;
// It is poisoned by the record of writes below, not by its contents.
extern "C" {
alignas(16) unsigned char shared_bytes[MAX_SHARED];
}

namespace {

struct Range {
    uintptr_t start;
    size_t bytes;
    bool holds(uintptr_t address, size_t size) const {
        return address - start < bytes && size <= bytes - (address - start);
    }
};

struct Allocation {
    Range range;
    int owner;
};

// Unused addresses after each allocation, so that an overrun does not land in the next.
constexpr size_t GAP = 1 << 20;
// The rest of a larger buffer stays untouched, and so takes no memory.
constexpr size_t MAX_POISONED = 256 << 20;

// It outlives the destructors of a process that exits with buffers in use.
auto& allocations = *new std::map<uintptr_t, Allocation>;

const Allocation* find(int owner, uintptr_t address, size_t size) {
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    const Allocation& found = (--after)->second;
    return found.owner == owner && found.range.holds(address, size) ? &found : nullptr;
}

// Time advances at each barrier.
struct Access {
    uint64_t time : 48, thread : 16;
};

// For 4 bytes of shared memory: the last write, the last read, and an earlier read that no barrier
// had ordered before that one.
struct Record {
    Access write, read, other_read;
};

Record records[MAX_SHARED / 4];
uint64_t now, block_start, block_barrier, warp_barriers[MAX_THREADS / 32];
const Launch* launch;
Range recent[8];
unsigned next_recent;

bool ordered(Access past) {
    return past.time < block_barrier || past.thread == current ||
           (past.thread / 32 == current / 32 && past.time < warp_barriers[current / 32]);
}

[[noreturn]] __attribute__((cold)) void shared_fault(const char* what, size_t offset) {
    fault(std::string(what) + " byte " + std::to_string(offset) + " of shared memory");
}

template <bool WRITE>
inline void check_shared(size_t offset, size_t size) {
    if (offset + size > launch->shared) shared_fault("an access out of bounds at", offset);
    for (Record* r = records + offset / 4; r < records + (offset + size + 3) / 4; r++) {
        if (!ordered(r->write)) shared_fault("a race with a write to", offset);
        if (WRITE) {
            if (!ordered(r->read) || !ordered(r->other_read))
                shared_fault("a race with a read of", offset);
            r->write = {now, current};
        } else {
            if (r->write.time < block_start) shared_fault("a read of the unwritten", offset);
            // A read from another warp stays unordered for longest.
            bool keep = !ordered(r->other_read) && r->read.thread / 32 == current / 32;
            if (!keep && !ordered(r->read)) r->other_read = r->read;
            r->read = {now, current};
        }
    }
}

__attribute__((noinline)) void check_global(uintptr_t address, size_t size) {
    for (const Range& range : recent) {
        if (range.holds(address, size)) return;
    }
    const Entry& entry = launch->entry;
    Range image{uintptr_t(entry.image_start), size_t(entry.image_end - entry.image_start)};
    const Allocation* found = find(launch->card, address, size);
    if (!found && !image.holds(address, size)) fault("an access out of bounds of device memory");
    recent[next_recent++ % 8] = found ? found->range : image;
}

template <bool WRITE>
inline void check(void* pointer, size_t size) {
    auto address = uintptr_t(pointer);
    if (address - uintptr_t(stacks[current]) < STACK_BYTES || !launch) return;
    if (size_t offset = address - uintptr_t(shared_bytes); offset < MAX_SHARED) {
        check_shared<WRITE>(offset, size);
    } else if (address - uintptr_t(&harness_running) >= sizeof harness_running) {
        check_global(address, size);
    }
}

}  // namespace

void* allocate(int owner, size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* address = mmap(nullptr, bytes + GAP, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (address == MAP_FAILED) return nullptr;
    // As a double this is a NaN.
    if (owner != HOST) memset(address, 0xff, std::min(bytes, MAX_POISONED));
    allocations[uintptr_t(address)] = {{uintptr_t(address), bytes}, owner};
    return address;
}

bool release(int owner, const void* address) {
    auto found = allocations.find(uintptr_t(address));
    if (found == allocations.end() || found->second.owner != owner) return false;
    munmap(const_cast<void*>(address), found->second.range.bytes + GAP);
    allocations.erase(found);
    return true;
}

size_t allocated(int owner) {
    size_t bytes = 0;
    for (auto& [start, allocation] : allocations) {
        if (allocation.owner == owner) bytes += allocation.range.bytes;
    }
    return bytes;
}

bool owns(int owner, const void* address, size_t bytes) {
    return bytes == 0 || find(owner, uintptr_t(address), bytes);
}

void begin_block(const Launch& running) {
    launch = &running;
    block_start = block_barrier = ++now;
}

void end_launch() {
    launch = nullptr;
    std::fill(recent, recent + 8, Range{});
}

void passed_block_barrier() { block_barrier = ++now; }

void passed_warp_barrier(unsigned warp) { warp_barriers[warp] = ++now; }

extern "C" {

#define HOOKS(size)                                                        \
    void __tsan_read##size(void* address) { check<false>(address, size); } \
    void __tsan_write##size(void* address) { check<true>(address, size); }
HOOKS(1)
HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)

    void __tsan_read_range(void* address, size_t size) {
    check<false>(address, size);
}
void __tsan_write_range(void* address, size_t size) { check<true>(address, size); }
void __tsan_init() {}

// From -fsanitize=alignment.
void __ubsan_handle_type_mismatch_v1_abort(void*, void*) { fault("a misaligned access"); }
}
