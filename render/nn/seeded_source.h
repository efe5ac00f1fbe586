#pragma once

#include "render/nn/parameters.h"

#include <map>

namespace tintype::nn {

/// The type of that name, as in "q4_k". Throws bad_input, listing the choices, unless a SeededSource can make it.
DType seeded_type(std::string_view name);

/// Random weights of any shape, for benchmarks. They are scaled so that activations stay near 1, since a card runs
/// faster on zeros. Tensors of like scale share their bytes, so a large network costs little host memory.
class SeededSource final : public Source {
public:
    /// A quantised or fp8 type holds large matrices alone, as in published files. The rest is then in f16.
    struct Options {
        DType type = DType::f16;
        bool blank = false; ///< For planning: all but vectors are zeros, in pages that are never touched.
    };

    SeededSource() = default;
    explicit SeededSource(const Options& options) : options_(options) {}

    Weight::Part part(const std::string& name, std::int64_t rows, std::int64_t cols) override;

private:
    struct Pool {
        std::shared_ptr<std::byte> bytes;
        std::size_t size = 0;
    };

    Options options_;
    std::map<std::tuple<DType, float, float>, Pool> pools_; ///< By the type and the bounds of their values.
};

} // namespace tintype::nn
