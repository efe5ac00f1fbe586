#pragma once

#include "render/nn/parameters.h"

#include <map>
#include <random>

namespace tintype::nn {

/// Random f16 weights of any shape, for benchmarks. They are scaled so that activations stay near 1, since a card
/// runs faster on zeros. Tensors of like scale share their bytes, so a large network costs little host memory.
class SeededSource final : public Source {
public:
    Weight::Part part(const std::string& name, std::int64_t rows, std::int64_t cols) override;

private:
    using Pool = std::shared_ptr<const std::vector<std::byte>>;

    std::minstd_rand random_{1};
    std::map<std::pair<float, float>, Pool> pools_; ///< By the bounds of their values.
};

} // namespace tintype::nn
