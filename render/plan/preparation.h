#pragma once

#include "render/plan/plan.h"

#include <functional>

// From a weight's untouched bytes to the ops that prepare it. The ops are the same wherever the bytes lie and wherever
// the result goes, and so are the bits.

namespace tintype {

/// All that a device reads to prepare a weight, laid out from an offset on.
std::vector<Transfer> stored_layout(const Weight& weight, std::uint64_t offset = 0);
std::uint64_t stored_bytes(const Weight& weight);
/// The same for one weight after another.
std::vector<Transfer> stored_layout(std::span<const WeightPtr> weights, std::uint64_t offset = 0);
std::uint64_t stored_bytes(std::span<const WeightPtr> weights);

/// Whether a resident weight stays in its stored bytes, to be prepared before each use. Quantised and fp8 matrices and
/// filters do, unless their patches make that the larger form.
bool stays_stored(const Weight& weight, Device& device);
/// What a weight takes while it is resident, in either form.
std::uint64_t footprint(const Weight& weight, Device& device);

/// Where the steps of a preparation go.
struct StepSink {
    std::function<Plan::Operand(std::uint64_t bytes, const View& view)> temporary;
    std::function<void(const Plan::Step& step)> add;
};

/// `stored` is where the weight's stored_layout starts. Throws if a scale or a patch does not fit its part.
void prepare_weight(const Weight& weight, const Plan::Operand& stored, const Plan::Operand& out, const StepSink& sink);

} // namespace tintype
