#include "backends/platform/native.h"
#include "backends/platform/utf8_path.h"
#include "backends/platform/variables.h"
#include "backends/platform/windows/win32.h"

namespace tintype::native {

std::filesystem::path program() {
    return win32::module_file(nullptr);
}

std::filesystem::path user_caches() {
    const std::filesystem::path local = path_from_utf8(variables::get("LOCALAPPDATA"));
    return local.empty() ? local : local / "cache";
}

} // namespace tintype::native
