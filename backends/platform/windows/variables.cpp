#include "backends/platform/variables.h"

#include "backends/platform/windows/win32.h"

#include <cstdlib>

namespace tintype::variables {

std::string get(const std::string& name) {
    const std::wstring wide_name = win32::to_wide(name);
    std::wstring value(::GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), 0);
    value.resize(::GetEnvironmentVariableW(wide_name.c_str(), value.data(), value.size()));
    return win32::from_wide(value);
}

// The names of the drives' current folders begin with '='.
std::map<std::string, std::string> all() {
    std::map<std::string, std::string> values;
    wchar_t* block = ::GetEnvironmentStringsW();
    for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1)
        if (const std::size_t equals = entry.find(L'=', 1); equals != entry.npos)
            values.emplace(win32::from_wide(entry.substr(0, equals)), win32::from_wide(entry.substr(equals + 1)));
    ::FreeEnvironmentStringsW(block);
    return values;
}

// This changes both the shared C runtime's copy and the process's own, which a library with a private runtime copies
// as it loads.
void set(const std::string& name, const std::optional<std::string>& value) {
    ::_wputenv_s(win32::to_wide(name).c_str(), win32::to_wide(value.value_or("")).c_str());
}

} // namespace tintype::variables
