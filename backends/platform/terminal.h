#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

/// The terminal that the program was started from, if any.
namespace tintype::terminal {

/// Whether a standard stream leads to it.
bool is_behind(std::FILE* stream);
/// Writes UTF-8 and flushes it. A failure shows in std::ferror.
void write(std::FILE* stream, std::string_view text);
/// Empty at once if nothing has been typed.
std::optional<std::string> typed_line();
/// The next line of standard input, which a terminal does not show as it is typed.
std::string secret_line();
/// For when the window opens. On Windows, where that is the custom, the prompt then returns.
void leave();

} // namespace tintype::terminal
