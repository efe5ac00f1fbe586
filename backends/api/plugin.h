#pragma once

#include "backends/api/table.h"

#include <memory>
#include <span>
#include <vector>

// A backend's side of the boundary. A plug-in derives from these types, defines the two functions at the end, and
// names TINTYPE_EXPORT_BACKEND once. It reports failure by throwing; table.h has the contracts.

namespace tintype {

struct Handle {
    Handle() = default;
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    virtual ~Handle() = default;
};

struct Buffer : Handle {
    std::byte* host = nullptr;
};

struct Marker : Handle {};

struct Recording : Handle {};

struct Context : Handle {
    virtual DeviceLimits limits() const = 0;
    virtual MemoryUse memory_use() = 0;
    virtual std::unique_ptr<Buffer> allocate(MemoryKind kind, std::uint64_t bytes) = 0;
    virtual void copy(Queue queue, Region to, Region from, std::uint64_t bytes) = 0;

    virtual std::unique_ptr<Marker> create_marker() = 0;
    virtual void record(Queue queue, Marker& marker) = 0;
    virtual void queue_wait(Queue queue, Marker& marker) = 0;
    virtual void host_wait(Marker& marker) = 0;

    virtual std::uint64_t weight_bytes(WeightKind kind, std::int64_t rows, std::int64_t cols) = 0;
    virtual std::uint64_t scratch_bytes(const Op& op) = 0;
    virtual std::unique_ptr<Recording> compile(std::span<const Op> ops) = 0;
    virtual void run(Recording& recording) = 0;
};

/// That there is no driver, or no card for it, is no fault: it makes an empty list of devices.
struct NoDriver : Error {
    NoDriver() : Error(Kind::device_lost, "The graphics card or its driver is gone.") {}
};

namespace plugin {

const BackendTable* table();

std::vector<DeviceInfo> list_devices();
std::unique_ptr<Context> open_device(std::size_t device, std::size_t tier, Pacing pacing);

} // namespace plugin
} // namespace tintype

#ifdef _WIN32
#define TINTYPE_EXPORTED [[gnu::dllexport]]
#else
#define TINTYPE_EXPORTED [[gnu::visibility("default")]]
#endif

#define TINTYPE_EXPORT_BACKEND                                                                                         \
    extern "C" TINTYPE_EXPORTED const tintype::BackendTable* tintype_backend() {                                       \
        return tintype::plugin::table();                                                                               \
    }
