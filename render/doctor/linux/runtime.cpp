#include "backends/platform/drivers.h"
#include "backends/platform/system_files.h"
#include "render/doctor/linux/checks.h"
#include "render/doctor/linux/distribution.h"

#include <cstdlib>
#include <format>
#include <optional>
#include <sstream>

// A HIP runtime that is missing, or older than the card.

namespace tintype::doctor {
namespace {

using Version = std::pair<int, int>;
constexpr Version oldest_runtime{5, 7};

Version runtime_needed_by(const Patient* card) {
    if (card->target.starts_with("gfx12") || card->target == "gfx1152" || card->target == "gfx1153")
        return {6, 2};
    return card->target.starts_with("gfx115") ? Version{6, 0} : oldest_runtime;
}

/// From a name such as "libamdhip64.so.5.7.31921".
std::optional<Version> version_in(const std::string& file_name) {
    constexpr std::string_view stem = "libamdhip64.so.";
    Version version;
    char dot = 0;
    if (file_name.starts_with(stem) &&
        std::istringstream(file_name.substr(stem.size())) >> version.first >> dot >> version.second)
        return version;
    return {};
}

/// For a card that the HIP backend did not list. The runtime is not loaded, since it may crash.
bool has_runtime_file() {
    std::vector<std::filesystem::path> folders;
    for (const char* folder : {"usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib", "usr/local/lib"})
        folders.push_back(graphics::system_root() / folder);
    const char* search_path = std::getenv("LD_LIBRARY_PATH");
    std::istringstream searched(search_path != nullptr ? search_path : "");
    for (std::string folder; std::getline(searched, folder, ':');)
        folders.emplace_back(folder);
    return std::ranges::any_of(drivers::libraries(drivers::Api::hip), [&](const std::filesystem::path& library) {
        if (library.is_absolute())
            return is_present(graphics::system_root() / library.relative_path());
        return std::ranges::any_of(folders, [&](const auto& folder) { return is_present(folder / library); });
    });
}

} // namespace

Diagnoses check_runtime(const Examination& examination) {
    std::vector<const Patient*> cards = examination.hip_cards();
    if (cards.empty())
        return {};
    const Survey& hip = *examination.survey("hip");
    const std::string loaded = hip.findings.empty() ? "" : hip.findings.front().driver;
    const std::string_view optional =
        examination.meanwhile().empty() ? "" : "It is optional: Vulkan works, though HIP may be faster.";

    if (loaded.empty() && (!hip.findings.empty() || !has_runtime_file())) {
        const bool recent =
            std::ranges::any_of(cards, [](const Patient* card) { return runtime_needed_by(card) > oldest_runtime; });
        return {{advice_to_install(
            recent ? Software::recent_hip_runtime : Software::hip_runtime,
            sentences({std::format("No HIP runtime is installed for {}.", titles(cards)), optional,
                       hip.installed ? "" : "To use one, Tintype must also be built with its HIP backend."}))}};
    }

    const std::optional<Version> version = version_in(loaded);
    std::erase_if(cards, [&](const Patient* card) {
        return !version || *version >= runtime_needed_by(card) || card->works("hip");
    });
    if (!version || cards.empty())
        return {};
    return {{advice_to_install(Software::recent_hip_runtime,
                               sentences({std::format("The HIP runtime, {}.{}, is too old for {}.", version->first,
                                                      version->second, titles(cards)),
                                          optional}))}};
}

} // namespace tintype::doctor
