#include "render/sampling/methods.h"

#include <cmath>

// The methods that gain their order from earlier steps, and so call the denoiser once in each.
namespace tintype::methods {
namespace {

// The rule of quadrature on these nodes: the sum of weight * node^i is moments[i], for each i below their number.
std::vector<double> quadrature_weights(const std::vector<double>& nodes, const std::vector<double>& moments) {
    std::vector<double> weights;
    for (const double& own : nodes) {
        // The integral of the node's Lagrange polynomial, taken one factor at a time.
        std::vector<double> integrals = moments;
        for (const double& other : nodes)
            if (&other != &own)
                for (std::size_t i = 0; i + 1 < integrals.size(); ++i)
                    integrals[i] = (integrals[i + 1] - other * integrals[i]) / (own - other);
        weights.push_back(integrals[0]);
    }
    return weights;
}

// The denoised latent, extrapolated in log sigma to the middle of the step.
Latent denoised_ahead(SamplerStep& s) {
    s.remember(s.denoise(s.x, s.sigma), 2);
    if (s.index == 0 || s.next == 0)
        return s.history[0];
    const double ahead = s.length(0) / s.length(1) / 2;
    return mix(1 + ahead, s.history[0], -ahead, s.history.at(1));
}

// UniPC's way over step number `step`, with B(h) = h. `past` holds the denoised latents from that step's start
// backwards. Without `at_end`, the one at the step's end, this is the predictor, and with it the corrector.
Latent unified_step(std::span<const double> sigmas, std::size_t step, const Latent& x, const std::vector<Latent>& past,
                    const Latent* at_end) {
    const std::size_t steps = sigmas.size() - 1;
    const std::size_t order = std::min({std::size_t{3}, step + 1, steps - step, steps - 1});
    const double h = std::log(sigmas[step] / sigmas[step + 1]);
    std::vector<double> nodes, moments;
    for (std::size_t back = 1; back < order; ++back)
        nodes.push_back(std::log(sigmas[step] / sigmas[step - back]) / h);
    if (at_end != nullptr)
        nodes.push_back(1);
    moments.push_back((1 + std::expm1(-h) / h) / h);
    while (moments.size() < nodes.size())
        moments.push_back((1 - static_cast<double>(moments.size() + 1) * moments.back()) / h);

    const std::vector weights = nodes.size() == 1 ? std::vector{0.5} : quadrature_weights(nodes, moments);
    Latent result = shrink(x, past.at(0), sigmas[step + 1] / sigmas[step]);
    for (std::size_t i = 0; i < nodes.size(); ++i)
        result =
            mix(1, result, h * weights[i] / nodes[i], mix(1, i + 1 < order ? past.at(i + 1) : *at_end, -1, past[0]));
    return result;
}

} // namespace

// Integrates the polynomial through the last four slopes. Over a long last step that magnifies their errors, which
// ComfyUI avoids and the other apps do not.
Latent lms(SamplerStep& s) {
    if (s.next == 0 && s.noise.app() == NoiseRules::App::comfyui)
        return euler(s);
    s.remember(s.slope(s.x, s.sigma), std::min<std::size_t>(s.index + 1, 4));
    std::vector<double> nodes, moments;
    for (std::size_t i = 0; i < s.history.size(); ++i) {
        const auto power = static_cast<double>(i + 1);
        nodes.push_back(s.sigmas[s.index - i] - s.sigma);
        moments.push_back(std::pow(s.next - s.sigma, power) / power);
    }
    const std::vector weights = quadrature_weights(nodes, moments);
    Latent x = s.x;
    for (std::size_t i = 0; i < weights.size(); ++i)
        x = mix(1, x, weights[i], s.history[i]);
    return x;
}

Latent dpmpp_2m(SamplerStep& s) {
    return shrink(s.x, denoised_ahead(s), s.next / s.sigma);
}

Latent dpmpp_2m_sde(SamplerStep& s) {
    if (s.next == 0)
        return euler(s);
    const bool has_tree = s.noise.app() != NoiseRules::App::invokeai;
    const Latent fresh = has_tree ? s.noise.between(s.sigma, s.next) : s.noise.of_step(s.index);
    return Ancestral(s, s.next).step(s.x, denoised_ahead(s), fresh);
}

// Adds to an ancestral step the denoised latent's first and second derivatives in log sigma.
Latent dpmpp_3m_sde(SamplerStep& s) {
    if (s.next == 0)
        return euler(s);
    s.remember(s.denoise(s.x, s.sigma), 3);
    const Ancestral whole(s, s.next);
    Latent x = whole.step(s.x, s.history[0], s.noise.between(s.sigma, s.next));
    if (s.index == 0)
        return x;
    const double h = s.length(0), phi_2 = std::expm1(-2 * h) / (2 * h) + 1, phi_3 = phi_2 / (2 * h) - 0.5;
    const auto change = [&](std::size_t back) {
        const double share = whole.kept * h / s.length(back);
        return mix(share, s.history.at(back - 1), -share, s.history.at(back));
    };
    x = mix(1, x, phi_2, change(1));
    if (s.index == 1)
        return x;
    return mix(1, x, (phi_2 * s.length(1) - phi_3 * h) / (s.length(1) + s.length(2)), mix(1, change(1), -1, change(2)));
}

// What the model makes of the predicted x also corrects it, for free. The history ends with the corrected x.
Latent uni_pc(SamplerStep& s) {
    if (s.next == 0)
        return euler(s);
    const Latent denoised = s.denoise(s.x, s.sigma);
    const Latent x =
        s.history.empty() ? s.x : unified_step(s.sigmas, s.index - 1, s.history.back(), s.history, &denoised);
    s.remember(denoised, std::min<std::size_t>(s.index + 1, 3));
    s.history.push_back(x);
    return unified_step(s.sigmas, s.index, x, s.history, nullptr);
}

} // namespace tintype::methods
