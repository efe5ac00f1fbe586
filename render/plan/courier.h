#pragma once

#include "render/plan/copiers.h"
#include "render/plan/plan.h"

#include <stop_token>

namespace tintype {

/// Throws `cancelled` once a stop is requested.
void check_stop(const std::stop_token& stop);

/// Carries stored bytes to a device through two pinned buffers: threads fill one while the other crosses the bus.
/// Pinning memory is slower than copying it, so the buffers are small, and are kept.
class Courier {
public:
    /// Whether the same bytes will be sent again. If not, a file's pages are let go once they are copied.
    enum class Reuse : std::uint8_t { once, again };

    explicit Courier(Device& device) : device_(device) {}

    /// Makes ready to fill a buffer of that size.
    void reserve(std::uint64_t bytes);
    /// Queues copies on the transfer queue. The transfers are in the order of their offsets, and what lies between them
    /// is overwritten.
    void send(std::span<const Transfer> transfers, const Memory& to, Reuse reuse, const std::stop_token& stop);
    /// Queues copies of so many meaningless bytes, over and over into a buffer of that size, to time the bus.
    void send_blank(std::uint64_t bytes, const Memory& to, std::uint64_t to_bytes);
    /// Copies into host memory instead, and lets go of the files' pages.
    void pack(std::span<const Transfer> transfers, std::span<std::byte> to);

private:
    struct Tray {
        Memory pinned;
        Event emptied;
    };

    Device& device_;
    std::array<Tray, 2> trays_;
    std::size_t next_ = 0;
    Copiers copiers_;
};

} // namespace tintype
