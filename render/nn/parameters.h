#pragma once

#include "render/graph/weight.h"

#include <initializer_list>
#include <string>
#include <string_view>

namespace tintype::nn {

/// Values that were computed on the host.
Weight::Values owned_values(std::vector<float> values, std::int64_t rows, std::int64_t cols);

/// Where a network's numbers come from: a checkpoint, or a seed.
class Source {
public:
    virtual ~Source() = default;
    /// The tensor of that name as `rows` by `cols` values. Throws bad_input if there is none such.
    virtual Weight::Part part(const std::string& name, std::int64_t rows, std::int64_t cols) = 0;
};

/// A path into a source, such as `parameters / "down_blocks" / 0`. Weights made from it are padded with zeros to
/// whole vectors of channels.
class Parameters {
public:
    explicit Parameters(Source& source) : source_(&source) {}

    Parameters operator/(std::string_view name) const;
    Parameters operator/(std::size_t index) const;

    /// `rows` and `cols` are those of one part; the parts are stacked.
    static WeightPtr weight(std::initializer_list<Parameters> modules, std::string_view name, WeightKind kind, int rows,
                            int cols = 1);
    WeightPtr weight(std::string_view name, WeightKind kind, int rows, int cols = 1) const {
        return weight({*this}, name, kind, rows, cols);
    }
    /// For arithmetic on the host.
    std::vector<float> values(std::string_view name, int rows, int cols = 1) const;

private:
    Source* source_;
    std::string path_;
};

} // namespace tintype::nn
