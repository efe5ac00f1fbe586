#pragma once

#include "render/sampling/latent.h"

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace tintype {

class NoiseLevels;
class PictureNoise;
struct NoiseRules;
struct SamplerStep;
struct Schedule;

/// The model's guess at the clean latent behind x, whose noise has the deviation sigma. `step` is the sampler step that
/// the call belongs to, from 0, also after resuming; a step may make two calls, and may be repeated after a failure.
/// Some schedules take more or fewer steps than were asked for, so it can reach or pass the settings' `steps`.
using Denoise = std::function<Latent(std::span<const float> x, double sigma, std::size_t step)>;

/// All that a picture carries from one step to the next; a copy resumes exactly.
struct SamplerState {
    std::size_t step = 0;        ///< How many are done.
    Latent x;                    ///< Empty until the picture has begun.
    std::vector<Latent> history; ///< What a multistep sampler keeps.
    std::size_t pass = 0;        ///< 1 in a hires pass, whose steps count from 0 again.

    bool operator==(const SamplerState&) const = default;
};

struct Sampler {
    /// Some samplers overshoot near sigma 0, so apps give them one step more, less the lowest sigma above 0.
    enum class Lowest : std::uint8_t { kept, dropped, dropped_by_a1111 };

    std::string_view name;  ///< ComfyUI's.
    std::string_view label; ///< A1111's.
    Latent (*method)(SamplerStep& step);
    Lowest lowest = Lowest::kept;

    /// The schedule's sigmas, as the app behind the rules gives them to this sampler.
    std::vector<double> sigmas(const Schedule& schedule, const NoiseLevels& levels, int steps,
                               const NoiseRules& rules) const;
    /// For a picture that starts from another: as in ComfyUI, all the steps are taken, over that share of the schedule.
    std::vector<double> sigmas(const Schedule& schedule, const NoiseLevels& levels, int steps, const NoiseRules& rules,
                               double strength) const;
    /// Goes from sigmas[state.step] to the next one. If denoise throws, the state is as it was.
    void advance(SamplerState& state, std::span<const double> sigmas, const Denoise& denoise,
                 PictureNoise& noise) const;
    /// The sigma of every call to denoise over a whole schedule, in order and with repeats, bit for bit.
    std::vector<double> queries(std::span<const double> sigmas) const;
};

std::span<const Sampler> samplers();

/// By name or label, in any letter case. Throws bad_input listing the choices.
const Sampler& find_sampler(std::string_view name);

} // namespace tintype
