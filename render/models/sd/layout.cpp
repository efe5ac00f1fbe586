#include "render/models/sd/layout.h"

namespace tintype::sd {

Layout sd1_layout() {
    return {.name = "sd1",
            .label = "Stable Diffusion 1",
            .short_label = "SD 1",
            .latents = {.channels = 4, .scale = 0.18215F, .encoder_biases = {0.1933F, 0.1149F, -0.1076F, -0.3428F}},
            .tiny_autoencoder = "taesd"};
}

Layout sd2_layout() {
    Layout layout = sd1_layout();
    layout.name = "sd2";
    layout.label = "Stable Diffusion 2";
    layout.short_label = "SD 2";
    return layout;
}

Layout sdxl_layout() {
    return {.name = "sdxl",
            .label = "SDXL",
            .short_label = "SDXL",
            .latents = {.channels = 4,
                        .scale = 0.13025F,
                        .beyond_f16 = true,
                        .encoder_biases = {0.1222F, 0.0646F, -0.2366F, -0.4371F}},
            .tiny_autoencoder = "taesdxl"};
}

} // namespace tintype::sd
