#include "backends/platform/install.h"

#include "backends/platform/native.h"
#include "backends/platform/utf8_path.h"
#include "backends/platform/variables.h"

#include <string>

namespace tintype::install {
namespace {

/// Not by lexically_normal, which in MinGW's library breaks the paths of network shares.
std::filesystem::path from_program(const std::filesystem::path& way) {
    std::filesystem::path place = native::program().parent_path();
    for (const std::filesystem::path& step : way)
        place = step == ".." ? place.parent_path() : place / step;
    return place;
}

} // namespace

std::string_view version() {
    return TINTYPE_VERSION;
}

std::filesystem::path worker() {
    return from_program("tintype-worker" TINTYPE_PROGRAM_SUFFIX);
}

std::filesystem::path backend(std::string_view name) {
    return from_program(TINTYPE_WAY_TO_PLUGIN) / (std::string(name) + TINTYPE_MODULE_SUFFIX);
}

std::filesystem::path libraries() {
    return from_program(TINTYPE_WAY_TO_LIBRARY);
}

std::filesystem::path assets() {
    return from_program(TINTYPE_WAY_TO_ASSET);
}

std::filesystem::path starter_model() {
    return assets() / "starter" / "model";
}

std::filesystem::path cache() {
    if (const std::string home = variables::get("TINTYPE_HOME"); !home.empty())
        return path_from_utf8(home) / "cache";
    const std::filesystem::path caches = native::user_caches();
    return caches.empty() ? from_program("../cache") : caches / "tintype";
}

} // namespace tintype::install
