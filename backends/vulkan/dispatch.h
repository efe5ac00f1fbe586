#pragma once

#include "backends/api/ops.h"

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <vector>

namespace tintype::vulkan {

constexpr std::uint32_t light_threads = 256;
constexpr std::uint32_t max_workgroups = 65535; ///< Along one axis, on any device.
/// How deep a packed product goes at a time, and so how many terms it sums in f16. One in f32 goes half as deep.
constexpr std::uint32_t lane_tile_depth = 32;

constexpr std::uint32_t divide_up(std::int64_t count, std::int64_t size) {
    return static_cast<std::uint32_t>((count + size - 1) / size);
}

// In the order of the table in shaders.cpp.
enum class Shader : std::uint8_t {
    product_matrix,
    product_packed,
    product_f32,
    add_partial_sums,
    attention_matrix,
    attention_lanes,
    matrix_layout,
    channel_moments,
    group_statistics,
    group_norm,
    group_whole,
    row_norm,
    rope,
    pointwise,
    filter_planes,
    winograd_spread,
    winograd_gather,
    prepare_weight,
    expand_part,
    patch_part,
    rescale_part,
};

/// A shader with its specialisation constants, from id 0 up: what one pipeline is made of.
struct Kernel {
    Shader shader;
    std::vector<std::uint32_t> constants;
    bool wide = false; ///< For bf16 in place of f16.

    auto operator<=>(const Kernel&) const = default;
};

/// A matrix as shaders address it (shaders/common.glsl).
struct Rows {
    std::uint32_t offset = 0;
    std::uint32_t stride = 0;
};

/// One run of a kernel. All kernels share one layout: inputs, then the result, then scratch.
struct Dispatch {
    static constexpr std::size_t result = max_op_inputs;
    static constexpr std::size_t scratch = result + 1;
    static constexpr std::size_t max_bindings = scratch + 1;

    /// Binds the rows from `first` to before `end`, and returns how to address them in units of so many bytes.
    Rows bind(std::size_t binding, const View& view, std::int64_t first, std::int64_t end, std::int64_t unit = 16);
    Rows bind(std::size_t binding, const View& view) { return bind(binding, view, 0, view.rows); }
    /// The same for some values of a dense matrix in any dtype. Returns the offset of its very first value in bytes.
    std::uint32_t bind_values(std::size_t binding, const View& view, std::int64_t first, std::int64_t end);
    void bind_scratch(const View& view, std::uint64_t bytes);

    /// Workgroups of light_threads for so many threads, folded into two axes.
    void cover(std::int64_t threads);

    template <class Arguments>
    void pass(const Arguments& values) {
        static_assert(sizeof values <= sizeof arguments);
        std::memcpy(arguments.data(), &values, sizeof values);
    }

    Kernel kernel;
    std::array<std::uint32_t, 3> workgroups{1, 1, 1};
    std::array<VkDescriptorBufferInfo, max_bindings> bindings{};
    std::array<std::byte, 128> arguments{};
    double flops = 0;
};

} // namespace tintype::vulkan
