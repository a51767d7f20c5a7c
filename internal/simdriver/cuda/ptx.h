#pragma once

#include <string>
#include <vector>

namespace sim {

// What a module's PTX says about one of its kernels.
struct Entry {
    std::string name;
    std::vector<size_t> parameter_sizes;
    // Whether its threads wait for each other, at a barrier or a shuffle.
    bool cooperative = false;
};

std::vector<Entry> parse_ptx(const char *ptx);

} // namespace sim
