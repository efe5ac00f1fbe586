#include "render/sampling/schedule.h"

#include "render/sampling/find_named.h"

#include <cmath>

namespace tintype {
namespace {

// Each curve gives the sigma at a progress from 0, the first step, to 1, the last.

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

template <double (*curve)(const NoiseLevels&, double)>
std::vector<double> along(const NoiseLevels& levels, int steps) {
    std::vector<double> sigmas;
    sigmas.reserve(static_cast<std::size_t>(steps) + 1);
    for (int step = 0; step < steps; ++step)
        sigmas.push_back(curve(levels, static_cast<double>(step) / std::max(steps - 1, 1)));
    sigmas.push_back(0);
    return sigmas;
}

constexpr Schedule schedule_table[] = {
    {"normal", "Normal", along<normal>},
    {"karras", "Karras", along<karras>},
    {"exponential", "Exponential", along<exponential>},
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
