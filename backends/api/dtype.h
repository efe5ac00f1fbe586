#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tintype {

/// Activations are f32, f16 or bf16, and indices i32. The rest occur only in files.
enum class DType : std::uint8_t { f32, f16, bf16, i32, f64, i64, f8_e4m3, f8_e5m2 };

std::size_t size_of(DType dtype);
/// The name that safetensors uses, such as "F16".
std::string_view name_of(DType dtype);

/// Reads `into.size()` values. The bytes need no alignment.
void decode(DType dtype, const std::byte* bytes, std::span<float> into);
/// Writes f32, f16, bf16 or i32 values, rounding to the nearest even.
void encode(DType dtype, std::span<const float> values, std::byte* bytes);

} // namespace tintype
