#include "cuda/libraries.h"

#include <dlfcn.h>
#include <glob.h>
#include <sstream>
#include <vector>

#include "core/call.h"

namespace sim {
namespace {

std::vector<std::string> library_paths() {
    std::vector<std::string> paths;
    std::istringstream listed(setting("SIMDRIVER_KERNELS"));
    for (std::string path; std::getline(listed, path, ':');)
        paths.push_back(path);
    Dl_info self;
    dladdr(&running, &self);
    std::string pattern = self.dli_fname;
    pattern.replace(pattern.rfind('/'), std::string::npos, "/kernels/*.so");
    glob_t found;
    if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
        paths.insert(paths.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

} // namespace

uint64_t digest_of(const char *ptx) {
    uint64_t digest = 0xCBF29CE484222325;
    for (; *ptx; ptx++)
        digest = (digest ^ static_cast<uint8_t>(*ptx)) * 0x100000001B3;
    return digest;
}

const Library &find_library(uint64_t digest) {
    for (const std::string &path : library_paths()) {
        void *opened = dlopen(path.c_str(), RTLD_NOW);
        auto *library = static_cast<const Library *>(opened ? dlsym(opened, "simulated_library") : nullptr);
        require(library, NOT_FOUND, library ? nullptr : dlerror());
        if (library->digest == digest)
            return *library;
    }
    throw Failure{NOT_FOUND, "no library was made from this PTX; run `make simdriver` after changing one of "
                             "gofilter's kernels, or give your own to filtertest.Main"};
}

} // namespace sim
