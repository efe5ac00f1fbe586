#pragma once

#include "backends/api/device.h"

namespace tintype::check {

/// Rows of bytes in a buffer of their own, with guards before, between and after them. Rows and guards start out as
/// one pattern that is a NaN in every float dtype, so a stray read spoils the result and a stray write shows.
class Guarded {
public:
    struct Shape {
        std::uint64_t row_bytes;
        std::uint64_t rows = 1;
        std::uint64_t gap_bytes = 0;
        std::uint64_t skew_bytes = 0; ///< How far past an aligned address the first row starts.
    };

    /// Buffers with different salts have different patterns, so that copying one's guard over another's shows too.
    Guarded(Device& device, Shape shape, std::size_t salt);

    /// The view, pointed at the first row.
    View bind(View view) const;
    /// Restores the pattern everywhere, then writes the rows if there are any.
    void reset(std::span<const std::byte> rows = {});
    /// The rows without their gaps. Throws if a guard has changed, and calls the buffer by this name.
    std::vector<std::byte> read(std::string_view name) const;

private:
    std::uint64_t start_of(std::uint64_t row) const;
    std::uint64_t size() const;
    std::vector<std::byte> pattern() const;

    Device& device_;
    Shape shape_;
    std::size_t salt_;
    Memory memory_;
};

} // namespace tintype::check
