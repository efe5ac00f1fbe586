#pragma once

#include <cstdint>

namespace tintype {

enum class System : std::uint8_t { gnu_linux, macos, windows };

/// For wording and for rules about names. Calls that only one system has belong in its folder here.
#if defined(_WIN32)
constexpr System this_system = System::windows;
#elif defined(__APPLE__)
constexpr System this_system = System::macos;
#else
constexpr System this_system = System::gnu_linux;
#endif

} // namespace tintype
