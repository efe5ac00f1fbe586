#include "render/sampling/noise_levels.h"

#include "backends/platform/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>

namespace tintype {
namespace {

using nlohmann::json;

constexpr double max_timesteps = 100'000;

struct Prediction {
    std::string_view name;
    Scaling (*scaling)(double sigma);
};

constexpr Prediction predictions[] = {
    {"epsilon", [](double sigma) { return Scaling{float(1 / std::hypot(sigma, 1)), 1, float(-sigma)}; }},
    {"v_prediction",
     [](double sigma) {
         const double input = 1 / std::hypot(sigma, 1);
         return Scaling{float(input), float(input * input), float(-sigma * input)};
     }},
    {"sample", [](double sigma) { return Scaling{float(1 / std::hypot(sigma, 1)), 0, 1}; }},
};

/// The betas are evenly spaced after raising them to 1 / power.
struct BetaSchedule {
    std::string_view name;
    double power;
};

constexpr BetaSchedule beta_schedules[] = {{"scaled_linear", 2}, {"linear", 1}};

Error unusable(std::string_view reason) {
    return bad_input(std::format("The model's scheduler_config.json cannot be used: {}.", reason),
                     "Download the model again, or choose another one.");
}

template <typename T>
T setting(const json& config, const char* key, const T& absent) {
    const auto found = config.find(key);
    try {
        return found == config.end() || found->is_null() ? absent : found->get<T>();
    } catch (const json::type_error&) {
        throw unusable(std::format("{} has the wrong type", key));
    }
}

// The first row is the default.
template <typename Row, std::size_t count>
const Row& choice(const json& config, const char* key, const Row (&rows)[count]) {
    const auto name = setting(config, key, std::string(rows[0].name));
    const Row* row = std::ranges::find(rows, name, &Row::name);
    if (row == std::end(rows))
        throw unusable(std::format("{} \"{}\" is not supported", key, name));
    return *row;
}

std::vector<double> read_betas(const json& config) {
    if (auto trained = setting(config, "trained_betas", std::vector<double>{}); !trained.empty())
        return trained;
    const double count = setting(config, "num_train_timesteps", 1000.0);
    if (!(count >= 2 && count <= max_timesteps) || count != std::floor(count))
        throw unusable(std::format("num_train_timesteps must be a whole number from 2 to {:.0f}", max_timesteps));
    const double power = choice(config, "beta_schedule", beta_schedules).power;
    const double first = std::pow(setting(config, "beta_start", 0.00085), 1 / power);
    const double last = std::pow(setting(config, "beta_end", 0.012), 1 / power);
    if (!(first > 0 && last > 0))
        throw unusable("its betas must be positive");
    std::vector<double> betas(static_cast<std::size_t>(count));
    for (std::size_t t = 0; t < betas.size(); ++t)
        betas[t] = std::pow(std::lerp(first, last, static_cast<double>(t) / (count - 1)), power);
    return betas;
}

// Lin et al., "Common Diffusion Noise Schedules and Sample Steps are Flawed": the last timestep becomes pure noise.
// Its sigma would be infinite, so it keeps the trace of signal that diffusers gives it.
void rescale_to_zero_snr(std::vector<double>& signal) {
    const double first = std::sqrt(signal.front());
    const double last = std::sqrt(signal.back());
    for (double& share : signal)
        share = std::pow((std::sqrt(share) - last) * first / (first - last), 2);
    signal.back() = std::min(0x1p-24, signal[signal.size() - 2] / 2);
}

} // namespace

NoiseLevels::NoiseLevels(const json& config) : scaling_(choice(config, "prediction_type", predictions).scaling) {
    if (!config.is_object() && !config.is_null())
        throw unusable("it is not a JSON object");
    const auto scheduler = setting(config, "_class_name", std::string());
    if (scheduler.starts_with("FlowMatch") || scheduler.starts_with("EDM"))
        throw unusable(std::format("{} is not supported", scheduler));

    std::vector<double> signal; // The picture's share of the variance at each timestep.
    for (const double beta : read_betas(config))
        signal.push_back((signal.empty() ? 1 : signal.back()) * (1 - beta));
    if (signal.size() < 2)
        throw unusable("trained_betas needs at least 2 values");
    if (setting(config, "rescale_betas_zero_snr", false))
        rescale_to_zero_snr(signal);
    for (const double share : signal)
        log_sigmas_.push_back(std::log((1 - share) / share) / 2);

    // Beyond this range, squares of sigma leave what a float holds.
    const bool in_range = std::ranges::all_of(log_sigmas_, [](double value) { return std::abs(value) < 40; });
    if (!in_range || std::ranges::adjacent_find(log_sigmas_, std::greater_equal{}) != log_sigmas_.end())
        throw unusable("its betas do not give rising, finite noise levels");
}

NoiseLevels NoiseLevels::flow(double shift) {
    constexpr int timesteps = 10'000; // A flow has none of its own. ComfyUI gives FLUX so many.
    NoiseLevels levels;
    levels.is_flow_ = true;
    levels.scaling_ = [](double sigma) { return Scaling{1, 1, float(-sigma)}; };
    for (int t = 1; t <= timesteps; ++t)
        levels.log_sigmas_.push_back(std::log(shift * t / (shift * t + (timesteps - t))));
    return levels;
}

double NoiseLevels::timestep(double sigma) const {
    const double level = std::clamp(std::log(sigma), log_sigmas_.front(), log_sigmas_.back());
    const auto above = std::upper_bound(log_sigmas_.begin() + 1, log_sigmas_.end() - 1, level);
    const auto below = above - 1;
    return static_cast<double>(below - log_sigmas_.begin()) + (level - *below) / (*above - *below);
}

double NoiseLevels::sigma(double timestep) const {
    timestep = std::clamp(timestep, 0.0, last_timestep());
    const auto below = std::min(static_cast<std::size_t>(timestep), log_sigmas_.size() - 2);
    return std::exp(std::lerp(log_sigmas_[below], log_sigmas_[below + 1], timestep - static_cast<double>(below)));
}

} // namespace tintype
