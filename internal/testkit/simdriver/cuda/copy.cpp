#include <cstring>
#include <ffnvcodec/dynlink_cuda.h>

#include "cuda/memory.h"

using namespace sim;

namespace {

constexpr size_t MAX_PITCH = INT32_MAX;

// One end of a copy.
struct Rows {
    bool on_host;
    uintptr_t start;
    size_t pitch;
};

Rows host_row(const void *start, size_t size) {
    return {true, reinterpret_cast<uintptr_t>(start), size};
}

Rows device_row(uint64_t start, size_t size) {
    return {false, start, size};
}

Rows rows_at(CUmemorytype type, const void *host, uint64_t device, size_t pitch, size_t x, size_t y) {
    require(type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE, INVALID_VALUE,
            "the memory type must be host or device");
    Rows rows = type == CU_MEMORYTYPE_HOST ? host_row(host, pitch) : device_row(device, pitch);
    rows.start += y * pitch + x;
    return rows;
}

uint8_t *first_byte(const Context &context, Rows rows, size_t width, size_t height) {
    require(width <= rows.pitch && rows.pitch <= MAX_PITCH, INVALID_VALUE,
            "a pitch is negative or less than the width");
    if (!rows.on_host)
        return device_bytes(context, rows.start, (height - 1) * rows.pitch + width);
    require(rows.start != 0 && rows.start - arena.base >= ARENA_SIZE, INVALID_VALUE,
            "the host pointer is null or a device address");
    return reinterpret_cast<uint8_t *>(rows.start);
}

void copy_rows(uint8_t *to, size_t to_pitch, const uint8_t *from, size_t from_pitch, size_t width,
               size_t height) {
    for (size_t y = 0; y < height; y++)
        memcpy(to + y * to_pitch, from + y * from_pitch, width);
}

// A pageable source is read before the call returns; everything else waits for the stream.
void enqueue_copy(Context &context, Handle stream, Rows to, Rows from, size_t width, size_t height) {
    if (width == 0 || height == 0)
        return;
    uint8_t *target = first_byte(context, to, width, height);
    const uint8_t *source = first_byte(context, from, width, height);
    if (to.on_host && !is_pinned(target))
        check_wait(context); // on hardware the call returns only when the copy is done
    if (from.on_host && !is_pinned(source)) {
        std::shared_ptr<uint8_t[]> staged(new uint8_t[width * height]);
        copy_rows(staged.get(), width, source, from.pitch, width, height);
        enqueue(context, stream, [=] { copy_rows(target, to.pitch, staged.get(), width, width, height); });
    } else {
        enqueue(context, stream, [=] { copy_rows(target, to.pitch, source, from.pitch, width, height); });
    }
    if (from.on_host != to.on_host)
        count(from.on_host ? BYTES_UPLOADED : BYTES_DOWNLOADED, width * height);
}

int copy_later(const char *name, Handle stream, Rows to, Rows from) {
    return context_call(name,
                        [&](Context &context) { enqueue_copy(context, stream, to, from, from.pitch, 1); });
}

int copy_now(const char *name, Rows to, Rows from) {
    return context_call(name, [&](Context &context) {
        enqueue_copy(context, nullptr, to, from, from.pitch, 1);
        finish_stream(context, nullptr);
    });
}

} // namespace

ENTRY_POINT cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, Handle stream) {
    return context_call(__func__, [&](Context &context) {
        Rows to = rows_at(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstPitch,
                          copy->dstXInBytes, copy->dstY);
        Rows from = rows_at(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcPitch,
                            copy->srcXInBytes, copy->srcY);
        enqueue_copy(context, stream, to, from, copy->WidthInBytes, copy->Height);
    });
}

ENTRY_POINT cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t size, Handle stream) {
    return copy_later(__func__, stream, device_row(to, size), host_row(from, size));
}

ENTRY_POINT cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t size, Handle stream) {
    return copy_later(__func__, stream, host_row(to, size), device_row(from, size));
}

ENTRY_POINT cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size, Handle stream) {
    return copy_later(__func__, stream, device_row(to, size), device_row(from, size));
}

ENTRY_POINT cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size) {
    return copy_now(__func__, device_row(to, size), host_row(from, size));
}

ENTRY_POINT cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) {
    return copy_now(__func__, host_row(to, size), device_row(from, size));
}

ENTRY_POINT cuMemsetD8Async(uint64_t address, unsigned char value, size_t size, Handle stream) {
    return context_call(__func__, [&](Context &context) {
        uint8_t *bytes = device_bytes(context, address, size);
        enqueue(context, stream, [=] { memset(bytes, value, size); });
    });
}
