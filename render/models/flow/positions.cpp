#include "render/models/flow/positions.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

namespace tintype::flow {

std::vector<Position> Grid::positions(int first) const {
    std::vector<Position> all;
    for (int row = 0; row < height; ++row)
        for (int column = 0; column < width; ++column)
            all.push_back({first, row, column, 0});
    return all;
}

Rotary Rotary::of(const nn::StoredSource& source, std::string_view key, const Rotary& published, int head_size) {
    Rotary rotary{.theta = source.number("rope_theta", published.theta)};
    for (const int share : published.axes)
        rotary.axes.push_back(source.count(key, share, rotary.axes.size()));
    if (rotary.head_size() != head_size || head_size % column_multiple != 0 || head_size > Rope::max_head_size ||
        std::ranges::any_of(rotary.axes, [](int share) { return share % 2 != 0; }))
        source.unsupported(std::format("its heads are {} wide, and its positions {}", head_size, rotary.head_size()));
    return rotary;
}

int Rotary::head_size() const {
    return std::reduce(axes.begin(), axes.end());
}

std::vector<float> Rotary::turns(std::span<const Position> positions) const {
    std::vector<float> all;
    all.reserve(positions.size() * static_cast<std::size_t>(head_size()));
    std::map<std::pair<int, int>, std::vector<float>> known; // By share and place: a picture has few of those.
    for (const Position& position : positions) {
        for (std::size_t axis = 0; const int share : axes) {
            const int place = position.at(axis++);
            std::vector<float>& run = known[{share, place}];
            while (std::ssize(run) < share) {
                const double angle = place * std::pow(theta, -static_cast<double>(run.size()) / share);
                run.insert(run.end(), {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
            }
            all.insert(all.end(), run.begin(), run.end());
        }
    }
    return all;
}

} // namespace tintype::flow
