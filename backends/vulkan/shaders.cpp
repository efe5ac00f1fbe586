#include "backends/vulkan/shaders.h"

namespace tintype::vulkan {
namespace {

constexpr std::uint32_t product_matrix[] = {
#include "product_matrix.inc"
};
constexpr std::uint32_t product_packed[] = {
#include "product_packed.inc"
};
constexpr std::uint32_t product_f32[] = {
#include "product_f32.inc"
};
constexpr std::uint32_t add_partial_sums[] = {
#include "add_partial_sums.inc"
};
constexpr std::uint32_t attention_matrix[] = {
#include "attention_matrix.inc"
};
constexpr std::uint32_t attention_lanes[] = {
#include "attention_lanes.inc"
};
constexpr std::uint32_t matrix_layout[] = {
#include "matrix_layout.inc"
};
constexpr std::uint32_t channel_moments[] = {
#include "channel_moments.inc"
};
constexpr std::uint32_t group_statistics[] = {
#include "group_statistics.inc"
};
constexpr std::uint32_t group_norm[] = {
#include "group_norm.inc"
};
constexpr std::uint32_t group_whole[] = {
#include "group_whole.inc"
};
constexpr std::uint32_t row_norm[] = {
#include "row_norm.inc"
};
constexpr std::uint32_t rope[] = {
#include "rope.inc"
};
constexpr std::uint32_t pointwise[] = {
#include "pointwise.inc"
};
constexpr std::uint32_t filter_planes[] = {
#include "filter_planes.inc"
};
constexpr std::uint32_t winograd_spread[] = {
#include "winograd_spread.inc"
};
constexpr std::uint32_t winograd_gather[] = {
#include "winograd_gather.inc"
};
constexpr std::uint32_t prepare_weight[] = {
#include "prepare_weight.inc"
};
constexpr std::uint32_t expand_part[] = {
#include "expand_part.inc"
};
constexpr std::uint32_t patch_part[] = {
#include "patch_part.inc"
};
constexpr std::uint32_t rescale_part[] = {
#include "rescale_part.inc"
};

constexpr std::span<const std::uint32_t> code_table[] = {
    product_matrix, product_packed,  product_f32,      add_partial_sums, attention_matrix, attention_lanes,
    matrix_layout,  channel_moments, group_statistics, group_norm,       group_whole,      row_norm,
    rope,           pointwise,       filter_planes,    winograd_spread,  winograd_gather,  prepare_weight,
    expand_part,    patch_part,      rescale_part};

} // namespace

std::span<const std::span<const std::uint32_t>> shader_code() {
    return code_table;
}

} // namespace tintype::vulkan
