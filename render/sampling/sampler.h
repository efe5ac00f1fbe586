#pragma once

#include "render/sampling/noise.h"

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace tintype {

/// The model's guess at the clean latent behind x, whose noise has the deviation sigma.
using Denoise = std::function<std::vector<float>(std::span<const float> x, double sigma)>;

/// All that a picture carries from one step to the next; a copy resumes exactly.
struct SamplerState {
    /// Starts from the seed's first draw, times first_sigma.
    SamplerState(std::uint64_t seed, std::size_t size, double first_sigma);

    std::size_t step = 0;       ///< How many are done.
    std::vector<float> x;       ///< In torch's order: channel, row, column.
    std::vector<float> history; ///< The last step's denoised latent, for multistep samplers.
    Noise noise;
};

struct Sampler {
    std::string_view name;  ///< ComfyUI's.
    std::string_view label; ///< A1111's.
    /// The sigma of every call to denoise over a whole schedule, in order and with repeats, bit for bit.
    std::vector<double> (*queries)(std::span<const double> sigmas);
    /// Goes from sigmas[state.step] to the next one. If denoise throws, the state is as it was.
    void (*advance)(SamplerState& state, std::span<const double> sigmas, const Denoise& denoise);
};

std::span<const Sampler> samplers();

/// By name or label, in any letter case. Throws bad_input listing the choices.
const Sampler& find_sampler(std::string_view name);

} // namespace tintype
