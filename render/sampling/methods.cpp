#include "render/sampling/methods.h"

#include <cmath>

// The methods that keep nothing between steps. There is no slope at sigma 0, so their last step is Euler's.
namespace tintype::methods {
namespace {

// One step to `to`, along the slope at its middle in log sigma.
Latent by_middle_slope(const SamplerStep& s, double to) {
    const double middle = std::sqrt(s.sigma * to);
    const Latent halfway = shrink(s.x, s.denoise(s.x, s.sigma), middle / s.sigma);
    return mix(1, s.x, to - s.sigma, s.slope(halfway, middle));
}

} // namespace

Latent euler(SamplerStep& s) {
    return shrink(s.x, s.denoise(s.x, s.sigma), s.next / s.sigma);
}

Latent euler_ancestral(SamplerStep& s) {
    return Ancestral(s, s.next).step(s.x, s.denoise(s.x, s.sigma), s.noise.of_step(s.index));
}

// Averages the slopes at both ends of an Euler step.
Latent heun(SamplerStep& s) {
    if (s.next == 0)
        return euler(s);
    const Latent first = s.slope(s.x, s.sigma);
    const Latent second = s.slope(mix(1, s.x, s.next - s.sigma, first), s.next);
    return mix(1, s.x, s.next - s.sigma, mix(0.5, first, 0.5, second));
}

Latent dpm_2(SamplerStep& s) {
    return s.next == 0 ? euler(s) : by_middle_slope(s, s.next);
}

Latent dpm_2_ancestral(SamplerStep& s) {
    if (s.next == 0)
        return euler(s);
    const Ancestral whole(s, s.next);
    return whole.back_up(by_middle_slope(s, whole.down), s.noise.of_step(s.index));
}

// DPM-Solver++(2S): steps towards what the model sees from the middle of the step.
Latent dpmpp_2s_ancestral(SamplerStep& s) {
    if (s.next == 0)
        return euler(s);
    const Ancestral whole(s, s.next);
    const double middle = std::sqrt(s.sigma * whole.down);
    const Latent halfway = shrink(s.x, s.denoise(s.x, s.sigma), middle / s.sigma);
    return whole.step(s.x, s.denoise(halfway, middle), s.noise.of_step(s.index));
}

// The same, but the way to the middle has its share of the step's noise too.
Latent dpmpp_sde(SamplerStep& s) {
    if (s.next == 0)
        return euler(s);
    const double middle = std::sqrt(s.sigma * s.next);
    const Latent halfway = Ancestral(s, middle).step(s.x, s.denoise(s.x, s.sigma), s.noise.between(s.sigma, middle));
    return Ancestral(s, s.next).step(s.x, s.denoise(halfway, middle), s.noise.between(s.sigma, s.next));
}

// A consistency model's guess is already a picture, so all of the noise is replaced.
Latent lcm(SamplerStep& s) {
    return mix(s.noise.signal(s.next), s.denoise(s.x, s.sigma), s.next, s.noise.of_step(s.index));
}

} // namespace tintype::methods
