#pragma once

#include "render/pipeline/settings.h"

namespace tintype {

/// White lines on black, by Canny's method and with the choices that OpenCV makes, since ControlNets learnt from its
/// lines: no blur, the strongest of the three channels, and the sum of the two slopes.
Pixels canny_edges(const Pixels& picture, const Control::Thresholds& thresholds);

} // namespace tintype
