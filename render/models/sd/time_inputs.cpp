#include "render/models/sd/time_inputs.h"

#include "backends/platform/error.h"
#include "render/nn/sinusoid.h"

#include <algorithm>
#include <cmath>

namespace tintype::sd {
namespace {

// LCM's has the sines first, and reaches the lowest frequency. Its guidance counts from 0 for none.
void append_guidance(std::vector<float>& values, double cfg, int width) {
    const int half = width / 2;
    for (int i = 0; i < width; ++i) {
        const double angle = 1000 * (cfg - 1) * std::pow(10000.0, -static_cast<double>(i % half) / (half - 1));
        values.push_back(static_cast<float>(i < half ? std::sin(angle) : std::cos(angle)));
    }
}

} // namespace

TimeRows::TimeRows(const UNetConfig& config, const TimeInputs& inputs, int prompts) {
    const int per_timestep = config.added_width > 0 ? prompts : 1;
    const auto pooled_width = static_cast<std::size_t>(config.pooled_width());
    if (inputs.pooled.size() != inputs.timesteps.size() * static_cast<std::size_t>(prompts) * pooled_width)
        throw bad_input("The pooled texts do not fit the UNet and its batch.");
    std::vector<float> sizes;
    for (const int number : {inputs.height, inputs.width, 0, 0, inputs.height, inputs.width})
        nn::append_sinusoid(sizes, number, config.added_width > 0 ? config.size_width : 0);

    std::span pooled = inputs.pooled;
    for (const double timestep : inputs.timesteps) {
        for (int row = 0; row < per_timestep; ++row, pooled = pooled.subspan(pooled_width)) {
            nn::append_sinusoid(time, timestep, config.base_channels());
            append_guidance(guidance, inputs.cfg, config.guidance_width);
            std::ranges::copy(pooled.first(pooled_width), std::back_inserter(added));
            std::ranges::copy(sizes, std::back_inserter(added));
        }
    }
}

} // namespace tintype::sd
