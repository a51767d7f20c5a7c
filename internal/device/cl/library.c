#include "library.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

#define DEFINE(Result, name, parameters, ...)                                                                \
    static Result(*name) parameters;                                                                         \
    Result gf_##name parameters {                                                                            \
        return name(__VA_ARGS__);                                                                            \
    }
#define DEFINE_CALL(...) DEFINE(int32_t, __VA_ARGS__)
#define DEFINE_MAKER(...) DEFINE(ClHandle, __VA_ARGS__)
CL_CALLS(DEFINE_CALL)
CL_MAKERS(DEFINE_MAKER)

const char *gf_cl_load(void) {
    if (!dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL)) {
        return dlerror();
    }
    // Tools such as Oclgrind are preloaded, so they come first only in the process's own scope.
    void *process = dlopen(NULL, RTLD_NOW);
#define RESOLVE(name, ...)                                                                                   \
    if (!(name = dlsym(process, #name))) {                                                                   \
        return dlerror();                                                                                    \
    }
    CL_CALLS(RESOLVE)
    CL_MAKERS(RESOLVE)
    return NULL;
}

enum { STANDARD_SIGNALS = 32 };

struct SignalHandlers {
    struct sigaction actions[STANDARD_SIGNALS];
};

SignalHandlers *gf_note_handlers(void) {
    SignalHandlers *handlers = calloc(1, sizeof *handlers);
    for (int number = 1; handlers && number < STANDARD_SIGNALS; number++) {
        sigaction(number, NULL, &handlers->actions[number]);
    }
    return handlers;
}

void gf_restore_handlers(SignalHandlers *handlers) {
    for (int number = 1; handlers && number < STANDARD_SIGNALS; number++) {
        sigaction(number, &handlers->actions[number], NULL);
    }
    free(handlers);
}
