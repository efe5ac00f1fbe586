#include "backends/vulkan/tiles.h"

#include <bit>

namespace tintype::vulkan {
// A software driver takes seconds to compile a large tile and gains nothing by it, so it gets the smallest.
namespace {

constexpr std::uint32_t vector_bytes = 16;
constexpr std::uint32_t max_sums_per_thread = 128;

struct MatrixTile {
    std::uint32_t rows, cols, depth, row_subgroups, col_subgroups, buffers, held_chunks;
};

constexpr MatrixTile matrix_tiles[] = {
    {128, 256, 64, 1, 8, 2, 1}, {64, 320, 128, 1, 8, 2, 2}, {64, 320, 64, 1, 8, 2, 2}, {64, 256, 64, 1, 4, 1, 1},
    {128, 128, 64, 1, 4, 1, 1}, {64, 160, 64, 1, 4, 2, 2},  {64, 128, 64, 1, 4, 1, 1}, {32, 160, 128, 1, 4, 2, 4},
    {64, 64, 128, 2, 2, 2, 2},  {128, 16, 64, 4, 1, 1, 2},  {32, 32, 32, 2, 2, 2, 1},
};

static_assert(std::size(matrix_tiles) == max_product_tiles);

struct LaneTile {
    std::uint32_t threads, rows, cols;
};

constexpr LaneTile lane_tiles[] = {{256, 128, 128}, {128, 128, 64}, {128, 64, 64}, {64, 128, 16}};

bool fits(const TileLimits& limits, std::uint32_t threads, std::uint32_t shared_vectors) {
    return threads <= limits.threads && shared_vectors * vector_bytes <= limits.shared_bytes;
}

ProductTile lane_product(Arithmetic arithmetic, const LaneTile& tile) {
    const auto [shader, depth] = arithmetic == Arithmetic::packed ? std::pair(Shader::product_packed, lane_tile_depth)
                                                                  : std::pair(Shader::product_f32, lane_tile_depth / 2);
    return {{shader, {tile.threads, tile.threads, tile.rows, tile.cols, depth, 0}}, tile.rows, tile.cols, depth};
}

/// Subgroups whose columns are no whole number of matrices take twice as many, of half the rows.
MatrixTile fitted(MatrixTile tile, const MatrixShape& matrix) {
    if (tile.cols / tile.col_subgroups % matrix.narrow_cols != 0) {
        tile.col_subgroups /= 2;
        tile.row_subgroups *= 2;
        tile.held_chunks /= 2;
    }
    return tile;
}

std::optional<ProductTile> matrix_product(const TileLimits& limits, const MatrixShape& matrix, const MatrixTile& tile,
                                          const MatrixLanes& lanes) {
    const auto [rows, cols, depth, row_subgroups, col_subgroups, buffers, held_chunks] = fitted(tile, matrix);
    const std::uint32_t subgroups = row_subgroups * col_subgroups, own_cols = cols / col_subgroups;
    const std::uint32_t threads = subgroups * matrix.subgroup_size, rows_per_pass = threads / (depth / 8);
    // As in shaders/product_matrix_ending.glsl.
    const std::uint32_t staged = std::max({buffers * rows * (depth / 8 + 1),
                                           (rows > row_subgroups * matrix.rows ? rows / 2 : rows) * (cols / 8 + 2),
                                           subgroups * matrix.rows * (own_cols / 4 + 2)});
    if (!fits(limits, threads, staged + cols / 4) || rows * cols > threads * max_sums_per_thread ||
        rows % rows_per_pass != 0)
        return std::nullopt;
    return {{{Shader::product_matrix,
              {threads, threads, rows, cols, depth, col_subgroups, buffers, held_chunks, lanes.by_pairs}},
             rows,
             cols,
             depth,
             own_cols / matrix.narrow_cols % 2 == 0}};
}

std::optional<AttentionTile> matrix_attention(const TileLimits& limits, const MatrixShape& matrix,
                                              const AttentionShape& shape, bool sums_are_operands, bool roomy) {
    constexpr std::uint32_t prompt_keys = 80, places = 64;
    const bool software = limits.software;
    if (software && shape.head_size > 64)
        return std::nullopt;
    const std::uint32_t widest = software ? 48 : 160;
    const std::uint32_t slices = std::bit_ceil(divide_up(shape.head_size, widest));
    const std::uint32_t width = divide_up(shape.head_size, std::int64_t{16} * slices) * 16;
    const std::uint32_t per_lane = matrix.rows * width / matrix.subgroup_size; // Sums for one matrix of queries.
    const bool at_once = roomy && sums_are_operands && slices == 1 && shape.keys <= prompt_keys && per_lane <= 40;
    const std::uint32_t subgroups = (slices > 1 || at_once) && !software ? 8 : 4,
                        threads = subgroups * matrix.subgroup_size;
    const std::uint32_t down = per_lane <= 32 && slices == 1 && !at_once && !software ? 2 : 1;
    const std::uint32_t steps =
        roomy && shape.keys > prompt_keys && slices == 1 && per_lane <= 64 && !shape.biased ? 2 : 1;
    const std::uint32_t least_keys = steps * std::max(matrix.cols, matrix.depth);
    if (slices > subgroups)
        return std::nullopt;

    const bool short_of_registers = per_lane > 64 || (down == 2 && per_lane > 24 && !sums_are_operands);
    const std::uint32_t most_keys = at_once                  ? prompt_keys
                                    : software || slices > 1 ? std::max(least_keys, 16U)
                                    : short_of_registers     ? 32
                                                             : 64;
    for (std::uint32_t keys = most_keys; keys >= least_keys; keys = std::bit_floor(keys - 1)) {
        const std::uint32_t operands = 2 * steps * keys * (slices * width / 8 + 1);
        const std::uint32_t results = subgroups * matrix.rows * (width / 8 + 1);
        const std::uint32_t scratch =
            subgroups * matrix.rows * (std::max(sums_are_operands ? 0 : keys / steps / 8, matrix.cols / 4) + 1);
        if (fits(limits, threads, std::max(operands, results) + scratch + places))
            return {
                {{Shader::attention_matrix,
                  {threads, threads, width, slices, down, keys, shape.biased ? 1U : 0U, sums_are_operands ? 1U : 0U,
                   steps, shape.keys <= keys && at_once ? 1U : 0U, slices == 1 && shape.head_size < width ? 1U : 0U}},
                 subgroups / slices * down * matrix.rows}};
    }
    return std::nullopt;
}

AttentionTile lane_attention(const TileLimits& limits, const AttentionShape& shape) {
    const std::uint32_t head_size = shape.head_size;
    constexpr std::uint32_t threads = 128;
    constexpr std::uint32_t shared_floats = 4096; // The 16 KiB that every device has.
    const std::uint32_t most_slices = std::clamp(limits.smallest_subgroup, 8U, 16U);
    const std::uint32_t slices = std::min(std::bit_ceil(divide_up(head_size, 40)), most_slices);
    const std::uint32_t quads = divide_up(head_size, std::int64_t{4} * slices);
    const std::uint32_t down = quads <= 10 && !limits.software ? 2 : 1;
    const std::uint32_t keys = std::min(32U, std::bit_floor(shared_floats / (8 * quads * slices)));
    return {{Shader::attention_lanes, {threads, threads, quads, slices, down, keys, shape.biased ? 1U : 0U}},
            threads / slices * down};
}

} // namespace

TileLimits tile_limits(const Adapter& adapter, Arithmetic arithmetic) {
    const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
    return {arithmetic,
            arithmetic == Arithmetic::matrix ? adapter.matrix : std::nullopt,
            std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
            limits.maxComputeSharedMemorySize,
            adapter.smallest_subgroup,
            adapter.is_software()};
}

std::vector<ProductTile> product_tiles(const TileLimits& limits, const MatrixLanes& lanes) {
    std::vector<ProductTile> tiles;
    if (limits.matrix) {
        for (const MatrixTile& tile : matrix_tiles)
            if (const std::optional product = matrix_product(limits, *limits.matrix, tile, lanes))
                tiles.push_back(*product);
        if (std::ranges::none_of(tiles, &ProductTile::can_gate))
            throw failure("Its shared memory is too small for its matrix units.");
        if (limits.software)
            return {tiles.back()};
        return tiles;
    }
    for (const auto& [threads, rows, cols] : lane_tiles)
        if (fits(limits, threads, rows * (lane_tile_depth / 8 + 1) + lane_tile_depth * cols / 8) &&
            (!limits.software || rows == 64))
            tiles.push_back(lane_product(limits.arithmetic, {threads, rows, cols}));
    return tiles;
}

ProductTile wide_product_tile(const TileLimits& limits) {
    return lane_product(Arithmetic::f32, {128, limits.software ? 64U : 128U, 64});
}

AttentionTile attention_tile(const TileLimits& limits, const AttentionShape& shape, bool sums_are_operands) {
    for (const bool roomy : {true, false}) // Two steps, or a whole prompt at once, need more shared memory.
        if (const std::optional tile = limits.matrix
                                           ? matrix_attention(limits, *limits.matrix, shape, sums_are_operands, roomy)
                                           : std::nullopt)
            return *tile;
    return lane_attention(limits, shape);
}

} // namespace tintype::vulkan
