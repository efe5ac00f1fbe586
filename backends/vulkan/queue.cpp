#include "backends/vulkan/queue.h"

#include "backends/vulkan/gpu.h"

#include <chrono>

namespace tintype::vulkan {
namespace {

bool is_signalled(const Gpu& gpu, VkFence fence) {
    return gpu.vk.GetFenceStatus(gpu.device(), fence) == VK_SUCCESS;
}

/// Polls for a moment before it sleeps: waking takes longer than a small copy does.
void wait_promptly(const Gpu& gpu, VkFence fence) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    while (!gpu.adapter.is_software() && std::chrono::steady_clock::now() < end)
        if (is_signalled(gpu, fence))
            return;
    check(gpu.vk.WaitForFences(gpu.device(), 1, &fence, VK_TRUE, UINT64_MAX));
}

} // namespace

CommandQueue::CommandQueue(const Gpu& gpu, QueuePlace place, VkPipelineStageFlags stages)
    : gpu_(gpu), stages_(stages),
      pool_(gpu.create(gpu.vk.CreateCommandPool, gpu.vk.DestroyCommandPool,
                       {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = place.family})) {
    gpu.vk.GetDeviceQueue(gpu.device(), place.family, place.index, &handle_);
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    if (gpu.adapter.has_timelines)
        timeline_ = gpu.create(gpu.vk.CreateSemaphore, gpu.vk.DestroySemaphore,
                               {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
}

Owned<VkCommandBuffer> CommandQueue::record(const std::function<void(VkCommandBuffer)>& body) const {
    const Instance& vk = gpu_.vk;
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.get(),
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands = nullptr;
    check(vk.AllocateCommandBuffers(gpu_.device(), &info, &commands));
    Owned<VkCommandBuffer> owner(
        commands, [this](VkCommandBuffer owned) { gpu_.vk.FreeCommandBuffers(gpu_.device(), pool_.get(), 1, &owned); });

    const bool computes = (stages_ & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) != 0;
    const VkAccessFlags writes =
        VK_ACCESS_TRANSFER_WRITE_BIT | (computes ? VK_ACCESS_SHADER_WRITE_BIT : VK_ACCESS_NONE);
    const VkAccessFlags reads = VK_ACCESS_TRANSFER_READ_BIT | (computes ? VK_ACCESS_SHADER_READ_BIT : VK_ACCESS_NONE);
    const auto barrier = [&](VkPipelineStageFlags stages, VkAccessFlags access) {
        const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, access};
        vk.CmdPipelineBarrier(commands, stages_, stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
    };
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    check(vk.BeginCommandBuffer(commands, &begin));
    barrier(stages_, reads | writes);
    body(commands);
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    check(vk.EndCommandBuffer(commands));
    return owner;
}

void CommandQueue::send(VkCommandBuffer commands, VkFence fence) {
    const std::uint32_t waits = awaited_ != nullptr ? 1 : 0;
    const std::uint32_t signals = timeline_ && fence != nullptr ? 1 : 0;
    const std::uint64_t next_point = last_point() + 1;
    const VkPipelineStageFlags held_back = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSemaphore timeline = timeline_.get();
    const VkTimelineSemaphoreSubmitInfo points{
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, waits, &awaited_point_, signals, &next_point};
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = waits + signals > 0 ? &points : nullptr,
                            .waitSemaphoreCount = waits,
                            .pWaitSemaphores = &awaited_,
                            .pWaitDstStageMask = &held_back,
                            .commandBufferCount = commands != nullptr ? 1U : 0U,
                            .pCommandBuffers = &commands,
                            .signalSemaphoreCount = signals,
                            .pSignalSemaphores = &timeline};
    check(gpu_.vk.QueueSubmit(handle_, 1, &info, fence));
    awaited_ = nullptr;
    is_marked_ = fence != nullptr;
}

void CommandQueue::submit(VkCommandBuffer commands) {
    send(commands, nullptr);
}

void CommandQueue::submit_once(Owned<VkCommandBuffer> commands) {
    forget_reached_points();
    if (spare_fences_.empty())
        spare_fences_.push_back(
            gpu_.create(gpu_.vk.CreateFence, gpu_.vk.DestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}));
    VkFence fence = spare_fences_.back().get();
    check(gpu_.vk.ResetFences(gpu_.device(), 1, &fence));
    send(commands.get(), fence);
    pending_.push_back({std::move(spare_fences_.back()), std::move(commands)});
    spare_fences_.pop_back();
}

std::uint64_t CommandQueue::mark() {
    if (!is_marked_)
        submit_once({});
    return last_point();
}

// Waiting for a point covers all before it. As points are marked before they are awaited, no two waits can deadlock.
void CommandQueue::await(const CommandQueue& other, std::uint64_t point) {
    if (&other == this || !timeline_ || point <= awaited_point_)
        return;
    awaited_ = other.timeline_.get();
    awaited_point_ = point;
    is_marked_ = false;
}

void CommandQueue::wait_on_host(std::uint64_t point) {
    if (point > reached_)
        wait_promptly(gpu_, pending_.at(point - reached_ - 1).fence.get());
    forget_reached_points();
}

void CommandQueue::forget_reached_points() {
    for (; !pending_.empty() && is_signalled(gpu_, pending_.front().fence.get()); pending_.pop_front(), ++reached_)
        spare_fences_.push_back(std::move(pending_.front().fence));
}

} // namespace tintype::vulkan
