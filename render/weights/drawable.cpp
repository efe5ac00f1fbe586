#include "render/weights/model_info.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/weights/fittings.h"

#include <algorithm>
#include <format>

namespace tintype {
namespace {

/// As in "a text encoder (CLIP-L) and a VAE"; empty for a whole model.
std::string lacking_parts(const Checkpoint& checkpoint) {
    std::vector<std::string> parts;
    for (const TextEncoderType& type : missing_text_encoders(checkpoint))
        parts.push_back(std::format("a text encoder ({})", type.label()));
    if (latent_channels(checkpoint.vae) == 0)
        parts.push_back("a " + vae_label(checkpoint.family));
    std::string list;
    for (std::size_t i = 0; i < parts.size(); ++i)
        list += (i == 0 ? "" : i + 1 < parts.size() ? ", " : " and ") + parts[i];
    return list;
}

} // namespace

void require_drawable(const ModelInfo& model, const ModelParts& parts) {
    const std::string_view kind = kind_label(model.kind), family = family_label(model.family);
    const auto refuse = [&](std::string_view reason,
                            const char* fix =
                                "Choose a checkpoint for text to image, of a family that Tintype supports.") {
        throw bad_input(std::format("{} {}.", to_utf8(model.path), reason), fix);
    };
    if (model.kind != "checkpoint" && model.kind != "denoiser")
        refuse(std::format("is {}{}{}, which cannot draw by itself", kind, model.family.empty() ? "" : " for ",
                           model.family.empty() ? "" : family));
    if (std::ranges::count(model.missing, "denoiser") > 0)
        refuse("is not a whole model: it lacks a denoiser");
    if (!is_supported_family(model.family))
        refuse(std::format("is {} of {}, which Tintype does not support yet", kind, family));
    if (!model.unsupported.empty())
        refuse(std::format("has {}, which Tintype does not support yet", model.unsupported));
    if (model.missing.empty() && parts.vae.empty() && parts.text_encoders.empty())
        return;
    if (const std::string lacking = lacking_parts(open_checkpoint(model.path, parts)); !lacking.empty())
        refuse(std::format("is not a whole model: it lacks {}", lacking),
               "Choose what it lacks on the Models page, or give it with --vae or --text-encoder.");
}

} // namespace tintype
