#pragma once

#include "backends/api/ops.h"
#include "backends/platform/mapped_file.h"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace tintype {

/// A weight as a network wants it, and the untouched bytes that a device prepares it from.
/// Weights are told apart by address: a network makes each of its weights once.
struct Weight {
    /// A dense matrix. A filter's taps are innermost, and count among its columns. Quantised blocks run on from one
    /// row into the next.
    struct Values {
        DType dtype;
        std::int64_t rows;
        std::int64_t cols;
        std::span<const std::byte> bytes;
        std::shared_ptr<const void> owner; ///< Keeps the bytes alive.
        const MappedFile* file = nullptr;  ///< The owner, where it is a file.
    };

    /// What one adapter does to a part W. With D = scale * (the product of the factors), W becomes W + strength * D.
    /// With a magnitude (DoRA), it becomes W + strength * (magnitude * (W + D) / |W + D| - W).
    struct Patch {
        using Product = PatchPart::Product;

        Product product;
        std::vector<Values> factors; ///< In any dtype; f32, f16 and bf16 are read as they are.
        float scale = 1;
        float strength = 1;
        /// [rows, 1] for the lengths of rows, or [1, inputs] for those of each input's columns, all its taps together.
        std::optional<Values> magnitude;
        int first_row = 0; ///< Where the part starts in a Kronecker product that was made for several parts stacked.
    };

    struct Part : Values {
        std::optional<Values> scale; ///< Multiplies the values: [1, 1], or [rows, 1].
        std::vector<Patch> patches;  ///< Applied in turn, after the scale.
    };

    WeightKind kind;
    std::int64_t rows;
    std::int64_t cols;
    std::vector<Part> parts;
};

using WeightPtr = std::shared_ptr<const Weight>;

} // namespace tintype
