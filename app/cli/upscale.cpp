#include "app/cli/commands.h"

#include "app/batch/work_resolver.h"
#include "app/cli/console.h"
#include "app/cli/generate_job.h"
#include "app/library/models.h"
#include "app/studio/enlargement.h"
#include "app/support/numbers.h"
#include "app/support/text.h"
#include "app/support/work_text.h"

namespace tintype::cli {
namespace {

Enlargement enlargement_from(const Arguments& arguments) {
    if (arguments.scale && arguments.paper)
        throw bad_input("Both --scale and --paper say how large.", "Leave one out.");
    const auto setting = [&](const char* name) {
        const auto found = std::ranges::find(arguments.settings, name, &Arguments::Setting::first);
        return found == arguments.settings.end() ? QString("0") : to_qt(found->second);
    };
    return {.upscaler = upscaler_from_text(to_qt(arguments.model.value_or(""))),
            .scale = arguments.scale ? parse_decimal("--scale", to_qt(*arguments.scale), 1, Enlargement::max_scale) : 0,
            .paper = arguments.paper ? std::optional(parse_paper(to_qt(*arguments.paper))) : std::nullopt,
            .dpi = parse_whole("--dpi", setting("dpi"), 0, Settings::max_dpi),
            .strength = parse_decimal("--strength", setting("strength"), 0, 1),
            .steps = parse_whole("--steps", setting("steps"), 0, Settings::max_steps)};
}

} // namespace

int upscale(const Arguments& arguments) {
    const Preferences preferences = load_preferences();
    ModelFinder finder(preferences);
    std::vector<std::filesystem::path> pictures;
    for (const std::string& word : arguments.words)
        for (const Run& run : runs_for_folder({.settings = {.source = {path_from_utf8(word)}}}))
            pictures.push_back(run.settings.source.image);
    const std::filesystem::path fallback =
        arguments.checkpoint ? finder.model(to_qt(*arguments.checkpoint)).info.path : usual_model(preferences).path;
    Job job = enlargement_job(pictures, enlargement_from(arguments), fallback, finder);
    for (const QString& warning : job.warnings)
        say("Warning: " + warning.toStdString());
    return draw_job(std::move(job), arguments, preferences);
}

} // namespace tintype::cli
