#include "render/adapters/stacked_layers.h"

#include <algorithm>
#include <cmath>
#include <future>

namespace tintype::adapters {
namespace {

using Tensors = std::vector<const StoredTensor*>;

/// It has a shape, and no values. Nothing if the tensors cannot be stacked.
std::optional<StoredTensor> stack_of(const Tensors& tensors) {
    const Factor first = stored(tensors.front());
    if (!std::ranges::all_of(tensors, [&](auto* tensor) { return first && stored(tensor).cols == first.cols; }))
        return std::nullopt;
    StoredTensor stack{.dtype = DType::f32, .shape = {0, first.cols}};
    for (const StoredTensor* tensor : tensors)
        stack.shape.front() += stored(tensor).rows;
    return stack;
}

std::vector<Change> pieces_of(const Change& whole, const Tensors& targets) {
    std::vector<Change> pieces;
    std::int64_t first = 0;
    for (const StoredTensor* target : targets) {
        const std::int64_t count = stored(target).rows;
        Change& piece = pieces.emplace_back(whole);
        piece.target = target;
        if (whole.product == Weight::Patch::Product::kronecker)
            piece.first_row = first;
        else // The left factor of each pair has the rows.
            for (std::size_t i = 0; i < piece.factors.size(); i += 2)
                piece.factors[i] = rows_of(piece.factors[i], first, count);
        if (whole.magnitude.rows > 1)
            piece.magnitude = rows_of(whole.magnitude, first, count);
        first += count;
    }
    return pieces;
}

/// The product of a change's factors, a row at a time.
class ProductRows {
public:
    explicit ProductRows(const Change& change) : change_(change) {
        for (const Factor& factor : change.factors)
            factors_.push_back(floats_of(factor));
    }

    std::vector<float> operator()(std::int64_t row) const {
        using enum Weight::Patch::Product;
        if (change_.product == whole)
            return {row_of(0, row).begin(), row_of(0, row).end()};
        std::vector<float> values;
        if (change_.product == kronecker) {
            const std::int64_t inner = change_.factors[1].rows;
            for (const float a : row_of(0, (change_.first_row + row) / inner))
                for (const float b : row_of(1, (change_.first_row + row) % inner))
                    values.push_back(a * b);
            return values;
        }
        values = low_rank_row(0, row);
        if (change_.product == hadamard)
            std::ranges::transform(values, low_rank_row(2, row), values.begin(), std::multiplies{});
        return values;
    }

private:
    std::span<const float> row_of(std::size_t factor, std::int64_t row) const {
        const std::int64_t cols = change_.factors[factor].cols;
        return std::span(factors_[factor]).subspan(row * cols, cols);
    }

    std::vector<float> low_rank_row(std::size_t left, std::int64_t row) const {
        std::vector<float> sums(change_.factors[left + 1].cols);
        for (std::int64_t k = 0; const float a : row_of(left, row))
            std::ranges::transform(sums, row_of(left + 1, k++), sums.begin(),
                                   [a](float sum, float b) { return sum + a * b; });
        return sums;
    }

    const Change& change_;
    std::vector<std::vector<float>> factors_;
};

/// The squared length of each column of the changed weight.
std::vector<double> column_squares(const Change& change, double scale) {
    const Factor target = stored(change.target);
    const std::vector<float> weight = floats_of(target);
    const ProductRows product(change);
    std::vector<double> squares(target.cols);
    for (std::int64_t row = 0; row < target.rows; ++row) {
        const std::vector<float> added = product(row);
        for (std::int64_t col = 0; col < target.cols; ++col) {
            const double value = weight[row * target.cols + col] + scale * added[col];
            squares[col] += value * value;
        }
    }
    return squares;
}

// DoRA's lengths of inputs span all the pieces, and a device rescales each by itself. So each is given its share.
void share_magnitudes(std::span<const Change> pieces, double scale, std::span<Weight::Patch> patches) {
    std::vector<std::future<std::vector<double>>> jobs;
    for (const Change& piece : pieces)
        jobs.push_back(std::async(std::launch::async, column_squares, piece, scale));
    const std::vector<float> whole = floats_of(pieces.front().magnitude);
    std::vector<std::vector<double>> squares;
    std::vector<double> totals(whole.size());
    for (auto& job : jobs)
        std::ranges::transform(totals, squares.emplace_back(job.get()), totals.begin(), std::plus{});
    for (std::size_t i = 0; i < patches.size(); ++i) {
        std::vector<float> share = whole;
        for (std::size_t col = 0; col < share.size(); ++col)
            share[col] *= totals[col] > 0 ? static_cast<float>(std::sqrt(squares[i][col] / totals[col])) : 0;
        patches[i].magnitude = owning(1, std::ssize(whole), std::move(share));
    }
}

} // namespace

std::vector<std::vector<Change>> stacked_changes(const LoraLayer& layer, std::span<const LayerNames::Module> modules) {
    std::vector<std::vector<Change>> changes;
    if (modules.size() == 1) {
        for (const Change& change : changes_of(layer, *modules.front().weight, modules.front().bias))
            changes.push_back({change});
        return changes;
    }
    Tensors weights, biases;
    for (const LayerNames::Module& module : modules) {
        weights.push_back(module.weight);
        biases.push_back(module.bias);
    }
    const std::optional weight = stack_of(weights), bias = stack_of(biases);
    if (weight)
        for (const Change& change : changes_of(layer, *weight, bias ? &*bias : nullptr))
            changes.push_back(pieces_of(change, change.target == &*weight ? weights : biases));
    return changes;
}

std::vector<Weight::Patch> patches_of(std::span<const Change> pieces, double scale, double strength) {
    std::vector<Weight::Patch> patches;
    for (const Change& piece : pieces)
        patches.push_back(piece.patch(scale, strength));
    if (pieces.size() > 1 && pieces.front().magnitude.cols > 1)
        share_magnitudes(pieces, scale, patches);
    return patches;
}

} // namespace tintype::adapters
