#include "render/sampling/sampler.h"

#include "render/sampling/find_named.h"
#include "render/sampling/methods.h"
#include "render/sampling/schedule.h"

namespace tintype {

std::vector<double> Sampler::sigmas(const Schedule& schedule, const NoiseLevels& levels, int steps,
                                    const NoiseRules& rules) const {
    const bool drops = (lowest == Lowest::dropped && rules.app != NoiseRules::App::invokeai) ||
                       (lowest == Lowest::dropped_by_a1111 && rules.app == NoiseRules::App::a1111);
    std::vector all = schedule.sigmas(levels, drops ? steps + 1 : steps);
    if (drops && all.size() > 2)
        all.erase(all.end() - 2);
    return all;
}

std::vector<double> Sampler::sigmas(const Schedule& schedule, const NoiseLevels& levels, int steps,
                                    const NoiseRules& rules, double strength) const {
    constexpr double most_steps = 1000, rounding = 1e-9;
    const auto whole = static_cast<int>(std::min(steps / strength + rounding, most_steps));
    std::vector all = sigmas(schedule, levels, std::max(whole, steps), rules);
    if (whole > steps && std::ssize(all) > steps + 1)
        all.erase(all.begin(), all.end() - (steps + 1));
    return all;
}

void Sampler::advance(SamplerState& state, std::span<const double> sigmas, const Denoise& denoise,
                      PictureNoise& noise) const {
    const std::size_t index = state.step;
    SamplerStep step{index, sigmas[index], sigmas[index + 1], state.x, state.history, sigmas, denoise, noise};
    Latent x = method(step);
    state = {index + 1, std::move(x), std::move(step.history), state.pass};
}

// A rehearsal on a latent without values.
std::vector<double> Sampler::queries(std::span<const double> sigmas) const {
    std::vector<double> asked;
    const Denoise listen = [&](std::span<const float>, double sigma, std::size_t) {
        asked.push_back(sigma);
        return Latent();
    };
    PictureNoise noise(noises().front(), {}, {}, sigmas);
    for (SamplerState state; state.step + 1 < sigmas.size();)
        advance(state, sigmas, listen, noise);
    return asked;
}

std::span<const Sampler> samplers() {
    using enum Sampler::Lowest;
    static constexpr Sampler table[] = {
        {"euler", "Euler", methods::euler},
        {"euler_ancestral", "Euler a", methods::euler_ancestral},
        {"heun", "Heun", methods::heun},
        {"lms", "LMS", methods::lms},
        {"dpm_2", "DPM2", methods::dpm_2, dropped},
        {"dpm_2_ancestral", "DPM2 a", methods::dpm_2_ancestral, dropped},
        {"dpmpp_2s_ancestral", "DPM++ 2S a", methods::dpmpp_2s_ancestral},
        {"dpmpp_sde", "DPM++ SDE", methods::dpmpp_sde},
        {"dpmpp_2m", "DPM++ 2M", methods::dpmpp_2m},
        {"dpmpp_2m_sde", "DPM++ 2M SDE", methods::dpmpp_2m_sde},
        {"dpmpp_3m_sde", "DPM++ 3M SDE", methods::dpmpp_3m_sde, dropped_by_a1111},
        {"ddim", "DDIM", methods::euler}, // Written in sigmas, a step of DDIM is Euler's.
        {"uni_pc", "UniPC", methods::uni_pc, dropped},
        {"lcm", "LCM", methods::lcm},
    };
    return table;
}

const Sampler& find_sampler(std::string_view name) {
    return find_named(samplers(), "sampler", name);
}

} // namespace tintype
