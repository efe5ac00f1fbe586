#include "render/pipeline/settings.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/sampling/noise_rules.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"

#include <cmath>
#include <format>

namespace tintype {
namespace {

template <class Number>
void require_range(std::string_view what, Number value, Number least, Number most) {
    const bool in_range = value >= least && value <= most; // False for a NaN.
    if (!in_range)
        throw bad_input(std::format("{} cannot be {}.", what, value), std::format("Use {} to {}.", least, most));
}

void require_side(std::string_view what, int side, const Settings& settings) {
    constexpr int multiple = Settings::size_multiple;
    if (!settings.draws())
        return require_range(what, side, 1, Settings::max_enlarged_side);
    require_range(what, side, Settings::min_side, settings.tile > 0 ? Settings::max_enlarged_side : Settings::max_side);
    if (const int below = side / multiple * multiple; below != side)
        throw bad_input(std::format("{} is {}, which is not a multiple of {}.", what, side, multiple),
                        std::format("Use {} or {}.", below, below + multiple));
}

void require_length(std::string_view what, const std::string& text) {
    if (text.size() > Settings::max_prompt_bytes)
        throw bad_input(std::format("{} is too long: {} bytes, and the limit is {}.", what, text.size(),
                                    Settings::max_prompt_bytes),
                        "Shorten it to a description of the picture.");
}

void require_at_most(std::string_view what, std::size_t count, std::size_t most) {
    if (count > most)
        throw bad_input(std::format("There are {} {}, and the limit is {}.", count, what, most), "Use fewer.");
}

void validate_parts(const ModelParts& parts) {
    constexpr std::size_t max_text_encoders = 4;
    require_at_most("text encoders", parts.text_encoders.size(), max_text_encoders);
    require_at_most("LoRAs", parts.loras.size(), ModelParts::max_loras);
    require_at_most("embeddings", parts.embeddings.size(), ModelParts::max_embeddings);
    for (const Lora& lora : parts.loras)
        for (const double weight : {lora.weight, lora.text_weight})
            require_range(std::format("The weight of the LoRA {}", to_utf8(lora.file.stem())), weight,
                          -ModelParts::max_lora_weight, ModelParts::max_lora_weight);
    const std::string& prediction = parts.prediction;
    if (!prediction.empty() && prediction != "epsilon" && prediction != "v" && prediction != "v-ztsnr")
        throw bad_input(std::format("There is no prediction called \"{}\".", prediction),
                        "Choose one of: epsilon, v, v-ztsnr.");
}

void validate_controls(const Settings& settings) {
    require_at_most("ControlNets", settings.parts.controls.size(), ModelParts::max_controls);
    for (const Control& control : settings.parts.controls) {
        if (control.file.empty())
            throw bad_input("A control picture has no ControlNet.", "Choose one, as with --control.");
        const std::string name = "ControlNet " + to_utf8(control.file.stem());
        if (control.picture.empty() && settings.source.image.empty())
            throw bad_input(std::format("The {} has no picture to follow.", name),
                            "Give it one, as with --control-image.");
        require_range("The strength of the " + name, control.strength, 0.0, Control::max_strength);
        require_range("The start of the " + name, control.start, 0.0, 1.0);
        require_range("The end of the " + name, control.end, control.start, 1.0);
        for (const Control::Thresholds edges = control.edges.value_or(Control::Thresholds());
             const int each : {edges.low, edges.high})
            require_range("A threshold for edges", each, 0, Control::Thresholds::most);
    }
}

void validate_source(const Source& source) {
    require_range("The strength", source.strength, 0.0, 1.0);
    require_range("Feathering", source.feather, 0, Source::max_feather);
    for (const int margin : {source.margins.left, source.margins.top, source.margins.right, source.margins.bottom})
        require_range("A margin", margin, 0, Source::max_margin);
    if (source.repaints() && source.image.empty())
        throw bad_input("There is a mask or a margin, and no picture to repaint.",
                        "Give the picture, as with --image.");
    if (source.repaints() && source.strength == 0)
        throw bad_input("At a strength of 0 nothing is repainted.", "Raise the strength.");
}

void validate_enlarging(const Settings& settings) {
    constexpr int least_tile = 64, tile_multiple = 16;
    require_range("The hires scale", settings.hires.scale, 1.0, Hires::max_scale);
    require_range("The hires strength", settings.hires.strength, 0.0, 1.0);
    require_range("The number of hires steps", settings.hires.steps, 0, Settings::max_steps);
    require_range("The DPI", settings.dpi, 0, Settings::max_dpi);
    if (settings.tile != 0) {
        require_range("The side of a tile", settings.tile, least_tile, Settings::max_side);
        if (settings.tile % tile_multiple != 0)
            throw bad_input(std::format("The side of a tile is {}, which is not a multiple of 16.", settings.tile),
                            "Use the model's own side, such as 512 or 1024.");
        if (!settings.parts.controls.empty() || !settings.references.empty() || settings.source.repaints())
            throw bad_input("Tiles cannot be used with a ControlNet, a reference picture, a mask or margins.",
                            "Enlarge the picture afterwards.");
    }
    if (!settings.has_hires())
        return;
    if (settings.source.repaints() || !settings.draws())
        throw bad_input(settings.draws() ? "Repainting keeps a picture's size, so it has no hires pass."
                                         : "At a strength of 0 there is no first pass for a hires pass to follow.",
                        "Turn the hires pass off, and enlarge the result afterwards.");
    const Settings second = settings.second_pass();
    require_side("After the hires pass, the width", second.width, second);
    require_side("After the hires pass, the height", second.height, second);
}

} // namespace

int Settings::total_steps() const {
    return !draws() ? 0 : steps + (has_hires() && hires.strength > 0 ? second_pass().steps : 0);
}

Settings Settings::second_pass() const {
    constexpr int multiple = 16;
    const auto scaled = [&](int side) {
        return multiple * static_cast<int>(std::lround(side * hires.scale / multiple));
    };
    Settings second = *this;
    second.width = scaled(width);
    second.height = scaled(height);
    second.steps = hires.steps > 0 ? hires.steps : steps;
    second.hires = {};
    return second;
}

void validate(const Settings& settings) {
    require_length("The prompt", settings.prompt);
    require_length("The negative prompt", settings.negative);
    require_range("The number of steps", settings.steps, 1, Settings::max_steps);
    require_range("Guidance (cfg)", settings.cfg, 0.0, Settings::max_cfg);
    require_range("Clip skip", settings.clip_skip, 1, Settings::max_clip_skip);
    require_side("The width", settings.width, settings);
    require_side("The height", settings.height, settings);
    find_sampler(settings.sampler);
    find_schedule(settings.schedule);
    find_noise(settings.noise);
    require_range("Guidance rescale", settings.guidance_rescale, 0.0, 1.0);
    require_range("The variation strength", settings.variation_strength, 0.0, 1.0);
    if (settings.weighting != "a1111" && settings.weighting != "comfyui" && settings.weighting != "plain")
        throw bad_input(std::format("There is no weighting called \"{}\".", settings.weighting),
                        "Choose one of: a1111, comfyui, plain.");
    validate_parts(settings.parts);
    require_at_most("reference pictures", settings.references.size(), Settings::max_references);
    validate_controls(settings);
    validate_source(settings.source);
    validate_enlarging(settings);
}

} // namespace tintype
