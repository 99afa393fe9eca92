// A stand-in for libcuda, with the functions that manyboot calls. Constants are those of cuda.h.
// A stream's work is put off until something waits for it, which is the latest that CUDA allows.

#include <dlfcn.h>

#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "harness.h"

namespace {

enum Status {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719,
};

struct Card {
    const char* name;
    int arch, shared_kib, threads;
    size_t memory_mib;
};

// A context is a pointer to one of these.
const Card CARDS[] = {
    {"Simulated H100", 90, 228, 2048, 80 << 10},     {"Simulated A100", 80, 164, 2048, 40 << 10},
    {"Simulated RTX 4090", 89, 100, 1536, 24 << 10}, {"Simulated small card", 86, 32, 1536, 16},
    {"Simulated old card", 61, 48, 2048, 8 << 10},
};

// Few, so that a small batch fills a card.
constexpr int PROCESSORS = 2;

struct Function {
    std::string name;
    Entry entry;
    int card;
    size_t max_shared;
};

struct Module {
    void* library;
    int card;
    std::map<std::string, Function> functions;
};

struct Stream {
    int card;
    // Each piece of work returns its fault in words, or nothing.
    std::vector<std::function<std::string()>> queue;
    std::string fault;

    void drain() {
        for (auto& work : queue) {
            if (fault.empty()) fault = work();
        }
        queue.clear();
    }
};

std::mutex mutex;
auto& streams = *new std::set<Stream*>;

// This thread's card, and what it is told of its own launches.
thread_local int card = -1;
thread_local std::string message, skipped = getenv("HARNESS_SKIPPED_BARRIER") ?: "";
thread_local std::set<std::string> reached;
thread_local size_t launches[std::size(CARDS)];

#define REQUIRE(condition, status) \
    if (!(condition)) return message = "not so: " #condition, status
#define ENTER                    \
    std::lock_guard lock(mutex); \
    REQUIRE(card >= 0, INVALID_CONTEXT)

std::vector<int> visible() {
    std::istringstream list(getenv("HARNESS_CARDS") ?: "0,1,2,3,4");
    std::vector<int> cards;
    for (std::string item; getline(list, item, ',');) cards.push_back(stoi(item));
    return cards;
}

int shared_per_block(int device) { return (CARDS[device].shared_kib - 1) << 10; }

Status copy(void* to, int to_owner, const void* from, int from_owner, size_t bytes,
            Stream* stream) {
    ENTER;
    REQUIRE(stream->card == card, INVALID_CONTEXT);
    stream->queue.push_back([=] {
        if (!owns(to_owner, to, bytes) || !owns(from_owner, from, bytes))
            return "a copy out of bounds";
        return memcpy(to, from, bytes), "";
    });
    return SUCCESS;
}

}  // namespace

extern "C" {

Status cuInit(unsigned) { return visible().empty() ? NO_DEVICE : SUCCESS; }
Status cuDriverGetVersion(int* version) { return *version = 12090, SUCCESS; }
Status cuGetErrorString(Status, const char** text) { return *text = message.c_str(), SUCCESS; }
Status cuDeviceGetCount(int* count) { return *count = visible().size(), SUCCESS; }

Status cuDeviceGet(int* device, int ordinal) {
    REQUIRE(size_t(ordinal) < visible().size(), INVALID_DEVICE);
    return *device = visible()[ordinal], SUCCESS;
}

Status cuDeviceGetName(char* name, int size, int device) {
    return snprintf(name, size, "%s", CARDS[device].name), SUCCESS;
}

Status cuDeviceTotalMem_v2(size_t* bytes, int device) {
    return *bytes = CARDS[device].memory_mib << 20, SUCCESS;
}

Status cuDeviceGetAttribute(int* value, int attribute, int device) {
    const Card& c = CARDS[device];
    std::map<int, int> known{{16, PROCESSORS},           {39, c.threads},
                             {75, c.arch / 10},          {76, c.arch % 10},
                             {81, c.shared_kib << 10},   {82, 65536},
                             {87, c.arch % 10 ? 64 : 2}, {97, shared_per_block(device)}};
    REQUIRE(known.count(attribute), INVALID_VALUE);
    return *value = known[attribute], SUCCESS;
}

Status cuDevicePrimaryCtxRetain(const Card** context, int device) {
    return *context = CARDS + device, SUCCESS;
}
Status cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }
Status cuCtxGetCurrent(const Card** context) {
    return *context = card < 0 ? nullptr : CARDS + card, SUCCESS;
}
Status cuCtxSetCurrent(const Card* context) {
    return card = context ? context - CARDS : -1, SUCCESS;
}

Status cuCtxSynchronize() {
    ENTER;
    for (Stream* stream : streams) {
        if (stream->card == card) stream->drain();
    }
    return SUCCESS;
}

Status cuMemGetInfo_v2(size_t* free, size_t* total) {
    ENTER;
    return *total = CARDS[card].memory_mib << 20, *free = *total - allocated(card), SUCCESS;
}

Status cuMemAlloc_v2(void** address, size_t bytes) {
    ENTER;
    REQUIRE(bytes > 0, INVALID_VALUE);
    REQUIRE(bytes <= (CARDS[card].memory_mib << 20) - allocated(card), OUT_OF_MEMORY);
    return (*address = allocate(card, bytes)) ? SUCCESS : OUT_OF_MEMORY;
}

Status cuMemHostAlloc(void** address, size_t bytes, unsigned) {
    ENTER;
    return (*address = allocate(HOST, bytes)) ? SUCCESS : OUT_OF_MEMORY;
}

Status cuMemFree_v2(void* address) {
    ENTER;
    return release(card, address) ? SUCCESS : INVALID_VALUE;
}

Status cuMemFreeHost(void* address) {
    ENTER;
    return release(HOST, address) ? SUCCESS : INVALID_VALUE;
}

Status cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
    return copy(to, card, from, HOST, bytes, stream);
}

Status cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
    return copy(to, HOST, from, card, bytes, stream);
}

Status cuMemsetD8Async(void* to, unsigned char byte, size_t bytes, Stream* stream) {
    ENTER;
    REQUIRE(stream->card == card && owns(card, to, bytes), INVALID_VALUE);
    stream->queue.push_back([=] { return memset(to, byte, bytes), ""; });
    return SUCCESS;
}

Status cuStreamCreate(Stream** stream, unsigned) {
    ENTER;
    return streams.insert(*stream = new Stream{card}), SUCCESS;
}

// A real fault spoils the whole context. This one is reported once, so that tests can go on.
Status cuStreamSynchronize(Stream* stream) {
    ENTER;
    stream->drain();
    message = std::move(stream->fault), stream->fault.clear();
    return message.empty() ? SUCCESS : LAUNCH_FAILED;
}

Status cuStreamDestroy_v2(Stream* stream) {
    ENTER;
    return streams.erase(stream), delete stream, SUCCESS;
}

// An image is the architecture, a space, and the path of a library.
Status cuModuleLoadData(Module** module, const char* image) {
    ENTER;
    REQUIRE(atoi(image) == CARDS[card].arch, INVALID_IMAGE);
    void* library = dlopen(strchr(image, ' ') + 1, RTLD_NOW);
    if (!library) return message = dlerror(), INVALID_IMAGE;
    return *module = new Module{library, card}, SUCCESS;
}

Status cuModuleUnload(Module* module) { return delete module, SUCCESS; }

Status cuModuleGetFunction(Function** function, Module* module, const char* name) {
    ENTER;
    auto entry = (const Entry*)dlsym(module->library, (std::string("entry_") + name).c_str());
    REQUIRE(entry && module->card == card, NOT_FOUND);
    *function =
        &module->functions.try_emplace(name, Function{name, *entry, card, 48 << 10}).first->second;
    return SUCCESS;
}

// The size of static shared memory.
Status cuFuncGetAttribute(int* value, int attribute, Function*) {
    REQUIRE(attribute == 1, INVALID_VALUE);
    return *value = 0, SUCCESS;
}

// The limit on dynamic shared memory.
Status cuFuncSetAttribute(Function* function, int attribute, int value) {
    ENTER;
    REQUIRE(attribute == 8 && value <= shared_per_block(card), INVALID_VALUE);
    return function->max_shared = value, SUCCESS;
}

Status cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                      Stream* stream, unsigned long long** arguments, void**) {
    ENTER;
    const Entry& entry = function->entry;
    REQUIRE(function->card == card && stream->card == card, INVALID_CONTEXT);
    REQUIRE(grid_x - 1 < 0x7fffffff && grid_y - 1 < 0xffff && grid_z == 1, INVALID_VALUE);
    REQUIRE(size_t(block_x) * block_y - 1 < std::min(entry.max_threads, MAX_THREADS),
            INVALID_VALUE);
    REQUIRE(block_z == 1 && shared <= function->max_shared, INVALID_VALUE);
    Running start{{}, {}, {block_x, block_y, 1}, {grid_x, grid_y, 1}, {}};
    int count = 0;
    for (; count < 32 && arguments[count]; count++) start.arguments[count] = *arguments[count];
    REQUIRE(count == entry.parameters, INVALID_VALUE);
    Launch launch{function->name, entry, start, shared, card, skipped, &reached};
    stream->queue.push_back([launch] { return run(launch); });
    return launches[card]++, SUCCESS;
}

const char* harness_take_barriers() {
    std::lock_guard lock(mutex);
    message.clear();
    for (const std::string& site : reached) message += site + "\n";
    return reached.clear(), message.c_str();
}

void harness_skip_barrier(const char* site) { skipped = site; }
size_t harness_launches(int device) { return launches[device]; }
}
