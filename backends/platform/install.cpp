#include "backends/platform/install.h"

#include <string>

namespace tintype::install {
namespace {

std::filesystem::path prefix() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

} // namespace

std::string_view version() {
    return TINTYPE_VERSION;
}

std::filesystem::path worker() {
    return prefix() / "bin" / "tintype-worker";
}

std::filesystem::path backend(std::string_view name) {
    return prefix() / TINTYPE_PLUGIN_DIR / (std::string(name) + TINTYPE_MODULE_SUFFIX);
}

std::filesystem::path assets() {
    return prefix() / TINTYPE_ASSET_DIR;
}

std::filesystem::path starter_model() {
    return assets() / "starter" / "model";
}

} // namespace tintype::install
