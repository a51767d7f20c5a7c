// Usage: rules [PTX RULE]. Runs one rule, or lists them all.
#include "rules.h"

#include <fstream>
#include <sstream>

int main(int count, char **arguments) {
    if (count == 1) {
        for (const auto &[name, rule] : rules)
            puts(name.c_str());
        return 0;
    }
    std::stringstream ptx;
    ptx << std::ifstream(arguments[1]).rdbuf();
    module_text = ptx.str();
    CALL("cuInit", 0);
    CALL("cuCtxCreate_v2", &context, 0, 0);
    CALL("cuModuleLoadData", &module, module_text.c_str());
    rules.at(arguments[2])();
}
