#include "render/sampling/sampler.h"

#include "render/sampling/find_named.h"

#include <cmath>

namespace tintype {
namespace {

using Latent = std::vector<float>;
using Sigmas = std::span<const double>;

// p * a + q * b
Latent mix(double p, const Latent& a, double q, const Latent& b) {
    Latent sum(a.size());
    for (std::size_t i = 0; i < sum.size(); ++i)
        sum[i] = static_cast<float>(p * a[i] + q * b[i]);
    return sum;
}

// An Euler step: the noise in x shrinks by the ratio of the two sigmas.
Latent shrink(const Latent& x, const Latent& denoised, double ratio) {
    return mix(ratio, x, 1 - ratio, denoised);
}

void euler(SamplerState& state, Sigmas sigmas, const Denoise& denoise) {
    const double sigma = sigmas[state.step], next = sigmas[state.step + 1];
    state.x = shrink(state.x, denoise(state.x, sigma), next / sigma);
    ++state.step;
}

// Steps below the next sigma, and makes up the difference with fresh noise.
void euler_ancestral(SamplerState& state, Sigmas sigmas, const Denoise& denoise) {
    const double sigma = sigmas[state.step], next = sigmas[state.step + 1];
    const double down = next * next / sigma;
    const Latent lower = shrink(state.x, denoise(state.x, sigma), down / sigma);
    Latent fresh(lower.size());
    state.noise.fill(fresh);
    state.x = mix(1, lower, std::sqrt(next * next - down * down), fresh);
    ++state.step;
}

// Averages the slopes at both ends of an Euler step. There is no slope at sigma 0, so the last step is Euler's.
void heun(SamplerState& state, Sigmas sigmas, const Denoise& denoise) {
    const double sigma = sigmas[state.step], next = sigmas[state.step + 1];
    if (next == 0)
        return euler(state, sigmas, denoise);
    const auto slope = [&](const Latent& x, double at) { return mix(1 / at, x, -1 / at, denoise(x, at)); };
    const Latent first = slope(state.x, sigma);
    const Latent second = slope(mix(1, state.x, next - sigma, first), next);
    state.x = mix(1, state.x, next - sigma, mix(0.5, first, 0.5, second));
    ++state.step;
}

// DPM-Solver++(2M): steps towards the denoised latent, extrapolated in log sigma to the middle of the step.
void dpmpp_2m(SamplerState& state, Sigmas sigmas, const Denoise& denoise) {
    const double sigma = sigmas[state.step], next = sigmas[state.step + 1];
    Latent denoised = denoise(state.x, sigma);
    if (state.history.empty() || next == 0) {
        state.x = shrink(state.x, denoised, next / sigma);
    } else {
        const double ahead = std::log(sigma / next) / std::log(sigmas[state.step - 1] / sigma) / 2;
        state.x = shrink(state.x, mix(1 + ahead, denoised, -ahead, state.history), next / sigma);
    }
    state.history = std::move(denoised);
    ++state.step;
}

std::vector<double> at_starts(Sigmas sigmas) {
    return {sigmas.begin(), sigmas.end() - 1};
}

std::vector<double> at_both_ends(Sigmas sigmas) {
    std::vector<double> queries;
    for (std::size_t step = 0; step + 1 < sigmas.size(); ++step) {
        queries.push_back(sigmas[step]);
        if (sigmas[step + 1] != 0)
            queries.push_back(sigmas[step + 1]);
    }
    return queries;
}

constexpr Sampler table[] = {
    {"euler", "Euler", at_starts, euler},
    {"euler_ancestral", "Euler a", at_starts, euler_ancestral},
    {"heun", "Heun", at_both_ends, heun},
    {"dpmpp_2m", "DPM++ 2M", at_starts, dpmpp_2m},
};

} // namespace

SamplerState::SamplerState(std::uint64_t seed, std::size_t size, double first_sigma) : x(size), noise(seed) {
    noise.fill(x);
    for (float& value : x)
        value *= static_cast<float>(first_sigma);
}

std::span<const Sampler> samplers() {
    return table;
}

const Sampler& find_sampler(std::string_view name) {
    return find_named(samplers(), "sampler", name);
}

} // namespace tintype
