#include "backends/platform/amd_families.h"
#include "backends/platform/variables.h"
#include "render/doctor/linux/checks.h"

#include <format>
#include <sstream>

// HSA_OVERRIDE_GFX_VERSION makes AMD's runtime take every card for another chip; with _N, the card at KFD's node N.

namespace tintype::doctor {
namespace {

constexpr std::string_view override_variable = "HSA_OVERRIDE_GFX_VERSION";
constexpr std::string_view digits = "0123456789";

bool is_override(std::string_view name) {
    if (!name.starts_with(override_variable))
        return false;
    name.remove_prefix(override_variable.size());
    return name.empty() || (name.size() > 1 && name[0] == '_' && name.find_first_not_of(digits, 1) == name.npos);
}

/// Empty unless the value is three numbers with dots between.
std::string claimed_target(const std::string& value) {
    unsigned major = 0, minor = 0, stepping = 0;
    char first = 0, second = 0;
    std::istringstream stream(value);
    stream >> major >> first >> minor >> second >> stepping;
    const bool sound = value.find_first_not_of("0123456789.") == std::string::npos && !stream.fail() && stream.eof();
    return sound ? std::format("gfx{}{:x}{:x}", major, minor, stepping) : "";
}

std::string printable(std::string value) {
    std::ranges::replace_if(value, [](char c) { return c < ' ' || c > '~'; }, '?');
    return value;
}

std::string verdict_on(const std::string& value, const std::vector<const Patient*>& cards) {
    const std::string claimed = claimed_target(value);
    if (claimed.empty())
        return "is malformed: AMD's runtime takes only three numbers, as in 10.3.0, and fails on anything else.";
    if (cards.empty())
        return "is needless: no card has that number.";
    std::vector<const Patient*> wronged = cards;
    std::erase_if(wronged, [&](const Patient* card) {
        const hip::Family* family = hip::family_of(card->target);
        return card->target.empty() || card->target == claimed ||
               (family != nullptr && family == hip::family_of(claimed));
    });
    if (!wronged.empty())
        return std::format("is wrong: code for {} does not run on {}.", claimed, titles(wronged));
    return std::format("is needless: Tintype runs on {} without it.", titles(cards));
}

} // namespace

Diagnoses check_override(const Examination& examination) {
    if (examination.survey("hip") == nullptr || std::ranges::none_of(examination.cards, &Patient::is_amd))
        return {};
    const bool drawing_on_amd =
        std::ranges::any_of(examination.cards, [](const Patient& card) { return card.is_amd() && card.chosen; });
    const bool kept = amd::keeps_override();
    Urgency urgency = kept ? Urgency::always : Urgency::once;
    if (!drawing_on_amd && !examination.on_processor)
        urgency = Urgency::optional;

    Diagnoses diagnoses;
    for (const auto& [name, value] : variables::all()) {
        if (!is_override(name))
            continue;
        std::vector<const Patient*> cards;
        for (const Patient& card : examination.cards)
            if (card.is_amd() &&
                (name == override_variable || name == std::format("{}_{}", override_variable, card.compute_node)))
                cards.push_back(&card);
        const std::string fate = kept ? std::format("It is being kept, because {} is 1.", amd::keep_override_variable)
                                      : "Tintype ignores it.";
        diagnoses.push_back({{std::format("{}={} {} {}", name, printable(value), verdict_on(value, cards), fate),
                              "Unless another program needs it, remove it from where it is set, such as ~/.profile, "
                              "~/.bashrc or /etc/environment.",
                              sentences({"unset", name, kept ? amd::keep_override_variable : ""})},
                             urgency});
    }
    return diagnoses;
}

} // namespace tintype::doctor
