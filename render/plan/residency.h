#pragma once

#include "render/plan/budget.h"
#include "render/plan/weight_store.h"

namespace tintype {

/// The parts of making a picture.
enum class Stage : std::uint8_t {
    text_encoder,
    conditioning, ///< What the denoiser computes once per prompt or schedule.
    denoiser,
    decoder,
};

/// From the stage whose weights are needed least often to that whose weights are needed most.
constexpr std::array by_worth{Stage::text_encoder, Stage::conditioning, Stage::decoder, Stage::denoiser};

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
/// The denoiser runs at every step, so it keeps as many weights as the device holds, and streams the rest. The other
/// stages run once: they keep what will not be in the way, and evict only for their working memory. docs/memory.md has
/// the rules.
///
/// Weights are known by address, and a stage holds on to its own until it is evicted. A model that is opened again, as
/// for other adapters, has new ones: evict the stages that it changes, and they are uploaded afresh.
class Residency {
public:
    explicit Residency(Device& device, const MemoryPolicy& policy = {})
        : device_(device), policy_(policy), budget_(device, policy.limit), courier_(std::make_shared<Courier>(device)),
          pantry_(device) {}

    Device& device() const { return device_; }

    /// The type in which a stage's graphs must be built, and in which its weights are prepared.
    DType activations(Stage stage) const;
    /// Moves a stage to the tier's wide type, if it has one, or back. A change evicts the stage.
    void set_wide(Stage stage, bool wide);

    /// Announces a graph that will be loaded, so that lesser stages upload nothing that it would evict.
    void expect(Stage stage, const Graph& graph);
    void expect_nothing() { claims_.clear(); }

    Executable load(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop = {});

    /// Evicts what it must for arrays of this size, which are allocated before their graph is loaded.
    void make_way(std::uint64_t bytes);

    /// Runs a graph once, and gives its first output.
    Array evaluate(Stage stage, const Graph& graph, std::vector<Array> inputs, const std::stop_token& stop = {});

    /// What load() would decide if the device held nothing else of ours. It allocates nothing.
    Footprint foresee(Stage stage, const Graph& graph);

    /// Repeats work that runs out of memory, each time on an emptied device and with more caution, until leaner plans
    /// have had their turn.
    void insist(const std::function<void()>& work);
    const Caution& caution() const { return budget_.caution(); }
    /// Between pictures: trusts again in memory that other programs have let go of.
    void reconsider() { budget_.reconsider(); }
    /// Between steps: whether other programs have taken so much that the denoiser should be loaded again.
    bool crowded() const { return budget_.crowded(); }

    /// What a stage could use if all weights left that no executable holds, as far as caution allows.
    std::uint64_t room() const { return budget_.trusted_bytes(evictable_bytes()); }
    /// Whether the graph would run in that, if need be with its weights streamed.
    bool has_room(const Graph& graph, std::uint64_t beside = 0);
    /// Whether it would with all its weights staying on the device, and so many bytes beside it.
    bool has_room_with_weights(const Graph& graph, std::uint64_t beside = 0);
    /// Throws out_of_memory if even the driver reports less.
    void require_room(std::uint64_t bytes) const;

    std::uint64_t resident_bytes(Stage stage) const;
    std::uint64_t pinned_bytes() const { return pantry_.bytes(); }
    /// Forgets a stage's weights, on the host too.
    void evict(Stage stage);
    /// Empties the device.
    void evict_all() { stores_.clear(); }
    /// Forgets all weights, expectations, wide types and caution.
    void reset();

private:
    /// What a stage wants if it can have it.
    struct Claim {
        std::uint64_t weight_bytes = 0;
        std::uint64_t working_bytes = 0;
    };

    std::uint64_t evictable_bytes() const;
    Plan resident_plan(const Graph& graph) const;
    std::uint64_t weight_bytes_of(const Plan& plan) const;
    void claim(Stage stage, const Plan& resident);
    bool would_fit(const Graph& graph, const Streaming& streaming, std::uint64_t beside);
    Allowance allowance_in(std::uint64_t room) const;
    Choice decide(Stage stage, const Graph& graph, const Plan& resident, const Ranking& ranking, std::uint64_t room,
                  const std::map<Stage, WeightStore>& stores) const;
    std::vector<RankedWeight> missing(Stage stage, const Choice& choice);
    bool evict_one_for(Stage stage, const WeightSet& kept);
    bool make_room(Stage stage, const Choice& choice, std::uint64_t room);

    Device& device_;
    MemoryPolicy policy_;
    Budget budget_;
    std::shared_ptr<Courier> courier_;
    Pantry pantry_; ///< Of the denoiser alone.
    std::set<Stage> wide_;
    std::map<Stage, Claim> claims_;
    std::map<Stage, Ranking> rankings_; ///< Of each stage's latest graph.
    std::map<Stage, WeightStore> stores_;
};

} // namespace tintype
