#include "backends/platform/child_process.h"

#include "backends/platform/process.h"
#include "backends/platform/windows/win32.h"

#include <array>
#include <format>
#include <vector>

namespace tintype {
namespace {

/// A pipe cannot be waited on together with a process, so it is looked at this often.
constexpr DWORD pipe_poll_ms = 2;

win32::Handle inheritable(HANDLE handle) {
    HANDLE copy = nullptr;
    if (handle != INVALID_HANDLE_VALUE)
        ::DuplicateHandle(::GetCurrentProcess(), handle, ::GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    return win32::Handle(copy);
}

/// The child inherits these three handles and no others. Returns Windows' error, or 0.
DWORD start_child(const std::filesystem::path& program, std::wstring command, std::array<HANDLE, 3> streams,
                  win32::Handle& process) {
    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    std::vector<std::byte> storage(size);
    auto* attributes = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
    ::InitializeProcThreadAttributeList(attributes, 1, 0, &size);
    ::UpdateProcThreadAttribute(attributes, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(),
                                (streams[2] != nullptr ? 3 : 2) * sizeof(HANDLE), nullptr, nullptr);
    STARTUPINFOEXW start{{.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = streams[0],
                          .hStdOutput = streams[1],
                          .hStdError = streams[2]},
                         attributes};
    PROCESS_INFORMATION started{};
    const bool running = ::CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, TRUE,
                                          EXTENDED_STARTUPINFO_PRESENT | CREATE_NO_WINDOW, nullptr, nullptr,
                                          &start.StartupInfo, &started);
    const DWORD error = running ? 0 : ::GetLastError();
    ::DeleteProcThreadAttributeList(attributes);
    process.reset(started.hProcess);
    win32::own(started.hThread);
    return error;
}

} // namespace

struct ChildProcess::Native {
    struct PipeEnds {
        win32::Handle reading, writing;

        PipeEnds() {
            HANDLE read_end = nullptr, write_end = nullptr;
            ::CreatePipe(&read_end, &write_end, nullptr, 1 << 16);
            reading.reset(read_end);
            writing.reset(write_end);
        }
    };

    PipeEnds input, output;
    win32::Handle process;
};

ChildProcess::ChildProcess(const std::filesystem::path& program, std::span<const std::string> arguments)
    : native_(std::make_unique<Native>()) {
    std::wstring command = win32::command_word(program.native());
    for (const std::string& argument : arguments)
        command += L' ' + win32::command_word(win32::to_wide(argument));

    const win32::Handle input = inheritable(native_->input.reading.get());
    const win32::Handle output = inheritable(native_->output.writing.get());
    const win32::Handle log = inheritable(::GetStdHandle(STD_ERROR_HANDLE));
    if (const DWORD error = start_child(program, command, {input.get(), output.get(), log.get()}, native_->process))
        throw not_started(program, win32::error_text(error));
}

ChildProcess::~ChildProcess() {
    ::TerminateProcess(native_->process.get(), EXIT_FAILURE);
}

bool ChildProcess::receive(std::chrono::milliseconds timeout) {
    const HANDLE pipe = native_->output.reading.get();
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    // The pipe is looked at once more after the process has ended, for its last words.
    for (bool ended = false;; ended = ::WaitForSingleObject(native_->process.get(), pipe_poll_ms) == WAIT_OBJECT_0) {
        if (DWORD count = 0; ::PeekNamedPipe(pipe, nullptr, 0, nullptr, &count, nullptr) && count > 0) {
            std::string bytes(count, 0);
            ::ReadFile(pipe, bytes.data(), count, &count, nullptr);
            pending_.append(bytes, 0, count);
            return true;
        }
        if (ended)
            break;
        if (std::chrono::steady_clock::now() >= deadline)
            return false;
    }
    DWORD code = 0;
    ::GetExitCodeProcess(native_->process.get(), &code);
    const auto status = static_cast<int>(code);
    ending_ = status < 0 ? process::crash_text(status) : std::format("exit code {}", status);
    return false;
}

} // namespace tintype
