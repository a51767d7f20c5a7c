// A lossless encoder that holds pictures back and reorders them as NVENC does.
#pragma once

#include <deque>

#include "core/handles.h"
#include "video/settings.h"

namespace sim {

struct Submission {
    Handle input;
    uint32_t flags;
    uint64_t timestamp, duration;
};

// All that is decided about a picture before its samples are read.
struct PicturePlan {
    Submission source;
    Position position;
};

// Pictures that are encoded together, in coding order: an anchor and the B-frames shown before it.
struct Group {
    Settings settings;
    std::vector<PicturePlan> pictures;
};

class Encoder {
  public:
    explicit Encoder(const NV_ENC_INITIALIZE_PARAMS &request) : settings(request) {}

    // Each returns the groups that it has completed.
    std::vector<Group> submit(const Submission &picture);
    std::vector<Group> flush();

    void reconfigure(const NV_ENC_RECONFIGURE_PARAMS &request);

    Settings settings;

  private:
    void advance(std::vector<Group> &groups);
    void close_group(std::vector<Group> &groups, NV_ENC_PIC_TYPE anchor);

    // Pictures wait for the look-ahead, and then for the anchor that follows them.
    std::deque<Submission> ahead, open_group;
    bool idr_due = true;
    uint32_t idr_count = 0, shown_since_idr = 0, references_since_idr = 0;
};

Bytes encode_parameter_sets(const Sequence &sequence);
Bytes encode_picture(const Settings &settings, const PicturePlan &plan, const Picture &picture);

} // namespace sim
