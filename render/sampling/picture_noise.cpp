#include "render/sampling/picture_noise.h"

#include <algorithm>
#include <cmath>

namespace tintype {
namespace {

using App = NoiseRules::App;

// A1111's spherical mix, which takes each column of each channel as a vector of its own.
Latent vary(const Latent& base, const Latent& variation, double strength, const LatentShape& shape) {
    const auto column_of = [&](std::size_t i) {
        return i / (shape.height * shape.width) * shape.width + i % shape.width;
    };
    struct Products {
        double base = 0, variation = 0, both = 0;
        double cosine() const { return std::clamp(both / std::sqrt(base * variation), -1.0, 1.0); }
    };
    std::vector<Products> columns(shape.channels * shape.width);
    for (std::size_t i = 0; i < base.size(); ++i) {
        const double a = base[i], b = variation[i];
        Products& column = columns[column_of(i)];
        column = {column.base + a * a, column.variation + b * b, column.both + a * b};
    }

    Latent mixed(base.size());
    for (std::size_t i = 0; i < base.size(); ++i) {
        const double angle = std::acos(columns[column_of(i)].cosine());
        // No one arc joins parallel columns, as those of equal seeds are, or any in a latent of one row.
        const bool has_arc = std::sin(angle) > 1e-6;
        const auto share = [&](double part) { return has_arc ? std::sin(part * angle) / std::sin(angle) : part; };
        mixed[i] = static_cast<float>(share(1 - strength) * base[i] + share(strength) * variation[i]);
    }
    return mixed;
}

} // namespace

// In A1111 the steps go on with the generator that made the start. The other apps seed a second one.
PictureNoise::PictureNoise(const NoiseRules& rules, const Seeds& seeds, const LatentShape& shape,
                           std::span<const double> sigmas, bool in_flow)
    : rules_(rules), seeds_(seeds), shape_(shape), in_flow_(in_flow), first_sigma_(sigmas.front()),
      step_draws_(rules.steps, (rules.app == App::invokeai ? seeds.seed ^ 0xFFFFFFFF : seeds.seed) + seeds.step_offset,
                  shape.size()),
      first_step_draw_(rules.app == App::a1111 && seeds.step_offset == 0 ? 1 : 0),
      tree_(rules.tree, seeds.seed, shape.size(), sigmas[sigmas.size() - 2], sigmas.front()) {}

Latent PictureNoise::placed(Latent drawn) const {
    if (!shape_.drawn_in_patches)
        return drawn;
    const auto [channels, height, width, in_patches] = shape_;
    Latent x(drawn.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
        const std::size_t row = i / width % height, column = i % width;
        const std::size_t plane = 4 * (i / (height * width)) + 2 * (row % 2) + column % 2;
        x[i] = drawn[(plane * (height / 2) + row / 2) * (width / 2) + column / 2];
    }
    return x;
}

Latent PictureNoise::start(const NoiseLevels& levels) const {
    const auto first_draw = [&](std::uint64_t seed) { return placed(Draws(rules_.start, seed, shape_.size())(0)); };
    Latent x = first_draw(seeds_.seed);
    if (seeds_.variation_strength > 0)
        x = vary(x, first_draw(seeds_.variation), seeds_.variation_strength, shape_);

    // From the top of the model's range, ComfyUI lets noise stand in for the picture's own variance too.
    const bool whole = !in_flow_ && rules_.app == App::comfyui && first_sigma_ >= levels.max_sigma() * (1 - 1e-5);
    const auto scale = static_cast<float>(whole ? std::hypot(first_sigma_, 1) : first_sigma_);
    for (float& value : x)
        value *= scale;
    return x;
}

} // namespace tintype
