#pragma once

#ifdef __APPLE__
#include <crt_externs.h>
#else
#include <unistd.h>
#endif

namespace tintype::native {

/// On macOS only a program can name `environ`, and this code is also in the plug-ins.
inline char** environment() {
#ifdef __APPLE__
    return *::_NSGetEnviron();
#else
    return environ;
#endif
}

} // namespace tintype::native
