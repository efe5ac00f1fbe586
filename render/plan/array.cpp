#include "render/plan/array.h"

#include <cstring>
#include <format>

namespace tintype {
namespace {

/// Copies adjacent elements of two or four bytes to places so many elements apart.
void spread(DType dtype, std::span<const std::byte> from, std::byte* to, std::size_t step) {
    const auto copy = [=](auto element) {
        for (std::size_t at = 0; at < from.size(); at += sizeof element)
            std::memcpy(to + at * step, &from[at], sizeof element);
    };
    size_of(dtype) == 2 ? copy(std::uint16_t()) : copy(std::uint32_t());
}

/// Keeps the first bytes of each pixel. A few move fastest as a whole vector, of which the next pixel overwrites the
/// rest.
void close_up(std::span<const std::byte> pixels, std::size_t pixel_bytes, std::byte* to, std::size_t kept_bytes) {
    constexpr std::size_t vector = 16;
    for (std::size_t pixel = 0; pixel < pixels.size(); pixel += pixel_bytes, to += kept_bytes) {
        if (kept_bytes <= vector)
            std::memcpy(to, &pixels[pixel], vector);
        else
            std::memcpy(to, &pixels[pixel], kept_bytes);
    }
}

} // namespace

Array::Array(Device& device, const Shape& shape, DType dtype)
    : device_(&device), shape_(shape), dtype_(dtype), memory_(device.allocate(bytes())) {}

void Array::write(std::span<const float> values) const {
    if (values.size() != size())
        throw failure(std::format("write: {} values do not fill {}.", values.size(), to_string(shape_)));
    std::vector<std::byte> encoded(bytes());
    encode(dtype_, values, encoded.data());
    device_->post(region(), encoded);
}

void Array::write(std::span<const std::int32_t> indices) const {
    if (indices.size() != size() || dtype_ != DType::i32)
        throw failure(std::format("write: {} indices do not fill {}.", indices.size(), to_string(shape_)));
    device_->post(region(), std::as_bytes(indices));
}

std::vector<float> Array::read() const {
    const auto encoded = std::make_unique_for_overwrite<std::byte[]>(bytes());
    device_->read(region(), {encoded.get(), bytes()});
    std::vector<float> values(size());
    decode(dtype_, encoded.get(), values);
    return values;
}

void Array::write_planes(std::span<const float> planes) const {
    const auto pixels = static_cast<std::size_t>(shape_.rows() / shape_.batch);
    const auto batch = static_cast<std::size_t>(shape_.batch);
    const auto stride = static_cast<std::size_t>(shape_.channels);
    const std::size_t channels = planes.size() / (batch * pixels);
    if (channels * batch * pixels != planes.size() || channels > stride)
        throw failure(std::format("write: {} values are no planes of {}.", planes.size(), to_string(shape_)));

    std::vector<std::byte> plane(bytes_of(dtype_, pixels)), encoded(bytes());
    for (std::size_t i = 0; i < batch * channels; ++i) {
        encode(dtype_, planes.subspan(i * pixels, pixels), plane.data());
        spread(dtype_, plane, &encoded[bytes_of(dtype_, i / channels * pixels * stride + i % channels)], stride);
    }
    device_->post(region(), encoded);
}

std::vector<float> Array::read_planes(int channel_count) const {
    const auto lines = static_cast<std::size_t>(shape_.height);
    const auto width = static_cast<std::size_t>(shape_.width);
    const auto channels = static_cast<std::size_t>(channel_count);
    std::vector<float> planes(static_cast<std::size_t>(shape_.rows()) * channels);
    read_lines(channel_count, [&](std::size_t line, std::span<const float> values) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            float* plane_line = &planes[((line / lines * channels + channel) * lines + line % lines) * width];
            for (std::size_t x = 0; x < width; ++x)
                plane_line[x] = values[x * channels + channel];
        }
    });
    return planes;
}

// Fresh pages cost more than the bus, so a large picture comes in small parts.
void Array::read_lines(int channel_count, const std::function<void(std::size_t, std::span<float>)>& take) const {
    constexpr std::size_t part_bytes = 1 << 20;
    const std::size_t lines = static_cast<std::size_t>(shape_.batch) * shape_.height, line_bytes = bytes() / lines;
    const std::size_t at_once = std::clamp<std::size_t>(part_bytes / line_bytes, 1, lines);
    const std::size_t pixel_bytes = line_bytes / shape_.width, wanted_bytes = bytes_of(dtype_, channel_count);
    std::span<const std::byte> part;
    std::vector<std::byte> wanted(shape_.width * wanted_bytes + pixel_bytes);
    std::vector<float> values(static_cast<std::size_t>(shape_.width) * channel_count);
    for (std::size_t line = 0; line < lines; ++line) {
        if (line % at_once == 0)
            part = device_->peek(region(line * line_bytes), std::min(at_once, lines - line) * line_bytes);
        close_up(part.subspan(line % at_once * line_bytes, line_bytes), pixel_bytes, wanted.data(), wanted_bytes);
        decode(dtype_, wanted.data(), values);
        take(line, values);
    }
}

} // namespace tintype
