#pragma once

#include "render/weights/layout.h"

namespace tintype::flux2 {

Layout layout();

} // namespace tintype::flux2
