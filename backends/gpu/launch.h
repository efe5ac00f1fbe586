#pragma once

#include "backends/gpu/kernels/arguments.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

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

/// Kernels that only some of a vendor's chips can run. Each takes an op from the shared ones where it does better, and
/// needs no scratch.
class OwnKernels {
public:
    virtual ~OwnKernels() = default;

    virtual std::optional<Launch> product(const ProductArguments& p) const = 0;
    /// Without a bias.
    virtual std::optional<Launch> attention(const AttentionArguments& p, int heads, int batch) const = 0;
};

} // namespace tintype::gpu
