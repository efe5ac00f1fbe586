#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace tintype::cli {

enum class Command { answered, window, generate, upscale, inspect, models, devices, doctor, check, bench };

/// The command line as typed. Each command makes sense of its own values, so that it can say what would do.
struct Arguments {
    using Text = std::optional<std::string>;
    using Setting = std::pair<std::string, std::string>; ///< The name of its SettingField, and its value.

    Command command = Command::window; ///< `answered` after --help and --version.
    Text file;
    Text bench_case;
    Text bench_weights;
    std::vector<Setting> settings; ///< Those that may be repeated are in the order typed.
    Text output;
    Text model;
    Text count;
    Text prompts;
    Text wildcards;
    Text like;
    Text across;
    Text down;
    Text scale;
    Text paper;
    Text checkpoint;
    Text backend;
    Text device;
    Text memory_limit;
    std::vector<std::string> words; ///< After `models` or `upscale`.
    bool random = false;
    bool dry_run = false;
    bool test_again = false;
    bool json = false;

    bool has_setting(std::string_view name) const { return std::ranges::count(settings, name, &Setting::first) > 0; }
};

/// Throws bad_input for an unknown command or flag, or a missing value.
Arguments parse_arguments(int argc, char** argv);

} // namespace tintype::cli
