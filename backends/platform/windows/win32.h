#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

/// What the files of this folder share. Text is UTF-16 towards Windows, so that no code page matters.
namespace tintype::win32 {

struct HandleCloser {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Null for either of the two values by which Windows reports a failure.
inline Handle own(HANDLE handle) {
    return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

std::wstring to_wide(std::string_view utf8);
std::string from_wide(std::wstring_view text);
/// In the user's language, without its full stop.
std::string error_text(DWORD code = ::GetLastError());
/// The file of a loaded library, or for null of the program.
std::wstring module_file(HMODULE module);
/// A text under HKEY_LOCAL_MACHINE; empty if there is none.
std::string machine_setting(const wchar_t* key, const wchar_t* name);
/// One argument for a command line, as CommandLineToArgvW and the C runtime take it apart again.
std::wstring command_word(std::wstring_view text);

} // namespace tintype::win32
