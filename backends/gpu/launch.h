#pragma once

#include "backends/gpu/kernels/arguments.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

namespace tintype::gpu {

using Function = struct FunctionTag*;

struct Launch {
    template <class Arguments>
    Launch(Function kernel, std::array<std::int64_t, 3> blocks, int block_threads, const Arguments& given,
           int shared = 0)
        : function(kernel), threads(static_cast<unsigned>(block_threads)), shared_bytes(static_cast<unsigned>(shared)) {
        std::ranges::copy(blocks, grid.begin());
        static_assert(sizeof given <= sizeof arguments);
        std::memcpy(arguments.data(), &given, sizeof given);
    }

    Function function;
    std::array<unsigned, 3> grid{};
    unsigned threads;
    unsigned shared_bytes;
    alignas(8) std::array<std::byte, 512> arguments{};
};

/// An op as kernel launches. For an op without memory yet, only scratch_bytes means anything.
struct Lowered {
    std::vector<Launch> launches;
    std::uint64_t scratch_bytes = 0;
};

/// Kernels that only some of a vendor's chips can run. Each takes an op from the shared ones where it does better.
class OwnKernels {
public:
    virtual ~OwnKernels() = default;

    /// The sum is not split yet, and `partial_sums` is the op's scratch.
    virtual std::optional<Lowered> product(const ProductArguments& p, bool rough) = 0;
    /// Without a bias.
    virtual std::optional<Launch> attention(const AttentionArguments& /*p*/, int /*batch*/) const { return {}; }
};

} // namespace tintype::gpu
