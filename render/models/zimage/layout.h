#pragma once

#include "render/weights/layout.h"

namespace tintype::zimage {

Layout layout();

} // namespace tintype::zimage
