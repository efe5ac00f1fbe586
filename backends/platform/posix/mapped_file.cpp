#include "backends/platform/mapped_file.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"

#include <cerrno>
#include <format>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tintype {

MappedFile::MappedFile(const std::filesystem::path& path) {
    const auto unreadable = [&](const std::string& reason) {
        return bad_input(std::format("Cannot read {}: {}.", to_utf8(path), reason),
                         "Check the path and the file's permissions.");
    };
    // O_NONBLOCK: opening a named pipe would otherwise wait for a writer.
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        throw unreadable(std::generic_category().message(errno));

    struct stat status{};
    const bool regular = ::fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    size_ = regular ? static_cast<std::size_t>(status.st_size) : 0;
    void* data = size_ > 0 ? ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0) : nullptr;
    const int reason = errno;
    ::close(file);
    if (!regular)
        throw unreadable("it is not a file");
    if (data == MAP_FAILED)
        throw unreadable(std::generic_category().message(reason));
    data_ = static_cast<std::byte*>(data);
}

MappedFile::~MappedFile() {
    if (data_ != nullptr)
        ::munmap(data_, size_);
}

void MappedFile::release(std::span<const std::byte> part) const {
    const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    const auto offset = static_cast<std::size_t>(part.data() - data_);
    ::madvise(data_ + offset / page * page, offset % page + part.size(), MADV_DONTNEED);
}

} // namespace tintype
