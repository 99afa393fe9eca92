// A block's threads as fibers. A warp runs alone until it must wait for the block, and a thread
// until it must wait for its warp, so that each gets as far ahead as the barriers allow.

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "harness.h"

Running harness_running;
alignas(64) char stacks[MAX_THREADS][STACK_BYTES];
unsigned current;

namespace {

enum State { READY, AT_SHUFFLE, AT_WARP_BARRIER, AT_BLOCK_BARRIER, ENDED };

// swapcontext makes a system call, and _longjmp does not.
struct Fiber {
    jmp_buf start, resume;
    bool made, begun;
    State state;
    const char* site;
    // What it offers to a shuffle, whose offer it asks for, and what it gets.
    unsigned long long offered, received;
    unsigned source;
};

Fiber fibers[MAX_THREADS];
jmp_buf scheduler;
const Launch* launch;
std::string first_fault;
std::set<const char*> sites;

void yield(State state, const char* site) {
    Fiber& fiber = fibers[current];
    fiber.state = state, fiber.site = site;
    if (!_setjmp(fiber.resume)) _longjmp(scheduler, 1);
}

// This frame is never left, so every block can jump back into it.
void fiber_main() {
    _setjmp(fibers[current].start);
    launch->entry.run();
    yield(ENDED, nullptr);
}

void make_and_enter(unsigned thread) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = stacks[thread], context.uc_stack.ss_size = STACK_BYTES;
    makecontext(&context, fiber_main, 0);
    fibers[thread].made = true;
    setcontext(&context);
}

void resume(unsigned thread) {
    unsigned width = harness_running.block_size.x;
    current = thread;
    harness_running.thread = {thread % width, thread / width, 0};
    if (_setjmp(scheduler)) return;
    Fiber& fiber = fibers[thread];
    if (fiber.begun) _longjmp(fiber.resume, 1);
    fiber.begun = true;
    if (fiber.made) _longjmp(fiber.start, 1);
    make_and_enter(thread);
}

// Forward, backward or shuffled, by turns.
std::vector<unsigned> order(unsigned count, unsigned turn) {
    std::vector<unsigned> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    if (turn % 3 == 1) std::reverse(indices.begin(), indices.end());
    if (turn % 3 == 2) std::shuffle(indices.begin(), indices.end(), std::minstd_rand(turn));
    return indices;
}

// Runs until every thread of the warp has ended or waits for the block.
void run_warp(unsigned warp, unsigned threads, const std::vector<unsigned>& lanes) {
    Fiber *first = fibers + 32 * warp, *last = fibers + std::min(32 * warp + 32, threads);
    while (true) {
        for (unsigned lane : lanes) {
            if (first + lane < last && first[lane].state == READY) resume(32 * warp + lane);
            if (!first_fault.empty()) return;
        }
        Fiber* waiting =
            std::find_if(first, last, [](Fiber& f) { return f.state < AT_BLOCK_BARRIER; });
        if (waiting == last) return;
        auto with_it = [&](Fiber& f) {
            return f.state == waiting->state && f.site == waiting->site;
        };
        if (std::count_if(first, last, with_it) < 32) {
            first_fault = std::string("only part of a warp reached ") + waiting->site;
            return;
        }
        // A shuffle does not order accesses to memory.
        if (waiting->state == AT_WARP_BARRIER) passed_warp_barrier(warp);
        for (Fiber* f = first; f < last; f++)
            f->received = first[f->source].offered, f->state = READY;
    }
}

void run_block(unsigned turn) {
    unsigned threads = harness_running.block_size.x * harness_running.block_size.y;
    auto warps = order((threads + 31) / 32, turn), lanes = order(32, turn + turn / 3);
    Fiber* last = fibers + threads;
    for (Fiber* f = fibers; f < last; f++) f->begun = false, f->state = READY;
    begin_block(*launch);
    while (true) {
        for (unsigned warp : warps) {
            run_warp(warp, threads, lanes);
            if (!first_fault.empty()) return;
        }
        Fiber* waiting = std::find_if(fibers, last, [](Fiber& f) { return f.state != ENDED; });
        if (waiting == last) return;
        if (std::any_of(fibers, last, [&](Fiber& f) { return f.site != waiting->site; })) {
            first_fault = std::string("only part of a block reached ") + waiting->site;
            return;
        }
        passed_block_barrier();
        for (Fiber* f = fibers; f < last; f++) f->state = READY;
    }
}

void barrier(State state, const char* site) {
    if (current == 0) sites.insert(site);
    if (launch->skipped.empty() || launch->skipped != site) yield(state, site);
}

}  // namespace

std::string run(const Launch& next) {
    static unsigned turn;
    launch = &next, harness_running = next.start;
    first_fault.clear(), sites.clear();
    dim3 grid = next.start.grid_size;
    for (unsigned block : order(grid.x * grid.y, turn++)) {
        harness_running.block = {block % grid.x, block / grid.x, 0};
        run_block(turn++);
        if (!first_fault.empty()) break;
    }
    end_launch();
    next.reached->insert(sites.begin(), sites.end());
    return first_fault.empty() ? "" : next.name + ": " + first_fault;
}

void fault(const std::string& what) {
    first_fault = what + ", in thread " + std::to_string(current);
    _longjmp(scheduler, 1);
}

void harness_sync_block(const char* site) { barrier(AT_BLOCK_BARRIER, site); }

void harness_sync_warp(const char* site, unsigned mask) {
    if (mask != ~0u) fault("the harness takes only the full mask");
    barrier(AT_WARP_BARRIER, site);
}

unsigned long long harness_shuffle(unsigned mask, unsigned long long value, unsigned lane) {
    if (mask != ~0u) fault("the harness takes only the full mask");
    fibers[current].offered = value, fibers[current].source = lane;
    yield(AT_SHUFFLE, "a shuffle");
    return fibers[current].received;
}
