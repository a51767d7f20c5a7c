// Modules, their functions and launches.
#include <algorithm>
#include <cstring>

#include "cuda/context.h"
#include "cuda/coverage.h"
#include "cuda/libraries.h"
#include "cuda/threads.h"

using namespace sim;

namespace {

struct Module {
    uint64_t digest;
};

struct Function {
    const Context *context;
    Handle module;
    const Kernel *kernel;
    bool *reached;
};

Handles<Module> modules;
// Functions die with their module, so they are not counted as live handles.
std::map<Handle, Function> functions;

// A launch reads its parameters before it returns.
ParameterBytes copy_parameters(const Kernel &kernel, void *const *values) {
    ParameterBytes bytes;
    for (Parameter parameter : kernel.parameters) {
        require(values && *values, INVALID_VALUE, "the launch lacks a parameter");
        bytes.resize(parameter.offset + parameter.size);
        memcpy(&bytes[parameter.offset], *values++, parameter.size);
    }
    return bytes;
}

bool within(Dim3 size, Dim3 limit) {
    return size.x > 0 && size.y > 0 && size.z > 0 && size.x <= limit.x && size.y <= limit.y &&
           size.z <= limit.z;
}

void check_shape(Dim3 grid, Dim3 block) {
    require(within(grid, {INT32_MAX, UINT16_MAX, UINT16_MAX}), INVALID_VALUE,
            "the grid is empty or too large");
    require(within(block, {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, 64}) && volume(block) <= MAX_BLOCK_THREADS,
            INVALID_VALUE, "the block is empty or too large");
}

} // namespace

ENTRY_POINT cuModuleLoadData(Handle *module, const char *ptx) {
    return context_call(__func__, [&](Context &) {
        require(strstr(ptx, ".version") && strstr(ptx, ".target"), INVALID_PTX);
        *module = modules.add({digest_of(ptx)});
    });
}

ENTRY_POINT cuModuleUnload(Handle module) {
    return context_call(__func__, [&](Context &context) {
        finish_context(context);
        modules.remove(module);
        for (auto at = functions.begin(); at != functions.end();)
            at = at->second.module == module ? functions.erase(at) : std::next(at);
    });
}

ENTRY_POINT cuModuleGetFunction(Handle *function, Handle module, const char *name) {
    return context_call(__func__, [&](Context &context) {
        const Library &library = find_library(modules[module].digest);
        auto *kernel = std::find_if(library.kernels.begin(), library.kernels.end(),
                                    [&](const Kernel &k) { return strcmp(k.name, name) == 0; });
        require(kernel != library.kernels.end(), NOT_FOUND);
        Function found{&context, module, kernel, coverage_flags(library, *kernel)};
        functions[ *function = next_handle()] = found;
    });
}

ENTRY_POINT cuLaunchKernel(Handle handle, int grid_x, int grid_y, int grid_z, int block_x, int block_y,
                           int block_z, unsigned shared_size, Handle stream, void **parameters,
                           void **extra) {
    return context_call(__func__, [&](Context &context) {
        auto found = functions.find(handle);
        require(found != functions.end() && found->second.context == &context, INVALID_HANDLE,
                "the function is unknown, unloaded or of another context");
        require(!extra && shared_size == 0, NOT_SUPPORTED,
                "packed parameters and dynamic shared memory are not simulated");
        const Function &function = found->second;
        Launch launch{function.kernel,
                      function.reached,
                      {grid_x, grid_y, grid_z},
                      {block_x, block_y, block_z},
                      copy_parameters(*function.kernel, parameters)};
        check_shape(launch.grid, launch.block);
        enqueue(context, stream, [&context, launch] {
            if (context.fault == SUCCESS)
                context.fault = run_kernel(context, launch);
        });
        count(LAUNCHES);
    });
}
