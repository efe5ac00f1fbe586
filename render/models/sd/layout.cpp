#include "render/models/sd/layout.h"

namespace tintype::sd {

Layout sd1_layout() {
    return {.name = "sd1",
            .label = "Stable Diffusion 1",
            .short_label = "SD 1",
            .latents = {.channels = 4,
                        .scale = 0.18215F,
                        .encoder_biases = {0.1933F, 0.1149F, -0.1076F, -0.3428F},
                        .colours = {{-0.052F, -0.066F, -0.136F},
                                    {0.109F, 0.137F, 0.134F},
                                    {0.078F, 0.061F, 0.099F},
                                    {0.068F, -0.006F, -0.004F},
                                    {-0.157F, -0.157F, -0.097F},
                                    {0.253F, 0.106F, 0.112F},
                                    {0.117F, 0.338F, 0.005F},
                                    {-0.307F, 0.265F, 0.224F},
                                    {-0.033F, -0.061F, -0.655F}}},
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
                        .encoder_biases = {0.1222F, 0.0646F, -0.2366F, -0.4371F},
                        .colours = {{0.154F, 0.011F, -0.041F},
                                    {0.204F, 0.230F, 0.195F},
                                    {-0.038F, -0.103F, -0.081F},
                                    {0.014F, -0.034F, 0.052F},
                                    {-0.050F, -0.083F, -0.052F},
                                    {0.196F, 0.211F, 0.282F},
                                    {-0.262F, 0.228F, 0.214F},
                                    {0.105F, 0.366F, -0.216F},
                                    {-0.383F, -0.188F, -0.268F}}},
            .tiny_autoencoder = "taesdxl"};
}

} // namespace tintype::sd
