#include "backends/platform/system_files.h"
#include "render/doctor/linux/checks.h"
#include "render/doctor/linux/distribution.h"

#include <cstdlib>
#include <format>
#include <optional>

// Drivers that a card lacks: the kernel's and Vulkan's.

namespace tintype::doctor {
namespace {

constexpr const char* pass_devices = "start the container with --device /dev/kfd --device /dev/dri.";

bool has_vulkan_manifest(const Patient& card) {
    for (const char* folder : {"usr/share/vulkan/icd.d", "usr/local/share/vulkan/icd.d", "etc/vulkan/icd.d"})
        for (const std::filesystem::path& file : entries_of(graphics::system_root() / folder))
            if (const std::string name = file.filename().string();
                card.is_amd() ? name.starts_with("radeon") || name.starts_with("amd") : name.starts_with("intel"))
                return true;
    return false;
}

bool is_reachable(const Patient& card) {
    return card.render_node.empty() || amd::may_use(card.render_node);
}

/// A container sees all of its host's cards in sys, and is often given only some.
bool is_withheld(const Patient& card, const Examination& examination) {
    const bool hidden = card.vendor == graphics::Vendor::nvidia
                            ? card.kernel_driver == "nvidia"
                            : !card.render_node.empty() && !is_present(card.render_node);
    return hidden && !examination.on_processor &&
           (examination.in_container || std::ranges::any_of(examination.cards, [&](const Patient& other) {
                return other.kernel_driver == "nvidia" && other.vendor == card.vendor && other.works();
            }));
}

std::optional<Advice> nvidia_advice(const Patient& card, const Examination& examination) {
    const Survey* cuda = examination.survey("cuda");
    const Survey* vulkan = examination.survey("vulkan");
    if (!card.routes.empty() || cuda == nullptr || vulkan == nullptr || cuda->fault ||
        !(cuda->installed || vulkan->installed))
        return {};
    const std::string problem = std::format("No driver offers {} to Tintype.", card.title());
    if (examination.in_container)
        return Advice{problem, "Install NVIDIA's driver and Container Toolkit on the host, and start the container "
                               "with --gpus all."};
    return advice_to_install(Software::nvidia_driver, problem);
}

std::optional<Advice> kernel_advice(const Patient& card, const Examination& examination) {
    if (!card.driven)
        return Advice{std::format("No kernel driver has taken {}.", card.title()),
                      "Update the kernel and its firmware package, take nomodeset off the kernel's command line if it "
                      "is there, and restart the computer. The kernel's log tells what went wrong.",
                      card.is_amd() ? "sudo dmesg | grep -i amdgpu" : "sudo dmesg | grep -iwE 'i915|xe'"};
    if (card.kernel_driver == "radeon")
        return Advice{std::format("{} runs on the old radeon kernel driver, which has no Vulkan.", card.title()),
                      "If it is from 2012 or later, add radeon.si_support=0 amdgpu.si_support=1 radeon.cik_support=0 "
                      "amdgpu.cik_support=1 to the kernel's command line, and restart the computer."};
    if (!card.render_node.empty() && !is_present(card.render_node))
        return Advice{std::format("{} is missing, so {} cannot be opened.", shown(card.render_node), card.title()),
                      examination.in_container ? std::format("This is a container: {}", pass_devices)
                                               : std::format("Restart the computer. In a container, {}", pass_devices)};
    return {};
}

std::optional<Advice> vulkan_advice(const Patient& card, const Survey& vulkan) {
    if (card.route_by("vulkan") != nullptr || vulkan.fault)
        return {};
    const Software mesa = card.is_amd() ? Software::amd_vulkan : Software::intel_vulkan;
    if (!has_vulkan_manifest(card))
        return advice_to_install(mesa, std::format("No Vulkan driver is installed for {}.", card.title()));
    if (!vulkan.installed || !card.driven || card.kernel_driver == "radeon" || !is_reachable(card))
        return {};
    const std::string problem = std::format("A Vulkan driver is installed, but does not list {}.", card.title());
    for (const char* variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT"})
        if (std::getenv(variable) != nullptr)
            return Advice{problem, std::format("Remove {}, which limits the drivers that are loaded.", variable),
                          std::format("unset {}", variable)};
    return advice_to_install(mesa, problem + " It may be older than the card, or lack its loader.");
}

} // namespace

Diagnoses check_drivers(const Examination& examination) {
    const Survey* vulkan = examination.survey("vulkan");
    Diagnoses diagnoses;
    for (const Patient& card : examination.cards) {
        const auto add = [&](const std::optional<Advice>& advice) {
            if (advice)
                diagnoses.push_back({*advice, examination.urgency_of_losing(card)});
        };
        if (is_withheld(card, examination))
            continue;
        if (card.vendor == graphics::Vendor::nvidia) {
            add(nvidia_advice(card, examination));
            continue;
        }
        if (!card.works() && (vulkan != nullptr || (card.is_amd() && examination.survey("hip") != nullptr)))
            add(kernel_advice(card, examination));
        if (vulkan != nullptr)
            add(vulkan_advice(card, *vulkan));
    }
    return diagnoses;
}

Diagnoses check_compute_driver(const Examination& examination) {
    std::vector<const Patient*> cards = examination.hip_cards();
    if (!cards.empty() && !is_present(amd::compute_node())) {
        const std::string problem = sentences(
            {std::format("/dev/kfd is missing, so HIP cannot reach {}.", titles(cards)), examination.meanwhile()});
        if (examination.in_container)
            return {{{problem, std::format("This is a container: {}", pass_devices)}}};
        return {{{problem,
                  std::format("It comes with the amdgpu driver, in kernels built with CONFIG_HSA_AMD. Start your "
                              "distribution's own kernel, whose log tells what went wrong. In a container, {}",
                              pass_devices),
                  "sudo dmesg | grep -i kfd"}}};
    }
    std::erase_if(cards, [](const Patient* card) {
        return card->compute_node >= 0 || card->target.empty() || !is_reachable(*card);
    });
    if (cards.empty())
        return {};
    return {{{sentences({std::format("The kernel does not offer {} to HIP.", titles(cards)), examination.meanwhile()}),
              "Update the kernel and its firmware package. The kernel's log tells what went wrong.",
              "sudo dmesg | grep -i kfd"}}};
}

} // namespace tintype::doctor
