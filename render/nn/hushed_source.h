#pragma once

#include "render/nn/parameters.h"

namespace tintype::nn {

/// Another source's weights, some of them smaller by a power of two, and their adapters' patches with them.
///
/// Many networks reach values beyond f16 between their norms. A norm undoes any factor, given an epsilon smaller by its
/// square, so a hushed network computes the same within f16's range, and with eight times the precision of bf16.
class HushedSource final : public Source {
public:
    struct Rule {
        std::string name_part;
        float factor;
    };

    /// A tensor follows the first rule whose part occurs in its name.
    HushedSource(Source& source, std::vector<Rule> rules) : source_(source), rules_(std::move(rules)) {}

    Weight::Part part(const std::string& name, std::int64_t rows, std::int64_t cols) override;

private:
    Source& source_;
    std::vector<Rule> rules_;
};

} // namespace tintype::nn
