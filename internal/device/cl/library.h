// OpenCL's loader, opened at run time. Go cannot call through a pointer, so each function of abi.h has a
// wrapper, named with gf_ before it.
#pragma once

#include "abi.h"

// Returns NULL, or the dynamic loader's message.
const char *gf_cl_load(void);

#define DECLARE_CALL(name, parameters, ...) int32_t gf_##name parameters;
CL_CALLS(DECLARE_CALL)
#define DECLARE_MAKER(name, parameters, ...) ClHandle gf_##name parameters;
CL_MAKERS(DECLARE_MAKER)

// Drivers that compile with LLVM put in signal handlers of their own, which would take Ctrl-C and the faults
// that Go turns into panics. The first call notes the process's handlers, and the second puts them back.
typedef struct SignalHandlers SignalHandlers;
SignalHandlers *gf_note_handlers(void);
void gf_restore_handlers(SignalHandlers *handlers);
