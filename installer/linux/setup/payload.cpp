#include "installer/linux/setup/payload.h"

#include "backends/platform/error.h"
#include "installer/linux/setup/files.h"

#include <zip.h>

#include <fstream>

namespace tintype::setup {
namespace {

Error damaged() {
    return failure("This package is incomplete or damaged.", "Download it again.");
}

zip* open_archive(const std::filesystem::path& package) {
    std::uint64_t start = 0;
    const std::uint64_t end = std::filesystem::file_size(package) - sizeof start;
    std::ifstream(package, std::ios::binary)
        .seekg(static_cast<std::streamoff>(end))
        .read(reinterpret_cast<char*>(&start), sizeof start);
    if (start >= end)
        throw damaged();
    zip_source_t* source =
        zip_source_file_create(package.c_str(), start, static_cast<zip_int64_t>(end - start), nullptr);
    zip* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
    if (!archive) {
        zip_source_free(source);
        throw damaged();
    }
    return archive;
}

} // namespace

Payload::Payload(const std::filesystem::path& package) : archive_(open_archive(package), zip_discard) {
    zip_stat_t entry;
    for (std::uint64_t index = 0; zip_stat_index(archive_.get(), index, 0, &entry) == 0; ++index)
        if (!std::string_view(entry.name).ends_with('/'))
            files_.push_back({index, entry.name, entry.size, entry.crc});
}

void Payload::extract(const File& file, const std::filesystem::path& to) const {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> source(zip_fopen_index(archive_.get(), file.index, 0),
                                                                   zip_fclose);
    std::string bytes(file.bytes + 1, '\0'); // libzip compares the checksum once it is asked for more than there is.
    if (!source || zip_fread(source.get(), bytes.data(), bytes.size()) != static_cast<zip_int64_t>(file.bytes) ||
        zip_fread(source.get(), &bytes.back(), 1) != 0)
        throw damaged();
    bytes.pop_back();
    write_text(to, bytes);

    std::uint32_t attributes = 0;
    zip_file_get_external_attributes(archive_.get(), file.index, 0, nullptr, &attributes);
    std::filesystem::permissions(to, static_cast<std::filesystem::perms>(attributes >> 16 & 0755));
}

} // namespace tintype::setup
