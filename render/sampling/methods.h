#pragma once

#include "render/sampling/picture_noise.h"
#include "render/sampling/sampler.h"

#include <algorithm>
#include <cmath>

namespace tintype {

/// What a sampling method has to go from x, at sigma, to the latent at the next sigma.
struct SamplerStep {
    std::size_t index;
    double sigma, next;
    const Latent& x;
    std::vector<Latent> history; ///< Newest first. The next step gets it as this one leaves it.
    std::span<const double> sigmas;
    const Denoise& denoiser;
    PictureNoise& noise;

    Latent denoise(const Latent& latent, double at) const { return denoiser(latent, at, index); }
    Latent slope(const Latent& latent, double at) const { return mix(1 / at, latent, -1 / at, denoise(latent, at)); }
    /// In log sigma, of this step or of an earlier one.
    double length(std::size_t back) const { return std::log(sigmas[index - back] / sigmas[index - back + 1]); }

    void remember(const Latent& latent, std::size_t most) {
        history.insert(history.begin(), latent);
        history.resize(std::min(history.size(), most));
    }
};

/// An Euler step: the noise in x shrinks by the ratio of the two sigmas.
inline Latent shrink(const Latent& x, const Latent& denoised, double ratio) {
    return mix(ratio, x, 1 - ratio, denoised);
}

/// A step that goes down past its aim, and makes up the difference with fresh noise. In a flow, the picture fades again
/// as the noise returns.
struct Ancestral {
    Ancestral(const SamplerStep& s, double to)
        : sigma(s.sigma), down(to * to / sigma), kept(s.noise.signal(to) / s.noise.signal(down)),
          up(std::sqrt(to * to - down * kept * down * kept)) {}

    /// From the latent at `down`.
    Latent back_up(const Latent& x, const Latent& fresh) const { return mix(kept, x, up, fresh); }
    Latent step(const Latent& x, const Latent& denoised, const Latent& fresh) const {
        return back_up(shrink(x, denoised, down / sigma), fresh);
    }

    double sigma, down, kept, up;
};

namespace methods {

Latent euler(SamplerStep& step);
Latent euler_ancestral(SamplerStep& step);
Latent heun(SamplerStep& step);
Latent dpm_2(SamplerStep& step);
Latent dpm_2_ancestral(SamplerStep& step);
Latent dpmpp_2s_ancestral(SamplerStep& step);
Latent dpmpp_sde(SamplerStep& step);
Latent lcm(SamplerStep& step);

Latent lms(SamplerStep& step);
Latent dpmpp_2m(SamplerStep& step);
Latent dpmpp_2m_sde(SamplerStep& step);
Latent dpmpp_3m_sde(SamplerStep& step);
Latent uni_pc(SamplerStep& step);

} // namespace methods
} // namespace tintype
