#pragma once

#include "render/weights/layout.h"

namespace tintype::flux1 {

Layout layout();

} // namespace tintype::flux1
