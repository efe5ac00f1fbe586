#include "installer/linux/setup/files.h"

#include <fstream>
#include <iterator>

namespace tintype::setup {

std::string read_text(const std::filesystem::path& file) {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator(stream), {}};
}

void write_text(const std::filesystem::path& file, std::string_view text) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream stream(file, std::ios::binary);
    if (!(stream << text << std::flush))
        throw std::filesystem::filesystem_error("cannot write", file, {errno, std::generic_category()});
}

} // namespace tintype::setup
