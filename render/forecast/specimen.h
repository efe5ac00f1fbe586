#pragma once

#include "backends/api/ops.h"

#include <string>

namespace tintype {

/// How much an op that is run only to be timed may do.
struct SpecimenBounds {
    double work;  ///< Floating-point operations, with some for each byte.
    double bytes; ///< Of all its operands.
};

/// An op that stands for many: it has their kind and channels, a round number of rows, and is quick to time.
struct Specimen {
    Op op;           ///< Dense, and without memory.
    double multiple; ///< How many of it make the op that it stands for.
};

Specimen specimen_of(const Op& op, const SpecimenBounds& bounds);

/// Equal for specimens that take equally long. One line.
std::string signature_of(const Op& specimen);

/// Of its output and its inputs.
double bytes_moved(const Op& op);

} // namespace tintype
