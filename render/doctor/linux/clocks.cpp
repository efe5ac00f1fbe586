#include "backends/platform/amd_clocks.h"
#include "render/doctor/linux/checks.h"

#include <format>
#include <optional>

// Cards that are held slow. At the level "auto" a low clock only means that the card is idle.

namespace tintype::doctor {
namespace {

/// Every separate card since Vega lists a higher one. GDDR6 is listed at half of what data sheets say.
constexpr int lowest_sound_top_mhz = 700;
/// Clocks are reported a little off their states.
constexpr double memory_slack = 0.95;
/// The core's top state is a boost clock, which a sound card need not reach.
constexpr double core_slack = 0.5;

struct Clocks {
    amd::Clock core, memory; ///< The current ones are the highest that were seen at this level.
    bool under_load = false;

    bool core_low() const { return core.current_mhz > 0 && core.current_mhz < core_slack * core.top_mhz(); }
    bool memory_low() const { return memory.current_mhz > 0 && memory.current_mhz < memory_slack * memory.top_mhz(); }
};

Clocks clocks_of(const Patient& card, const std::string& level) {
    Clocks clocks{amd::core_clock(card), amd::memory_clock(card)};
    for (const Finding* route : card.routes) {
        if (route->load.level != level)
            continue;
        clocks.under_load = true;
        clocks.core.current_mhz = std::max(clocks.core.current_mhz, route->load.core_mhz);
        clocks.memory.current_mhz = std::max(clocks.memory.current_mhz, route->load.memory_mhz);
    }
    return clocks;
}

std::string clock_text(std::string_view name, const amd::Clock& clock) {
    if (clock.current_mhz == 0)
        return {};
    std::vector<std::string> states;
    states.reserve(clock.states_mhz.size());
    for (const int mhz : clock.states_mhz)
        states.push_back(std::to_string(mhz));
    return std::format("Its {} clock is at {} MHz, of {} MHz.", name, clock.current_mhz, listed(states));
}

std::string bandwidth_text(const Patient& card) {
    return card.bytes_per_second() > 0
               ? std::format("Its measured memory bandwidth is {:.1f} GB/s.", card.bytes_per_second() / 1e9)
               : "Its memory bandwidth could not be measured.";
}

Advice advise_auto(const Patient& card, std::string problem) {
    return {
        std::move(problem),
        "Set the level to auto. If it comes back, change it in the tool that sets it, such as TLP, CoreCtrl or LACT.",
        "echo auto | sudo tee " + shell_word(shown(card.attribute(amd::level_attribute)))};
}

std::optional<Diagnosis> diagnose_clocks(const Patient& card, const std::string& level) {
    const Clocks clocks = clocks_of(card, level);
    // A card that is held slow may lose the choice to a weaker one.
    const Urgency urgency = card.chosen || (card.works() && !card.integrated) ? Urgency::always : Urgency::optional;
    const std::string figures = sentences({clock_text("core", clocks.core), clock_text("memory", clocks.memory)});

    if (level == "low" || level.starts_with("profile_min_")) {
        const std::string held = std::format("{} is held at the low performance level \"{}\".", card.title(), level);
        return Diagnosis{advise_auto(card, sentences({held, figures})), urgency};
    }
    // The kernel does not tell which states are masked off.
    if (level == "manual" && (clocks.core_low() || (clocks.memory_low() && !card.integrated))) {
        const std::string held =
            std::format("{} is at the performance level \"manual\", and {}.", card.title(),
                        clocks.under_load ? "stays below its top clocks under load"
                                          : "may be held below its top clocks; it has not been tested under load");
        return Diagnosis{advise_auto(card, sentences({held, figures})),
                         clocks.under_load ? urgency : Urgency::optional};
    }
    const int top_mhz = clocks.memory.top_mhz();
    const bool lacks_states = top_mhz > 0 && top_mhz < lowest_sound_top_mhz && card.suits_hip() && !card.target.empty();
    if ((level == "high" || level == "profile_peak") && !card.integrated && (clocks.memory_low() || lacks_states))
        return Diagnosis{
            {sentences({std::format("The memory clock of {} stays capped, even at the performance level \"{}\".",
                                    card.title(), level),
                        clock_text("memory", clocks.memory), bandwidth_text(card)}),
             "Plug a laptop in and choose its performance power profile. Undo any limit set in CoreCtrl or LACT. If "
             "the cap stays, update the kernel, its firmware package and the computer's BIOS, and restart."},
            urgency};
    return {};
}

} // namespace

Diagnoses check_clocks(const Examination& examination) {
    Diagnoses diagnoses;
    if (examination.survey("hip") == nullptr && examination.survey("vulkan") == nullptr)
        return diagnoses;
    for (const Patient& card : examination.cards)
        if (const std::string level = amd::performance_level(card); !level.empty() && level != "auto")
            if (const std::optional<Diagnosis> diagnosis = diagnose_clocks(card, level))
                diagnoses.push_back(*diagnosis);
    return diagnoses;
}

} // namespace tintype::doctor
