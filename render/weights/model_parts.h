#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tintype {

struct Lora {
    std::filesystem::path file;
    double weight = 1;      ///< On the denoiser.
    double text_weight = 1; ///< On the text encoders.

    bool operator==(const Lora&) const = default;
};

/// A textual inversion, which takes the place of its name wherever a prompt has it.
struct NamedEmbedding {
    std::string name;
    std::filesystem::path file;

    bool operator==(const NamedEmbedding&) const = default;
};

/// A ControlNet, and the picture that it follows.
struct Control {
    static constexpr double max_strength = 4;

    /// Of slopes in 8-bit colour: one above `high` is an edge, and so is one above `low` that touches an edge.
    struct Thresholds {
        static constexpr int most = 2040;
        int low = 100, high = 200;

        bool operator==(const Thresholds&) const = default;
    };

    std::filesystem::path file;
    std::filesystem::path picture;   ///< Empty for the picture that is worked on.
    std::optional<Thresholds> edges; ///< If set, it follows that picture's Canny edges.
    std::string mode; ///< One of control_modes(), for a union. Edges are "lines" unless it says otherwise.
    double strength = 1;
    double start = 0, end = 1; ///< The share of the steps in which it steers.

    bool operator==(const Control&) const = default;
};

/// What is added to a model, or takes the place of its own.
struct ModelParts {
    static constexpr std::size_t max_loras = 32;
    static constexpr std::size_t max_embeddings = 64;
    static constexpr std::size_t max_controls = 8;
    static constexpr double max_lora_weight = 100;

    std::filesystem::path vae;                        ///< A VAE or a tiny autoencoder; empty for the model's own.
    std::vector<std::filesystem::path> text_encoders; ///< In any order: each replaces the one that it fits.
    std::string prediction;                           ///< "epsilon", "v" or "v-ztsnr"; empty to go by the model.
    std::vector<Lora> loras;
    std::vector<NamedEmbedding> embeddings;
    std::vector<Control> controls;

    bool operator==(const ModelParts&) const = default;
};

/// How much of a LoRA found its place in a model.
struct LoraReport {
    std::filesystem::path file;
    int applied = 0; ///< Layers.
    int total = 0;
};

} // namespace tintype
