#include "backends/platform/amd_gpus.h"

#include "backends/platform/system_files.h"
#include "backends/platform/variables.h"

#include <algorithm>

namespace tintype::amd {

std::optional<std::uint64_t> free_vram_bytes(const Gpu& gpu) {
    const std::filesystem::path used = gpu.attributes / "mem_info_vram_used";
    if (!is_present(used))
        return {};
    return gpu.vram_bytes - std::min(gpu.vram_bytes, read_number(used));
}

bool keeps_override() {
    return variables::get(keep_override_variable) == "1";
}

} // namespace tintype::amd
