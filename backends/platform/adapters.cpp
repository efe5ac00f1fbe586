#include "backends/platform/adapters.h"

#include "backends/platform/system_files.h"

#include <format>

namespace tintype::graphics {

std::filesystem::path Adapter::attribute(std::string_view file) const {
    for (const std::filesystem::path& folder : folders)
        if (is_present(folder / file))
            return folder / file;
    return {};
}

void Adapter::identify_by_numbers() {
    constexpr std::string_view intel_integrated_address = "0000:00:02.0";
    for (const auto& [known, maker] :
         {std::pair{Vendor::amd, "AMD"}, {Vendor::nvidia, "NVIDIA"}, {Vendor::intel, "Intel"}})
        if (vendor == known)
            name = std::format("{} graphics {:04x}", maker, device_id);
    integrated = vendor == Vendor::intel && pci_address == intel_integrated_address;
}

} // namespace tintype::graphics
