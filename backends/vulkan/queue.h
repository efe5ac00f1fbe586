#pragma once

#include "backends/vulkan/card.h"
#include "backends/vulkan/instance.h"

#include <deque>

namespace tintype::vulkan {

class Gpu;

/// One of the engine's two queues. Each submission to it waits for those before it.
///
/// Points in its work are numbered from 1 on. The host waits for one through a fence, and the other queue through a
/// timeline semaphore. On a device without those semaphores both are one Vulkan queue, whose barriers order everything.
class CommandQueue {
public:
    /// `stages` are those of all work that its barriers must order.
    CommandQueue(const Gpu& gpu, QueuePlace place, VkPipelineStageFlags stages);

    /// A command buffer for this queue, whose writes the host can read.
    Owned<VkCommandBuffer> record(const std::function<void(VkCommandBuffer)>& body) const;
    void submit(VkCommandBuffer commands);
    /// Keeps the commands until they have run.
    void submit_once(Owned<VkCommandBuffer> commands);

    /// The point after all that was asked of it so far.
    std::uint64_t mark();
    /// Holds back all later work until the other queue has reached a point that it has marked.
    void await(const CommandQueue& other, std::uint64_t point);
    void wait_on_host(std::uint64_t point);
    void finish() { wait_on_host(mark()); }

private:
    struct Point {
        Owned<VkFence> fence;
        Owned<VkCommandBuffer> commands;
    };

    std::uint64_t last_point() const { return reached_ + pending_.size(); }
    /// With a fence, the submission ends in the next point.
    void send(VkCommandBuffer commands, VkFence fence);
    void forget_reached_points();

    const Gpu& gpu_;
    VkPipelineStageFlags stages_;
    VkQueue handle_ = nullptr;
    Owned<VkCommandPool> pool_;
    Owned<VkSemaphore> timeline_;
    std::uint64_t reached_ = 0;
    std::deque<Point> pending_;                ///< Those after the last that was seen to be reached.
    std::vector<Owned<VkFence>> spare_fences_; ///< Making one is a call into the kernel.
    bool is_marked_ = true;                    ///< Nothing was asked of it since the last point.
    VkSemaphore awaited_ = nullptr;            ///< What the next submission must wait for, if anything.
    std::uint64_t awaited_point_ = 0;
};

} // namespace tintype::vulkan
