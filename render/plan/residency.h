#pragma once

#include "render/plan/executable.h"

#include <map>

namespace tintype {

/// The parts of making a picture. A stage's weights stay on the device, or leave it, together.
enum class Stage : std::uint8_t {
    text_encoder,
    conditioning, ///< What the denoiser computes once per prompt or schedule.
    denoiser,
    decoder,
};

struct MemoryPolicy {
    std::uint64_t limit = 0;      ///< Bytes; 0 for whatever the device has free.
    bool stream_denoiser = false; ///< Even if it would fit, to check or time streaming.
};

/// Decides which weights are on a device, and turns graphs into executables that fit there.
///
/// Weights stay for the next picture while there is room. When there is not, other stages are evicted whole; if the
/// stage still does not fit, it keeps what does and streams the rest.
class Residency {
public:
    explicit Residency(Device& device, const MemoryPolicy& policy = {}) : device_(device), policy_(policy) {}

    Device& device() const { return device_; }

    Executable load(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop = {});

    /// Runs a graph once, and gives its first output.
    Array evaluate(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop = {});

    /// What a stage could use with the device to itself.
    std::uint64_t room() const;
    /// Whether the graph would run in that, if need be with its weights streamed.
    bool has_room(const Graph& graph);
    /// Throws out_of_memory if there is less.
    void require_room(std::uint64_t bytes) const;

    std::uint64_t resident_bytes(Stage stage) const;
    void evict(Stage stage) { stages_.erase(stage); }
    void evict_all() { stages_.clear(); }

private:
    struct StageWeights {
        std::map<WeightPtr, ResidentWeight> weights;
        std::uint64_t bytes = 0;
    };

    std::uint64_t available_bytes() const;
    std::uint64_t prepared_bytes(const Weight& weight) const;
    std::vector<WeightPtr> missing(Stage stage, const Plan& plan);
    std::uint64_t needed_bytes(Stage stage, const Plan& plan);
    bool evict_smallest_but(Stage stage);
    Plan fit(Stage stage, const Graph& graph);
    Plan stream(Stage stage, const Graph& graph);
    void upload(Stage stage, std::span<const WeightPtr> weights, const std::stop_token& stop);

    Device& device_;
    MemoryPolicy policy_;
    std::map<Stage, StageWeights> stages_;
};

} // namespace tintype
