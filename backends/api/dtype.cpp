#include "backends/api/dtype.h"

#include "backends/api/quantised.h"
#include "backends/platform/error.h"
#include "backends/platform/widest.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <limits>

namespace tintype {
namespace {

float from_f16(std::uint16_t bits) {
    // Shifted into place, the exponent is 112 too small; multiplying mends that and normalises subnormals.
    const std::uint32_t magnitude = (bits & 0x7fffU) << 13;
    const std::uint32_t finite = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
    const std::uint32_t special = magnitude >= 0x0f800000U ? 0x7f800000U : 0U;
    return std::bit_cast<float>(finite | special | (bits & 0x8000U) << 16);
}

// Without branches, so that loops over it are vectorised.
std::uint16_t to_f16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    const auto from = [&](float bound, std::uint32_t then, std::uint32_t otherwise) {
        const std::uint32_t mask = 0U - static_cast<std::uint32_t>(magnitude >= std::bit_cast<std::uint32_t>(bound));
        return (then & mask) | (otherwise & ~mask);
    };
    // Beside 0.5, a float's last place is 2^-24, as a subnormal half's is.
    const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::abs(value) + 0.5F) & 0x7ffU;
    const std::uint32_t normal = (magnitude - (112U << 23) + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    const std::uint32_t number = from(65520.0F, 0x7c00U, from(0x1p-14F, normal, subnormal)) | (bits >> 16 & 0x8000U);
    return from(std::bit_cast<float>(0x7f800001U), 0x7e00U, number);
}

float from_bf16(std::uint16_t bits) {
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

std::uint16_t to_bf16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::isnan(value) ? 0x7fc0U : (bits + 0x7fffU + (bits >> 16 & 1U)) >> 16;
}

float from_e4m3(std::uint8_t bits) {
    if ((bits & 0x7fU) == 0x7fU) // This format has a NaN but no infinities.
        return std::numeric_limits<float>::quiet_NaN();
    return from_f16((bits & 0x80U) << 8 | (bits & 0x7fU) << 7) * 256.0F;
}

float from_e5m2(std::uint8_t bits) {
    return from_f16(bits << 8);
}

template <class From, class To>
To cast(From value) {
    return static_cast<To>(value);
}

template <class Stored, float (*convert)(Stored) = cast<Stored, float>>
void decode_all(const std::byte* bytes, std::span<float> into) {
    with_widest_vectors([=] {
        for (std::size_t i = 0; i < into.size(); ++i) {
            Stored stored;
            std::memcpy(&stored, bytes + i * sizeof stored, sizeof stored);
            into[i] = convert(stored);
        }
    });
}

template <class Stored, Stored (*convert)(float) = cast<float, Stored>>
void encode_all(std::span<const float> values, std::byte* bytes) {
    with_widest_vectors([=] {
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Stored stored = convert(values[i]);
            std::memcpy(bytes + i * sizeof stored, &stored, sizeof stored);
        }
    });
}

struct Format {
    std::string_view name;
    std::size_t size;
    void (*decode)(const std::byte*, std::span<float>);
    void (*encode)(std::span<const float>, std::byte*) = nullptr;
    std::size_t block = 1;
};

// In the order of DType.
constexpr std::array formats{
    Format{"F32", 4, decode_all<float>, encode_all<float>},
    Format{"F16", 2, decode_all<std::uint16_t, from_f16>, encode_all<std::uint16_t, to_f16>},
    Format{"BF16", 2, decode_all<std::uint16_t, from_bf16>, encode_all<std::uint16_t, to_bf16>},
    Format{"I32", 4, decode_all<std::int32_t>, encode_all<std::int32_t>},
    Format{"F64", 8, decode_all<double>},
    Format{"I64", 8, decode_all<std::int64_t>},
    Format{"F8_E4M3", 1, decode_all<std::uint8_t, from_e4m3>},
    Format{"F8_E5M2", 1, decode_all<std::uint8_t, from_e5m2>},
    Format{"Q8_0", 34, quantised::decode<DType::q8_0>, nullptr, 32},
    Format{"Q4_0", 18, quantised::decode<DType::q4_0>, nullptr, 32},
    Format{"Q4_1", 20, quantised::decode<DType::q4_1>, nullptr, 32},
    Format{"Q5_0", 22, quantised::decode<DType::q5_0>, nullptr, 32},
    Format{"Q5_1", 24, quantised::decode<DType::q5_1>, nullptr, 32},
    Format{"Q2_K", 84, quantised::decode<DType::q2_k>, nullptr, 256},
    Format{"Q3_K", 110, quantised::decode<DType::q3_k>, nullptr, 256},
    Format{"Q4_K", 144, quantised::decode<DType::q4_k>, nullptr, 256},
    Format{"Q5_K", 176, quantised::decode<DType::q5_k>, nullptr, 256},
    Format{"Q6_K", 210, quantised::decode<DType::q6_k>, nullptr, 256},
};

const Format& format_of(DType dtype) {
    return formats.at(static_cast<std::size_t>(dtype));
}

} // namespace

std::size_t block_of(DType dtype) {
    return format_of(dtype).block;
}

std::size_t size_of(DType dtype) {
    return format_of(dtype).size;
}

std::string_view name_of(DType dtype) {
    return format_of(dtype).name;
}

void decode(DType dtype, const std::byte* bytes, std::span<float> into) {
    format_of(dtype).decode(bytes, into);
}

void encode(DType dtype, std::span<const float> values, std::byte* bytes) {
    if (format_of(dtype).encode == nullptr)
        throw failure(std::format("{} values can be read but not written.", name_of(dtype)));
    format_of(dtype).encode(values, bytes);
}

} // namespace tintype
