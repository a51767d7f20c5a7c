// What the card offers: its capabilities, and the settings behind each preset.
#pragma once

#include "video/settings.h"

namespace sim {

int capability(Codec codec, NV_ENC_CAPS which);
void apply_preset(NV_ENC_CONFIG &config, Codec codec, const GUID &preset, NV_ENC_TUNING_INFO tuning);

} // namespace sim
