#include "render/sampling/schedule.h"

#include "render/sampling/find_named.h"

#include <array>
#include <cmath>

namespace tintype {
namespace {

// Each of these curves gives the sigma at a progress from 0, the top of the model's range, to 1, the bottom.
using Curve = double (*)(const NoiseLevels&, double progress);

double normal(const NoiseLevels& levels, double progress) {
    return levels.sigma((1 - progress) * levels.last_timestep());
}

double karras(const NoiseLevels& levels, double progress) {
    constexpr double rho = 7;
    const auto root = [](double sigma) { return std::pow(sigma, 1 / rho); };
    return std::pow(std::lerp(root(levels.max_sigma()), root(levels.min_sigma()), progress), rho);
}

double exponential(const NoiseLevels& levels, double progress) {
    return levels.max_sigma() * std::pow(levels.min_sigma() / levels.max_sigma(), progress);
}

double kl_optimal(const NoiseLevels& levels, double progress) {
    return std::tan(std::lerp(std::atan(levels.max_sigma()), std::atan(levels.min_sigma()), progress));
}

// Sabour et al., "Align Your Steps": ten steps optimised for Stable Diffusion 1.5, joined in log sigma.
double aligned(const NoiseLevels& levels, double progress) {
    if (levels.is_flow())
        throw bad_input("The schedule align_your_steps is made for Stable Diffusion, and does not suit this model.",
                        "Choose the schedule simple.");
    constexpr std::array sigmas{14.6146412293, 6.4745760956, 3.8636745985, 2.6946151520, 1.8841921177, 1.3943805092,
                                0.9642583904,  0.6523686016, 0.3977456272, 0.1515232662, 0.0291671582};
    const double place = progress * 10;
    const auto above = std::min<std::size_t>(static_cast<std::size_t>(place), 9);
    return sigmas[above] * std::pow(sigmas[above + 1] / sigmas[above], place - static_cast<double>(above));
}

// Lee et al., "Beta Sampling is All You Need": whole timesteps at the quantiles of Beta(0.6, 0.6).
double beta_quantile(const NoiseLevels& levels, double progress) {
    constexpr double shape = 0.6;
    const auto area_below = [](double x) { // The series is quick up to one half, and the density is symmetric.
        double sum = 0, term = 1;
        for (int n = 0; n < 50; ++n) {
            sum += term / (shape + n);
            term *= (n + 1 - shape) * x / (n + 1);
        }
        return sum * std::pow(x, shape);
    };
    const double tail_area = 2 * std::min(progress, 1 - progress) * area_below(0.5);
    double tail = 0;
    for (int bit = 1; bit <= 40; ++bit)
        if (const double wider = tail + std::ldexp(1, -bit); wider <= 0.5 && area_below(wider) <= tail_area)
            tail = wider;
    return levels.sigma(std::nearbyint((progress < 0.5 ? 1 - tail : tail) * levels.last_timestep()));
}

std::vector<double> one_for_each(int steps, const auto& sigma_of) {
    std::vector<double> sigmas(static_cast<std::size_t>(steps) + 1);
    for (int step = 0; step < steps; ++step)
        sigmas[step] = sigma_of(static_cast<double>(step));
    // A step that goes nowhere would divide by zero in most samplers.
    sigmas.erase(std::unique(sigmas.begin(), sigmas.end()), sigmas.end());
    return sigmas;
}

/// The last step starts at the bottom of the curve.
template <Curve curve>
std::vector<double> along(const NoiseLevels& levels, int steps) {
    return one_for_each(steps, [&](double step) { return curve(levels, step / std::max(steps - 1, 1)); });
}

/// The last step is as long as the others, with 0 in place of the bottom.
template <Curve curve>
std::vector<double> short_of_end(const NoiseLevels& levels, int steps) {
    return one_for_each(steps, [&](double step) { return curve(levels, step / steps); });
}

// A flow has no whole timesteps to keep to.
std::vector<double> simple(const NoiseLevels& levels, int steps) {
    const double last = levels.last_timestep(), stride = (last + 1) / steps;
    return one_for_each(steps, [&](double step) {
        return levels.sigma(last - (levels.is_flow() ? step * stride : std::floor(step * stride)));
    });
}

// A whole stride up from timestep 1, as often as it fits.
std::vector<double> ddim_uniform(const NoiseLevels& levels, int steps) {
    const int last = static_cast<int>(levels.last_timestep()), stride = std::max((last + 1) / steps, 1);
    const int strides = (last - 1) / stride;
    return one_for_each(strides + 1, [&](double step) { return levels.sigma(1 + (strides - step) * stride); });
}

constexpr Schedule schedule_table[] = {
    {"normal", "Normal", along<normal>},
    {"karras", "Karras", along<karras>},
    {"exponential", "Exponential", along<exponential>},
    {"sgm_uniform", "SGM Uniform", short_of_end<normal>},
    {"simple", "Simple", simple},
    {"beta", "Beta", short_of_end<beta_quantile>},
    {"align_your_steps", "Align Your Steps", short_of_end<aligned>},
    {"ddim_uniform", "DDIM", ddim_uniform},
    {"kl_optimal", "KL Optimal", along<kl_optimal>},
};

} // namespace

std::span<const Schedule> schedules() {
    return schedule_table;
}

const Schedule& find_schedule(std::string_view name) {
    // A1111 lists the normal schedule twice.
    return find_named(schedules(), "schedule", equal_ignoring_case(name, "Uniform") ? "normal" : name);
}

} // namespace tintype
