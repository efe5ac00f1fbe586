#pragma once

#include <string>

// Shells do not wait for a program that has windows, and give it no console. So tintype.com, which has none, starts
// tintype.exe, which joins its console.

namespace tintype::win32 {

/// Streams that lead to no file or pipe then lead to the parent's console, if it has one.
void join_console();

/// The name of the event by which that process tells tintype.com to wait no longer.
inline std::wstring leaving_event(unsigned long process_id) {
    return L"tintype-left-console-" + std::to_wstring(process_id);
}

} // namespace tintype::win32
