#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace tintype {

/// A whole file, read-only, paged in by the system as it is touched.
class MappedFile {
public:
    /// Throws bad_input, naming the file and the system's reason, if it cannot be read.
    explicit MappedFile(const std::filesystem::path& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::span<const std::byte> bytes() const { return {data_, size_}; }

    /// Says that a part of bytes() has been consumed, so that it stops counting as this process's memory.
    /// It stays readable.
    void release(std::span<const std::byte> part) const;

private:
    std::byte* data_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace tintype
