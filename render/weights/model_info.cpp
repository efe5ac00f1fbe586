#include "render/weights/model_info.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/weights/adapters.h"
#include "render/weights/anchors.h"
#include "render/weights/controlnets.h"
#include "render/weights/defaults.h"
#include "render/weights/fittings.h"
#include "render/weights/layout.h"
#include "render/weights/manifest.h"
#include "render/weights/model_files.h"
#include "render/weights/quantisation.h"
#include "render/weights/text_encoders.h"
#include "render/weights/upscalers.h"
#include "render/weights/vae_lineage.h"

#include <algorithm>
#include <format>

namespace tintype {
namespace {

constexpr int clip_positions = 77;

struct Kind {
    std::string_view name;
    std::string_view label;
};

constexpr Kind kinds[] = {
    {"checkpoint", "a checkpoint"},     {"denoiser", "a denoiser"},  {"vae", "a VAE"},
    {"text-encoder", "a text encoder"}, {"lora", "a LoRA"},          {"embedding", "an embedding"},
    {"controlnet", "a ControlNet"},     {"upscaler", "an upscaler"},
};

void classify(const TensorMap& tensors, ModelInfo& model) {
    const auto is = [&](std::string_view kind, std::string_view family) {
        model.kind = kind;
        model.family = family;
    };
    if (const auto denoiser = find_network(tensors, "denoiser")) {
        if (find_network(tensors, "controlnet"))
            return is("controlnet", denoiser->family);
        const bool alone = !find_network(tensors, "text-encoder") && !find_network(tensors, "vae");
        return is(alone ? "denoiser" : "checkpoint", denoiser->family);
    }
    if (const auto family = lora_family(tensors))
        return is("lora", *family);
    if (find_network(tensors, "text-encoder") && find_network(tensors, "vae"))
        return is("checkpoint", "");
    for (const char* kind : {"controlnet", "vae", "text-encoder"})
        if (const auto network = find_network(tensors, kind))
            return is(kind, network->family);
    if (const auto upscaler = find_upscaler(tensors)) {
        model.unsupported = upscaler->unsupported;
        return is("upscaler", "");
    }
    if (const auto family = embedding_family(tensors))
        return is("embedding", *family);
    const std::string held =
        tensors.empty() ? "it holds no tensors"
                        : std::format("it holds {} tensors, such as {}", tensors.size(), tensors.begin()->first);
    throw bad_input(std::format("{} is no model that Tintype knows: {}.", to_utf8(model.path), held),
                    "Choose a Stable Diffusion checkpoint.");
}

std::string unsupported_transformer(const Layout::Transformer& layout, const Checkpoint& checkpoint) {
    for (const auto& [sign, description] : layout.unsupported)
        if (sign.prefix_in(checkpoint.denoiser.tensors))
            return std::string(description);
    const int output = extent(checkpoint.denoiser, layout.output, 0);
    if (output != 0 && extent(checkpoint.denoiser, layout.input, 1) > output)
        return "a transformer that reads other pictures beside its own";
    const int needed = needed_latent_channels(checkpoint), latent = latent_channels(checkpoint.vae);
    if (needed != 0 && latent != 0 && needed != latent)
        return std::format("a transformer for {} latent channels beside a VAE for {}", needed, latent);
    return {};
}

std::string unsupported_feature(const ModelFiles& files, const Checkpoint& checkpoint) {
    for (const Component* network :
         {&checkpoint.denoiser, &checkpoint.text_encoder, &checkpoint.text_encoder_2, &checkpoint.vae})
        if (std::string weights = unsupported_quantisation(network->tensors); !weights.empty())
            return weights;
    if (const Layout::Transformer* layout = transformer_of(checkpoint.family))
        return unsupported_transformer(*layout, checkpoint);
    const int input = extent(checkpoint.denoiser, "conv_in.weight", 1), latent = latent_channels(checkpoint.vae);
    if (input == 8)
        return "a UNet that edits pictures (InstructPix2Pix)";
    if (input == 5)
        return "a UNet that is guided by depth";
    if (input != 0 && latent != 0 && input != latent && input != 2 * latent + 1)
        return std::format("a UNet for {} latent channels beside a VAE for {}", input, latent);
    if (checkpoint.family == "sdxl" && needed_text_encoders(checkpoint).size() == 1)
        return "the UNet of an SDXL refiner, or another that finishes or varies pictures";
    if (files.tensors.contains("edm_mean") ||
        (files.tensors.contains("edm_vpred.sigma_max") && !files.tensors.contains("v_pred")))
        return "EDM's noise levels (CosXL, Playground 2.5)";
    return {};
}

void describe_denoiser(const ModelFiles& files, ModelInfo& model) {
    const Checkpoint checkpoint = assemble_checkpoint(files);
    model.defaults = defaults_for(checkpoint, model.name, files);
    if (!is_supported_family(model.family)) {
        for (const char* kind : {"denoiser", "text-encoder", "vae"})
            if (!find_network(files.tensors, kind))
                model.missing.emplace_back(kind);
        return;
    }
    model.latent_channels = needed_latent_channels(checkpoint);
    model.text_encoders = needed_text_encoders(checkpoint);
    model.missing_text_encoders = missing_text_encoders(checkpoint);
    const Layout::Transformer* layout = transformer_of(model.family);
    model.reads_references = layout && layout->reads_references;
    model.size_multiple *= layout ? layout->patch : 1;
    model.told_guidance =
        checkpoint.denoiser.tensors.contains(layout ? layout->guidance : "time_embedding.cond_proj.weight");
    if (!model.missing_text_encoders.empty())
        model.missing.emplace_back("text-encoder");
    if (latent_channels(checkpoint.vae) == 0)
        model.missing.emplace_back("vae");
    model.vae_lineage = lineage_of_vae(checkpoint.vae);
    model.unsupported = unsupported_feature(files, checkpoint);
}

std::string name_from_path(const ModelFiles& files) {
    if (!files.is_folder)
        return to_utf8(files.path.stem());
    // "." and ".." have no name of their own.
    const auto whole = (absolute_path(files.path) / "").lexically_normal();
    return to_utf8(whole.parent_path().filename());
}

} // namespace

ModelInfo describe_model(const std::filesystem::path& path) {
    const ModelFiles files = open_model_files(path);
    ModelInfo model{.path = files.path, .name = name_from_path(files)};
    classify(files.tensors, model);
    if (model.kind == "checkpoint" || model.kind == "denoiser") {
        describe_denoiser(files, model);
    } else if (model.kind == "vae") {
        const Component vae = find_vae(files);
        model.latent_channels = latent_channels(vae);
        model.tiny = is_tiny(vae);
        model.vae_lineage = lineage_of_vae(vae);
    } else if (model.kind == "controlnet") {
        model.unsupported = unsupported_controlnet(files.tensors, model.family);
    } else if (model.kind == "text-encoder") {
        for (const Component& encoder : find_text_encoders(files)) {
            model.text_encoders.push_back(type_of(encoder));
            if (model.unsupported.empty())
                model.unsupported = unsupported_quantisation(encoder.tensors);
            if (extent(encoder, "embeddings.position_embedding.weight", 0) > clip_positions)
                model.unsupported = "a CLIP for longer texts";
        }
    }
    if (files.is_folder)
        apply_manifest(files.path / "tintype.json", model);
    return model;
}

std::string_view family_label(std::string_view family) {
    const Layout* layout = layout_of(family);
    return layout ? layout->label : "an unknown family";
}

std::string_view kind_label(std::string_view kind) {
    const Kind* known = std::ranges::find(kinds, kind, &Kind::name);
    return known != std::end(kinds) ? known->label : "a file of an unknown kind";
}

} // namespace tintype
