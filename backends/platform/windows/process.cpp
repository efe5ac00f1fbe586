#include "backends/platform/process.h"

#include "backends/platform/native.h"
#include "backends/platform/system_files.h"
#include "backends/platform/utf8_path.h"
#include "backends/platform/variables.h"
#include "backends/platform/windows/console.h"
#include "backends/platform/windows/win32.h"

#include <winternl.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <format>

namespace tintype::process {
namespace {

struct Crash {
    DWORD status;
    const char* text;
};

constexpr std::array crashes{
    Crash{STATUS_ACCESS_VIOLATION, "access violation"},
    Crash{STATUS_IN_PAGE_ERROR, "a file in use could no longer be read"},
    Crash{STATUS_ILLEGAL_INSTRUCTION, "illegal instruction"},
    Crash{STATUS_STACK_OVERFLOW, "stack overflow"},
    Crash{STATUS_DLL_NOT_FOUND, "a library is missing"},
    Crash{STATUS_STACK_BUFFER_OVERRUN, "aborted"}, // Every deliberate fast failure has this status.
};

// The manifest's longPathAware counts only where an administrator has also set a policy. This is the flag that the two
// together would set; Go's runtime sets it in the same way in every program.
void allow_long_paths() {
    constexpr std::size_t flags_offset = 3;
    constexpr BYTE long_path_aware = 0x80;
    PROCESS_BASIC_INFORMATION process{};
    if (::NtQueryInformationProcess(::GetCurrentProcess(), ProcessBasicInformation, &process, sizeof process,
                                    nullptr) == 0)
        reinterpret_cast<BYTE*>(process.PebBaseAddress)[flags_offset] |= long_path_aware;
}

/// The portable package comes with this folder.
void adopt_portable_home() {
    const std::filesystem::path home = native::program().parent_path() / "user-data";
    if (variables::get("TINTYPE_HOME").empty() && is_present(home))
        variables::set("TINTYPE_HOME", to_utf8(home));
}

void begin_either() {
    // Otherwise an empty card reader or a damaged library stops the program with a dialog.
    ::SetErrorMode(::GetErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
    allow_long_paths();
    adopt_portable_home();
}

/// Without running the libraries' farewells, in which a driver could hang.
[[noreturn]] void end_with(DWORD status) {
    ::TerminateProcess(::GetCurrentProcess(), status);
    __builtin_unreachable();
}

} // namespace

void begin_app() {
    begin_either();
    win32::join_console();
    ::AllowSetForegroundWindow(ASFW_ANY); // A second start raises the window of the first, which has no right to.
}

void begin_worker() {
    begin_either();
    ::SetErrorMode(::GetErrorMode() | SEM_NOGPFAULTERRORBOX);
    ::SetUnhandledExceptionFilter(
        [](EXCEPTION_POINTERS* crash) -> LONG { end_with(crash->ExceptionRecord->ExceptionCode); });
    std::signal(SIGABRT, [](int) { end_with(STATUS_STACK_BUFFER_OVERRUN); });
    // What drivers load in their turn comes neither from the current folder nor from PATH.
    ::SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
}

std::chrono::microseconds processor_time() {
    FILETIME created{}, ended{}, kernel{}, user{};
    ::GetProcessTimes(::GetCurrentProcess(), &created, &ended, &kernel, &user);
    const auto tenths = [](FILETIME time) { return std::uint64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime; };
    return std::chrono::microseconds((tenths(kernel) + tenths(user)) / 10);
}

std::string crash_text(int cause) {
    const auto status = static_cast<DWORD>(cause);
    const auto* known = std::ranges::find(crashes, status, &Crash::status);
    return known != crashes.end() ? known->text : std::format("status {:#x}", status);
}

// Windows refuses allocations instead.
bool means_killed(int) {
    return false;
}

} // namespace tintype::process
