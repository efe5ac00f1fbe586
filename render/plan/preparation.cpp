#include "render/plan/preparation.h"

#include <format>

namespace tintype {
namespace {

using Stored = Weight::Values;
using Product = Weight::Patch::Product;

bool has_row_factors(const Weight::Part& part) {
    return part.scale && part.scale->rows * part.scale->cols > 1;
}

/// A single factor travels in the op, which saves a pass over the weight.
float factor_of(const Weight::Part& part) {
    float factor = 1;
    if (part.scale && !has_row_factors(part))
        decode(part.scale->dtype, part.scale->bytes.data(), {&factor, 1});
    return factor;
}

std::vector<const Stored*> stored_values(const Weight& weight) {
    std::vector<const Stored*> all;
    for (const Weight::Part& part : weight.parts) {
        all.push_back(&part);
        if (part.scale && has_row_factors(part))
            all.push_back(&*part.scale);
        for (const Weight::Patch& patch : part.patches) {
            for (const Stored& factor : patch.factors)
                all.push_back(&factor);
            if (patch.magnitude)
                all.push_back(&*patch.magnitude);
        }
    }
    return all;
}

bool has_shape(const Stored& values, std::int64_t rows, std::int64_t cols) {
    return values.rows == rows && values.cols == cols;
}

bool factors_fit(const Weight::Patch& patch, const Stored& part) {
    const std::vector<Stored>& f = patch.factors;
    const auto pair_fits = [&](std::size_t i) {
        return f[i].rows == part.rows && has_shape(f[i + 1], f[i].cols, part.cols);
    };
    switch (patch.product) {
    case Product::whole:
        return f.size() == 1 && f[0].rows * f[0].cols == part.rows * part.cols;
    case Product::low_rank:
        return f.size() == 2 && pair_fits(0);
    case Product::hadamard:
        return f.size() == 4 && pair_fits(0) && pair_fits(2);
    case Product::kronecker:
        return f.size() == 2 && patch.first_row >= 0 && patch.first_row + part.rows <= f[0].rows * f[1].rows &&
               part.cols == f[0].cols * f[1].cols;
    }
    return false;
}

/// Kernels trust the shapes that they are given.
void require_fit(bool fits, std::string_view what, const Stored& values) {
    if (!fits)
        throw failure(std::format("prepare_weight: {} not fit {} by {} values of {}.", what, values.rows, values.cols,
                                  name_of(values.dtype)));
}

class Preparation {
public:
    using Operand = Plan::Operand;

    Preparation(const Weight& weight, Operand stored, const StepSink& sink)
        : weight_(weight), sink_(sink), values_(stored_values(weight)) {
        for (const Stored* values : values_) {
            const auto count = static_cast<std::size_t>(values->rows * values->cols);
            require_fit(count > 0 && count % block_of(values->dtype) == 0 &&
                            values->bytes.size() >= bytes_of(values->dtype, count),
                        "the stored bytes do", *values);
            stored.view = {values->dtype, values->rows, values->cols, values->cols, nullptr, stored.view.offset};
            places_.push_back(stored);
            stored.view.offset += aligned(values->bytes.size());
        }
    }

    void into(const Operand& out) const {
        PrepareWeight prepare{weight_.kind};
        std::array<Operand, max_op_inputs> parts;
        for (std::size_t i = 0; const Weight::Part& part : weight_.parts) {
            const bool ragged = block_of(part.dtype) > 1 && inputs_of(part) % column_multiple != 0;
            const bool direct = part.patches.empty() && !has_row_factors(part) && !ragged;
            parts.at(i) = direct ? place_of(part) : worked_out(part);
            prepare.factors.at(i++) = direct ? factor_of(part) : 1;
        }
        sink_.add({prepare, out, parts});
    }

private:
    std::int64_t inputs_of(const Stored& part) const { return part.cols / taps_of(weight_.kind); }

    const Operand& place_of(const Stored& values) const {
        return places_.at(static_cast<std::size_t>(std::ranges::find(values_, &values) - values_.begin()));
    }

    /// Adds a step whose result is dense f32, in the shape of its first input.
    Operand in_f32(const OpParams& params, const std::array<Operand, max_op_inputs>& in) const {
        const View& first = in[0].view;
        const Operand out = sink_.temporary(static_cast<std::uint64_t>(first.rows * first.cols) * sizeof(float),
                                            {DType::f32, first.rows, first.cols, first.cols});
        sink_.add({params, out, in});
        return out;
    }

    Operand floats(const Stored& values) const {
        const bool readable = values.dtype == DType::f32 || values.dtype == DType::f16 || values.dtype == DType::bf16;
        return readable ? place_of(values) : in_f32(ExpandPart{}, {place_of(values)});
    }

    Operand worked_out(const Weight::Part& part) const {
        Operand row_factors;
        if (part.scale && has_row_factors(part)) {
            require_fit(has_shape(*part.scale, part.rows, 1), "a scale does", part);
            row_factors = floats(*part.scale);
        }
        Operand values = in_f32(ExpandPart{factor_of(part)}, {place_of(part), row_factors});
        for (const Weight::Patch& patch : part.patches)
            values = patched(part, values, patch);
        return values;
    }

    Operand patched(const Stored& part, const Operand& base, const Weight::Patch& patch) const {
        require_fit(factors_fit(patch, part), "a patch's factors do", part);
        std::array<Operand, max_op_inputs> in{base};
        std::ranges::transform(patch.factors, in.begin() + PatchPart::a,
                               [&](const Stored& factor) { return floats(factor); });
        if (View& whole = in[PatchPart::a].view; patch.product == Product::whole)
            whole = {whole.dtype, part.rows, part.cols, part.cols, nullptr, whole.offset};
        if (!patch.magnitude)
            return in_f32(PatchPart{patch.product, patch.strength * patch.scale, patch.first_row}, in);

        const bool by_rows = has_shape(*patch.magnitude, part.rows, 1);
        require_fit(by_rows || has_shape(*patch.magnitude, 1, inputs_of(part)), "a patch's magnitude does", part);
        const Operand sum = in_f32(PatchPart{patch.product, patch.scale, patch.first_row}, in);
        return in_f32(RescalePart{by_rows, patch.strength}, {base, sum, floats(*patch.magnitude)});
    }

    const Weight& weight_;
    const StepSink& sink_;
    std::vector<const Stored*> values_;
    std::vector<Operand> places_; ///< One for each of those.
};

std::uint64_t prepared_bytes(const Weight& weight, Device& device) {
    return aligned(device.weight_bytes(weight.kind, weight.rows, weight.cols));
}

} // namespace

std::vector<Transfer> stored_layout(const Weight& weight, std::uint64_t offset) {
    std::vector<Transfer> transfers;
    for (const Stored* values : stored_values(weight)) {
        transfers.push_back({*values, offset});
        offset += aligned(values->bytes.size());
    }
    return transfers;
}

std::uint64_t stored_bytes(const Weight& weight) {
    std::uint64_t bytes = 0;
    for (const Stored* values : stored_values(weight))
        bytes += aligned(values->bytes.size());
    return bytes;
}

std::vector<Transfer> stored_layout(std::span<const WeightPtr> weights, std::uint64_t offset) {
    std::vector<Transfer> transfers;
    for (const WeightPtr& weight : weights) {
        std::ranges::move(stored_layout(*weight, offset), std::back_inserter(transfers));
        offset += stored_bytes(*weight);
    }
    return transfers;
}

std::uint64_t stored_bytes(std::span<const WeightPtr> weights) {
    std::uint64_t bytes = 0;
    for (const WeightPtr& weight : weights)
        bytes += stored_bytes(*weight);
    return bytes;
}

bool stays_stored(const Weight& weight, Device& device) {
    const auto is_compact = [](const Weight::Part& part) { return size_of(part.dtype) < 2 * block_of(part.dtype); };
    return (weight.kind == WeightKind::matrix || weight.kind == WeightKind::filter) &&
           std::ranges::any_of(weight.parts, is_compact) && stored_bytes(weight) < prepared_bytes(weight, device);
}

std::uint64_t footprint(const Weight& weight, Device& device) {
    return stays_stored(weight, device) ? stored_bytes(weight) : prepared_bytes(weight, device);
}

void prepare_weight(const Weight& weight, const Plan::Operand& stored, const Plan::Operand& out, const StepSink& sink) {
    Preparation(weight, stored, sink).into(out);
}

} // namespace tintype
