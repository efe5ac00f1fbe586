#include "render/plan/array.h"

#include <format>
#include <future>

namespace tintype {

Array::Array(Device& device, const Shape& shape, DType dtype)
    : device_(&device), shape_(shape), dtype_(dtype), memory_(device.allocate(bytes())) {}

void Array::write(std::span<const float> values) const {
    if (values.size() != size())
        throw failure(std::format("write: {} values do not fill {}.", values.size(), to_string(shape_)));
    std::vector<std::byte> encoded(bytes());
    encode(dtype_, values, encoded.data());
    device_->write(region(), encoded);
}

void Array::write(std::span<const std::int32_t> indices) const {
    if (indices.size() != size() || dtype_ != DType::i32)
        throw failure(std::format("write: {} indices do not fill {}.", indices.size(), to_string(shape_)));
    device_->write(region(), std::as_bytes(indices));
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

    std::vector<float> values(size());
    for (std::size_t sample = 0; sample < batch; ++sample)
        for (std::size_t channel = 0; channel < channels; ++channel)
            for (std::size_t pixel = 0; pixel < pixels; ++pixel)
                values[(sample * pixels + pixel) * stride + channel] =
                    planes[(sample * channels + channel) * pixels + pixel];
    write(values);
}

std::vector<float> Array::read_planes(int channel_count) const {
    const auto lines = static_cast<std::size_t>(shape_.height);
    const auto width = static_cast<std::size_t>(shape_.width);
    const auto stride = static_cast<std::size_t>(shape_.channels);
    const auto channels = static_cast<std::size_t>(channel_count);
    std::vector<float> planes(static_cast<std::size_t>(shape_.rows()) * channels);
    read_lines([&](std::size_t line, std::span<const float> values) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
            float* plane_line = &planes[((line / lines * channels + channel) * lines + line % lines) * width];
            for (std::size_t x = 0; x < width; ++x)
                plane_line[x] = values[x * stride + channel];
        }
    });
    return planes;
}

// Fresh pages cost more than the bus, so a large picture passes through a few small trays. Each is decoded while the
// next ones fill.
void Array::read_lines(const std::function<void(std::size_t, std::span<const float>)>& take) const {
    constexpr std::size_t tray_bytes = 2 << 20;
    struct Tray {
        std::vector<std::byte> encoded;
        std::future<void> emptied;
    };
    const std::size_t lines = static_cast<std::size_t>(shape_.batch) * shape_.height, line_bytes = bytes() / lines;
    const std::size_t at_once = std::max<std::size_t>(1, tray_bytes / line_bytes);
    const auto empty = [&](std::span<const std::byte> encoded, std::size_t line) {
        for (std::vector<float> values(size() / lines); !encoded.empty(); encoded = encoded.subspan(line_bytes)) {
            decode(dtype_, encoded.data(), values);
            take(line++, values);
        }
    };
    std::array<Tray, 4> trays;
    for (std::size_t first = 0; first < lines; first += at_once) {
        auto& [encoded, emptied] = trays.at(first / at_once % trays.size());
        if (emptied.valid())
            emptied.get();
        encoded.resize(std::min(at_once, lines - first) * line_bytes);
        device_->read(region(first * line_bytes), encoded);
        emptied = std::async(first + at_once < lines ? std::launch::async : std::launch::deferred, empty,
                             std::span<const std::byte>(encoded), first);
    }
    for (Tray& tray : trays)
        if (tray.emptied.valid())
            tray.emptied.get();
}

} // namespace tintype
