#include "render/nn/seeded_source.h"

#include "backends/platform/error.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <format>
#include <random>

namespace tintype::nn {
namespace {

/// Values repeat after a prime number of the largest blocks, so no two nearby rows are alike.
constexpr std::size_t period = std::size_t{1021} * 256;
constexpr std::int64_t least_quantised_side = 256;

using Seeding = void (*)(DType dtype, float low, float high, std::span<std::byte> bytes);

std::vector<float> uniform_values(float low, float high, std::size_t count) {
    std::minstd_rand random(1);
    std::uniform_real_distribution uniform(low, high);
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return uniform(random); });
    return values;
}

void seed_floats(DType dtype, float low, float high, std::span<std::byte> bytes) {
    encode(dtype, uniform_values(low, high, bytes.size() / size_of(dtype)), bytes.data());
}

// Its positive values rise with their bytes.
void seed_fp8(DType dtype, float low, float high, std::span<std::byte> bytes) {
    std::array<float, 0x7f> midpoints{};
    for (std::size_t i = 0; i + 1 < midpoints.size(); ++i) {
        std::array<float, 2> pair{};
        decode(dtype, std::array{std::byte(i), std::byte(i + 1)}.data(), pair);
        midpoints[i] = (pair[0] + pair[1]) / 2;
    }
    std::ranges::transform(uniform_values(low, high, bytes.size()), bytes.begin(), [&](float value) {
        const auto nearest = std::lower_bound(midpoints.begin(), midpoints.end() - 1, std::abs(value));
        return std::byte(nearest - midpoints.begin()) | std::byte(value < 0 ? 0x80 : 0);
    });
}

/// Random blocks that all start alike: with these in f16, and then so many bytes of ones.
void seed_blocks(DType dtype, std::span<const float> head, std::size_t ones, std::span<std::byte> bytes) {
    std::mt19937 random(1);
    std::ranges::generate(bytes, [&] { return std::byte(random()); });
    for (; !bytes.empty(); bytes = bytes.subspan(size_of(dtype))) {
        encode(DType::f16, head, bytes.data());
        std::ranges::fill(bytes.subspan(head.size() * size_of(DType::f16), ones), std::byte{0xff});
    }
}

// Its numbers reach -128, whose lack of an opposite would show in the sum of a long row.
void seed_q8(DType dtype, float /*low*/, float high, std::span<std::byte> bytes) {
    seed_blocks(dtype, std::array{high / 127}, 0, bytes);
    for (std::size_t i = 0; i < bytes.size(); ++i)
        if (i % size_of(dtype) >= size_of(DType::f16) && bytes[i] == std::byte{0x80})
            bytes[i] = {};
}

// A step and a minimum, and twelve bytes that multiply both by 63 in every group.
template <int Levels>
void seed_k_blocks(DType dtype, float /*low*/, float high, std::span<std::byte> bytes) {
    std::array<std::byte, 2> rounded{};
    float step = 2 * high / (Levels - 1) / 63;
    encode(DType::f16, {&step, 1}, rounded.data());
    decode(DType::f16, rounded.data(), {&step, 1});
    seed_blocks(dtype, std::array{step, step * (Levels - 1) / 2}, 12, bytes);
}

struct SeededType {
    std::string_view name;
    DType dtype;
    Seeding seed;
};

constexpr std::array seeded_types{
    SeededType{"f16", DType::f16, seed_floats},         SeededType{"bf16", DType::bf16, seed_floats},
    SeededType{"f8", DType::f8_e4m3, seed_fp8},         SeededType{"q8_0", DType::q8_0, seed_q8},
    SeededType{"q5_k", DType::q5_k, seed_k_blocks<32>}, SeededType{"q4_k", DType::q4_k, seed_k_blocks<16>},
};

DType type_for(DType wanted, const std::string& name, std::int64_t rows, std::int64_t cols) {
    const bool is_matrix = std::min(rows, cols) >= least_quantised_side && name.find("conv") == std::string::npos;
    const bool has_whole_blocks = static_cast<std::size_t>(cols) % block_of(wanted) == 0;
    return wanted == DType::bf16 || (is_matrix && has_whole_blocks) ? wanted : DType::f16;
}

} // namespace

DType seeded_type(std::string_view name) {
    std::string choices;
    for (const SeededType& row : seeded_types) {
        if (row.name == name)
            return row.dtype;
        choices += std::format("{}{}", choices.empty() ? "" : ", ", row.name);
    }
    throw bad_input(std::format("Weights cannot be made up in \"{}\".", name),
                    std::format("Choose one of: {}.", choices));
}

Weight::Part SeededSource::part(const std::string& name, std::int64_t rows, std::int64_t cols) {
    const DType dtype = type_for(options_.type, name, rows, cols);
    const bool blank = options_.blank && cols > 1;
    float high = blank ? 0 : std::sqrt(3 / static_cast<float>(std::bit_ceil(static_cast<std::uint64_t>(cols))));
    float low = -high;
    if (cols == 1)
        std::tie(low, high) = name.ends_with("bias") ? std::pair{-0.1F, 0.1F} : std::pair{0.9F, 1.1F};

    const std::size_t size = bytes_of(dtype, static_cast<std::size_t>(rows * cols));
    Pool& pool = pools_[{dtype, low, high}];
    if (pool.size < size) {
        pool = {{static_cast<std::byte*>(std::calloc(size, 1)), std::free}, size};
        if (!pool.bytes)
            throw std::bad_alloc();
        if (!blank) {
            const std::span bytes(pool.bytes.get(), size), first = bytes.first(std::min(size, bytes_of(dtype, period)));
            std::ranges::find(seeded_types, dtype, &SeededType::dtype)->seed(dtype, low, high, first);
            for (std::size_t done = first.size(); done < size; done += first.size())
                std::ranges::copy(first.first(std::min(first.size(), size - done)), &bytes[done]);
        }
    }
    return {{dtype, rows, cols, {pool.bytes.get(), size}, pool.bytes}};
}

} // namespace tintype::nn
