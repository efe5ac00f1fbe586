#pragma once

#include "render/plan/caution.h"
#include "render/plan/executable.h"

#include <functional>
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

/// What a graph would take of a device and of the host.
struct Footprint {
    bool runs = false;                ///< If not, the rest describes the leanest plan.
    std::uint64_t peak_bytes = 0;     ///< On the device, with the graph's inputs and the backend's overhead.
    std::uint64_t resident_bytes = 0; ///< Of weights that stay there.
    std::uint64_t streamed_bytes = 0; ///< That cross the bus in every run.
    std::uint64_t pinned_bytes = 0;   ///< Those of them that wait in pinned memory. The rest is read from the files.
    Plan plan;
};

/// Decides which weights are on a device and in which type, and turns graphs into executables that fit there.
///
/// Weights stay for the next picture while there is room. When there is not, other stages are evicted whole; if the
/// stage still does not fit, it keeps what does and streams the rest.
///
/// Weights are known by address, and a stage holds on to its own until it is evicted. A model that is opened again, as
/// for other adapters, has new ones: evict the stages that it changes, and they are uploaded afresh.
class Residency {
public:
    explicit Residency(Device& device, const MemoryPolicy& policy = {})
        : device_(device), policy_(policy), courier_(std::make_shared<Courier>(device)) {}

    Device& device() const { return device_; }

    /// The type in which a stage's graphs must be built, and in which its weights are prepared.
    DType activations(Stage stage) const;
    /// Moves a stage to the tier's wide type, if it has one, or back. A change evicts the stage.
    void set_wide(Stage stage, bool wide);

    Executable load(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop = {});

    /// Runs a graph once, and gives its first output.
    Array evaluate(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop = {});

    /// What load() would decide if the device held nothing else of ours. It allocates nothing.
    Footprint foresee(Stage stage, const Graph& graph);

    /// Repeats work that runs out of memory, each time on an emptied device and with more caution, until leaner plans
    /// have had their turn.
    void insist(const std::function<void()>& work);
    const Caution& caution() const { return caution_; }

    /// What a stage could use with the device to itself, as far as caution allows.
    std::uint64_t room() const;
    /// Whether the graph would run in that, if need be with its weights streamed.
    bool has_room(const Graph& graph);
    /// Whether it would with all its weights staying on the device.
    bool has_room_with_weights(const Graph& graph);
    /// Throws out_of_memory if even the driver reports less.
    void require_room(std::uint64_t bytes) const;

    std::uint64_t resident_bytes(Stage stage) const;
    void evict(Stage stage) { stages_.erase(stage); }
    void evict_all() { stages_.clear(); }
    /// Evicts all, and forgets wide types and caution.
    void reset();

private:
    struct StageWeights {
        std::map<WeightPtr, ResidentWeight> weights;
        std::uint64_t bytes = 0;
    };

    std::uint64_t available_bytes() const;
    std::uint64_t trusted_bytes() const;
    std::uint64_t resident_bytes() const;
    Plan plan_for(const Graph& graph, const WeightSet& streamed) const;
    Plan upload_plan(Stage stage, std::vector<WeightPtr> weights) const;
    bool would_fit(const Graph& graph, const WeightSet& streamed);
    std::vector<WeightPtr> missing(Stage stage, const Plan& plan);
    std::uint64_t needed_bytes(Stage stage, const Plan& plan);
    bool evict_others(Stage stage, std::uint64_t wanted_bytes);
    Plan fit(Stage stage, const Graph& graph);
    Plan stream(Stage stage, const Graph& graph);
    Plan keep_what_fits(Stage stage, const Graph& graph, Plan all_streamed, std::uint64_t available);
    void upload(Stage stage, std::vector<WeightPtr> weights, const std::stop_token& stop);

    Device& device_;
    MemoryPolicy policy_;
    std::shared_ptr<Courier> courier_;
    Caution caution_;
    std::set<Stage> wide_;
    std::map<Stage, StageWeights> stages_;
};

} // namespace tintype
