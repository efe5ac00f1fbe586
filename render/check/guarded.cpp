#include "render/check/guarded.h"

#include <cstring>
#include <format>

namespace tintype::check {
namespace {

constexpr std::uint64_t guard_bytes = 16 * buffer_alignment;

} // namespace

Guarded::Guarded(Device& device, Shape shape, std::size_t salt)
    : device_(device), shape_(shape), salt_(salt), memory_(device.allocate(size())) {}

std::uint64_t Guarded::start_of(std::uint64_t row) const {
    return guard_bytes + shape_.skew_bytes + row * (shape_.row_bytes + shape_.gap_bytes);
}

std::uint64_t Guarded::size() const {
    return start_of(shape_.rows) + guard_bytes;
}

std::vector<std::byte> Guarded::pattern() const {
    std::vector<std::byte> bytes(size(), std::byte{0xff});
    for (std::size_t i = 0; i < bytes.size(); i += 2)
        bytes[i] = static_cast<std::byte>(0xc1 + salt_ % 62);
    return bytes;
}

View Guarded::bind(View view) const {
    view.buffer = memory_.buffer.get();
    view.offset = start_of(0);
    return view;
}

void Guarded::reset(std::span<const std::byte> rows) {
    std::vector<std::byte> bytes = pattern();
    for (std::uint64_t row = 0; row * shape_.row_bytes < rows.size(); ++row)
        std::memcpy(&bytes[start_of(row)], &rows[row * shape_.row_bytes], shape_.row_bytes);
    device_.write(memory_.at(), bytes);
}

std::vector<std::byte> Guarded::read(std::string_view name) const {
    std::vector<std::byte> bytes(size());
    device_.read(memory_.at(), bytes);
    const std::vector<std::byte> untouched = pattern();
    const auto check = [&](std::uint64_t begin, std::uint64_t end, std::string_view where) {
        if (std::memcmp(&bytes[begin], &untouched[begin], end - begin) != 0)
            throw failure(std::format("bytes {} {} were overwritten", where, name));
    };
    check(0, start_of(0), "before");
    check(start_of(shape_.rows) - shape_.gap_bytes, size(), "after");
    std::vector<std::byte> rows;
    rows.reserve(shape_.rows * shape_.row_bytes);
    for (std::uint64_t row = 0; row < shape_.rows; ++row) {
        const std::uint64_t end = start_of(row) + shape_.row_bytes;
        rows.insert(rows.end(), &bytes[start_of(row)], &bytes[end]);
        check(end, start_of(row + 1), "between the rows of");
    }
    return rows;
}

} // namespace tintype::check
