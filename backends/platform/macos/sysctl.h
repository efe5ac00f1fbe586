#pragma once

#include <string>

#include <sys/sysctl.h>
#include <sys/types.h>

namespace tintype::native {

/// Zero if the kernel has no such value.
template <class Value>
Value sysctl_value(const char* name) {
    Value value{};
    std::size_t size = sizeof value;
    ::sysctlbyname(name, &value, &size, nullptr, 0);
    return value;
}

inline std::string sysctl_text(const char* name) {
    char text[256] = {};
    std::size_t size = sizeof text - 1;
    ::sysctlbyname(name, text, &size, nullptr, 0);
    return text;
}

} // namespace tintype::native
