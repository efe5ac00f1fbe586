#include "backends/vulkan/whole_groups.h"

#include "backends/api/curve.h"

#include <bit>

namespace tintype::vulkan {
namespace {

constexpr std::uint32_t most_loads_per_thread = 16;

// shaders/group_whole.comp
struct WholeGroupArguments {
    Rows x, weight, bias, result, statistics;
    std::uint32_t pixels, pairs;
    float epsilon;
    Curve curve;
};

bool is_same(const View& a, const View& b) {
    return std::tie(a.buffer, a.offset, a.rows, a.cols, a.stride) ==
           std::tie(b.buffer, b.offset, b.rows, b.cols, b.stride);
}

} // namespace

bool is_norm_after_statistics(const Op& first, const Op& second) {
    return std::holds_alternative<GroupStatistics>(first.params) && std::holds_alternative<GroupNorm>(second.params) &&
           is_same(second.in[GroupNorm::x], first.in[GroupStatistics::x]) &&
           is_same(second.in[GroupNorm::statistics], first.out);
}

std::optional<Dispatch> whole_groups_dispatch(const Gpu& gpu, const Op& statistics, const Op* norm) {
    const auto [batch, groups] = std::get<GroupStatistics>(statistics.params);
    const View& x = statistics.in[GroupStatistics::x];
    const VkPhysicalDeviceLimits& limits = gpu.adapter.properties.limits;
    const std::uint32_t threads =
        std::bit_floor(std::min({1024U, limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]}));
    WholeGroupArguments p{.pixels = divide_up(x.rows, batch), .pairs = divide_up(x.cols / groups, 2)};
    if (x.cols / groups % 2 != 0 || p.pixels > most_loads_per_thread * (threads / p.pairs))
        return std::nullopt;

    Dispatch d{{Shader::group_whole, {threads, threads}},
               {static_cast<std::uint32_t>(groups), static_cast<std::uint32_t>(batch), 1}};
    const auto in_words = [&](std::size_t binding, const View& view) { return d.bind(binding, view, 0, view.rows, 4); };
    p.x = in_words(GroupNorm::x, x);
    p.statistics = in_words(Dispatch::scratch, statistics.out);
    if (norm != nullptr) {
        p.weight = in_words(GroupNorm::weight, norm->in[GroupNorm::weight]);
        p.bias = in_words(GroupNorm::bias, norm->in[GroupNorm::bias]);
        p.result = in_words(Dispatch::result, norm->out);
        p.epsilon = std::get<GroupNorm>(norm->params).epsilon;
        p.curve = curve_of(std::get<GroupNorm>(norm->params).activation);
    }
    d.pass(p);
    return d;
}

} // namespace tintype::vulkan
