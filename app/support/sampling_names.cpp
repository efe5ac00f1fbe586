#include "app/support/sampling_names.h"

#include "app/support/text.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"

namespace tintype {
namespace {

SamplingNames split_combined(const QString& text) {
    for (const auto& schedule : schedules()) {
        const QString suffix = ' ' + to_qt(schedule.label);
        if (text.endsWith(suffix, Qt::CaseInsensitive))
            return {std::string(find_sampler(text.chopped(suffix.size()).toStdString()).name),
                    std::string(schedule.name)};
    }
    return {std::string(find_sampler(text.toStdString()).name), {}};
}

std::string automatic_schedule(const std::string& sampler) {
    if (sampler.empty())
        return {};
    return sampler == "dpmpp_2m" ? "karras" : "normal";
}

} // namespace

SamplingNames parse_sampling(const std::optional<QString>& sampler, const std::optional<QString>& schedule) {
    SamplingNames names = sampler ? split_combined(sampler->simplified()) : SamplingNames{};
    if (!schedule)
        return names;
    if (schedule->trimmed().compare("Automatic", Qt::CaseInsensitive) == 0)
        return {names.sampler, names.schedule.empty() ? automatic_schedule(names.sampler) : names.schedule};

    const std::string named(find_schedule(schedule->simplified().toStdString()).name);
    if (!names.schedule.empty() && names.schedule != named)
        throw bad_input("The sampler " + in_quotes(sampler->toStdString()) + " includes the schedule " +
                            names.schedule + ", but the schedule given is " + named + '.',
                        "Name the sampler alone: " + names.sampler + '.');
    return {names.sampler, named};
}

} // namespace tintype
