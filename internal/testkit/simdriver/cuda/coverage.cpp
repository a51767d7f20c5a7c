#include "cuda/coverage.h"

#include <cinttypes>
#include <fcntl.h>
#include <map>
#include <sys/mman.h>
#include <unistd.h>

#include "core/call.h"

namespace sim {
namespace {

// Go programs exit without running C's exit handlers, so the flags live in the file itself.
bool *map_file(const std::string &path, size_t size) {
    int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    require(file >= 0, UNKNOWN, "cannot create a file in the folder that SIMDRIVER_COVERAGE names");
    void *flags = MAP_FAILED;
    if (ftruncate(file, size) == 0)
        flags = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    require(flags != MAP_FAILED, UNKNOWN, "cannot map a file in the folder that SIMDRIVER_COVERAGE names");
    return static_cast<bool *>(flags);
}

} // namespace

bool *coverage_flags(const Library &library, const Kernel &kernel) {
    static std::map<std::pair<std::string, const Kernel *>, bool *> known;
    std::string folder = setting("SIMDRIVER_COVERAGE");
    size_t count = kernel.basic_block_sizes.size();
    bool *&flags = known[{folder, &kernel}];
    if (!flags && count > 0) {
        char digest[17];
        snprintf(digest, sizeof digest, "%016" PRIx64, library.digest);
        flags = folder.empty() ? new bool[count] : map_file(folder + "/" + digest + "-" + kernel.name, count);
    }
    return flags;
}

} // namespace sim
