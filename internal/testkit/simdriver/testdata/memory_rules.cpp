#include <thread>

#include "rules.h"

RULE(a_device_address_faults_on_the_host) {
    *reinterpret_cast<volatile char *>(allocate(16));
}

RULE(allocations_start_as_differing_garbage) {
    uint64_t first = download<uint64_t>(allocate(8)), second = download<uint64_t>(allocate(8));
    EXPECT(first != 0 && second != 0 && first != second);
}

RULE(a_copy_stays_within_one_live_allocation) {
    char bytes[101];
    uint64_t address = allocate(100);
    CALL("cuMemcpyDtoH_v2", bytes, address, size_t{100});
    EXPECT(driver("cuMemcpyDtoH_v2", bytes, address, size_t{101}) == INVALID_VALUE);
    EXPECT(driver("cuMemcpyDtoH_v2", bytes, address - 1, size_t{1}) == INVALID_VALUE);
    CALL("cuMemFree_v2", address);
    EXPECT(driver("cuMemcpyDtoH_v2", bytes, address, size_t{1}) == INVALID_VALUE);
    EXPECT(driver("cuMemFree_v2", address) == INVALID_VALUE);
}

RULE(memory_belongs_to_its_context) {
    uint64_t address = allocate(1);
    Handle other;
    CALL("cuCtxCreate_v2", &other, 0, 0);
    EXPECT(driver("cuMemsetD8Async", address, 0, size_t{1}, DEFAULT_STREAM) == INVALID_VALUE);
}

RULE(a_negative_pitch_is_refused) {
    char rows[2][8] = {};
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = rows[1];
    copy.srcPitch = -8;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = allocate(16);
    copy.dstPitch = copy.WidthInBytes = 8;
    copy.Height = 2;
    EXPECT(driver("cuMemcpy2DAsync_v2", &copy, DEFAULT_STREAM) == INVALID_VALUE);
}

RULE(the_card_can_run_out_of_memory) {
    uint64_t address;
    EXPECT(driver("cuMemAlloc_v2", &address, size_t{9} << 30) == OUT_OF_MEMORY);
}

RULE(a_context_is_current_on_one_thread_only) {
    std::thread([] { EXPECT(synchronize() == INVALID_CONTEXT); }).join();
    EXPECT(synchronize() == SUCCESS);
    CALL("cuCtxPopCurrent_v2", nullptr);
    EXPECT(synchronize() == INVALID_CONTEXT);
}

RULE(work_waits_for_its_stream) {
    uint64_t address = allocate(1);
    char byte = 0;
    fill(address, 7, 1);
    CALL("cuMemcpyDtoHAsync_v2", &byte, address, size_t{1}, DEFAULT_STREAM);
    EXPECT(byte == 0);
    EXPECT(synchronize() == SUCCESS && byte == 7);
}

RULE(an_event_waits_only_for_earlier_work) {
    uint64_t address = allocate(1);
    char before = 0, after = 0;
    Handle event;
    float time;
    CALL("cuEventCreate", &event, 0);
    fill(address, 7, 1);
    CALL("cuMemcpyDtoHAsync_v2", &before, address, size_t{1}, DEFAULT_STREAM);
    CALL("cuEventRecord", event, DEFAULT_STREAM);
    CALL("cuMemcpyDtoHAsync_v2", &after, address, size_t{1}, DEFAULT_STREAM);
    EXPECT(driver("cuEventElapsedTime", &time, event, event) == NOT_READY);
    CALL("cuEventSynchronize", event);
    EXPECT(before == 7 && after == 0);
}

RULE(only_blocking_streams_follow_the_default_one) {
    uint64_t address = allocate(1);
    Handle independent, blocking;
    char byte = 0;
    CALL("cuStreamCreate", &independent, CU_STREAM_NON_BLOCKING);
    CALL("cuStreamCreate", &blocking, 0);
    fill(address, 7, 1);
    for (Handle stream : {independent, blocking}) {
        CALL("cuMemcpyDtoHAsync_v2", &byte, address, size_t{1}, stream);
        CALL("cuStreamSynchronize", stream);
        EXPECT((byte == 7) == (stream == blocking));
    }
}

RULE(a_stream_can_wait_for_an_event_of_another) {
    uint64_t address = allocate(1);
    Handle other, filled;
    CALL("cuStreamCreate", &other, CU_STREAM_NON_BLOCKING);
    CALL("cuEventCreate", &filled, 0);
    CALL("cuMemsetD8Async", address, 7, size_t{1}, other);
    CALL("cuEventRecord", filled, other);
    EXPECT(download<char>(address) != 7);
    CALL("cuStreamWaitEvent", DEFAULT_STREAM, filled, 0);
    EXPECT(download<char>(address) == 7);
}

RULE(the_primary_context_is_shared_and_keeps_its_flags) {
    Handle first, second;
    CALL("cuDevicePrimaryCtxRetain", &first, 0);
    CALL("cuDevicePrimaryCtxRetain", &second, 0);
    CALL("cuDevicePrimaryCtxRelease", 0);
    EXPECT(first == second && driver("cuDevicePrimaryCtxSetFlags", 0, 4) == PRIMARY_CONTEXT_ACTIVE);
    CALL("cuDevicePrimaryCtxRelease", 0);
    EXPECT(driver("cuCtxPushCurrent_v2", first) == INVALID_CONTEXT);
}

RULE(pinned_sources_are_read_late_and_pageable_ones_at_once) {
    char pageable, *pinned;
    CALL("cuMemAllocHost_v2", &pinned, size_t{1});
    for (char *source : {&pageable, pinned}) {
        uint64_t address = allocate(1);
        *source = 1;
        CALL("cuMemcpyHtoDAsync_v2", address, source, size_t{1}, DEFAULT_STREAM);
        *source = 2;
        EXPECT(download<char>(address) == (source == pinned ? 2 : 1));
    }
}

RULE(a_wait_that_spins_can_be_forbidden) {
    setenv("SIMDRIVER_NO_SPINNING", "1", true);
    char pageable;
    EXPECT(synchronize() == UNKNOWN);
    EXPECT(driver("cuMemcpyDtoHAsync_v2", &pageable, allocate(1), size_t{1}, DEFAULT_STREAM) == UNKNOWN);
    for (unsigned flags : {0, int{CU_EVENT_BLOCKING_SYNC}}) {
        Handle event;
        CALL("cuEventCreate", &event, flags);
        EXPECT(driver("cuEventSynchronize", event) == (flags ? SUCCESS : UNKNOWN));
    }
    CALL("cuCtxCreate_v2", &context, CU_CTX_SCHED_BLOCKING_SYNC, 0);
    EXPECT(synchronize() == SUCCESS);
}

RULE(any_call_can_be_made_to_fail) {
    setenv("SIMDRIVER_FAIL", "cuStreamSynchronize:2:702", true);
    allocate(1);
    EXPECT(synchronize() == SUCCESS && synchronize() == 702 && synchronize() == SUCCESS);
    setenv("SIMDRIVER_FAIL", "*", true);
    EXPECT(synchronize() == UNKNOWN && driver("cuInit", 0) == UNKNOWN);
}
