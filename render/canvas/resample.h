#pragma once

#include "render/pipeline/settings.h"

#include <span>

// Cropping and resizing. The worker links no library for pictures, and a hires pass needs these between its two halves.

namespace tintype {

struct Rect {
    int x = 0, y = 0, width = 0, height = 0;

    bool operator==(const Rect&) const = default;
};

inline Rect whole(const Pixels& picture) {
    return {0, 0, picture.width, picture.height};
}

/// The largest part in the middle of `area` that has the proportions of that width and height.
Rect middle_part(const Rect& area, int width, int height);

Pixels cropped(const Pixels& picture, const Rect& part);
/// Of a latent's planes.
std::vector<float> cropped(std::span<const float> planes, int width, int height, const Rect& part);

/// By Lanczos' filter of three lobes. At its own size, a picture stays as it is.
Pixels resized(const Pixels& picture, int width, int height);
/// Cropped to those proportions first.
Pixels fitted(const Pixels& picture, int width, int height);
/// Planes, bilinearly, as torch's interpolate does it.
std::vector<float> stretched(std::span<const float> planes, int width, int height, int new_width, int new_height);

} // namespace tintype
