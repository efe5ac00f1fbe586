#pragma once

#include "backends/platform/error.h"
#include "render/pipeline/settings.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// What the app and `tintype-worker serve` say to each other. The worker takes requests one at a time, in order, and
// ends each with exactly one final reply. Both ends come from one build, so nothing here is a stored format.
namespace tintype::message {

struct DeviceChoice {
    std::string backend = "auto";
    std::string device;             ///< An id from Devices; empty for the best.
    std::uint64_t memory_limit = 0; ///< Bytes; 0 for what the device has free.

    bool operator==(const DeviceChoice&) const = default;
};

/// Answered by any number of Progress and Preview, and finally Picture or Failed.
struct Generate {
    Settings settings;
    DeviceChoice choice;
    bool previews = false;
};

/// Stops the request sent before it, which then ends as Failed with the kind `cancelled` unless it has ended already.
/// It has no reply of its own.
struct Cancel {};

/// Answered by Devices or Failed.
struct ListDevices {
    DeviceChoice choice;
};

/// Answered by Benchmark or Failed.
struct Bench {
    std::string name;
    DeviceChoice choice;
};

using Request = std::variant<Generate, Cancel, ListDevices, Bench>;

struct Progress {
    using Stage = Phase;
    Stage stage = Stage::loading;
    int step = 0; ///< Steps done.
    int steps = 0;
    double steps_per_second = 0;
    std::string backend;
    std::string device_name;
    std::uint64_t used_bytes = 0;
    std::uint64_t total_bytes = 0;
};

/// The picture as it stands, possibly far smaller than it will be.
struct Preview {
    Pixels pixels;
};

struct Picture {
    Pixels pixels;
    std::string backend;
    std::string device_name;
    double seconds = 0;
    std::uint64_t peak_bytes = 0;
};

struct DeviceEntry {
    std::string id; ///< "cuda:0", "cpu:0"; the backend's bare name where it could list no device.
    std::string backend;
    std::string name;
    std::string kind; ///< discrete, integrated, software or cpu
    bool usable = false;
    std::string reason;
    std::uint64_t memory_bytes = 0;
};

struct Devices {
    std::string chosen; ///< Empty if none is usable.
    std::vector<DeviceEntry> devices;
};

struct Benchmark {
    std::string name;
    std::string backend;
    std::string device_name;
    double milliseconds = 0;
    std::uint64_t peak_bytes = 0;
};

struct Failed {
    Error::Kind kind = Error::Kind::failure;
    std::string message;
    std::string fix;
};

using Reply = std::variant<Progress, Preview, Picture, Devices, Benchmark, Failed>;

std::vector<std::byte> frame(const Request& request);
std::vector<std::byte> frame(const Reply& reply);

/// Cuts a stream of bytes, however it arrives, back into messages.
class FrameReader {
public:
    void feed(std::span<const std::byte> bytes);

    /// The next whole message, if it has arrived. Throws if the stream is damaged.
    std::optional<Request> next_request();
    std::optional<Reply> next_reply();

private:
    std::vector<std::byte> pending_;
};

} // namespace tintype::message
