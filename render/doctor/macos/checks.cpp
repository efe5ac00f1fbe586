#include "render/doctor/examination.h"

namespace tintype::doctor {

// Every Mac that runs Tintype has a GPU and its driver, so only MoltenVK, which stands between, can be missing.
Diagnoses diagnose(const Examination& examination) {
    const Survey* vulkan = examination.survey("vulkan");
    if (vulkan == nullptr || !vulkan->installed || vulkan->fault || !vulkan->findings.empty())
        return {};
    return {{{"MoltenVK, through which Tintype reaches this Mac's GPU, did not load or found none.",
              "Install Tintype again, and update macOS."},
             Urgency::card_lost}};
}

} // namespace tintype::doctor
