#include "backends/platform/mapped_file.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "backends/platform/windows/win32.h"

#include <format>

namespace tintype {

MappedFile::MappedFile(const std::filesystem::path& path) {
    const auto unreadable = [&](const std::string& reason) {
        return bad_input(std::format("Cannot read {}: {}.", to_utf8(path), reason),
                         "Check the path and the file's permissions.");
    };
    // Others may still move it. Backup semantics open a folder too, so that it is not reported as forbidden.
    const win32::Handle file =
        win32::own(::CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                 nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
    if (!file)
        throw unreadable(win32::error_text());
    BY_HANDLE_FILE_INFORMATION status{};
    if (::GetFileType(file.get()) != FILE_TYPE_DISK || !::GetFileInformationByHandle(file.get(), &status) ||
        (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
        throw unreadable("it is not a file");
    size_ = std::size_t{status.nFileSizeHigh} << 32 | status.nFileSizeLow;
    if (size_ == 0)
        return;

    const win32::Handle mapping(::CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
    if (mapping)
        data_ = static_cast<std::byte*>(::MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size_));
    if (data_ == nullptr)
        throw unreadable(win32::error_text());
}

MappedFile::~MappedFile() {
    if (data_ != nullptr)
        ::UnmapViewOfFile(data_);
}

// Unlocking pages that are not locked takes them out of the working set.
void MappedFile::release(std::span<const std::byte> part) const {
    ::VirtualUnlock(data_ + (part.data() - data_), part.size());
}

} // namespace tintype
