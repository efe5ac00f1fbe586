#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace tintype {

/// All that decides what a picture shows.
struct Settings {
    static constexpr int size_multiple = 8;
    static constexpr int min_side = 8;
    static constexpr int max_side = 4096;
    static constexpr int max_steps = 1000;
    static constexpr int max_clip_skip = 12;
    static constexpr double max_cfg = 100;
    static constexpr std::size_t max_prompt_bytes = 16384;

    std::filesystem::path model;
    std::string prompt;
    std::string negative;
    std::uint64_t seed = 0;
    int steps = 20;
    double cfg = 7; ///< 1 turns guidance off, and the negative prompt with it.
    std::string sampler = "euler";
    std::string schedule = "normal";
    int width = 512;
    int height = 512;
    int clip_skip = 1; ///< The text encoder's layer to read, counted from its end.

    bool guided() const { return cfg != 1; }
    bool operator==(const Settings&) const = default;
};

/// Throws bad_input, naming the value and what would do, unless the engine can draw with these.
void validate(const Settings& settings);

enum class Phase : std::uint8_t { loading, encoding, sampling, decoding };

/// 8-bit RGB, row by row, without padding.
struct Pixels {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgb;
};

} // namespace tintype
