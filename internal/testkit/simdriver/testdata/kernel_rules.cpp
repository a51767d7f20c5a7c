#include <array>

#include "launching.h"

using Words = std::array<uint32_t, 4>;

static void expect_sums_of_indices() {
    uint64_t total = allocate(8);
    fill(total, 0, 8);
    EXPECT(run("sum_indices", {5, 16, 4}, total) == SUCCESS);
    EXPECT(download<uint64_t>(total) == 5 * (63 * 64 / 2));
}

// Two rows of two texels, whose bytes count up from 0 and from 32.
static int create_texture(Handle *texture, size_t pitch) {
    uint8_t bytes[64];
    for (int i = 0; i < 64; i++)
        bytes[i] = i;
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {allocate(sizeof bytes), CU_AD_FORMAT_UNSIGNED_INT8, 4, 2, 2, pitch};
    CALL("cuMemcpyHtoD_v2", resource.res.pitch2D.devPtr, bytes, sizeof bytes);
    CUDA_TEXTURE_DESC sampling{};
    sampling.flags = CU_TRSF_READ_AS_INTEGER;
    return driver("cuTexObjectCreate", texture, &resource, &sampling, nullptr);
}

RULE(threads_shuffle_and_meet_at_barriers) {
    expect_sums_of_indices();
}

RULE(a_misaligned_vector_spoils_the_context) {
    uint64_t address = allocate(64);
    EXPECT(run("load_vector", {}, address + 16, address) == SUCCESS);
    EXPECT(run("load_vector", {}, address + 4, address) == MISALIGNED_ADDRESS);
    EXPECT(driver("cuMemFree_v2", address) == MISALIGNED_ADDRESS);
}

RULE(a_kernel_cannot_read_one_byte_too_far) {
    EXPECT(run("load_vector", {}, allocate(15), allocate(16)) == ILLEGAL_ADDRESS);
}

RULE(a_kernel_cannot_write_host_memory) {
    alignas(16) Words host;
    EXPECT(run("load_vector", {}, allocate(16), &host) == ILLEGAL_ADDRESS);
}

RULE(a_shuffle_needs_the_whole_warp) {
    EXPECT(run("shuffle_in_some_lanes", {1, 32}, allocate(4)) == LAUNCH_FAILED);
}

RULE(a_new_context_works_after_a_fault_inside_a_fiber) {
    EXPECT(run("sum_indices", {1, 64}, uint64_t{0}) == ILLEGAL_ADDRESS);
    CALL("cuCtxCreate_v2", &context, 0, 0);
    expect_sums_of_indices();
}

RULE(a_launch_needs_a_legal_shape_and_all_parameters) {
    uint64_t address = allocate(16);
    EXPECT(launch("load_vector", {0}, address, address) == INVALID_VALUE);
    EXPECT(launch("load_vector", {1, 64, 32}, address, address) == INVALID_VALUE);
    EXPECT(launch("load_vector", {}, address) == INVALID_VALUE);
}

RULE(entries_come_from_the_ptx) {
    Handle function;
    EXPECT(driver("cuModuleGetFunction", &function, module, "absent") == NOT_FOUND);
    EXPECT(driver("cuModuleLoadData", &module, "not PTX") == INVALID_PTX);
}

RULE(a_library_runs_only_for_the_text_that_it_was_made_from) {
    Handle function;
    CALL("cuModuleGetFunction", &function, module, "divide");
    module_text.replace(module_text.find("div.s32"), 3, "rem");
    CALL("cuModuleLoadData", &module, module_text.c_str());
    EXPECT(driver("cuModuleGetFunction", &function, module, "divide") == NOT_FOUND);
}

RULE(plain_pointers_are_checked_to_the_byte) {
    uint64_t words = allocate(23);
    EXPECT(run("store_through_pointer", {}, words, 4, 42) == SUCCESS);
    EXPECT(download<uint32_t>(words + 16) == 42);
    EXPECT(run("store_through_pointer", {}, words, 5, 42) == ILLEGAL_ADDRESS);
}

RULE(a_kernel_cannot_read_beyond_its_parameters) {
    uint64_t word = allocate(4);
    EXPECT(run("look_up", {}, word, 3, Words{5, 6, 7, 8}) == SUCCESS);
    EXPECT(download<uint32_t>(word) == 8);
    EXPECT(run("look_up", {}, word, 4, Words{5, 6, 7, 8}) == ILLEGAL_ADDRESS);
}

RULE(an_integer_cannot_be_divided_by_zero) {
    EXPECT(run("divide", {}, allocate(4), 1, 0) == LAUNCH_FAILED);
}

RULE(host_twins_shuffle_and_meet_at_barriers) {
    expect_sums_of_indices();
}

RULE(host_twins_reach_device_memory_through_plain_pointers) {
    uint64_t words = allocate(512);
    EXPECT(run("store_through_pointer", {}, words, 127, 42) == SUCCESS);
    EXPECT(download<uint32_t>(words + 508) == 42);
}

RULE(host_twins_end_at_a_guard_page_that_faults_on_the_host) {
    run("store_through_pointer", {}, allocate(512), 128, 42);
}

RULE(textures_are_aligned_and_clamp) {
    Handle texture;
    uint64_t texel = allocate(16);
    EXPECT(create_texture(&texture, 8) == INVALID_VALUE);
    EXPECT(create_texture(&texture, 32) == SUCCESS);
    EXPECT(run("copy_texel", {}, texture, 9, 1, texel) == SUCCESS);
    EXPECT(download<Words>(texel) == Words{36, 37, 38, 39});
}

RULE(a_texture_must_outlive_its_kernel) {
    Handle texture;
    EXPECT(create_texture(&texture, 32) == SUCCESS);
    EXPECT(launch("copy_texel", {}, texture, 0, 0, allocate(16)) == SUCCESS);
    CALL("cuTexObjectDestroy", texture);
    EXPECT(synchronize() == ILLEGAL_ADDRESS);
}
