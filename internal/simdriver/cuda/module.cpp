// Modules pair each entry of real PTX with the same source compiled for the host.
#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <glob.h>
#include <sstream>

#include "cuda/context.h"
#include "cuda/ptx.h"
#include "cuda/threads.h"

using namespace sim;

namespace {

struct Module {
    std::vector<Entry> entries;
};

struct Function {
    const Context *context;
    Handle module;
    Entry entry;
    const HostKernel *kernel;
};

Handles<Module> modules;
// Functions die with their module, so they are not counted as live handles.
std::map<Handle, Function> functions;

// The libraries that SIMDRIVER_KERNELS lists, then those in kernels/ beside this one.
std::vector<std::string> kernel_libraries() {
    std::vector<std::string> paths;
    std::istringstream listed(setting("SIMDRIVER_KERNELS"));
    for (std::string path; std::getline(listed, path, ':');)
        paths.push_back(path);
    Dl_info self;
    dladdr(&modules, &self);
    std::string pattern = self.dli_fname;
    pattern.replace(pattern.rfind('/'), std::string::npos, "/kernels/*.so");
    glob_t found;
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
        paths.insert(paths.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

const HostKernel *find_host_kernel(const Entry &entry) {
    for (const std::string &path : kernel_libraries()) {
        void *library = dlopen(path.c_str(), RTLD_NOW);
        require(library, NOT_FOUND, library ? nullptr : dlerror());
        auto *kernel = static_cast<const HostKernel *>(dlsym(library, ("simulated_" + entry.name).c_str()));
        if (!kernel)
            continue;
        std::vector<size_t> sizes(kernel->parameter_sizes, kernel->parameter_sizes + kernel->parameter_count);
        require(sizes == entry.parameter_sizes, INVALID_PTX,
                "the PTX's parameters differ from the source's; regenerate it");
        return kernel;
    }
    throw Failure{NOT_FOUND, "no host-compiled library has this kernel; give its source to filtertest.Main"};
}

// A launch reads its parameters before it returns.
std::vector<Parameter> copy_parameters(const Entry &entry, void *const *parameters) {
    std::vector<Parameter> copies;
    for (size_t size : entry.parameter_sizes) {
        require(parameters && parameters[copies.size()], INVALID_VALUE, "the launch lacks a parameter");
        Parameter copy(size / sizeof(std::max_align_t) + 1);
        memcpy(copy.data(), parameters[copies.size()], size);
        copies.push_back(std::move(copy));
    }
    return copies;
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
    return context_call(__func__, [&](Context &) { *module = modules.add({parse_ptx(ptx)}); });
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
        const auto &entries = modules[module].entries;
        auto entry =
            std::find_if(entries.begin(), entries.end(), [&](const Entry &e) { return e.name == name; });
        require(entry != entries.end(), NOT_FOUND);
        Function found{&context, module, *entry, find_host_kernel(*entry)};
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
        Launch launch{function.entry,
                      function.kernel,
                      {grid_x, grid_y, grid_z},
                      {block_x, block_y, block_z},
                      copy_parameters(function.entry, parameters)};
        check_shape(launch.grid, launch.block);
        enqueue(context, stream, [&context, launch]() mutable {
            if (context.fault == SUCCESS)
                context.fault = run_kernel(context, launch);
        });
        count(LAUNCHES);
    });
}
