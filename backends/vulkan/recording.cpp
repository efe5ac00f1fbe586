#include "backends/vulkan/recording.h"

namespace tintype::vulkan {
namespace {

bool overlap(const VkDescriptorBufferInfo& a, const VkDescriptorBufferInfo& b) {
    return a.buffer != nullptr && a.buffer == b.buffer && a.offset < b.offset + b.range &&
           b.offset < a.offset + a.range;
}

bool conflict(const Dispatch& a, const Dispatch& b) {
    for (std::size_t i = 0; i < Dispatch::max_bindings; ++i)
        for (std::size_t j = 0; j < Dispatch::max_bindings; ++j)
            if (std::max(i, j) >= Dispatch::result && overlap(a.bindings.at(i), b.bindings.at(j)))
                return true;
    return false;
}

} // namespace

std::vector<std::span<const Dispatch>> submissions_of(std::span<const Dispatch> dispatches, double most_flops) {
    std::vector<std::span<const Dispatch>> submissions;
    while (!dispatches.empty()) {
        std::size_t count = 1;
        for (double flops = dispatches[0].flops;
             count < dispatches.size() && flops + dispatches[count].flops <= most_flops; ++count)
            flops += dispatches[count].flops;
        submissions.push_back(dispatches.first(count));
        dispatches = dispatches.subspan(count);
    }
    return submissions;
}

VulkanRecording::VulkanRecording(const Gpu& gpu, Pipelines& pipelines, std::span<const Dispatch> dispatches,
                                 double submission_flops)
    : gpu_(gpu) {
    std::vector<Kernel> kernels(dispatches.size());
    std::ranges::transform(dispatches, kernels.begin(), &Dispatch::kernel);
    pipelines.prepare(kernels);

    const auto sets = static_cast<std::uint32_t>(dispatches.size() + 1);
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sets * std::uint32_t{Dispatch::max_bindings}};
    descriptors_ = gpu.create(gpu.vk.CreateDescriptorPool, gpu.vk.DestroyDescriptorPool,
                              {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, sets, 1, &size});
    for (const std::span submission : submissions_of(dispatches, submission_flops))
        submissions_.push_back(gpu.queue(Queue::compute).record([&](VkCommandBuffer commands) {
            record(commands, pipelines, submission);
        }));
}

VkDescriptorSet VulkanRecording::describe(const Pipelines& pipelines, const Dispatch& dispatch) const {
    VkDescriptorSetLayout layout = pipelines.set_layout();
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, descriptors_.get(),
                                           1, &layout};
    VkDescriptorSet set = nullptr;
    check(gpu_.vk.AllocateDescriptorSets(gpu_.device(), &info, &set));

    // A binding that the shader will not touch must still be valid. It repeats one that is used in the same way.
    std::array bindings = dispatch.bindings;
    const auto is_bound = [](const VkDescriptorBufferInfo& binding) { return binding.buffer != nullptr; };
    const VkDescriptorBufferInfo read = *std::ranges::find_if(bindings, is_bound);
    const VkDescriptorBufferInfo written = *std::find_if(bindings.rbegin(), bindings.rend(), is_bound);
    for (std::size_t i = 0; i < bindings.size(); ++i)
        if (!is_bound(bindings.at(i)))
            bindings.at(i) = i < Dispatch::result ? read : written;
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .descriptorCount = Dispatch::max_bindings,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = bindings.data()};
    gpu_.vk.UpdateDescriptorSets(gpu_.device(), 1, &write, 0, nullptr);
    return set;
}

void VulkanRecording::record(VkCommandBuffer commands, const Pipelines& pipelines,
                             std::span<const Dispatch> dispatches) const {
    const Instance& vk = gpu_.vk;
    auto unordered = dispatches.begin(); // From here on, no barrier has come between.
    for (auto next = dispatches.begin(); next != dispatches.end(); ++next) {
        if (std::any_of(unordered, next, [&](const Dispatch& earlier) { return conflict(earlier, *next); })) {
            const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
            vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                  0, 1, &barrier, 0, nullptr, 0, nullptr);
            unordered = next;
        }
        VkDescriptorSet set = describe(pipelines, *next);
        if (next == dispatches.begin() || next->kernel != (next - 1)->kernel)
            vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines.at(next->kernel));
        vk.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines.layout(), 0, 1, &set, 0, nullptr);
        vk.CmdPushConstants(commands, pipelines.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof next->arguments,
                            next->arguments.data());
        vk.CmdDispatch(commands, next->workgroups[0], next->workgroups[1], next->workgroups[2]);
    }
}

void VulkanRecording::submit() const {
    for (const Owned<VkCommandBuffer>& commands : submissions_)
        gpu_.queue(Queue::compute).submit(commands.get());
}

} // namespace tintype::vulkan
