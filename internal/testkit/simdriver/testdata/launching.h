// Launches the kernels of the module that every rule starts with.
#pragma once

#include "rules.h"

struct Shape {
    int blocks = 1, width = 1, height = 1;
};

template <class... Parameters> int launch(const char *entry, Shape shape, Parameters... parameters) {
    Handle function;
    CALL("cuModuleGetFunction", &function, module, entry);
    void *pointers[] = {&parameters..., nullptr};
    return driver("cuLaunchKernel", function, shape.blocks, 1, 1, shape.width, shape.height, 1, 0,
                  DEFAULT_STREAM, pointers, nullptr);
}

template <class... Parameters> int run(const char *entry, Shape shape, Parameters... parameters) {
    EXPECT(launch(entry, shape, parameters...) == SUCCESS);
    return synchronize();
}
