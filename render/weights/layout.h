#pragma once

#include "render/weights/anchors.h"
#include "render/weights/evidence.h"
#include "render/weights/naming.h"

#include <array>
#include <span>

namespace tintype {

/// All that is particular to a family's files. Each family writes its own, in its folder under render/models.
struct Layout {
    /// What tells that a LoRA is for the family.
    struct LoraClue {
        std::string_view part;   ///< Of a layer's path, with underscores for dots.
        std::int64_t extent = 0; ///< Its inputs or its outputs; 0 if the path is enough.
    };

    struct Latents {
        int channels = 0; ///< Of the published VAE.
        /// The denoiser has (latent - shift) * scale.
        float scale = 1;
        float shift = 0;
        /// The VAE holds a mean and a variance for each channel at each pixel of a patch.
        bool normalised = false;
        bool post_quant = true;  ///< Whether the decoder starts with a 1x1 convolution.
        bool beyond_f16 = false; ///< Whether the published decoder's values are known to get there.
        /// The first of quant_conv.bias in the published VAE. Tuned ones keep them, as their encoder must not change.
        std::vector<float> encoder_biases{};
        /// As vae::Decoder::colours(), from tests/reference/preview_colours.py.
        std::vector<std::array<float, 3>> colours{};
    };

    struct TextInput {
        std::string_view network; ///< As in TextEncoderType.
        std::string_view weight;  ///< The denoiser's that reads it.
        int states = 1;           ///< How many of the encoder's states that reads side by side.
    };

    /// A relative that Tintype cannot draw with.
    struct Variant {
        Anchor sign;
        std::string_view description; ///< Follows "has".
    };

    /// Tensors go by their canonical names here.
    struct Transformer {
        Naming naming;
        std::string_view input;      ///< The weight that reads a patch of the latent.
        std::string_view output;     ///< The one that writes it.
        std::string_view guidance;   ///< One that only models have which read the guidance as a number.
        int patch = 2;               ///< Its side, in latent pixels.
        std::vector<TextInput> text; ///< In the order of the checkpoint's text encoders.
        bool reads_references = false;
        std::vector<Variant> unsupported;
        std::vector<Recipe> recipes; ///< The first that suits decides.
    };

    std::string_view name;
    std::string_view label;       ///< For sentences.
    std::string_view short_label; ///< For lists.
    /// Tensors that only its networks have, by the kind of network.
    std::vector<std::pair<std::string_view, Anchor>> anchors;
    std::vector<LoraClue> lora_clues;
    Latents latents;
    std::string_view tiny_autoencoder; ///< The published name of the one for its latents.
    std::optional<Transformer> transformer;
};

/// The registry. Where the anchors or clues of several families match, the first decides.
std::span<const Layout> layouts();

/// Null for an unknown family.
const Layout* layout_of(std::string_view family);
/// Null also for a UNet.
const Layout::Transformer* transformer_of(std::string_view family);

} // namespace tintype
