#include "backends/platform/windows/win32.h"

#include <array>

namespace tintype::win32 {

// A character takes no more units in UTF-16 than in UTF-8, and one unit of UTF-16 at most three bytes.
std::wstring to_wide(std::string_view utf8) {
    std::wstring text(utf8.size(), 0);
    const int size = static_cast<int>(utf8.size());
    text.resize(::MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, text.data(), size));
    return text;
}

std::string from_wide(std::wstring_view text) {
    std::string utf8(3 * text.size(), 0);
    const int size = static_cast<int>(text.size());
    utf8.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), size, utf8.data(), 3 * size, nullptr, nullptr));
    return utf8;
}

std::string error_text(DWORD code) {
    std::array<wchar_t, 512> buffer{};
    ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
                     nullptr, code, 0, buffer.data(), buffer.size(), nullptr);
    const std::string text = from_wide(buffer.data());
    return text.empty() ? "error " + std::to_string(code) : text.substr(0, text.find_last_not_of(". ") + 1);
}

std::wstring module_file(HMODULE module) {
    constexpr DWORD longest_path = 32768;
    std::wstring file(longest_path, 0);
    return file.substr(0, ::GetModuleFileNameW(module, file.data(), longest_path));
}

std::string machine_setting(const wchar_t* key, const wchar_t* name) {
    std::array<wchar_t, 256> text{};
    DWORD size = sizeof text;
    const LSTATUS status = ::RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, nullptr, text.data(), &size);
    return status == ERROR_SUCCESS ? from_wide(text.data()) : "";
}

// Backslashes escape only where a quote follows them.
std::wstring command_word(std::wstring_view text) {
    std::wstring word = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t c : text) {
        if (c == L'"')
            word.append(backslashes + 1, L'\\');
        word += c;
        backslashes = c == L'\\' ? backslashes + 1 : 0;
    }
    return word.append(backslashes, L'\\') + L'"';
}

} // namespace tintype::win32
