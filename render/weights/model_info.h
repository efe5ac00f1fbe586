#pragma once

#include "render/weights/model_parts.h"
#include "render/weights/text_encoder_type.h"

#include <filesystem>
#include <string>
#include <vector>

namespace tintype {

/// Settings that suit a model.
struct ModelDefaults {
    static constexpr int max_side = 4096;

    int side = 512; ///< Of a square picture, in pixels.
    int steps = 20;
    double cfg = 7;
    std::string sampler = "dpmpp_2m";
    std::string schedule = "karras";
    int clip_skip = 1;
};

/// What a model file or folder holds, judged by its content.
struct ModelInfo {
    std::filesystem::path path;
    std::string name;   ///< For lists and a picture's settings: "starter", "v1-5-pruned-emaonly".
    std::string kind;   ///< checkpoint, denoiser, vae, text-encoder, lora, embedding, controlnet, upscaler
    std::string family; ///< A layout's name, such as sdxl or zimage; empty if unknown.
    std::vector<std::string> missing; ///< The kinds that a checkpoint or denoiser still needs to make a picture.
    ModelDefaults defaults;
    int latent_channels = 0;                    ///< Of a denoiser or a VAE; 0 for other kinds.
    std::vector<TextEncoderType> text_encoders; ///< Those that a denoiser needs, or that the file is.
    std::vector<TextEncoderType> missing_text_encoders;
    bool tiny = false;                 ///< Whether a VAE is a tiny autoencoder, such as TAESD.
    std::string note;                  ///< What a newcomer should know about it.
    std::vector<std::string> examples; ///< Prompts that it draws well.
    /// What keeps a denoiser of a supported family from drawing, or a part from serving: "a SwinIR network".
    std::string unsupported;
    int size_multiple = 8;         ///< Of the sides of its pictures.
    bool told_guidance = false;    ///< It reads the guidance as a number, and never a negative prompt.
    bool reads_references = false; ///< It edits by instruction, from reference pictures.
    std::string vae_lineage{};     ///< Of a VAE, or of a checkpoint's own: see vae_lineage.h.
};

/// Reads headers, and a few values of a VAE. Throws bad_input, saying what the file is instead, if it is no model.
ModelInfo describe_model(const std::filesystem::path& path);

/// Throws bad_input, naming what is lacking or does not fit, unless Tintype can make a picture with this model and the
/// parts' VAE and text encoders. Reads no more than describe_model().
void require_drawable(const ModelInfo& model, const ModelParts& parts = {});

/// For sentences: "Stable Diffusion 1" and "a text encoder".
std::string_view family_label(std::string_view family);
std::string_view kind_label(std::string_view kind);

} // namespace tintype
