#include "backends/platform/pipe.h"

#include "backends/platform/windows/win32.h"

#include <algorithm>
#include <cstdio>

#include <fcntl.h>
#include <io.h>

namespace tintype {
namespace {

constexpr std::size_t largest_transfer = 1 << 30;

HANDLE handle_of(int descriptor) {
    return reinterpret_cast<HANDLE>(::_get_osfhandle(descriptor));
}

int private_copy(std::FILE* stream) {
    const int copy = ::_dup(::_fileno(stream));
    ::SetHandleInformation(handle_of(copy), HANDLE_FLAG_INHERIT, 0);
    return copy;
}

} // namespace

// A library with a C runtime of its own examines standard input as it loads, and would hang while a thread of ours
// waits on that same pipe. In a console program, _dup2 also changes the handles that such a library finds.
ParentPipe::ParentPipe() : input_(private_copy(stdin)), output_(private_copy(stdout)) {
    const int nothing = ::_wopen(L"NUL", _O_RDWR);
    ::_dup2(nothing, ::_fileno(stdin));
    ::_dup2(::_fileno(stderr) >= 0 ? ::_fileno(stderr) : nothing, ::_fileno(stdout));
    ::_close(nothing);
}

ParentPipe::~ParentPipe() {
    ::_close(input_);
    ::_close(output_);
}

// By handle, so that no line ending is translated.
std::size_t ParentPipe::read(std::span<std::byte> into) const {
    DWORD count = 0;
    ::ReadFile(handle_of(input_), into.data(), std::min(into.size(), largest_transfer), &count, nullptr);
    return count;
}

bool ParentPipe::write(std::span<const std::byte> bytes) const {
    for (DWORD count = 0; !bytes.empty(); bytes = bytes.subspan(count))
        if (!::WriteFile(handle_of(output_), bytes.data(), std::min(bytes.size(), largest_transfer), &count, nullptr))
            return false;
    return true;
}

} // namespace tintype
