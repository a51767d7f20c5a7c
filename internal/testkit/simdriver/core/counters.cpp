#include "core/counters.h"

#include <cinttypes>
#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

#include "core/call.h"

namespace sim {
namespace {

const char *const names[COUNTER_COUNT] = {
    "launches",         "bytes_uploaded", "bytes_downloaded", "frames_decoded",   "frames_encoded",
    "reconfigurations", "event_waits",    "queue_waits",      "live_allocations", "live_handles",
};

int64_t totals[COUNTER_COUNT];

int open_file() {
    std::string path = setting("SIMDRIVER_COUNTERS");
    if (path.empty())
        return -1;
    if (size_t at = path.find("%p"); at != std::string::npos)
        path.replace(at, 2, std::to_string(getpid()));
    int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        complain(path.c_str(), "cannot create the counters' file");
    return file;
}

// Numbers have a fixed width, so that each version of the file covers the last exactly.
std::string as_json() {
    std::string json = "{";
    for (int i = 0; i < COUNTER_COUNT; i++) {
        char field[64];
        snprintf(field, sizeof field, "%s\n\"%s\": %20" PRId64, i ? "," : "", names[i], totals[i]);
        json += field;
    }
    return json + "\n}\n";
}

} // namespace

// Go programs exit without running C's exit handlers, so every change is written at once.
void count(Counter counter, int64_t change) {
    static const int file = open_file();
    totals[counter] += change;
    if (file < 0)
        return;
    std::string json = as_json();
    if (pwrite(file, json.data(), json.size(), 0) < 0)
        complain("SIMDRIVER_COUNTERS", "cannot write the file");
}

} // namespace sim
