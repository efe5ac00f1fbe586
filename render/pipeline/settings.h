#pragma once

#include "render/weights/model_parts.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tintype {

/// In pixels.
struct Margins {
    int left = 0, top = 0, right = 0, bottom = 0;

    bool operator==(const Margins&) const = default;
};

/// The picture that a new one starts from. The engine opens no picture file: see GivenPictures.
struct Source {
    static constexpr int max_feather = 256;
    static constexpr int max_margin = 4096;

    std::filesystem::path image;         ///< Empty to start from noise.
    double strength = 0.6;               ///< From 0, which keeps the picture, to 1, which leaves hardly anything of it.
    std::filesystem::path mask;          ///< White is repainted. The result then has the picture's own size.
    Margins margins;                     ///< Added around the picture, and repainted too.
    int feather = 16;                    ///< How far outside those the change fades out, in the picture's pixels.
    bool only_masked = false;            ///< The model sees only the surroundings of what is repainted, in more detail.
    std::uint32_t background = 0xFFFFFF; ///< What shows through transparent pictures.

    bool repaints() const { return !mask.empty() || margins != Margins{}; }
    bool operator==(const Source&) const = default;
};

/// A second pass, over the first one's picture once that is enlarged.
struct Hires {
    static constexpr double max_scale = 4;

    double scale = 1; ///< 1 for none.
    double strength = 0.5;
    int steps = 0; ///< 0 for as many as the first pass.

    bool operator==(const Hires&) const = default;
};

/// All that decides what a picture shows.
struct Settings {
    static constexpr int size_multiple = 8;
    static constexpr int min_side = 8;
    static constexpr int max_side = 4096;
    static constexpr int max_enlarged_side = 16384; ///< Where the model sees only tiles, or is not used.
    static constexpr std::size_t max_references = 8;
    static constexpr int max_dpi = 4800;
    static constexpr std::string_view latent_upscaler = "latent";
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
    /// From 0 to 1: how far the guided prediction's contrast is pulled back to that of the prompt's own.
    double guidance_rescale = 0;
    std::string weighting = "a1111"; ///< Whose rules read the prompts: also "comfyui", or "plain" for no syntax at all.
    std::string noise = "torch-cpu"; ///< Whose rules turn the seed into noise.
    std::uint64_t step_seed_offset = 0; ///< A1111's ENSD.
    std::uint64_t variation_seed = 0;
    double variation_strength = 0; ///< From 0 to 1: how much of the first noise comes from the variation seed.
    ModelParts parts;
    Source source;
    Hires hires;
    /// What enlarges the source, and the first pass for the second: a model file, "latent", or empty for Lanczos.
    std::filesystem::path upscaler;
    std::vector<std::filesystem::path> references; ///< Pictures that the prompt speaks of, for a model that edits.
    int tile = 0;        ///< Unless 0, the model sees the picture in overlapping tiles of this side.
    int dpi = 0;         ///< Unless 0, the file is marked for printing at this resolution.
    bool faster = false; ///< Takes the shortcuts that change the picture; see render/models/shortcuts.h.

    bool guided() const { return cfg != 1; }
    /// Whether the model is used. If not, the source is only resized.
    bool draws() const { return source.image.empty() || source.strength > 0; }
    bool has_hires() const { return hires.scale != 1; }
    /// Of both passes.
    int total_steps() const;
    /// Those of the hires pass, as a picture of its own. Its sides are multiples of 16.
    Settings second_pass() const;
    bool operator==(const Settings&) const = default;
};

/// Throws bad_input, naming the value and what would do, unless the engine can draw with these.
void validate(const Settings& settings);

enum class Phase : std::uint8_t { loading, encoding, sampling, decoding, enlarging };

/// 8-bit RGB, row by row, without padding.
struct Pixels {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgb;

    static Pixels black(int width, int height) {
        return {width, height, std::vector<std::uint8_t>(std::size_t{3} * width * height)};
    }
    std::uint8_t* at(int x, int y) { return &rgb[3 * (static_cast<std::size_t>(y) * width + x)]; }
    const std::uint8_t* at(int x, int y) const { return &rgb[3 * (static_cast<std::size_t>(y) * width + x)]; }
};

/// The pictures that settings name, upright and in sRGB, each in the place of its path. Absent ones are empty.
struct GivenPictures {
    Pixels image;
    Pixels mask;
    std::vector<Pixels> controls;
    std::vector<Pixels> references;
};

} // namespace tintype
