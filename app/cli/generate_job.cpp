#include "app/cli/generate_job.h"

#include "app/batch/batch.h"
#include "app/batch/list_header.h"
#include "app/batch/prompt_list.h"
#include "app/batch/template_marks.h"
#include "app/batch/warnings.h"
#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/library/models.h"
#include "app/pictures/picture_file.h"
#include "app/studio/picture_parts.h"
#include "app/support/numbers.h"
#include "app/support/text.h"

#include <QFileInfo>

#include <format>

namespace tintype::cli {
namespace {

QString valid_text(const std::string& name, const std::string& bytes) {
    if (!QByteArrayView(bytes).isValidUtf8())
        throw bad_input(name + " is not valid UTF-8 text.", "Set the terminal or the script's file to UTF-8.");
    return to_qt(bytes);
}

/// Paths pass through Qt and the pictures' settings as text, where other bytes would come to name another file.
std::filesystem::path absolute_path(const std::string& flag, const std::string& bytes) {
    const std::filesystem::path path = std::filesystem::current_path() / path_from_utf8(bytes);
    if (!QByteArrayView(to_utf8(path)).isValidUtf8())
        throw bad_input("The full path of " + flag + " is not valid UTF-8 text.", "Rename that file or its folder.");
    return path;
}

const LibraryEntry& model_from(const Arguments& arguments, ModelFinder& finder,
                               const std::optional<PictureRecord>& like) {
    if (arguments.model) {
        if (std::error_code ignored; std::filesystem::exists(path_from_utf8(*arguments.model), ignored))
            std::ignore = absolute_path("--model", *arguments.model);
        return finder.model(to_qt(*arguments.model));
    }
    if (const LibraryEntry* named = like ? model_of(*like, finder) : nullptr)
        return *named;
    const UsualModel usual = usual_model(finder.preferences());
    if (!usual.note.empty())
        say(usual.note);
    return finder.entry(usual.path);
}

std::optional<PictureRecord> like_from(const Arguments& arguments) {
    if (!arguments.like)
        return {};
    const std::filesystem::path path = absolute_path("--like", *arguments.like);
    const std::optional<PictureRecord> record = read_picture_record(path);
    if (!record)
        throw bad_input(quoted_path(path) + " is not a PNG, JPEG or WebP picture.", "Check the name after --like.");
    if (!record->app && !record->prompt)
        throw bad_input(quoted_path(path) + " holds no settings.",
                        "Many sites strip them. Use the file as the app that drew it saved it.");
    return record;
}

Settings settings_from(const Arguments& arguments, Settings settings) {
    std::vector<SettingValue> values;
    values.reserve(arguments.settings.size());
    for (const auto& [name, text] : arguments.settings)
        values.push_back({find_field(to_qt(name)), valid_text(name == "prompt" ? "The prompt" : "--" + name, text)});
    // Those that may be repeated come first and keep their order, since some belong to the one before.
    std::ranges::stable_sort(values, {},
                             [](const SettingValue& value) { return value.field->repeats ? nullptr : value.field; });
    assign(settings, values, "--");
    return settings;
}

void say_verdict(const Verdict& verdict) {
    for (const auto& [heading, phrases] : {std::pair("Will match: ", verdict.same),
                                           {"Will differ: ", verdict.different},
                                           {"Missing: ", verdict.missing}})
        if (!phrases.isEmpty())
            say(heading + phrases.join("; ").toStdString());
}

void say_changes(const Settings& restored, const Settings& settings) {
    QStringList names;
    for (const SettingField& field : setting_fields())
        if (field.kind != SettingField::Kind::size && field.show(restored) != field.show(settings))
            names << field.name;
    if (!names.isEmpty())
        say("Changed on the command line: " + names.join(", ").toStdString());
}

Settings settings_like(const PictureRecord& record, const LibraryEntry& model, ModelFinder& finder,
                       const Arguments& arguments) {
    const Restored restored = restore_picture(record, &model, finder);
    Settings settings = settings_from(arguments, restored.settings);
    say_verdict(restored.verdict);
    say_changes(restored.settings, settings);
    // A picture's prompts were expanded when it was made.
    for (const auto& [name, text] : {std::pair("prompt", &settings.prompt), {"negative", &settings.negative}})
        if (!arguments.has_setting(name))
            *text = escape_template(to_qt(*text), settings.weighting).toStdString();
    return settings;
}

Axis axis_from(const std::string& flag, const Arguments::Text& given) {
    if (!given)
        return {};
    const QString text = valid_text(flag, *given);
    const qsizetype equals = text.indexOf(u'=');
    if (equals < 1)
        throw bad_input(flag + " must be a setting and its values, not " + in_quotes(*given) + '.',
                        "For example: " + flag + " steps=10,20,30");
    return {text.first(equals), text.sliced(equals + 1)};
}

std::filesystem::path wildcards_from(const Arguments& arguments) {
    if (!arguments.wildcards)
        return {};
    const std::filesystem::path folder = absolute_path("--wildcards", *arguments.wildcards);
    if (!QFileInfo(path_to_qt(folder)).isDir())
        throw bad_input(quoted_path(folder) + " is not a folder.", "Give --wildcards the folder of the .txt files.");
    return folder;
}

Batch batch_from(const Arguments& arguments, ModelFinder& finder) {
    const std::optional<PictureRecord> like = like_from(arguments);
    const LibraryEntry& model = model_from(arguments, finder, like);
    return {.settings = like ? settings_like(*like, model, finder, arguments)
                             : settings_from(arguments, default_settings(model.info)),
            .model_name = model.info.name,
            .count = parse_whole("--count", to_qt(arguments.count.value_or("1")), 1, Job::max_count),
            .draw_choices = arguments.random,
            .prompt_list =
                arguments.prompts ? open_prompt_list(absolute_path("--prompts", *arguments.prompts)) : QString(),
            .across = axis_from("--x", arguments.across),
            .down = axis_from("--y", arguments.down),
            .wildcards = wildcards_from(arguments),
            .size_follows_picture = (!like || arguments.has_setting("image")) && !arguments.has_setting("size") &&
                                    !arguments.has_setting("width") && !arguments.has_setting("height")};
}

/// Once for each LoRA and each model.
void say_applied(const Job& job) {
    std::set<std::pair<std::string_view, QString>> told;
    for (const Run& run : job.runs)
        for (const auto& [path, file] : run.files.asKeyValueRange())
            if (file.total > 0 && told.emplace(run.model_name, path).second)
                say(std::format("LoRA {}: applied {} of {} layers to {}.", file.name.toStdString(), file.applied,
                                file.total, run.model_name));
}

} // namespace

Destination destination_from(const Arguments& arguments, const Preferences& preferences) {
    if (!arguments.output)
        return {preferences.pictures(), preferences.format(), {}};
    const QFileInfo output(path_to_qt(absolute_path("-o", *arguments.output)));
    if (!arguments.output->empty() && (output.isDir() || output.fileName().isEmpty()))
        return {path_from_qt(output.absoluteFilePath()), preferences.format(), {}};
    return destination_file(path_from_utf8(*arguments.output));
}

Job job_from(const Arguments& arguments, const Preferences& preferences) {
    ModelFinder finder(preferences);
    const Batch batch = batch_from(arguments, finder);
    const auto gives_prompts = [](const Axis& axis) { return find_field(axis.setting) == find_field(u"prompt"); };
    const bool has_prompt = arguments.has_setting("prompt");
    if (!has_prompt && !arguments.prompts && !arguments.like && !gives_prompts(batch.across) &&
        !gives_prompts(batch.down))
        throw bad_input("There is no prompt.", "Say what to draw: tintype generate \"a fox\"");
    if (has_prompt && arguments.prompts)
        say("The prompts come from --prompts; the one on the command line is not used.");

    Job job = expand(batch, finder);
    for (const QString& warning : title_warnings(batch.prompt_list) + job.warnings + syntax_warnings(job.runs))
        say("Warning: " + warning.toStdString());
    say_applied(job);
    return job;
}

} // namespace tintype::cli
