#include "backends/vulkan/tiles.h"

#include <bit>

namespace tintype::vulkan {
// A software driver takes seconds to compile a large tile and gains nothing by it, so it gets the smallest.
namespace {

constexpr std::uint32_t vector_bytes = 16;
constexpr std::uint32_t max_sums_per_thread = 128;

struct MatrixTile {
    std::uint32_t rows, cols, depth, row_subgroups, col_subgroups;
};

constexpr MatrixTile matrix_tiles[] = {
    {128, 128, 32, 2, 2}, {128, 128, 64, 2, 2}, {128, 64, 64, 2, 2}, {64, 160, 64, 2, 2}, {64, 64, 64, 2, 2},
    {128, 16, 64, 4, 1},  {128, 160, 64, 4, 2}, {64, 64, 128, 2, 2}, {32, 32, 32, 2, 2},
};

struct LaneTile {
    std::uint32_t threads, rows, cols;
};

constexpr LaneTile lane_tiles[] = {{256, 128, 128}, {128, 128, 64}, {128, 64, 64}, {64, 128, 16}};

bool fits(const Gpu& gpu, std::uint32_t threads, std::uint32_t shared_vectors) {
    const VkPhysicalDeviceLimits& limits = gpu.adapter.properties.limits;
    return threads <= std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]) &&
           shared_vectors * vector_bytes <= limits.maxComputeSharedMemorySize;
}

std::optional<MatrixShape> matrix_in_use(const Gpu& gpu, Arithmetic arithmetic) {
    return arithmetic == Arithmetic::matrix ? gpu.adapter.matrix : std::nullopt;
}

ProductTile lane_product(Arithmetic arithmetic, const LaneTile& tile) {
    const auto [shader, depth] = arithmetic == Arithmetic::packed ? std::pair(Shader::product_packed, lane_tile_depth)
                                                                  : std::pair(Shader::product_f32, lane_tile_depth / 2);
    return {{shader, {tile.threads, tile.threads, tile.rows, tile.cols, depth}}, tile.rows, tile.cols, depth};
}

std::optional<AttentionTile> matrix_attention(const Gpu& gpu, const MatrixShape& matrix, const AttentionShape& shape,
                                              bool sums_are_operands) {
    constexpr std::uint32_t subgroups = 4, prompt_keys = 80;
    const std::uint32_t threads = subgroups * matrix.subgroup_size;
    const std::uint32_t width = divide_up(shape.head_size, 16) * 16;
    if (gpu.adapter.is_software() && width > 48)
        return std::nullopt;
    const std::uint32_t per_lane = matrix.rows * width / matrix.subgroup_size; // Sums for one matrix of queries.
    const std::uint32_t result_width =
        per_lane <= 80 ? width : std::min(width, 64 * matrix.subgroup_size / matrix.rows);
    const bool in_one_go = sums_are_operands && shape.keys <= prompt_keys && per_lane <= 40;
    const std::uint32_t down = per_lane <= 32 && !in_one_go && !gpu.adapter.is_software() ? 2 : 1;
    constexpr std::uint32_t places = 64;
    const std::uint32_t queries = subgroups * down * matrix.rows;
    const bool short_of_registers = down == 2 && per_lane > 24 && !sums_are_operands;
    const std::uint32_t most_keys = in_one_go ? prompt_keys : short_of_registers ? 32 : 64;
    for (std::uint32_t keys = gpu.adapter.is_software() ? 16 : most_keys; keys >= 16; keys = std::bit_floor(keys - 1)) {
        const std::uint32_t scratch = subgroups * matrix.rows * (std::max(keys, result_width) / 8 + 3);
        if (fits(gpu, threads, keys * ((width + result_width) / 8 + 2) + scratch + places))
            return {{{Shader::attention_matrix, {threads, threads, width, result_width, down, keys}},
                     queries,
                     divide_up(width, result_width)}};
    }
    return std::nullopt;
}

AttentionTile lane_attention(const Gpu& gpu, std::uint32_t head_size) {
    constexpr std::uint32_t threads = 128;
    constexpr std::uint32_t shared_floats = 4096; // The 16 KiB that every device has.
    const std::uint32_t most_slices = std::clamp(gpu.adapter.smallest_subgroup, 8U, 16U);
    const std::uint32_t slices = std::min(std::bit_ceil(divide_up(head_size, 40)), most_slices);
    const std::uint32_t quads = divide_up(head_size, std::int64_t{4} * slices);
    const std::uint32_t down = quads <= 10 && !gpu.adapter.is_software() ? 2 : 1;
    const std::uint32_t keys = std::min(32U, std::bit_floor(shared_floats / (8 * quads * slices)));
    return {{Shader::attention_lanes, {threads, threads, quads, slices, down, keys}}, threads / slices * down, 1};
}

} // namespace

std::vector<ProductTile> product_tiles(const Gpu& gpu) {
    std::vector<ProductTile> tiles;
    if (const std::optional matrix = matrix_in_use(gpu, gpu.arithmetic)) {
        for (const auto& [rows, cols, depth, row_subgroups, col_subgroups] : matrix_tiles) {
            const std::uint32_t subgroups = row_subgroups * col_subgroups;
            const std::uint32_t threads = subgroups * matrix->subgroup_size;
            const std::uint32_t rows_per_pass = threads / (depth / 8);
            const std::uint32_t operands = (rows + cols) * (depth / 8 + 1);
            const std::uint32_t slabs = subgroups * matrix->rows * (cols / col_subgroups / 4 + 2);
            if (fits(gpu, threads, std::max(operands, slabs)) && rows * cols <= threads * max_sums_per_thread &&
                rows_per_pass % 8 == 0 && rows % rows_per_pass == 0 && cols % rows_per_pass == 0)
                tiles.push_back({{Shader::product_matrix, {threads, threads, rows, cols, depth, col_subgroups}},
                                 rows,
                                 cols,
                                 depth});
        }
        if (tiles.empty())
            throw failure("Its shared memory is too small for its matrix units.");
        if (gpu.adapter.is_software())
            return {tiles.back()};
        return tiles;
    }
    for (const auto& [threads, rows, cols] : lane_tiles)
        if (fits(gpu, threads, rows * (lane_tile_depth / 8 + 1) + lane_tile_depth * cols / 8) &&
            (!gpu.adapter.is_software() || rows == 64))
            tiles.push_back(lane_product(gpu.arithmetic, {threads, rows, cols}));
    return tiles;
}

ProductTile wide_product_tile(const Gpu& gpu) {
    return lane_product(Arithmetic::f32, {128, gpu.adapter.is_software() ? 64U : 128U, 64});
}

AttentionTile attention_tile(const Gpu& gpu, Arithmetic arithmetic, const AttentionShape& shape,
                             bool sums_are_operands) {
    const std::optional matrix = matrix_in_use(gpu, arithmetic);
    const std::optional on_matrices = matrix ? matrix_attention(gpu, *matrix, shape, sums_are_operands) : std::nullopt;
    AttentionTile tile = on_matrices ? *on_matrices : lane_attention(gpu, shape.head_size);
    tile.kernel.constants.insert(tile.kernel.constants.end(), {shape.biased ? 1U : 0U, sums_are_operands ? 1U : 0U});
    return tile;
}

} // namespace tintype::vulkan
