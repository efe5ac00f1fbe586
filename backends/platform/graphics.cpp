#include "backends/platform/graphics.h"

#include "backends/platform/amd_gpus.h"
#include "backends/platform/host.h"
#include "backends/platform/native.h"
#include "backends/platform/variables.h"

#include <algorithm>
#include <array>
#include <format>

namespace tintype::graphics {
namespace {

constexpr std::array variable_prefixes{
    "AMD_", "CUDA_",   "DRI_",  "GPU_",  "HIP_",  "HSA_", "LD_",   "MVK_",
    "OMP_", "ONEDNN_", "RADV_", "ROCM_", "ROCR_", "VK_",  "__NV_", amd::keep_override_variable};

} // namespace

std::string stamp_of(const std::filesystem::path& file) {
    std::error_code ignored;
    return std::format("{} {}", std::filesystem::file_size(file, ignored),
                       std::filesystem::last_write_time(file, ignored).time_since_epoch().count());
}

std::string fingerprint() {
    std::vector<std::string> facts = native::driver_facts();
    for (const auto& variable : variables::all())
        if (std::ranges::any_of(variable_prefixes, [&](auto prefix) { return variable.first.starts_with(prefix); }))
            facts.push_back(variable.first + '=' + variable.second);
    std::ranges::sort(facts);

    std::string text = host::processor_name();
    for (const std::string& fact : facts)
        text += '\n' + fact;
    return std::format("{:016x}", std::hash<std::string>()(text));
}

std::string pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
    return std::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

} // namespace tintype::graphics
