#include "render/models/flux1/layout.h"

namespace tintype::flux1 {

Layout layout() {
    return {
        .name = "flux1",
        .label = "FLUX.1",
        .short_label = "FLUX.1",
        .anchors = {{"denoiser", {"double_blocks.0.img_mod.lin.weight"}},
                    {"denoiser", {"single_transformer_blocks.0.proj_mlp.weight"}},
                    {"vae", {"decoder.conv_in.weight", {0, 16}}},
                    {"vae", {"decoder.layers.0.weight", {64, 16, 3, 3}}},
                    {"text-encoder", {"encoder.block.0.layer.0.SelfAttention.q.weight", {4096}}}},
        .lora_clues = {{"double_blocks_"}, {"single_blocks_"}, {"single_transformer_blocks_"}},
        .latents = {.channels = 16},
    };
}

} // namespace tintype::flux1
