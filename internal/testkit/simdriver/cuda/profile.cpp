// Threads run one at a time, so a warp is put together afterwards: the nth passes of its lanes through an
// instruction count as one. That is a warp whose lanes always reconverge.
#include "cuda/profile.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <tuple>
#include <unordered_map>

#include "cuda/threads.h"

namespace sim {
namespace {

// An aligned access is at most 16 bytes, so it lies in one sector.
constexpr uint64_t SECTOR_SIZE = 32;

struct Touch {
    Access access;
    int line, pass;
    uint64_t sector;

    auto request() const {
        return std::tie(access, line, pass);
    }

    bool operator<(const Touch &other) const {
        return request() != other.request() ? request() < other.request() : sector < other.sector;
    }
};

struct Lane {
    std::vector<uint32_t> passes_by_basic_block;
    std::unordered_map<int, int> passes_by_line;
};

struct Warp {
    Lane lanes[WARP_SIZE];
    std::vector<Touch> touches;
};

struct Traffic {
    uint64_t requests, sectors;
};

struct Totals {
    uint64_t instructions;
    Traffic loads, stores;
};

const Kernel *profiled;
// Those of the running block. There are none unless its kernel counts.
std::vector<Warp> warps;
Totals totals;

Warp &running_warp() {
    warps.resize((volume(running.block_size) + WARP_SIZE - 1) / WARP_SIZE);
    return warps[thread_number() / WARP_SIZE];
}

Lane &running_lane() {
    return running_warp().lanes[thread_number() % WARP_SIZE];
}

void add_instructions(const Warp &warp) {
    size_t basic_block = 0;
    for (uint64_t size : profiled->basic_block_sizes) {
        uint32_t most = 0;
        for (const Lane &lane : warp.lanes) {
            if (!lane.passes_by_basic_block.empty())
                most = std::max(most, lane.passes_by_basic_block[basic_block]);
        }
        totals.instructions += most * size;
        basic_block++;
    }
}

void add_traffic(std::vector<Touch> &touches) {
    std::sort(touches.begin(), touches.end());
    const Touch *last = nullptr;
    for (const Touch &touch : touches) {
        Traffic &traffic = touch.access == Access::LOAD ? totals.loads : totals.stores;
        bool new_request = !last || last->request() != touch.request();
        traffic.requests += new_request;
        traffic.sectors += new_request || last->sector != touch.sector;
        last = &touch;
    }
}

} // namespace

void start_profile(const Kernel &kernel) {
    profiled = &kernel;
    warps.clear();
    totals = {};
}

void profile_basic_block(int basic_block) {
    std::vector<uint32_t> &passes = running_lane().passes_by_basic_block;
    passes.resize(profiled->basic_block_sizes.size());
    passes[basic_block]++;
}

void profile_access(Access access, uint64_t address, int line) {
    int pass = running_lane().passes_by_line[line]++;
    running_warp().touches.push_back({access, line, pass, address / SECTOR_SIZE});
}

void profile_end_of_block() {
    for (Warp &warp : warps) {
        add_instructions(warp);
        add_traffic(warp.touches);
    }
    warps.clear();
}

void write_profile() {
    std::string path = totals.instructions > 0 ? setting("SIMDRIVER_PROFILE") : "";
    if (path.empty())
        return;
    FILE *file = fopen(path.c_str(), "ae");
    if (!file)
        return complain(path.c_str(), "cannot open the profile");
    fprintf(file,
            "{\"entry\": \"%s\", \"instructions\": %" PRIu64 ", \"loads\": %" PRIu64
            ", \"sectors_read\": %" PRIu64 ", \"stores\": %" PRIu64 ", \"sectors_written\": %" PRIu64 "}\n",
            profiled->name, totals.instructions, totals.loads.requests, totals.loads.sectors,
            totals.stores.requests, totals.stores.sectors);
    fclose(file);
}

} // namespace sim
