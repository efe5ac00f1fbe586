#include "render/doctor/wording.h"

#include <format>
#include <optional>

// On Windows one download from the card's maker holds all that Tintype uses: CUDA or HIP, and Vulkan.

namespace tintype::doctor {
namespace {

// Device Manager's codes.
constexpr unsigned needs_restart = 14, disabled = 22, no_driver_installed = 28;

std::string get_driver(const Patient& card) {
    const char* source = card.is_amd()                             ? "AMD Software: Adrenalin Edition from amd.com"
                         : card.vendor == graphics::Vendor::nvidia ? "NVIDIA's driver from nvidia.com"
                                                                   : "Intel's graphics driver from intel.com";
    return std::format("Install the latest {}, and restart the computer.", source);
}

/// Whether every backend that could reach the card has looked for it, and met no fault that is reported already.
bool was_searched_for(const Patient& card, const Examination& examination) {
    const Survey* vulkan = examination.survey("vulkan");
    return vulkan != nullptr && vulkan->installed && !vulkan->fault &&
           (card.vendor != graphics::Vendor::nvidia || examination.survey("cuda") != nullptr);
}

std::optional<Advice> driver_advice(const Patient& card, const Examination& examination) {
    if (card.problem_code == disabled)
        return Advice{std::format("{} is disabled.", card.title()),
                      "Enable it in Device Manager, under Display adapters. On a laptop, also leave any eco mode that "
                      "switches the card off.",
                      "devmgmt.msc"};
    if (card.problem_code == needs_restart)
        return Advice{std::format("{} is waiting for a restart.", card.title()), "Restart the computer."};
    if (!card.driven || card.problem_code == no_driver_installed)
        return Advice{std::format("No driver is installed for {}.", card.title()), get_driver(card)};
    if (card.problem_code != 0)
        return Advice{
            std::format("Windows has stopped {} (code {} in Device Manager).", card.title(), card.problem_code),
            get_driver(card)};
    if (card.routes.empty() && was_searched_for(card, examination))
        return Advice{std::format("The driver of {}{} does not offer it to Tintype. Those that come with Windows often "
                                  "lack Vulkan.",
                                  card.title(),
                                  card.driver_version.empty() ? "" : ", version " + card.driver_version + ','),
                      get_driver(card)};
    return {};
}

} // namespace

Diagnoses diagnose(const Examination& examination) {
    if (std::ranges::all_of(examination.surveys, [](const Survey& survey) { return survey.backend == "cpu"; }))
        return {};
    Diagnoses diagnoses;
    for (const Patient& card : examination.cards)
        if (const std::optional<Advice> advice = driver_advice(card, examination))
            diagnoses.push_back({*advice, examination.urgency_of_losing(card)});
    for (const Patient* card : examination.hip_cards())
        if (!card->integrated && card->works("vulkan") && card->route_by("hip") == nullptr)
            diagnoses.push_back(
                {{std::format("The driver does not offer {} to HIP. It is optional: Vulkan works, though "
                              "HIP may be faster.",
                              card->title()),
                  get_driver(*card)}});
    return diagnoses;
}

} // namespace tintype::doctor
