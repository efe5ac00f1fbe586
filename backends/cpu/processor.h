#pragma once

#include "backends/api/dtype.h"

#include <dnnl.hpp>

#include <map>

namespace tintype::cpu {

/// Remembers oneDNN's choice of kernel and blocking for a shape. Its own cache keeps only the generated code, and
/// choosing again for every op would take longer than a small model's step.
class ProductPlans {
public:
    using Plan = dnnl::matmul::primitive_desc;
    using Key = std::vector<std::int64_t>;

    template <class Make>
    Plan find(const Key& key, const Make& make) {
        if (const auto found = plans_.find(key); found != plans_.end())
            return found->second;
        if (plans_.size() == capacity)
            plans_.clear();
        return plans_[key] = make();
    }

private:
    static constexpr std::size_t capacity = 512;
    std::map<Key, Plan> plans_;
};

struct Processor {
    dnnl::engine engine;
    DType activations;
    int threads;
    mutable ProductPlans plans{};
};

} // namespace tintype::cpu
