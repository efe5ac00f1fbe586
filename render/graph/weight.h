#pragma once

#include "backends/api/ops.h"
#include "backends/platform/mapped_file.h"

#include <memory>
#include <span>
#include <vector>

namespace tintype {

/// A weight as a network wants it, and the untouched bytes that a device prepares it from.
/// Weights are told apart by address: a network makes each of its weights once.
struct Weight {
    struct Part {
        DType dtype;
        std::int64_t rows;
        std::int64_t cols;
        std::span<const std::byte> bytes;
        std::shared_ptr<const void> owner; ///< Keeps the bytes alive.
        const MappedFile* file = nullptr;  ///< The owner, where it is a file.
    };

    WeightKind kind;
    std::int64_t rows;
    std::int64_t cols;
    std::vector<Part> parts;
};

using WeightPtr = std::shared_ptr<const Weight>;

} // namespace tintype
