#include "render/devices/ranking.h"

#include <format>
#include <map>

namespace tintype {
namespace {

struct KindRow {
    std::string_view name;
    /// A short test flatters a device that shares its memory and its cooling with the rest of the computer.
    double weight;
};
constexpr std::array<KindRow, 4> kinds{{{"discrete", 1.5}, {"integrated", 1}, {"software", 0}, {"cpu", 0.8}}};

/// A later tier must be this much faster than an earlier one, so that noise in the timing changes no picture.
constexpr double tier_margin = 1.1;
/// What is left of a device's speed when it must stream the model's weights.
constexpr double streaming_weight = 0.5;

struct Ranked {
    DeviceEntry entry;
    std::size_t card;
    bool candidate = false;
    double merit = 0;
    bool lacking = false; ///< A GPU that has no tiers.
};

std::string sentences(const std::string& first, std::string_view second) {
    return first + (first.empty() || second.empty() ? "" : " ") + std::string(second);
}

std::string speed_text(double flops_per_second) {
    return flops_per_second >= 1e12 ? std::format("{:.1f} TFLOP/s", flops_per_second / 1e12)
                                    : std::format("{:.1f} GFLOP/s", flops_per_second / 1e9);
}

const TierFinding* best_tier(const Finding& route) {
    const TierFinding* best = nullptr;
    for (const TierFinding& tier : route.tiers)
        if (!tier.fault && (best == nullptr || tier.flops_per_second > tier_margin * best->flops_per_second))
            best = &tier;
    return best;
}

std::string tier_faults(const Finding& route) {
    std::string text;
    for (const TierFinding& tier : route.tiers)
        if (tier.fault)
            text = sentences(text, std::format("Its \"{}\" tier is switched off. {}", tier.name, tier.fault.problem));
    return text;
}

DeviceEntry entry_of(const Finding& route, Standing standing, const Needs& needs) {
    DeviceEntry entry{.id = route.id(),
                      .key = route.key,
                      .backend = route.backend,
                      .name = route.name,
                      .kind = std::string(kinds.at(static_cast<std::size_t>(route.kind)).name),
                      .driver = route.driver,
                      .shared_bytes = std::min(route.shared_bytes, needs.host_bytes)};
    entry.memory_bytes = route.memory_bytes + entry.shared_bytes;
    for (const TierFinding& tier : route.tiers)
        if (tier.tested())
            entry.tiers.push_back({tier.name, tier.fault.problem, tier.flops_per_second});

    const TierFinding* tier = best_tier(route);
    if (route.tiers.empty()) {
        entry.reason = route.lack;
    } else if (standing == Standing::imitation) {
        entry.reason = "No GPU driver is behind it: it imitates a GPU on the processor, slowly. It is used only if it "
                       "is asked for.";
    } else if (standing == Standing::second_driver) {
        entry.reason = "It is the same card again, through a driver that is used only if the other one fails.";
    } else if (tier == nullptr) {
        entry.reason = tier_faults(route);
    } else {
        entry.usable = true;
        entry.tier = tier->name;
        entry.flops_per_second = tier->flops_per_second;
        const std::string speed = tier->passed() ? ", at " + speed_text(tier->flops_per_second) : "";
        entry.reason = sentences(std::format("Computes {}{}.", tier->manner, speed), tier_faults(route));
    }
    return entry;
}

DeviceEntry entry_without_device(const Survey& survey) {
    const KnownBackend& backend = find_backend(survey.backend);
    DeviceEntry entry{.id = survey.backend,
                      .key = survey.backend,
                      .backend = survey.backend,
                      .name = "No device",
                      .kind = survey.backend == "cpu" ? "cpu" : "discrete",
                      .reason = std::string(backend.absence)};
    if (survey.fault)
        entry.reason = sentences(survey.fault.problem, survey.fault.fix);
    if (!survey.installed)
        entry.reason = std::format(
            "This build of Tintype has no {} backend. Build it with TINTYPE_BACKENDS=all ./run build.", backend.name);
    return entry;
}

std::vector<Ranked> ranked_entries(std::span<Survey> surveys, const DeviceChoice& choice, const Needs& needs) {
    std::vector<Ranked> ranked;
    std::size_t number = 0;
    for (const Card& card : cards_of(surveys)) {
        for (const Finding* route : card) {
            const Standing standing = standing_of(*route, card, surveys, choice);
            if (standing == Standing::not_asked_for)
                continue;
            Ranked& row = ranked.emplace_back(entry_of(*route, standing, needs), number);
            row.candidate = row.entry.usable && std::ranges::count(choice.avoided, row.entry.id) == 0;
            row.lacking = route->tiers.empty() && route->kind != DeviceKind::software;
            row.merit = (1 + row.entry.flops_per_second) * kinds.at(static_cast<std::size_t>(route->kind)).weight *
                        (row.entry.memory_bytes < needs.model_bytes ? streaming_weight : 1);
        }
        ++number;
    }
    for (const Survey& survey : surveys)
        if (survey.findings.empty())
            ranked.push_back({entry_without_device(survey), number++});
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const Ranked& row) { return std::pair(row.candidate, row.merit); });
    return ranked;
}

std::string why_not_chosen(const Ranked& row, const DeviceEntry& chosen) {
    if (!row.candidate)
        return "It has just failed.";
    const double ratio = chosen.flops_per_second / row.entry.flops_per_second;
    if (ratio >= 1.05)
        return std::format("{} is {:.1f} times as fast.", chosen.id, ratio);
    return ratio >= 0.95 ? std::format("{} is as fast.", chosen.id)
                         : std::format("{} should do better on a whole picture, by its kind or its memory.", chosen.id);
}

std::vector<Advice> advice_on(std::span<const Survey> surveys) {
    std::vector<Advice> advice;
    for (const Survey& survey : surveys) {
        if (survey.fault)
            advice.push_back({survey.fault.problem, survey.fault.fix});
        for (const Finding& route : survey.findings) {
            const auto failed = std::ranges::find_if(route.tiers, [](const TierFinding& tier) { return !!tier.fault; });
            if (failed != route.tiers.end())
                advice.push_back({std::format("{} ({}) failed a test. {}", route.name,
                                              find_backend(route.backend).title, tier_faults(route)),
                                  failed->fault.fix});
        }
    }
    return advice;
}

bool shows_a_gpu_driver(const Survey& survey) {
    return survey.fault ||
           std::ranges::any_of(survey.findings, [](const Finding& route) { return is_card(route.kind); });
}

} // namespace

Advice no_gpu_driver() {
    return {"No GPU driver was found, so pictures are made on the processor, which is slow.",
            "If this computer has a graphics card, install its driver."};
}

DeviceOverview rank_devices(std::span<Survey> surveys, const DeviceChoice& choice, const Needs& needs) {
    std::vector<Ranked> ranked = ranked_entries(surveys, choice, needs);
    if (ranked.empty())
        throw bad_input(std::format("There is no device \"{}\"{}.", choice.device,
                                    choice.backend == "auto" ? "" : std::format(" in the {} backend", choice.backend)),
                        "\"tintype devices\" lists the ids.");

    DeviceOverview overview{.advice = advice_on(surveys)};
    const char* why = choice.automatic() ? "It is the best that passed the test." : "It was asked for.";
    if (choice.automatic() && std::ranges::none_of(surveys, shows_a_gpu_driver)) {
        why = "It is chosen because no GPU driver was found.";
        overview.advice.push_back(no_gpu_driver());
    }
    if (DeviceEntry& best = ranked.front().entry; ranked.front().candidate) {
        overview.chosen = best.id;
        for (Ranked& row : std::span(ranked).subspan(1))
            if (row.entry.usable)
                row.entry.reason = sentences(row.entry.reason, why_not_chosen(row, best));
        best.reason = sentences(best.reason, why);
    }

    std::map<std::size_t, std::size_t> places; // Of each card's best route.
    for (std::size_t place = 0; place < ranked.size(); ++place)
        ranked[place].entry.card = ranked[places.try_emplace(ranked[place].card, place).first->second].entry.id;
    std::ranges::stable_sort(ranked, {}, [&](const Ranked& row) { return places.at(row.card); });
    for (const Ranked& row : ranked) {
        const auto serves_card = [&](const Ranked& other) { return other.card == row.card && other.entry.usable; };
        if (row.lacking && std::ranges::none_of(ranked, serves_card))
            overview.advice.push_back({std::format("{} cannot be used through {}. {}", row.entry.name,
                                                   find_backend(row.entry.backend).title, row.entry.reason)});
    }
    for (Ranked& row : ranked)
        overview.devices.push_back(std::move(row.entry));
    return overview;
}

} // namespace tintype
