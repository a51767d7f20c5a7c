// The totals that tests read from the file named by SIMDRIVER_COUNTERS.
#pragma once

#include <cstdint>

namespace sim {

enum Counter {
    LAUNCHES,
    BYTES_UPLOADED,
    BYTES_DOWNLOADED,
    FRAMES_DECODED,
    FRAMES_ENCODED,
    RECONFIGURATIONS,
    EVENT_WAITS,
    QUEUE_WAITS,
    LIVE_ALLOCATIONS,
    LIVE_HANDLES,
    COUNTER_COUNT,
};

void count(Counter counter, int64_t change = 1);

} // namespace sim
