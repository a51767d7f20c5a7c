#pragma once

#include <stdbool.h>

bool gf_is_rootless(const char *display);
