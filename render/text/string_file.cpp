#include "render/text/string_file.h"

#include "backends/platform/error.h"
#include "backends/platform/install.h"
#include "backends/platform/utf8_path.h"

#include <format>

namespace tintype {
namespace {

[[noreturn]] void refuse_vocabulary(const std::filesystem::path& path) {
    throw failure(std::format("The vocabulary {} is missing or damaged.", to_utf8(path)), "Install Tintype again.");
}

std::filesystem::path installed_vocabulary(std::string_view name) {
    std::filesystem::path path = install::assets() / "vocabularies" / name;
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        refuse_vocabulary(path);
    return path;
}

} // namespace

StringFile::StringFile(std::string_view name, std::size_t count) : file_(installed_vocabulary(name)) {
    constexpr std::string_view header = "tintype strings 1\n";
    const std::string_view bytes(reinterpret_cast<const char*>(file_.bytes().data()), file_.bytes().size());
    strings_.reserve(count);
    std::size_t at = header.size();
    while (at < bytes.size()) {
        const std::size_t length = static_cast<std::uint8_t>(bytes[at]);
        strings_.push_back(bytes.substr(at + 1, length));
        at += 1 + length;
    }
    if (!bytes.starts_with(header) || at != bytes.size() || strings_.size() != count)
        refuse_vocabulary(installed_vocabulary(name));
}

} // namespace tintype
