#pragma once

#include "backends/api/table.h"

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

// The engine's side of the boundary: owning handles, and failures as exceptions again.

namespace tintype {

class Backend {
public:
    /// Loads the plug-in of that name from the installation.
    explicit Backend(std::string_view name);
    Backend(std::string_view name, const BackendTable& table) : name_(name), table_(&table) {}

    const std::string& name() const { return name_; }
    const BackendTable& table() const { return *table_; }
    std::vector<DeviceInfo> devices() const;

    /// Counts the starts and ends of calls into the plug-in, so that another thread can see one that does not return.
    using Activity = std::atomic<std::uint64_t>;
    std::shared_ptr<const Activity> activity() const { return activity_; }

private:
    friend class Device;
    template <class Function, class... Arguments>
    bool attempt(Function BackendTable::* function, Arguments... arguments) const;
    template <class Function, class... Arguments>
    void call(Function BackendTable::* function, Arguments... arguments) const;
    template <class Object>
    void release(void (*function)(Object*), Object* object) const;
    void check(bool succeeded) const;

    std::string name_;
    const BackendTable* table_;
    std::shared_ptr<Activity> activity_ = std::make_shared<Activity>();
};

/// A buffer, shared by its copies. The last of them waits for the device before it frees the buffer.
struct Memory {
    std::shared_ptr<Buffer> buffer;
    std::span<std::byte> host; ///< Pinned memory only.

    Region at(std::uint64_t offset = 0) const { return {buffer.get(), offset}; }
};

using Event = std::shared_ptr<Marker>;
using Program = std::shared_ptr<Recording>;

/// An open device. It must outlive all that it hands out.
class Device {
public:
    /// A request for device memory, granted or not.
    struct Demand {
        std::uint64_t bytes = 0;
        std::uint64_t total_bytes = 0; ///< With what was allocated already.
        std::uint64_t largest_granted_bytes = 0;
    };

    Device(Backend backend, std::size_t index, std::size_t tier = 0, Pacing pacing = Pacing::normal);
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    const Backend& backend() const { return backend_; }
    const DeviceInfo& info() const { return info_; }
    const Tier& tier() const { return info_.tiers.at(tier_); }
    const DeviceLimits& limits() const { return limits_; }

    MemoryUse memory_use();
    /// Device memory that is allocated through this object now.
    std::uint64_t allocated_bytes() const { return allocated_bytes_; }
    /// The most that memory_use() has found in use; it is asked after every allocation and compilation.
    std::uint64_t peak_bytes() const { return peak_bytes_; }
    const Demand& last_demand() const { return last_demand_; }

    Memory allocate(std::uint64_t bytes, MemoryKind kind = MemoryKind::device);
    void copy(Queue queue, Region to, Region from, std::uint64_t bytes);
    /// These two go through the compute queue, and return when the bytes have arrived.
    void write(Region to, std::span<const std::byte> bytes);
    void read(Region from, std::span<std::byte> bytes);
    /// Writes without waiting for the last bytes, so only the compute queue may count on them.
    void post(Region to, std::span<const std::byte> bytes);
    /// Reads without a copy on the host. The bytes last until the next of these four calls.
    std::span<const std::byte> peek(Region from, std::size_t bytes);

    Event create_event();
    void record(Queue queue, const Event& event);
    void wait(Queue queue, const Event& event);
    void wait(const Event& event);
    /// Waits for everything on both queues.
    void finish();

    std::uint64_t weight_bytes(WeightKind kind, std::int64_t rows, std::int64_t cols);
    std::uint64_t scratch_bytes(const Op& op);
    Program compile(std::span<const Op> ops);
    void run(const Program& program);

private:
    bool drain(Queue queue) noexcept;
    void drain() noexcept;
    void finish_posts();
    /// Has room for so many bytes from `posted_bytes_` on.
    const Memory& staging(std::size_t bytes);

    Backend backend_;
    const BackendTable& table_;
    DeviceInfo info_{};
    std::size_t tier_;
    DeviceLimits limits_{};
    std::uint64_t allocated_bytes_ = 0;
    std::uint64_t peak_bytes_ = 0;
    Demand last_demand_;
    std::shared_ptr<Context> context_;
    Event drained_;
    Memory staging_;
    std::size_t posted_bytes_ = 0; ///< The start of the staging, which the device may still be reading.
};

} // namespace tintype
