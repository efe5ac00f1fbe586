#pragma once

#include "render/check/case.h"
#include "render/check/guarded.h"
#include "render/check/op_table.h"

#include <deque>

namespace tintype::check {

/// Activations are whole tensors, some rows of longer ones, or slices of wider ones. Each has a stride and an offset of
/// its own.
enum class Spacing : std::uint8_t { dense, later_rows, sliced };

/// A problem laid out in a device's memory.
class Trial {
public:
    Trial(Device& device, const Problem& problem, Spacing spacing);

    const Op& op() const { return op_; }
    /// Runs the program twice, and holds what it leaves in the op's output against the right answer.
    OpResult judge(const std::vector<Op>& program);

private:
    Guarded& allocate(Guarded::Shape shape);
    Guarded& place(View& view, Spacing spacing);
    Guarded& give_scratch(Op& op);
    View upload(const Matrix& values, DType dtype, Spacing spacing);
    View upload(const FiledPart& part);
    View prepare(const Operand& operand, const std::vector<FiledPart>& parts);
    std::vector<std::byte> run(const Program& program);

    Device& device_;
    const Problem& problem_;
    std::deque<Guarded> buffers_;
    std::vector<const Guarded*> inputs_;
    Op op_;
    Guarded* out_ = nullptr;
    Guarded* scratch_ = nullptr;
};

} // namespace tintype::check
