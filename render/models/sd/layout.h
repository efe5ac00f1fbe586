#pragma once

#include "render/weights/layout.h"

// The UNets share their names and anchors, and are told apart by their shapes: render/weights has those.

namespace tintype::sd {

Layout sd1_layout();
Layout sd2_layout();
Layout sdxl_layout();

} // namespace tintype::sd
