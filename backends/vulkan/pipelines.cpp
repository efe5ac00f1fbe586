#include "backends/vulkan/pipelines.h"

#include "backends/vulkan/cache_name.h"
#include "backends/vulkan/shaders.h"

#include <future>

namespace tintype::vulkan {
namespace {

constexpr int pipelines_version = 1;
constexpr std::uint32_t first_shared_constant = 12; // shaders/common.glsl, then shaders/matrix.glsl

} // namespace

Pipelines::Pipelines(const Gpu& gpu) : gpu_(gpu), file_("vulkan/" + cache_name(gpu) + ".pipelines", pipelines_version) {
    const Instance& vk = gpu.vk;
    const std::string saved = file_.read();
    saved_bytes_ = saved.size();
    cache_ = gpu.create(vk.CreatePipelineCache, vk.DestroyPipelineCache,
                        {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, saved.size(), saved.data()});

    std::array<VkDescriptorSetLayoutBinding, Dispatch::max_bindings> bindings{};
    for (std::uint32_t i = 0; i < bindings.size(); ++i)
        bindings.at(i) = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    set_layout_ =
        gpu.create(vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout,
                   {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, bindings.size(), bindings.data()});
    VkDescriptorSetLayout set = set_layout();
    const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Dispatch::arguments)};
    layout_ = gpu.create(vk.CreatePipelineLayout, vk.DestroyPipelineLayout,
                         {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &arguments});
}

Owned<VkPipeline> Pipelines::compile(const Kernel& kernel) const {
    const Instance& vk = gpu_.vk;
    const std::span code = shader_code()[static_cast<std::size_t>(kernel.shader)];
    const Owned<VkShaderModule> module =
        gpu_.create(vk.CreateShaderModule, vk.DestroyShaderModule,
                    {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});

    VkPipelineShaderStageCreateInfo stage{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                          nullptr,
                                          0,
                                          VK_SHADER_STAGE_COMPUTE_BIT,
                                          module.get(),
                                          "main"};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo pinned{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
    std::vector<std::uint32_t> constants = kernel.constants;
    constants.resize(first_shared_constant);
    constants.push_back(kernel.wide ? 1U : 0U);
    if (const std::optional<MatrixShape>& matrix = gpu_.adapter.matrix;
        matrix && (kernel.shader == Shader::product_matrix || kernel.shader == Shader::attention_matrix ||
                   kernel.shader == Shader::matrix_layout)) {
        constants.insert(constants.end(), {matrix->subgroup_size, matrix->rows, matrix->cols, matrix->depth,
                                           gpu_.adapter.is_software() ? 1U : 0U, matrix->narrow_cols});
        pinned.requiredSubgroupSize = matrix->subgroup_size;
        stage.pNext = &pinned;
        stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    std::vector<VkSpecializationMapEntry> entries(constants.size());
    for (std::uint32_t id = 0; id < entries.size(); ++id)
        entries[id] = {id, id * 4, 4};
    const VkSpecializationInfo specialisation{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                              4 * constants.size(), constants.data()};
    stage.pSpecializationInfo = &specialisation;

    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stage, layout()};
    VkPipeline pipeline = nullptr;
    check(vk.CreateComputePipelines(gpu_.device(), cache_.get(), 1, &info, nullptr, &pipeline));
    return {pipeline, [this](VkPipeline owned) { gpu_.vk.DestroyPipeline(gpu_.device(), owned, nullptr); }};
}

void Pipelines::prepare(std::span<const Kernel> kernels) {
    std::map<Kernel, std::future<Owned<VkPipeline>>> compiling;
    for (const Kernel& kernel : kernels)
        if (!pipelines_.contains(kernel) && !compiling.contains(kernel))
            compiling.emplace(kernel, std::async(std::launch::async, [this, &kernel] { return compile(kernel); }));
    for (auto& [kernel, pipeline] : compiling)
        pipelines_.emplace(kernel, pipeline.get());
    if (!compiling.empty())
        save();
}

// At once rather than on closing: the worker ends without unwinding.
void Pipelines::save() {
    std::size_t size = 0;
    check(gpu_.vk.GetPipelineCacheData(gpu_.device(), cache_.get(), &size, nullptr));
    if (size == saved_bytes_)
        return;
    std::string bytes(size, '\0');
    check(gpu_.vk.GetPipelineCacheData(gpu_.device(), cache_.get(), &size, bytes.data()));
    file_.write({bytes.data(), size});
    saved_bytes_ = size;
}

} // namespace tintype::vulkan
