#include "render/weights/fittings.h"

#include "render/weights/layout.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace tintype {
namespace {

constexpr int max_extent = 1 << 20;
constexpr std::string_view tiny_input = "decoder.layers.0.weight";

} // namespace

bool is_unet_family(std::string_view family) {
    return family == "sd1" || family == "sd2" || family == "sdxl";
}

bool is_supported_family(std::string_view family) {
    return is_unet_family(family) || transformer_of(family) != nullptr;
}

int extent(const Component& network, std::string_view tensor, std::size_t axis) {
    const auto found = network.tensors.find(tensor);
    if (found == network.tensors.end() || axis >= found->second.shape.size() || found->second.shape[axis] > max_extent)
        return 0;
    return static_cast<int>(found->second.shape[axis]);
}

int latent_channels(const Component& network) {
    if (extent(network, "decoder.conv_in.weight", 4) != 0) // A decoder of videos.
        return 0;
    // An inpainting UNet reads more than the latent, so its output is asked first.
    for (const int channels : {extent(network, "conv_out.weight", 0), extent(network, "conv_in.weight", 1),
                               extent(network, "decoder.conv_in.weight", 1), extent(network, tiny_input, 1)})
        if (channels != 0)
            return channels;
    return 0;
}

int needed_latent_channels(const Checkpoint& checkpoint) {
    if (const Layout::Transformer* layout = transformer_of(checkpoint.family))
        return extent(checkpoint.denoiser, layout->output, 0) / (layout->patch * layout->patch);
    return latent_channels(checkpoint.denoiser);
}

std::string vae_label(std::string_view family) {
    if (!transformer_of(family))
        return "VAE";
    const int channels = layout_of(family)->latents.channels;
    const auto first = std::ranges::find(layouts(), channels, [](const Layout& l) { return l.latents.channels; });
    return std::format("VAE ({}'s)", first->label);
}

bool is_tiny(const Component& vae) {
    return vae.tensors.contains(tiny_input);
}

int text_width(const Component& text_encoder) {
    return extent(text_encoder, "embeddings.token_embedding.weight", 1);
}

int context_width(const Component& unet) {
    for (const auto& [name, tensor] : unet.tensors)
        if (name.ends_with(".attn2.to_k.weight"))
            return extent(unet, name, 1);
    return 0;
}

int size_embedding_width(const Component& unet) {
    const auto width = unet.config->value("addition_time_embed_dim", nlohmann::json());
    return width.is_number_unsigned() && width <= max_extent ? width.get<int>() : 256;
}

std::vector<TextEncoderType> needed_text_encoders(const Checkpoint& checkpoint) {
    if (const Layout::Transformer* layout = transformer_of(checkpoint.family)) {
        std::vector<TextEncoderType> types;
        types.reserve(layout->text.size());
        for (const Layout::TextInput& input : layout->text)
            types.push_back({std::string(input.network), extent(checkpoint.denoiser, input.weight, 1) / input.states});
        return types;
    }
    const int context = context_width(checkpoint.denoiser);
    if (!is_unet_family(checkpoint.family) || context == 0)
        return {};
    // SDXL attends to both encoders' outputs side by side. Its other input is the second one's pooled output, which is
    // as wide as that encoder, and six numbers of size and crop. The refiner has five numbers, and the second alone.
    const int added = extent(checkpoint.denoiser, "add_embedding.linear_1.weight", 1);
    const int number = size_embedding_width(checkpoint.denoiser), pooled = added - 6 * number;
    if (pooled <= 0 || pooled >= context || added == context + 5 * number)
        return {{"clip", context}};
    return {{"clip", context - pooled}, {"clip", pooled}};
}

std::vector<TextEncoderType> missing_text_encoders(const Checkpoint& checkpoint) {
    std::vector types = needed_text_encoders(checkpoint);
    if (types.empty())
        return {{"clip"}};
    if (types.size() == 2 && !checkpoint.text_encoder_2.tensors.empty())
        types.pop_back();
    if (!checkpoint.text_encoder.tensors.empty())
        types.erase(types.begin());
    return types;
}

} // namespace tintype
