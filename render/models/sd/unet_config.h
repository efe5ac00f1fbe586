#pragma once

#include "render/nn/stored_source.h"

namespace tintype::sd {

/// Every block is listed, since pruned UNets follow no pattern.
struct UNetConfig {
    /// A residual block, and the transformer after it.
    struct Block {
        int channels;
        int heads;
        std::size_t depth;        ///< Of the transformer; 0 for none.
        bool prompt_only = false; ///< Both of its attentions read the prompt.
    };
    /// The blocks at one size.
    using Level = std::vector<Block>;

    std::vector<Level> down;
    Level middle;
    std::vector<Level> up;
    int context_width = 768;
    int latent_channels = 4;
    bool inpaints = false; ///< Beside the latent it reads a mask, and the latent of the masked picture.
    int groups = 32;
    float epsilon = 1e-5F;
    int added_width = 0;    ///< SDXL's: of the pooled prompt and the sinusoids of six sizes.
    int size_width = 256;   ///< Of each of those sinusoids.
    int guidance_width = 0; ///< LCM's: of the guidance's sinusoid.

    int base_channels() const { return down.front().front().channels; }
    int input_channels() const { return inpaints ? 2 * latent_channels + 1 : latent_channels; }
    int time_width() const { return 4 * base_channels(); }
    int pooled_width() const { return added_width > 0 ? added_width - 6 * size_width : 0; }

    static UNetConfig of(const nn::StoredSource& source, std::string_view family);
    /// Without the way up, as a ControlNet has it.
    static UNetConfig of_trunk(const nn::StoredSource& source, std::string_view family);
    static UNetConfig sd1();
    static UNetConfig tiny(); ///< BK-SDM-Tiny, from which SDXS descends.
    static UNetConfig sd2();
    static UNetConfig sdxl();
    static UNetConfig vega();
};

} // namespace tintype::sd
