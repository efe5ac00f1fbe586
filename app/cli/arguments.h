#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tintype::cli {

enum class Command { answered, window, generate, inspect, models, devices, doctor, check, bench };

/// The command line as typed. Each command makes sense of its own values, so that it can say what would do.
struct Arguments {
    using Text = std::optional<std::string>;

    Command command = Command::window; ///< `answered` after --help and --version.
    Text file;
    Text bench_case;
    Text bench_weights;
    std::multimap<std::string, std::string> settings; ///< By the names of their SettingFields.
    Text output;
    Text model;
    Text count;
    Text prompts;
    Text wildcards;
    Text like;
    Text across;
    Text down;
    Text backend;
    Text device;
    Text memory_limit;
    std::vector<std::string> words; ///< After `models`.
    bool random = false;
    bool dry_run = false;
    bool test_again = false;
    bool json = false;
};

/// Throws bad_input for an unknown command or flag, or a missing value.
Arguments parse_arguments(int argc, char** argv);

} // namespace tintype::cli
