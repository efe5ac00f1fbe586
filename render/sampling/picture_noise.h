#pragma once

#include "render/sampling/brownian_tree.h"
#include "render/sampling/noise_levels.h"
#include "render/sampling/noise_rules.h"

namespace tintype {

struct Seeds {
    std::uint64_t seed = 0;
    std::uint64_t step_offset = 0; ///< Unless 0, the steps' generator starts anew, from its seed plus this.
    std::uint64_t variation = 0;
    double variation_strength = 0;
};

/// All the noise of one picture. No answer depends on what was asked before, so a paused picture need keep none of it.
class PictureNoise {
public:
    PictureNoise(const NoiseRules& rules, const Seeds& seeds, const LatentShape& shape, std::span<const double> sigmas,
                 bool in_flow = false);

    /// The latent before the first step.
    Latent start(const NoiseLevels& levels) const;
    /// Standard normal, and new for each step.
    Latent of_step(std::size_t step) { return placed(step_draws_(first_step_draw_ + step)); }
    /// Standard normal, from one path over all the sigmas but the last, which is 0.
    Latent between(double from, double to) { return placed(tree_.between(from, to)); }
    /// How much of the picture there is beside so much noise.
    double signal(double sigma) const { return in_flow_ ? 1 - sigma : 1; }

    NoiseRules::App app() const { return rules_.app; }

private:
    Latent placed(Latent drawn) const;

    NoiseRules rules_;
    Seeds seeds_;
    LatentShape shape_;
    bool in_flow_;
    double first_sigma_;
    Draws step_draws_;
    std::size_t first_step_draw_;
    BrownianTree tree_;
};

} // namespace tintype
