#include "cuda/ptx.h"

#include <cstdio>
#include <cstring>
#include <sstream>

#include "core/call.h"

namespace sim {
namespace {

bool contains(const std::string &text, const char *part) {
    return text.find(part) != std::string::npos;
}

// Reads ".u32 name" or ".align 8 .b8 name[48]".
size_t parameter_size(const std::string &declaration) {
    std::istringstream words(declaration);
    size_t bits = 0, elements = 1;
    for (std::string word; words >> word;) {
        sscanf(word.c_str(), ".%*1[bfsu]%zu", &bits);
        sscanf(word.c_str(), "%*[^[][%zu]", &elements);
    }
    require(bits != 0, INVALID_PTX);
    return bits / 8 * elements;
}

// The text runs from the entry's name to the start of the next entry.
Entry parse_entry(const std::string &text) {
    size_t open = text.find('('), close = text.find(')');
    require(open < close && close != std::string::npos, INVALID_PTX);
    Entry entry;
    std::istringstream(text.substr(0, open)) >> entry.name;
    std::istringstream parameters(text.substr(open + 1, close - open - 1));
    for (std::string declaration; std::getline(parameters >> std::ws, declaration, ',');)
        entry.parameter_sizes.push_back(parameter_size(declaration));
    // A called function might wait too.
    for (const char *instruction : {"bar.", "barrier.", "shfl.", "call"})
        entry.cooperative |= contains(text, instruction);
    return entry;
}

} // namespace

std::vector<Entry> parse_ptx(const char *ptx) {
    require(strstr(ptx, ".version") && strstr(ptx, ".target"), INVALID_PTX);
    constexpr char KEYWORD[] = ".entry ";
    std::vector<Entry> entries;
    for (const char *next = strstr(ptx, KEYWORD); next;) {
        const char *start = next + strlen(KEYWORD);
        next = strstr(start, KEYWORD);
        entries.push_back(parse_entry(next ? std::string(start, next) : std::string(start)));
    }
    return entries;
}

} // namespace sim
