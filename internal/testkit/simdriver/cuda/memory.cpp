#include "cuda/memory.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace sim {

static void *map_pages(void *address, uint64_t size, int protection) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
    void *pages = mmap(address, size, protection, flags, -1, 0);
    require(pages != MAP_FAILED, OUT_OF_MEMORY, "the host refused to map memory");
    return pages;
}

constexpr uint64_t GRANULE_COUNT = ARENA_SIZE / GRANULE_SIZE;

Arena arena{
    reinterpret_cast<uint64_t>(map_pages(nullptr, 2 * ARENA_SIZE, PROT_NONE)),
    static_cast<Extent *>(map_pages(nullptr, GRANULE_COUNT * sizeof(Extent), PROT_READ | PROT_WRITE)),
};

namespace {

const uint64_t page_size = sysconf(_SC_PAGESIZE);

struct Allocation {
    uint64_t size, serial;
};

std::map<uint64_t, Allocation> allocations;
std::map<const uint8_t *, size_t> pinned_sizes;
uint64_t bytes_in_use;

uint64_t free_bytes() {
    std::string left = setting("SIMDRIVER_MEMORY");
    uint64_t limit = left.empty() ? DEVICE_MEMORY : std::min<uint64_t>(atoll(left.c_str()), DEVICE_MEMORY);
    return limit - std::min(limit, bytes_in_use);
}

// Includes the guard page.
uint64_t granules_for(uint64_t size) {
    return round_up(round_up(size, page_size) + page_size, GRANULE_SIZE) / GRANULE_SIZE;
}

// Goes round the whole arena before reusing an address, so that stale ones stay invalid.
uint64_t find_free_granules(uint64_t wanted) {
    static uint64_t next;
    uint64_t free_run = 0;
    for (uint64_t step = 0; step < 2 * GRANULE_COUNT; step++) {
        if (next == GRANULE_COUNT)
            next = free_run = 0;
        free_run = arena.granules[next++].owner ? 0 : free_run + 1;
        if (free_run == wanted)
            return next - wanted;
    }
    throw Failure{OUT_OF_MEMORY};
}

void assign_granules(uint64_t first, uint64_t size, Extent extent) {
    std::fill_n(arena.granules + first, granules_for(size), extent);
    map_pages(backing(arena.base + first * GRANULE_SIZE), round_up(size, page_size),
              extent.owner ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void *allocate_pinned(size_t size) {
    require(size > 0, INVALID_VALUE, "the size is 0");
    auto *bytes = static_cast<uint8_t *>(map_pages(nullptr, size, PROT_READ | PROT_WRITE));
    fill_with_garbage(bytes, size);
    pinned_sizes[bytes] = size;
    count(LIVE_ALLOCATIONS);
    return bytes;
}

} // namespace

void fill_with_garbage(uint8_t *bytes, size_t size) {
    static uint8_t serial;
    memset(bytes, 0x80 | serial++, size);
}

uint64_t allocate_on_device(const Context &context, uint64_t size) {
    require(size > 0, INVALID_VALUE, "the size is 0");
    require(size <= free_bytes(), OUT_OF_MEMORY);
    uint64_t first = find_free_granules(granules_for(size));
    uint64_t guard_page = arena.base + first * GRANULE_SIZE + round_up(size, page_size);
    uint64_t address = guard_page - round_up(size, TEXTURE_ALIGNMENT);
    assign_granules(first, size, {address, address + size, &context});
    fill_with_garbage(backing(address), size);
    static uint64_t serial;
    allocations[address] = {size, ++serial};
    bytes_in_use += size;
    count(LIVE_ALLOCATIONS);
    return address;
}

// Freeing waits for queued work, as it does on hardware.
void free_on_device(uint64_t address) {
    auto found = allocations.find(address);
    require(found != allocations.end(), INVALID_VALUE, "the address is not the start of a live allocation");
    finish_all_streams();
    assign_granules((address - arena.base) / GRANULE_SIZE, found->second.size, {});
    bytes_in_use -= found->second.size;
    allocations.erase(found);
    count(LIVE_ALLOCATIONS, -1);
}

void reclaim_memory(const Context &context) {
    for (auto next = allocations.begin(); next != allocations.end();) {
        if (uint64_t address = next++->first; accessible(&context, address, 1)) {
            free_on_device(address);
            count(LIVE_ALLOCATIONS);
        }
    }
}

uint8_t *device_bytes(const Context &context, uint64_t address, uint64_t size) {
    require(size <= DEVICE_MEMORY && accessible(&context, address, size), INVALID_VALUE,
            "the device range is not within one allocation of this context");
    return backing(address);
}

uint64_t allocation_serial(uint64_t address) {
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin())
        return 0;
    auto [start, allocation] = *std::prev(after);
    return address < start + allocation.size ? allocation.serial : 0;
}

bool is_pinned(const void *host) {
    auto *byte = static_cast<const uint8_t *>(host);
    auto after = pinned_sizes.upper_bound(byte);
    if (after == pinned_sizes.begin())
        return false;
    auto [start, size] = *std::prev(after);
    return byte < start + size;
}

ENTRY_POINT cuMemAlloc_v2(uint64_t *address, size_t size) {
    return context_call(__func__, [&](Context &context) { *address = allocate_on_device(context, size); });
}

ENTRY_POINT cuMemFree_v2(uint64_t address) {
    return context_call(__func__, [&](Context &) { free_on_device(address); });
}

ENTRY_POINT cuMemGetAddressRange_v2(uint64_t *start, size_t *size, uint64_t address) {
    return context_call(__func__, [&](Context &context) {
        require(accessible(&context, address, 1), NOT_FOUND);
        auto allocation = std::prev(allocations.upper_bound(address));
        *start = allocation->first;
        *size = allocation->second.size;
    });
}

ENTRY_POINT cuMemGetInfo_v2(size_t *free, size_t *total) {
    return context_call(__func__, [&](Context &) {
        *free = free_bytes();
        *total = DEVICE_MEMORY;
    });
}

ENTRY_POINT cuMemAllocHost_v2(void **host, size_t size) {
    return context_call(__func__, [&](Context &) { *host = allocate_pinned(size); });
}

ENTRY_POINT cuMemFreeHost(void *host) {
    return context_call(__func__, [&](Context &) {
        auto found = pinned_sizes.find(static_cast<uint8_t *>(host));
        require(found != pinned_sizes.end(), INVALID_VALUE, "the pointer is not the start of pinned memory");
        finish_all_streams();
        munmap(host, found->second);
        pinned_sizes.erase(found);
        count(LIVE_ALLOCATIONS, -1);
    });
}

} // namespace sim
