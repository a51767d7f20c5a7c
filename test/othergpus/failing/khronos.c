// gofilter's constants must be those of Khronos's headers.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

#include "../../../internal/device/cl/abi.h"

#define SAME(name, value) _Static_assert(CL_##name == value, #name);
CL_CONSTANTS(SAME)
