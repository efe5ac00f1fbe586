#include "render/doctor/examination.h"

#include "backends/platform/amd_families.h"
#include "backends/platform/host.h"

#include <algorithm>
#include <format>

namespace tintype::doctor {
namespace {

/// Where a driver or the system tells no address, the vendor's name must do.
bool leads_to(const Finding& route, const graphics::Adapter& card) {
    if (!is_card(route.kind))
        return false;
    if (!route.pci_address.empty() && !card.pci_address.empty())
        return route.pci_address == card.pci_address;
    return route.name.find(card.name.substr(0, card.name.find(' '))) != std::string::npos;
}

} // namespace

bool Patient::suits_hip() const {
    return is_amd() && driven && kernel_driver != "radeon" && (target.empty() || hip::family_of(target) != nullptr);
}

const Finding* Patient::route_by(std::string_view backend) const {
    const auto found = std::ranges::find(routes, backend, &Finding::backend);
    return found == routes.end() ? nullptr : *found;
}

bool Patient::works(std::string_view backend) const {
    return std::ranges::any_of(routes, [&](const Finding* route) {
        return (backend.empty() || route->backend == backend) &&
               std::ranges::any_of(route->tiers, &TierFinding::passed);
    });
}

double Patient::bytes_per_second() const {
    double best = 0;
    for (const Finding* route : routes)
        best = std::max(best, route->load.bytes_per_second);
    return best;
}

std::string Patient::title() const {
    return target.empty() ? name : std::format("{} ({})", name, target);
}

Examination::Examination(const DeviceOverview& overview, std::span<const Survey> made) : surveys(made) {
    on_processor = overview.chosen.empty() || overview.devices.front().kind == "cpu";
    in_container = host::in_container();
    for (const graphics::Adapter& adapter : graphics::adapters()) {
        if (adapter.kernel_driver == "vfio-pci") // It is set aside for a virtual machine.
            continue;
        Patient& card = cards.emplace_back(Patient{adapter});
        for (const Survey& survey : surveys)
            for (const Finding& route : survey.findings)
                if (leads_to(route, adapter))
                    card.routes.push_back(&route);
        card.chosen = std::ranges::count(card.routes, overview.chosen, &Finding::id) > 0;
        if (!card.is_amd() && !card.routes.empty())
            card.name = card.routes.front()->name;
    }
}

const Survey* Examination::survey(std::string_view backend) const {
    const auto found = std::ranges::find(surveys, backend, &Survey::backend);
    return found == surveys.end() ? nullptr : &*found;
}

std::vector<const Patient*> Examination::hip_cards() const {
    std::vector<const Patient*> suited;
    for (const Patient& card : cards)
        if (survey("hip") != nullptr && card.suits_hip())
            suited.push_back(&card);
    return suited;
}

// Beside a working GPU, integrated graphics are no loss, and a container is often given only some of the cards.
Urgency Examination::urgency_of_losing(const Patient& card) const {
    const bool listed = std::ranges::any_of(card.routes, [](const Finding* route) { return !route->tiers.empty(); });
    return !listed && (on_processor || (!card.integrated && !in_container)) ? Urgency::card_lost : Urgency::optional;
}

std::string Examination::meanwhile() const {
    const auto on_vulkan = [](const Patient* card) { return card->works("vulkan"); };
    return std::ranges::any_of(hip_cards(), on_vulkan) ? "Vulkan is used meanwhile." : "";
}

} // namespace tintype::doctor
