#include "core/call.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cuda/stream.h"

namespace sim {

std::mutex driver_lock;

void complain(const char *where, const char *what) {
    fprintf(stderr, "simulated driver: %s: %s\n", where, what);
}

std::string setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

Card card() {
    std::string name = setting("SIMDRIVER_CARD");
    if (name == "none")
        return Card::NONE;
    if (name == "no-nvenc")
        return Card::WITHOUT_NVENC;
    if (name == "old-driver")
        return Card::OLD_DRIVER;
    require(name.empty(), UNKNOWN, "SIMDRIVER_CARD must be none, no-nvenc or old-driver");
    return Card::ORDINARY;
}

static void trace(const char *name, bool fails) {
    std::string path = setting("SIMDRIVER_TRACE");
    if (FILE *file = path.empty() ? nullptr : fopen(path.c_str(), "ae")) {
        fprintf(file, "%s%s\n", name, fails ? " failed" : "");
        fclose(file);
    }
}

// The setting is NAME[:NTH[+][:CODE]]. Calls are counted from the last time that its text changed.
int injected_failure(const char *name, int default_code) {
    static std::string request;
    static long matches;
    if (std::string now = setting("SIMDRIVER_FAIL"); now != request) {
        request = now;
        matches = 0;
    }
    char wanted[64] = "", which[32] = "";
    int code = 0;
    sscanf(request.c_str(), "%63[^:]:%31[^:]:%d", wanted, which, &code);
    char *suffix;
    long nth = strtol(which, &suffix, 10);
    bool matched = strcmp(wanted, name) == 0 || strcmp(wanted, "*") == 0;
    matches += matched;
    bool fails = matched && (nth == 0 || *suffix == '+' ? matches >= nth : matches == nth);
    trace(name, fails);
    if (!fails)
        return SUCCESS;
    // A caller that gives up may free host memory that queued copies would write later.
    finish_all_streams();
    return code ? code : default_code;
}

bool gives_back(const char *name) {
    return strstr(name, "Free") || strstr(name, "Destroy") || strstr(name, "Unload") || strstr(name, "Pop");
}

} // namespace sim
