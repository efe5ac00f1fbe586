#include "backends/platform/variables.h"

#include "backends/platform/posix/environment.h"

#include <cstdlib>

namespace tintype::variables {

std::string get(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? value : "";
}

std::map<std::string, std::string> all() {
    std::map<std::string, std::string> values;
    for (char** entry = native::environment(); *entry != nullptr; ++entry)
        if (const std::string_view assignment = *entry; assignment.find('=') != assignment.npos)
            values.emplace(assignment.substr(0, assignment.find('=')), assignment.substr(assignment.find('=') + 1));
    return values;
}

void set(const std::string& name, const std::optional<std::string>& value) {
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
}

} // namespace tintype::variables
