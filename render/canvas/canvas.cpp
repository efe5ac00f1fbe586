#include "render/canvas/canvas.h"

#include "backends/platform/error.h"
#include "render/canvas/edges.h"

#include <algorithm>
#include <cmath>

namespace tintype {
namespace {

/// A mask that was saved as a JPEG is never quite black or white.
constexpr int mask_noise = 16;
/// What the model sees around a masked area: a quarter of its length, and at least this.
constexpr int least_surroundings = 32;

// The rim's colours run outwards and blur on the way, which gives the model the light and no streaks to follow.
Pixels with_margins(const Pixels& picture, const Margins& margins) {
    constexpr int coarse_side = 8, sharp_for = 32;
    const Pixels blurred = resized(resized(picture, coarse_side, coarse_side), picture.width, picture.height);
    Pixels result =
        Pixels::black(margins.left + picture.width + margins.right, margins.top + picture.height + margins.bottom);
    for (int y = 0; y < result.height; ++y) {
        for (int x = 0; x < result.width; ++x) {
            const int own_x = x - margins.left, rim_x = std::clamp(own_x, 0, picture.width - 1);
            const int own_y = y - margins.top, rim_y = std::clamp(own_y, 0, picture.height - 1);
            const int away = std::min(std::abs(own_x - rim_x) + std::abs(own_y - rim_y), sharp_for);
            const std::uint8_t *sharp = picture.at(rim_x, rim_y), *soft = blurred.at(rim_x, rim_y);
            for (int i = 0; i < 3; ++i)
                result.at(x, y)[i] = static_cast<std::uint8_t>(sharp[i] + (soft[i] - sharp[i]) * away / sharp_for);
        }
    }
    return result;
}

/// Over the original or over all of the extended picture, whichever it is more like in shape.
Pixels laid_over(const Pixels& control, const Pixels& original, const Pixels& extended, const Margins& margins) {
    const auto unlikeness = [&](const Pixels& other) {
        return std::abs(std::log(1.0 * control.width * other.height / control.height / other.width));
    };
    return margins != Margins{} && unlikeness(original) <= unlikeness(extended)
               ? with_margins(fitted(control, original.width, original.height), margins)
               : fitted(control, extended.width, extended.height);
}

Rect surroundings_of(const Rect& box, const Pixels& picture, int width, int height) {
    const int margin = 2 * std::max(least_surroundings, std::max(box.width, box.height) / 4);
    const auto at_least = [&](int length, int whole_length) { return double(std::min(length + margin, whole_length)); };
    const double scale =
        std::max(at_least(box.width, picture.width) / width, at_least(box.height, picture.height) / height);
    Rect part{.width = std::min(static_cast<int>(std::lround(width * scale)), picture.width),
              .height = std::min(static_cast<int>(std::lround(height * scale)), picture.height)};
    part.x = std::clamp(box.x - (part.width - box.width) / 2, 0, picture.width - part.width);
    part.y = std::clamp(box.y - (part.height - box.height) / 2, 0, picture.height - part.height);
    return part;
}

} // namespace

Canvas::Canvas(const Settings& settings, const GivenPictures& given) : settings_(settings), given_(given) {
    const Source& source = settings.source;
    if (source.image.empty() != given.image.rgb.empty() || source.mask.empty() != given.mask.rgb.empty() ||
        settings.parts.controls.size() != given.controls.size() ||
        settings.references.size() != given.references.size())
        throw failure("The pictures that were sent are not those that the settings name.");
    if (source.image.empty())
        return;
    if (!source.repaints()) {
        part_ = middle_part(whole(given.image), settings.width, settings.height);
        return;
    }
    if (source.margins != Margins{})
        extended_ = with_margins(given.image, source.margins);
    read_mask();
    feather();
    const Rect box = repainted_box();
    if (box.width <= 0)
        throw bad_input("The mask is black all over, so there is nothing to repaint.",
                        "Paint white where the picture should change.");
    part_ = source.only_masked ? surroundings_of(box, picture(), settings.width, settings.height) : whole(picture());
}

void Canvas::read_mask() {
    const Pixels& image = given_.image;
    const Margins& margins = settings_.source.margins;
    const Pixels mask = given_.mask.rgb.empty() ? Pixels() : resized(given_.mask, image.width, image.height);
    shares_.assign(picture().rgb.size() / 3, 255);
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            const int grey = mask.rgb.empty() ? 0 : *std::max_element(mask.at(x, y), mask.at(x, y) + 3);
            shares_[place(x + margins.left, y + margins.top)] = grey < mask_noise         ? 0
                                                                : grey > 255 - mask_noise ? 255
                                                                                          : grey;
        }
    }
}

// Outwards only, so that all that was painted is replaced. Distances are found by chamfering, in two sweeps.
void Canvas::feather() {
    constexpr int straight = 5, diagonal = 7;
    const int width = picture().width, height = picture().height, reach = straight * (settings_.source.feather + 1);
    std::vector<std::uint16_t> distances(shares_.size());
    std::ranges::transform(shares_, distances.begin(), [&](std::uint8_t share) { return share < 128 ? reach : 0; });
    for (const int way : {1, -1}) {
        for (int y = way > 0 ? 0 : height - 1; y >= 0 && y < height; y += way) {
            for (int x = way > 0 ? 0 : width - 1; x >= 0 && x < width; x += way) {
                const auto by = [&](int from_x, int from_y, int step) {
                    const bool inside = from_x >= 0 && from_x < width && from_y >= 0 && from_y < height;
                    return inside ? distances[place(from_x, from_y)] + step : reach;
                };
                distances[place(x, y)] = std::min({by(x, y, 0), by(x - way, y, straight), by(x, y - way, straight),
                                                   by(x - 1, y - way, diagonal), by(x + 1, y - way, diagonal)});
            }
        }
    }
    for (std::size_t i = 0; i < shares_.size(); ++i)
        if (const double nearness = 1 - static_cast<double>(distances[i]) / reach; nearness > 0 && nearness < 1)
            shares_[i] = std::max<long>(shares_[i], std::lround(255 * nearness * nearness * (3 - 2 * nearness)));
}

Rect Canvas::repainted_box() const {
    int left = picture().width, top = picture().height, right = 0, bottom = 0;
    for (int y = 0; y < picture().height; ++y) {
        for (int x = 0; x < picture().width; ++x) {
            if (shares_[place(x, y)] > 0) {
                left = std::min(left, x), right = std::max(right, x + 1);
                top = std::min(top, y), bottom = y + 1;
            }
        }
    }
    return {left, top, right - left, bottom - top};
}

std::vector<float> Canvas::repainted(int width, int height) const {
    std::vector<float> cells;
    const auto covered = [](int cell, int count, int first, std::int64_t length) {
        return std::pair<int, int>(first + cell * length / count, first + ((cell + 1) * length + count - 1) / count);
    };
    for (int row = 0; row < height && !shares_.empty(); ++row) {
        const auto [top, bottom] = covered(row, height, part_.y, part_.height);
        for (int column = 0; column < width; ++column) {
            const auto [left, right] = covered(column, width, part_.x, part_.width);
            bool any = false;
            for (int y = top; y < bottom && !any; ++y)
                any = std::ranges::max(std::span(shares_).subspan(place(left, y), right - left)) > 0;
            cells.push_back(any ? 1 : 0);
        }
    }
    return cells;
}

Pixels Canvas::control_picture(std::size_t index, int width, int height) const {
    const Control& control = settings_.parts.controls.at(index);
    const Pixels& own = given_.controls.at(index);
    const Pixels aligned =
        own.rgb.empty() ? resized(part(), width, height)
        : shares_.empty()
            ? fitted(own, width, height)
            : resized(cropped(laid_over(own, given_.image, picture(), settings_.source.margins), part_), width, height);
    return control.edges ? canny_edges(aligned, *control.edges) : aligned;
}

Pixels Canvas::finished(Pixels drawing) const {
    if (shares_.empty())
        return drawing;
    drawing = resized(drawing, part_.width, part_.height);
    Pixels result = picture();
    for (int y = 0; y < part_.height; ++y) {
        for (int x = 0; x < part_.width; ++x) {
            const int share = shares_[place(part_.x + x, part_.y + y)];
            std::uint8_t* colour = result.at(part_.x + x, part_.y + y);
            for (int i = 0; i < 3; ++i)
                colour[i] =
                    static_cast<std::uint8_t>((colour[i] * (255 - share) + drawing.at(x, y)[i] * share + 127) / 255);
        }
    }
    return result;
}

} // namespace tintype
