#pragma once

#include "backends/api/winograd.h"
#include "backends/vulkan/product.h"

namespace tintype::vulkan {

/// A part's linear layers as one op, in the stacked form of ProductShape.
Op stacked_products(const Op& op, const Winograd::Part& part);

std::vector<Dispatch> winograd_dispatches(const Op& op, const Winograd& winograd, const ProductTile& tile,
                                          bool transposed);

} // namespace tintype::vulkan
