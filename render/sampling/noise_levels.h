#pragma once

#include <nlohmann/json_fwd.hpp>

#include <vector>

namespace tintype {

/// What makes a denoiser of a network: denoised = skip * x + output * network(input * x, timestep).
struct Scaling {
    float input;
    float skip;
    float output;
};

/// The noise levels that a model was trained on, and what it was trained to predict.
/// Sigma is the noise's standard deviation in x = picture + sigma * noise, or in a flow, where it runs up to 1, in
/// x = (1 - sigma) * picture + sigma * noise.
class NoiseLevels {
public:
    /// Takes diffusers' scheduler_config.json; an absent key means what it does for Stable Diffusion 1.
    /// Throws bad_input for a config that is damaged or describes another kind of diffusion.
    explicit NoiseLevels(const nlohmann::json& scheduler_config);
    /// Of a network that predicts noise less picture. The shift multiplies the odds sigma / (1 - sigma) of evenly
    /// spaced levels, so that more steps go to the picture's layout.
    static NoiseLevels flow(double shift);

    bool is_flow() const { return is_flow_; }

    /// The two are inverses. Timesteps are fractional, and both stay within the trained range.
    double timestep(double sigma) const;
    double sigma(double timestep) const;

    double last_timestep() const { return static_cast<double>(log_sigmas_.size() - 1); }
    double min_sigma() const { return sigma(0); }
    double max_sigma() const { return sigma(last_timestep()); }

    Scaling scaling(double sigma) const { return scaling_(sigma); }

private:
    NoiseLevels() = default;

    bool is_flow_ = false;
    std::vector<double> log_sigmas_; ///< One for each timestep, strictly rising.
    Scaling (*scaling_)(double sigma) = nullptr;
};

} // namespace tintype
