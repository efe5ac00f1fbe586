#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace tintype::setup {

/// What follows the program in a package: a zip, and then where that begins, as eight bytes with the lowest first.
class Payload {
public:
    struct File {
        std::uint64_t index;
        std::string name;
        std::uint64_t bytes;
        std::uint32_t checksum;
    };

    explicit Payload(const std::filesystem::path& package);

    const std::vector<File>& files() const { return files_; }
    void extract(const File& file, const std::filesystem::path& to) const;

private:
    std::unique_ptr<zip, void (*)(zip*)> archive_;
    std::vector<File> files_;
};

} // namespace tintype::setup
