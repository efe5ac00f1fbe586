#pragma once

#include "render/devices/detector.h"
#include "render/pipeline/pipeline.h"
#include "render/worker/heartbeat.h"
#include "render/worker/messages.h"

#include <set>

namespace tintype::worker {

struct Interruption {
    std::stop_token stop;   ///< Asked for by a Pause or a Cancel.
    std::stop_token cancel; ///< By a Cancel alone.
};

/// Answers requests one after another, keeping the device open and the model loaded between them.
class Session {
public:
    using Send = std::function<void(const message::Reply&)>;

    /// `send` gets the replies that come before a request's final one, from either of two threads.
    explicit Session(Send send) : send_(std::move(send)) {}

    /// The final reply; a failure is one too.
    message::Reply answer(const message::Request& request, const Interruption& interruption);

private:
    message::Reply handle(const message::Generate& request, const std::stop_token& stop);
    message::Reply handle(const message::Bench& request, const std::stop_token& stop);
    message::Reply handle(const message::Foresee& request, const std::stop_token& stop);
    message::Reply handle(const message::CheckOps& request, const std::stop_token& stop);
    message::Reply handle(const message::ListDevices& request, const std::stop_token& stop);
    message::Picture draw(const message::Generate& request, SamplerState& state, const std::stop_token& stop);

    /// Advice is given once, so not to a request whose notices nobody reads.
    enum class Advising : bool { no, yes };
    void prepare_device(const DeviceChoice& choice, std::uint64_t model_bytes, const std::stop_token& stop,
                        Advising advising = Advising::yes);
    std::uint64_t bytes_of_model(const std::filesystem::path& model);
    Backend load_backend(const DeviceEntry& entry);
    void close();

    Send send_;
    std::optional<Heartbeat> heartbeat_; ///< During a request.
    Detector detector_;
    std::set<std::string> told_; ///< The first sentence of each piece of advice; later ones hold figures that change.
    std::pair<std::filesystem::path, std::uint64_t> sized_model_;

    struct OpenAs {
        std::string key, tier;
        std::uint64_t memory_limit = 0;
        bool gentle = false;

        bool operator==(const OpenAs&) const = default;
    };
    OpenAs open_as_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<Pipeline> pipeline_;
};

/// Any exception, in words for the user.
message::Failed failure_of(const std::exception& exception);

} // namespace tintype::worker
