#include "backends/platform/amd_gpus.h"

// Windows has no compute driver with nodes of its own. Only the HIP runtime tells of the cards and their chips.

namespace tintype::amd {

std::vector<Gpu> compute_gpus() {
    return {};
}

bool may_use(const std::filesystem::path&) {
    return false;
}

bool refuses_hip(const std::vector<Gpu>&) {
    return false;
}

} // namespace tintype::amd
