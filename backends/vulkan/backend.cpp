#include "backends/vulkan/lowering.h"
#include "backends/vulkan/recording.h"
#include "backends/vulkan/weights.h"

namespace tintype::vulkan {
namespace {

struct QueuePoint final : Marker {
    Queue queue = Queue::compute;
    std::uint64_t point = 0; ///< Reached from the start.
};

class VulkanContext final : public Context {
public:
    VulkanContext(std::size_t device, std::size_t tier, Pacing pacing)
        : gpu_(device, tier), pipelines_(gpu_), tuning_(gpu_, pipelines_, pacing) {}
    ~VulkanContext() override { gpu_.vk.DeviceWaitIdle(gpu_.device()); }

    DeviceLimits limits() const override {
        // Some drivers refuse an allocation that is within their stated limit but near the size of the heap.
        const std::uint64_t largest = std::min(gpu_.adapter.max_buffer_bytes, gpu_.adapter.device_memory_bytes() / 2);
        return {largest / buffer_alignment * buffer_alignment, std::uint64_t{48} << 20, tuning_.submission_flops()};
    }

    MemoryUse memory_use() override { return gpu_.memory_use(); }
    std::unique_ptr<Buffer> allocate(MemoryKind kind, std::uint64_t bytes) override {
        return gpu_.allocate(kind, bytes);
    }

    void copy(Queue which, Region to, Region from, std::uint64_t bytes) override {
        const VkBufferCopy region{from.offset, to.offset, bytes};
        CommandQueue& queue = gpu_.queue(which);
        queue.submit_once(queue.record([&](VkCommandBuffer commands) {
            gpu_.vk.CmdCopyBuffer(commands, handle_of(from), handle_of(to), 1, &region);
        }));
    }

    std::unique_ptr<Marker> create_marker() override { return std::make_unique<QueuePoint>(); }
    void record(Queue queue, Marker& marker) override {
        auto& event = static_cast<QueuePoint&>(marker);
        event.point = gpu_.queue(queue).mark();
        event.queue = queue;
    }
    void queue_wait(Queue queue, Marker& marker) override {
        const auto& event = static_cast<QueuePoint&>(marker);
        gpu_.queue(queue).await(gpu_.queue(event.queue), event.point);
    }
    void host_wait(Marker& marker) override {
        const auto& event = static_cast<QueuePoint&>(marker);
        gpu_.queue(event.queue).wait_on_host(event.point);
    }

    std::uint64_t weight_bytes(WeightKind kind, std::int64_t rows, std::int64_t cols) override {
        const View stored = stored_weight({DType::f16, rows, cols}, kind);
        return std::uint64_t{divide_up(stored.rows * stored.cols, column_multiple)} * 16;
    }

    std::uint64_t scratch_bytes(const Op& op) override { return lower(gpu_, tuning_, op).scratch_bytes; }

    std::unique_ptr<Recording> compile(std::span<const Op> ops) override {
        return std::make_unique<VulkanRecording>(gpu_, pipelines_, lower(gpu_, tuning_, ops),
                                                 tuning_.submission_flops());
    }

    void run(Recording& recording) override { static_cast<VulkanRecording&>(recording).submit(); }

private:
    static VkBuffer handle_of(Region region) { return static_cast<VulkanBuffer*>(region.buffer)->handle.get(); }

    Gpu gpu_;
    Pipelines pipelines_;
    Tuning tuning_;
};

} // namespace
} // namespace tintype::vulkan

namespace tintype::plugin {

std::vector<DeviceInfo> list_devices() {
    // Never destroyed: the loader unloads its drivers with the last instance, and loading them again is slow.
    static const vulkan::Instance& instance = *new vulkan::Instance;
    std::vector<DeviceInfo> devices;
    for (const vulkan::Adapter& adapter : vulkan::list_adapters(instance))
        devices.push_back(adapter.describe());
    return devices;
}

std::unique_ptr<Context> open_device(std::size_t device, std::size_t tier, Pacing pacing) {
    return std::make_unique<vulkan::VulkanContext>(device, tier, pacing);
}

} // namespace tintype::plugin

TINTYPE_EXPORT_BACKEND
