#include "app/cli/arguments.h"

#include "app/support/setting_fields.h"
#include "backends/platform/error.h"
#include "backends/platform/install.h"

#include <CLI/CLI.hpp>

#include <span>

namespace tintype::cli {
namespace {

struct Option {
    const char* name;
    const char* value;
    Arguments::Text Arguments::* member;
    const char* help;
};

constexpr Option window_options[] = {
    {"FILE", "", &Arguments::file, "A picture whose settings to restore, or a model to choose"},
};

constexpr Option generate_options[] = {
    {"-o,--output", "FILE|DIR/", &Arguments::output, "A .png, .jpg or .webp file, or a folder [the pictures folder]"},
    {"--model", "PATH|NAME", &Arguments::model, "[the last model used, else the starter]"},
    {"--count", "N", &Arguments::count, "How many pictures; picture i has seed + i [1]"},
    {"--like", "PICTURE", &Arguments::like, "Start from a picture's settings; other flags override them"},
    {"--prompts", "FILE", &Arguments::prompts, "Text with one prompt a line, or CSV with a prompt column"},
    {"--wildcards", "DIR", &Arguments::wildcards, "Where __name__ finds name.txt [the wildcards folder]"},
    {"--x", "SETTING=VALUES", &Arguments::across, "A grid's columns, such as steps=10,20,30 or word=fox,owl"},
    {"--y", "SETTING=VALUES", &Arguments::down, "A grid's rows"},
};

constexpr Option upscale_options[] = {
    generate_options[0],
    {"--model", "PATH|NAME", &Arguments::model, "An ESRGAN model, or lanczos [lanczos]"},
    {"--scale", "X", &Arguments::scale, "1 to 16 [the model's own, or 2]"},
    {"--paper", "SIZE", &Arguments::paper, "As large as fits A0 to A6, Letter, Legal, Tabloid, 13x18cm or 8x10in"},
    {"--checkpoint", "PATH|NAME", &Arguments::checkpoint,
     "Draws over pictures whose own model is not here [the last used]"},
};
constexpr std::pair<QStringView, const char*> upscale_settings[] = {
    {u"dpi", "Mark the file for printing, with an sRGB profile [300 with --paper]"},
    {u"strength", "Above 0, add detail with each picture's own prompt, seed and model; try 0.3 [0]"},
    {u"steps", "Of that [each picture's own]"},
};

constexpr Option device_options[] = {
    {"--backend", "NAME", &Arguments::backend, "auto, cuda, hip, vulkan or cpu [auto]"},
    {"--device", "ID", &Arguments::device, "An id from `tintype devices` [the best]"},
    {"--memory-limit", "4G", &Arguments::memory_limit, "The most device memory to use [what is free]"},
};

constexpr Option inspect_options[] = {{"FILE", "", &Arguments::file, "A picture, a model file or a model folder"}};
constexpr Option check_options[] = {
    {"-o,--output", "FILE|DIR/", &Arguments::output, "Where to write the report [the current folder]"},
};
constexpr Option bench_options[] = {{"CASE", "", &Arguments::bench_case, "What to time, such as sd15 or zimage"}};
constexpr Option weights_options[] = {
    {"--weights", "TYPE", &Arguments::bench_weights, "f16, bf16, f8, q8_0, q5_k or q4_k [as published]"},
};

/// Through a function, since CLI11 would take an empty text for none.
CLI::Option* add_option(CLI::App& app, const std::string& name, const char* value, const char* help,
                        const std::function<void(const std::string&)>& store) {
    return app.add_option_function<std::string>(name, store, help)
        ->type_name(value)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void add_options(CLI::App& app, std::span<const Option> options, Arguments& arguments, bool required = false) {
    for (const Option& option : options) {
        const auto store = [&into = arguments.*option.member](const std::string& text) { into = text; };
        add_option(app, option.name, option.value, option.help, store)->required(required);
    }
}

void add_setting(CLI::App& app, Arguments& arguments, const SettingField& field, const char* help) {
    constexpr const char* value_names[] = {"TEXT", "N", "X", "WxH", "NAME", "FILE"}; // By SettingField::Kind.
    const std::string name = field.name;
    add_option(app, name == "prompt" ? "PROMPT" : "--" + name, value_names[int(field.kind)], help,
               [&arguments, name](const std::string& text) { arguments.settings.emplace_back(name, text); })
        ->trigger_on_parse(field.repeats);
}

/// In the order that CLI11 takes. It would read `--negative=` as a flag whose value is the next word.
std::vector<std::string> reversed_words(std::span<char*> command_line) {
    std::vector<std::string> words;
    bool flags_ended = false;
    for (const std::string_view word : command_line.subspan(1)) {
        flags_ended = flags_ended || word == "--";
        if (!flags_ended && word.starts_with("--") && word.find('=') == word.size() - 1)
            words.insert(words.end(), {std::string(word.substr(0, word.size() - 1)), ""});
        else
            words.emplace_back(word);
    }
    return {words.rbegin(), words.rend()};
}

} // namespace

Arguments parse_arguments(int argc, char** argv) {
    Arguments arguments;
    CLI::App app("Turns prompts into pictures. Without a command, opens the window.", "tintype");
    app.set_version_flag("--version", "tintype " + std::string(install::version()));
    app.require_subcommand(0, 1);

    const auto add_command = [&](Command command, const char* name, const char* help) -> CLI::App& {
        CLI::App& added = *app.add_subcommand(name, help);
        added.callback([&arguments, command] { arguments.command = command; });
        added.add_flag("--json", arguments.json, "Print one JSON object a line");
        return added;
    };
    CLI::App& generate = add_command(Command::generate, "generate", "Make pictures");
    for (const SettingField& field : setting_fields())
        add_setting(generate, arguments, field, field.help);
    add_options(generate, generate_options, arguments);
    generate.add_flag("--random", arguments.random, "Draw choices and wildcards from each picture's seed");
    add_options(generate, device_options, arguments);
    generate.add_flag("--dry-run", arguments.dry_run, "Print each picture's settings, and make none");
    CLI::App& upscale = add_command(Command::upscale, "upscale", "Enlarge pictures");
    upscale.add_option("PICTURE", arguments.words, "Pictures, or folders of them")->type_name("")->required();
    add_options(upscale, upscale_options, arguments);
    for (const auto& [name, help] : upscale_settings)
        add_setting(upscale, arguments, *find_field(name), help);
    add_options(upscale, device_options, arguments);
    upscale.add_flag("--dry-run", arguments.dry_run, "Print each picture's settings, and make none");
    add_options(add_command(Command::inspect, "inspect", "Tell what a picture or a model file holds"), inspect_options,
                arguments, true);
    CLI::App& models =
        add_command(Command::models, "models", "List the installed models and the catalogue, or fetch some");
    models.add_option("ACTION", arguments.words, "list, fetch ID|LINK..., or token huggingface|civitai [list]")
        ->type_name("");
    add_options(models, device_options, arguments);
    models.add_flag("--dry-run", arguments.dry_run, "Tell what would be fetched, and download none of it");
    CLI::App& devices = add_command(Command::devices, "devices", "List every device, its verdict and the choice");
    add_options(devices, device_options, arguments);
    devices.add_flag("--test-again", arguments.test_again, "Forget the verdicts that were kept");
    add_command(Command::doctor, "doctor", "Tell what is wrong with the GPU set-up, and the fix");
    CLI::App& check = add_command(Command::check, "check", "Test every kernel on a device, and write a report");
    add_options(check, check_options, arguments);
    add_options(check, device_options, arguments);
    CLI::App& bench = add_command(Command::bench, "bench", "Time a network on seeded weights");
    add_options(bench, bench_options, arguments, true);
    add_options(bench, weights_options, arguments);
    add_options(bench, device_options, arguments);
    add_options(app, window_options, arguments);

    try {
        app.parse(reversed_words({app.ensure_utf8(argv), static_cast<std::size_t>(argc)}));
    } catch (const CLI::Success& request) {
        app.exit(request);
        return {.command = Command::answered};
    } catch (const CLI::ParseError& error) {
        const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + ' ';
        throw bad_input(error.what(),
                        "`tintype " + command + "--help` lists what it takes. A text of several words needs quotes.");
    }
    if (app.count("FILE") > 0 && arguments.command != Command::window)
        throw bad_input("There are too many arguments.",
                        "Put the command first, and quotes around a text of several words.");
    return arguments;
}

} // namespace tintype::cli
