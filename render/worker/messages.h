#pragma once

#include "backends/platform/error.h"
#include "render/devices/overview.h"
#include "render/forecast/picture_forecast.h"
#include "render/pipeline/settings.h"

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// What the app and `tintype-worker serve` say to each other. The worker takes requests one at a time, in order, and
// ends each with exactly one final reply. Both ends come from one build, so only a snapshot is a stored format.
namespace tintype::message {

using DeviceChoice = tintype::DeviceChoice;

/// Answered by any number of Progress and Preview, and finally Picture, Paused or Failed.
struct Generate {
    Settings settings;
    DeviceChoice choice;
    bool previews = false;
    /// A snapshot from Paused, to go on from. With one that is empty, damaged or for another picture, it starts afresh.
    std::vector<std::byte> resume{};
    /// A tiny autoencoder for the previews. If it is empty, or cannot serve, they are made as without one.
    std::filesystem::path preview_decoder{};
    /// Some of the pictures that follow, whose prompts may be encoded along with this one's.
    std::vector<Settings> upcoming{};
    GivenPictures pictures{};
};

/// Stops the request sent before it, which then ends as Failed with the kind `cancelled` unless it has ended already.
/// It has no reply of its own.
struct Cancel {};

/// Like Cancel, but a Generate ends as Paused, unless it is cancelled too.
struct Pause {};

/// Answered by Devices or Failed.
struct ListDevices {
    DeviceChoice choice;
    bool test_again = false;       ///< Forget the verdicts that were kept.
    std::filesystem::path model{}; ///< Optional: choose as for a picture with this model.
    bool known_only = false;       ///< Go by the verdicts that were kept, and meet no driver.
};

/// Answered by Benchmark or Failed.
struct Bench {
    std::string name;
    DeviceChoice choice;
    std::string weights{}; ///< The stored type, as in "q4_k"; empty for the published one.
};

/// Answered by PictureForecast or Failed. The worker lets go of its model, and may time the device for a few seconds.
struct Foresee {
    Settings settings;
    DeviceChoice choice;
    /// If set, the published model of that name stands in for the settings' own, with its denoiser and its text
    /// encoders stored in these types.
    std::string published{};
    std::string weights{};
    std::string text_weights{};
};

/// Runs the whole op table in every tier of the device. Answered by Checking, and finally OpReport or Failed.
struct CheckOps {
    DeviceChoice choice;
};

using Request = std::variant<Generate, Cancel, Pause, ListDevices, Bench, CheckOps, Foresee>;

/// Sent at this interval during any request, except while the worker waits in one call to a GPU's driver. So a long
/// silence means a hang, however slow the work.
struct Pulse {
    static constexpr auto interval = std::chrono::milliseconds(500);
};

/// Names the device that a request is about to use, before its driver is touched.
struct Opening {
    DeviceEntry device;
};

/// For the user: something went wrong and was worked around, or is about to take a while.
struct Notice {
    std::string text;
};

struct Checking {
    std::string tier;
    int done = 0; ///< Cases, of all tiers.
    int total = 0;
};

struct OpReport {
    struct Tier {
        std::string name;
        int cases = 0;
        std::vector<std::string> failures; ///< A line for each.
    };
    std::vector<Tier> tiers;
};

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
    std::vector<LoraReport> loras{};
};

struct Paused {
    /// For Generate::resume, in this worker or any later one. Empty if no step was done.
    std::vector<std::byte> snapshot;
    int step = 0; ///< Steps done.
};

using DeviceEntry = tintype::DeviceEntry;
using Devices = DeviceOverview;

struct Benchmark {
    std::string name;
    std::string backend;
    std::string device_name;
    double milliseconds = 0;
    std::uint64_t peak_bytes = 0;
    double forecast_milliseconds = 0;
    std::uint64_t forecast_peak_bytes = 0;
    double compute_milliseconds = 0; ///< If it streams: the time of its ops alone, and of its copies alone.
    double copy_milliseconds = 0;
};

struct Failed {
    /// `device_lost` for any fault of the device named by Opening, also if it would not open.
    Error::Kind kind = Error::Kind::failure;
    std::string message;
    std::string fix;
};

using Reply = std::variant<Pulse, Opening, Notice, Progress, Preview, Checking, Picture, Paused, Devices, Benchmark,
                           OpReport, PictureForecast, Failed>;

/// Whether it ends its request, as Picture and those after it do.
bool is_final(const Reply& reply);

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
