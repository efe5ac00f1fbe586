#include "backends/gpu/context.h"

#include "backends/gpu/lowering.h"

#include <chrono>
#include <map>
#include <utility>

namespace tintype::gpu {
namespace {

struct OwnedBuffer final : GpuBuffer {
    std::shared_ptr<const void> memory;
};

struct GpuRecording final : Recording {
    GpuRecording(std::vector<Launch> all, bool again) : launches(std::move(all)), replayed(again) {}

    std::vector<Launch> launches;
    bool replayed;
    Owned<ReadyGraph> graph{nullptr, nullptr};
};

struct GpuMarker final : Marker {
    explicit GpuMarker(Owned<DriverEvent> owned) : handle(std::move(owned)) {}
    static DriverEvent of(Marker& marker) { return static_cast<GpuMarker&>(marker).handle.get(); }

    Owned<DriverEvent> handle;
};

class GpuContext final : public Context {
public:
    GpuContext(std::unique_ptr<Driver> driver, Pacing pacing)
        : pacing_(pacing), driver_(std::move(driver)), runtime_(driver_->runtime()),
          available_when_empty_(driver_->available_bytes()), streams_{create_stream(), create_stream()},
          kernels_(*driver_, stream(Queue::compute), DType::f16) {}

    DeviceLimits limits() const override {
        return {.max_buffer_bytes = std::uint64_t{1} << 40,
                .overhead_bytes = std::uint64_t{32} << 20,
                .program_flops = kernels_.card.program_flops * share_of(pacing_)};
    }

    MemoryUse memory_use() override {
        const std::uint64_t available = driver_->available_bytes();
        return {available_when_empty_ - std::min(available, available_when_empty_), available};
    }

    std::unique_ptr<Buffer> allocate(MemoryKind kind, std::uint64_t bytes) override {
        auto buffer = std::make_unique<OwnedBuffer>();
        if (kind == MemoryKind::device) {
            const std::shared_ptr<const Address> address = driver_->allocate(bytes);
            buffer->address = *address;
            buffer->memory = address;
        } else {
            void* host = nullptr;
            check(runtime_.allocate_pinned(&host, bytes, 0));
            buffer->host = static_cast<std::byte*>(host);
            buffer->memory = std::shared_ptr<void>(host, runtime_.free_pinned);
        }
        return buffer;
    }

    void copy(Queue queue, Region to, Region from, std::uint64_t bytes) override {
        const Address target = static_cast<GpuBuffer*>(to.buffer)->address + to.offset;
        const Address source = static_cast<GpuBuffer*>(from.buffer)->address + from.offset;
        if (from.buffer->host != nullptr)
            check(runtime_.copy_to_device(target, from.buffer->host + from.offset, bytes, stream(queue)));
        else if (to.buffer->host != nullptr)
            check(runtime_.copy_to_host(to.buffer->host + to.offset, source, bytes, stream(queue)));
        else
            check(runtime_.copy_on_device(target, source, bytes, stream(queue)));
    }

    std::unique_ptr<Marker> create_marker() override {
        return std::make_unique<GpuMarker>(
            create(runtime_.create_event, runtime_.destroy_event, Runtime::event_blocking_untimed));
    }

    void record(Queue queue, Marker& marker) override {
        check(runtime_.record_event(GpuMarker::of(marker), stream(queue)));
    }

    void queue_wait(Queue queue, Marker& marker) override {
        check(runtime_.stream_wait(stream(queue), GpuMarker::of(marker), 0));
    }

    // Waking from sleep costs more than a small copy takes, and polling through a long step would burn a core.
    void host_wait(Marker& marker) override {
        const auto sleep_at = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
        while (std::chrono::steady_clock::now() < sleep_at)
            if (runtime_.query_event(GpuMarker::of(marker)) == 0)
                return;
        check(runtime_.finish_event(GpuMarker::of(marker)));
    }

    std::uint64_t weight_bytes(WeightKind kind, std::int64_t rows, std::int64_t cols) override {
        return static_cast<std::uint64_t>(rows * cols * taps_of(kind)) * 2;
    }

    std::uint64_t scratch_bytes(const Op& op) override { return lowered(op).scratch_bytes; }

    std::unique_ptr<Recording> compile(std::span<const Op> ops) override {
        std::vector<Launch> launches;
        for (const Op& op : ops)
            std::ranges::copy(lowered(op).launches, std::back_inserter(launches));
        return std::make_unique<GpuRecording>(std::move(launches), !is_upload(ops));
    }

    // A graph takes milliseconds to make, so that is done while the card works on the first run.
    void run(Recording& recording) override {
        auto& [launches, replayed, graph] = static_cast<GpuRecording&>(recording);
        if (graph)
            return check(runtime_.launch_graph(graph.get(), stream(Queue::compute)));
        launch(launches);
        if (!replayed || runtime_.begin_capture == nullptr)
            return;
        graph = create(runtime_.instantiate, runtime_.destroy_graph, capture(launches).get(), 0);
        check(runtime_.upload_graph(graph.get(), stream(Queue::compute)));
    }

private:
    void check(Status status) const { driver_->check(status); }
    Stream stream(Queue queue) const { return streams_.at(static_cast<std::size_t>(queue)).get(); }

    const KernelSet& kernels_for(const Op& op) {
        const View& typed = std::holds_alternative<GroupStatistics>(op.params) ? op.in[GroupStatistics::x] : op.out;
        if (typed.dtype != DType::bf16)
            return kernels_;
        return wide_kernels_ ? *wide_kernels_ : wide_kernels_.emplace(*driver_, stream(Queue::compute), DType::bf16);
    }

    Lowered lowered(const Op& op) {
        const KernelSet& kernels = kernels_for(op);
        const auto times = [&]() -> const ProductTimes& {
            const ProductTimes::Stopwatch stopwatch = std::bind_front(&GpuContext::seconds_of, this);
            return times_.try_emplace(&kernels, *driver_, stream(Queue::compute), kernels, stopwatch).first->second;
        };
        return lower(kernels, times, op);
    }

    double seconds_of(std::span<const Launch> launches) {
        GpuRecording recording({launches.begin(), launches.end()}, true);
        std::array<std::chrono::duration<double>, 3> tries{};
        for (auto& time : tries) {
            const auto start = std::chrono::steady_clock::now();
            run(recording);
            check(runtime_.finish_stream(stream(Queue::compute)));
            time = std::chrono::steady_clock::now() - start;
        }
        return std::ranges::min(tries).count();
    }

    template <class Handle, class... Parameters>
    Owned<Handle> create(Status (*make)(Handle*, Parameters...), Status (*release)(Handle),
                         std::type_identity_t<Parameters>... parameters) const {
        Handle handle = nullptr;
        check(make(&handle, parameters...));
        return {handle, release};
    }

    Owned<Stream> create_stream() const {
        return create(runtime_.create_stream, runtime_.destroy_stream, Runtime::stream_non_blocking);
    }

    void launch(std::span<const Launch> launches) const {
        for (const auto& [function, grid, threads, shared_bytes, arguments] : launches) {
            const void* const argument = arguments.data();
            check(runtime_.launch(function, grid[0], grid[1], grid[2], threads, 1, 1, shared_bytes,
                                  stream(Queue::compute), &argument, nullptr));
        }
    }

    Owned<CapturedGraph> capture(std::span<const Launch> launches) const {
        Stream recorder = stream(Queue::compute);
        CapturedGraph graph = nullptr;
        check(runtime_.begin_capture(recorder, Runtime::capture_thread_local));
        try {
            launch(launches);
        } catch (...) {
            if (runtime_.end_capture(recorder, &graph) == 0)
                runtime_.destroy_captured(graph);
            throw;
        }
        check(runtime_.end_capture(recorder, &graph));
        return {graph, runtime_.destroy_captured};
    }

    Pacing pacing_;
    std::unique_ptr<Driver> driver_;
    const Runtime& runtime_;
    std::uint64_t available_when_empty_;
    std::array<Owned<Stream>, 2> streams_;
    KernelSet kernels_;
    std::optional<KernelSet> wide_kernels_; ///< Loaded when first needed, which for most models is never.
    std::map<const KernelSet*, ProductTimes> times_;
};

} // namespace

std::unique_ptr<Context> make_context(std::unique_ptr<Driver> driver, Pacing pacing) {
    return std::make_unique<GpuContext>(std::move(driver), pacing);
}

} // namespace tintype::gpu
