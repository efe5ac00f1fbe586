#include "render/weights/checkpoint.h"

#include "backends/platform/error.h"
#include "backends/platform/install.h"
#include "backends/platform/utf8_path.h"
#include "render/weights/anchors.h"
#include "render/weights/fittings.h"
#include "render/weights/json_file.h"
#include "render/weights/layout.h"
#include "render/weights/model_files.h"
#include "render/weights/model_info.h"
#include "render/weights/names.h"
#include "render/weights/scheduler.h"
#include "render/weights/text_encoders.h"
#include "render/weights/vae_lineage.h"

#include <format>

namespace tintype {
namespace {

using nlohmann::json;

std::shared_ptr<const json> shared(json value) {
    return std::make_shared<const json>(std::move(value));
}

Component no_network() {
    return {{}, shared(json::object())};
}

// A network's config lies beside its weights: in a folder's subfolder, in its own folder, or beside a file that still
// has the name it had there.
json config_of(const ModelFiles& files, const std::string& prefix) {
    const bool alone = prefix.empty() || prefix == "text_model." || prefix == "model.";
    if (files.is_folder)
        return read_config(files.path / (alone ? "" : prefix.substr(0, prefix.find('.'))) / "config.json");
    const std::string name = to_utf8(files.path.filename());
    const bool from_folder = alone && (name.starts_with("diffusion_pytorch_model.") || name.starts_with("model."));
    return from_folder ? read_config(files.path.parent_path() / "config.json") : json::object();
}

std::filesystem::path tokenizer(const ModelFiles& files) {
    std::error_code ignored;
    const bool own = std::filesystem::exists(files.path / "tokenizer" / "vocab.json", ignored);
    return (own ? files.path : install::starter_model()) / "tokenizer";
}

Component& text_encoder_at(Checkpoint& checkpoint, std::size_t place) {
    return place == 0 ? checkpoint.text_encoder : checkpoint.text_encoder_2;
}

// A file with several networks may have the denoiser's names bare.
TensorMap canonical_denoiser(const TensorMap& tensors, const Network& denoiser) {
    const Layout::Transformer* layout = transformer_of(denoiser.family);
    if (!layout)
        return canonical_unet(tensors, denoiser.prefix);
    TensorMap named = layout->naming.canonical(tensors, denoiser.prefix);
    for (const std::string_view other : {"vae.", "first_stage_model.", "text_encoders.", "model_sampling."})
        std::erase_if(named, [&](const auto& entry) { return entry.first.starts_with(other); });
    return named;
}

struct PartFile {
    ModelFiles files;
    bool lent; ///< By another checkpoint.
};

PartFile open_part(const std::filesystem::path& path, std::string_view kind) {
    const ModelInfo part = describe_model(path);
    const bool lent = part.kind == "checkpoint" && transformer_of(part.family) != nullptr;
    if (part.kind != kind && !lent)
        throw bad_input(std::format("{} is {}, not {}.", to_utf8(path), kind_label(part.kind), kind_label(kind)),
                        std::format("Choose a file that holds only {}.", kind_label(kind)));
    if (!lent && !part.unsupported.empty())
        throw bad_input(std::format("{} has {}, which Tintype does not support yet.", to_utf8(path), part.unsupported),
                        "Choose the usual network, in 16 bits, in fp8, or in GGUF from Q2_K to Q8_0.");
    return {open_model_files(path), lent};
}

void replace_vae(Checkpoint& checkpoint, const std::filesystem::path& path) {
    Component vae = find_vae(open_part(path, "vae").files);
    const int channels = latent_channels(vae), needed = needed_latent_channels(checkpoint);
    if (channels == 0)
        throw bad_input(std::format("{} holds no decoder.", to_utf8(path)), "Choose the whole VAE, or its decoder.");
    const std::string fix = std::format("Choose a VAE for {}.", family_label(checkpoint.family));
    if (needed != 0 && channels != needed)
        throw bad_input(std::format("{} is a VAE for {} latent channels, and {} has {}.", to_utf8(path), channels,
                                    to_utf8(checkpoint.path), needed),
                        fix);
    const std::string_view lineage = lineage_of_vae(vae);
    if (is_foreign_lineage(lineage, checkpoint.family, lineage_of_vae(checkpoint.vae)))
        throw bad_input(std::format("{} is a VAE for {}, and would give {} the wrong colours.", to_utf8(path),
                                    family_label(lineage), to_utf8(checkpoint.path)),
                        fix);
    // The scale of the latents is the denoiser's affair, though a folder notes it in its VAE's config.
    json config = *vae.config;
    for (const char* key : {"scaling_factor", "shift_factor"})
        if (!is_tiny(vae) && !is_tiny(checkpoint.vae) && checkpoint.vae.config->contains(key))
            config[key] = checkpoint.vae.config->at(key);
    checkpoint.vae = {std::move(vae.tensors), shared(std::move(config))};
}

std::string labels_of(const std::vector<TextEncoderType>& types) {
    std::string labels;
    for (const TextEncoderType& type : types)
        labels += (labels.empty() ? "" : " and ") + type.label();
    return labels;
}

// Another checkpoint gives only what no file of its own does.
void replace_text_encoders(Checkpoint& checkpoint, std::span<const std::filesystem::path> paths) {
    const std::vector types = needed_text_encoders(checkpoint);
    std::vector<PartFile> parts;
    for (const std::filesystem::path& path : paths)
        parts.push_back(open_part(path, "text-encoder"));
    std::ranges::stable_sort(parts, {}, &PartFile::lent);
    std::vector<std::filesystem::path> givers(types.size());
    for (const auto& [files, lent] : parts) {
        const std::vector<Component> encoders = find_text_encoders(files);
        bool fits = false;
        for (std::size_t place = 0; place < types.size(); ++place) {
            const auto encoder = std::ranges::find(encoders, types[place], type_of);
            if (encoder == encoders.end())
                continue;
            fits = true;
            if (givers[place].empty()) {
                text_encoder_at(checkpoint, place) = *encoder;
                givers[place] = files.path;
            } else if (!lent && givers[place] != files.path) {
                throw bad_input(std::format("{} and {} are both {}.", to_utf8(givers[place]), to_utf8(files.path),
                                            types[place].label()),
                                "Choose one of them.");
            }
        }
        if (!fits)
            throw bad_input(std::format("{} {} {}, and {} reads {}.", to_utf8(files.path), lent ? "has" : "is",
                                        (encoders.empty() ? TextEncoderType() : type_of(encoders.front())).label(),
                                        to_utf8(checkpoint.path), labels_of(types)),
                            std::format("Choose a text encoder for {}.", family_label(checkpoint.family)));
    }
}

} // namespace

Component find_vae(const ModelFiles& files) {
    const auto vae = find_network(files.tensors, "vae");
    return vae ? Component{canonical_vae(files.tensors, vae->prefix), shared(config_of(files, vae->prefix))}
               : no_network();
}

Component find_controlnet(const ModelFiles& files) {
    const auto trunk = find_network(files.tensors, "denoiser");
    return trunk
               ? Component{canonical_controlnet(files.tensors, trunk->prefix), shared(config_of(files, trunk->prefix))}
               : no_network();
}

std::vector<Component> find_text_encoders(const ModelFiles& files) {
    std::vector<Component> encoders;
    for (auto& [prefix, tensors] : canonical_text_encoders(files.tensors))
        encoders.push_back({std::move(tensors), shared(config_of(files, prefix))});
    return encoders;
}

Checkpoint assemble_checkpoint(const ModelFiles& files) {
    Checkpoint checkpoint{.path = files.path,
                          .text_encoder = no_network(),
                          .text_encoder_2 = no_network(),
                          .denoiser = no_network(),
                          .vae = find_vae(files),
                          .scheduler = shared(scheduler_of(files)),
                          .tokenizer = tokenizer(files)};
    if (const auto denoiser = find_network(files.tensors, "denoiser")) {
        checkpoint.family = denoiser->family;
        checkpoint.denoiser = {canonical_denoiser(files.tensors, *denoiser),
                               shared(config_of(files, denoiser->prefix))};
    }
    if (checkpoint.family == "sdxl")
        checkpoint.zeros_for_empty_negative = index_of(files).value("force_zeros_for_empty_prompt", json()) != false;
    if (const Layout::Transformer* layout = transformer_of(checkpoint.family)) {
        if (!files.is_folder) // What a file can say of itself concerns only UNets.
            checkpoint.scheduler = shared(json::object());
        if (layout->text.front().network != "clip") // The folder's is another network's.
            checkpoint.tokenizer = install::starter_model() / "tokenizer";
    }

    std::vector<Component> encoders = find_text_encoders(files);
    std::vector types = needed_text_encoders(checkpoint);
    if (types.empty() && !encoders.empty())
        types = {type_of(encoders.front())};
    for (std::size_t place = 0; place < types.size(); ++place) {
        if (const auto found = std::ranges::find(encoders, types[place], type_of); found != encoders.end()) {
            text_encoder_at(checkpoint, place) = std::move(*found);
            encoders.erase(found);
        }
    }
    return checkpoint;
}

Checkpoint open_checkpoint(const std::filesystem::path& path, const ModelParts& parts) {
    Checkpoint checkpoint = assemble_checkpoint(open_model_files(path));
    if (!parts.vae.empty())
        replace_vae(checkpoint, parts.vae);
    replace_text_encoders(checkpoint, parts.text_encoders);
    json scheduler = *checkpoint.scheduler;
    if (!transformer_of(checkpoint.family))
        override_prediction(scheduler, parts.prediction);
    checkpoint.scheduler = shared(std::move(scheduler));
    return checkpoint;
}

} // namespace tintype
