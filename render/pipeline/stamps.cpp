#include "render/pipeline/stamps.h"

#include "backends/platform/utf8_path.h"

#include <format>

namespace tintype {

// Of a model's file, or of what lies in its folder and in the folders of its networks.
std::string model_stamp(const std::filesystem::path& model) {
    std::error_code ignored; // open_model has the better words for it.
    const auto line_for = [&](const std::filesystem::path& path) {
        return std::format("{} {} {}\n", to_utf8(path), std::filesystem::file_size(path, ignored),
                           std::filesystem::last_write_time(path, ignored).time_since_epoch().count());
    };
    const std::filesystem::path root = absolute_path(model);
    std::string stamp = line_for(root);
    constexpr auto options = std::filesystem::directory_options::follow_directory_symlink;
    for (std::filesystem::recursive_directory_iterator entry(root, options, ignored), end; entry != end;
         entry.increment(ignored)) {
        stamp += line_for(entry->path());
        if (entry.depth() > 0)
            entry.disable_recursion_pending();
    }
    return stamp;
}

std::string networks_stamp(const Settings& settings) {
    std::string stamp = model_stamp(settings.model);
    if (!settings.parts.vae.empty())
        stamp += "vae " + model_stamp(settings.parts.vae);
    for (const std::filesystem::path& encoder : settings.parts.text_encoders)
        stamp += "text encoder " + model_stamp(encoder);
    return stamp;
}

std::string weights_stamp(const Settings& settings) {
    std::string stamp = networks_stamp(settings) + settings.parts.prediction;
    for (const Lora& lora : settings.parts.loras)
        stamp += std::format("lora {} {} {}", lora.weight, lora.text_weight, model_stamp(lora.file));
    for (const Control& control : settings.parts.controls)
        stamp += std::format("control {} {} {}", control.mode, control.edges.has_value(), model_stamp(control.file));
    return stamp;
}

std::string model_stamp(const Settings& settings) {
    std::string stamp = weights_stamp(settings);
    for (const NamedEmbedding& embedding : settings.parts.embeddings)
        stamp += std::format("embedding {}\n{}", embedding.name, model_stamp(embedding.file));
    return stamp;
}

std::string picture_stamp(const Settings& settings) {
    std::string stamp = model_stamp(settings);
    const auto file = [](const std::filesystem::path& path) { return path.empty() ? "" : model_stamp(path); };
    for (const auto& [network, picture, edges, mode, strength, start, end] : settings.parts.controls)
        stamp += std::format("follows {} {} {} {} {} {}", edges ? edges->low : 0, edges ? edges->high : 0, strength,
                             start, end, file(picture));
    if (const auto& [image, strength, mask, margins, feather, only_masked, background] = settings.source;
        !image.empty())
        stamp += std::format("source {} {} {} {} {} {} {} {} {}{}", strength, margins.left, margins.top, margins.right,
                             margins.bottom, feather, only_masked, background, file(image), file(mask));
    if (settings.has_hires())
        stamp += std::format("hires {} {} {}", settings.hires.scale, settings.hires.strength, settings.hires.steps);
    if (!settings.upscaler.empty() || settings.tile != 0)
        stamp += std::format("enlarged {} {}", settings.tile, file(settings.upscaler));
    for (const std::filesystem::path& reference : settings.references)
        stamp += "reference " + file(reference);
    return settings.faster ? stamp + "faster" : stamp;
}

} // namespace tintype
