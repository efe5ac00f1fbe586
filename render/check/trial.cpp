#include "render/check/trial.h"

#include "render/check/accuracy.h"

namespace tintype::check {

Trial::Trial(Device& device, const Problem& problem, Spacing spacing)
    : device_(device), problem_(problem), op_{problem.test.params} {
    const Case& test = problem.test;
    const DType activations = problem.dtype;
    for (std::size_t i = 0; i < max_op_inputs; ++i) {
        const Operand& operand = test.in.at(i);
        if (operand.rows == 0)
            continue;
        if (operand.weight)
            op_.in.at(i) = prepare(operand, problem.parts.at(i));
        else if (operand.stored)
            op_.in.at(i) = upload(problem.parts.at(i).front());
        else if (!operand.integers.empty())
            op_.in.at(i) = upload(problem.in.at(i), DType::i32, Spacing::dense);
        else if (std::holds_alternative<GroupNorm>(test.params) && i == GroupNorm::statistics)
            op_.in.at(i) = upload(problem.in.at(i), DType::f32, Spacing::dense);
        else
            op_.in.at(i) = upload(problem.in.at(i), operand.in_f32 ? DType::f32 : activations, spacing);
    }
    const bool statistics = std::holds_alternative<GroupStatistics>(test.params);
    op_.out = {statistics ? DType::f32 : activations, test.rows, test.cols};
    out_ = &place(op_.out, statistics || test.in_f32 ? Spacing::dense : spacing);
    scratch_ = &give_scratch(op_);
}

Guarded& Trial::allocate(Guarded::Shape shape) {
    return buffers_.emplace_back(device_, shape, buffers_.size());
}

Guarded& Trial::place(View& view, Spacing spacing) {
    const std::uint64_t element = size_of(view.dtype);
    const std::int64_t gap = spacing == Spacing::sliced ? column_multiple * (1 + std::ssize(buffers_) % 5) : 0;
    const std::int64_t rows_before = spacing == Spacing::later_rows ? std::ssize(buffers_) % 4 : 0;
    Guarded& buffer = allocate({.row_bytes = view.cols * element,
                                .rows = static_cast<std::uint64_t>(view.rows),
                                .gap_bytes = gap * element,
                                .skew_bytes = (rows_before * view.cols + gap) * element});
    view.stride = view.cols + gap;
    view = buffer.bind(view);
    return buffer;
}

Guarded& Trial::give_scratch(Op& op) {
    // As a planner does, ask before the op has memory.
    Op unplaced = op;
    unplaced.out.buffer = nullptr;
    for (View& view : unplaced.in)
        view.buffer = nullptr;
    Guarded& scratch = allocate({device_.scratch_bytes(unplaced)});
    scratch.reset();
    op.scratch = scratch.bind({});
    return scratch;
}

View Trial::upload(const Matrix& values, DType dtype, Spacing spacing) {
    std::vector<std::byte> bytes(values.values.size() * size_of(dtype));
    encode(dtype, std::vector<float>(values.values.begin(), values.values.end()), bytes.data());
    View view{dtype, values.rows, values.cols};
    Guarded& buffer = place(view, spacing);
    buffer.reset(bytes);
    inputs_.push_back(&buffer);
    return view;
}

View Trial::upload(const FiledPart& part) {
    Guarded& buffer = allocate({part.bytes.size()});
    buffer.reset(part.bytes);
    return buffer.bind(part.view);
}

View Trial::prepare(const Operand& operand, const std::vector<FiledPart>& parts) {
    const WeightKind kind = operand.weight.value_or(WeightKind::matrix);
    Op op{PrepareWeight{kind}};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        op.in.at(i) = upload(parts[i]);
        std::get<PrepareWeight>(op.params).factors.at(i) = parts[i].factor;
    }
    Guarded& weight = allocate({device_.weight_bytes(kind, operand.rows, operand.cols)});
    weight.reset();
    op.out = weight.bind({problem_.dtype, operand.rows, operand.cols, operand.cols});
    const Guarded& scratch = give_scratch(op);
    device_.run(device_.compile({&op, 1}));
    weight.read("a prepared weight");
    scratch.read("the scratch for preparing a weight");
    return op.out;
}

std::vector<std::byte> Trial::run(const Program& program) {
    out_->reset();
    device_.run(program);
    scratch_->read("the scratch");
    return out_->read("the output");
}

OpResult Trial::judge(const std::vector<Op>& program) {
    const Program compiled = device_.compile(program);
    const std::vector<std::byte> bytes = run(compiled);
    std::vector<float> values(problem_.expected.values.size());
    decode(op_.out.dtype, bytes.data(), values);
    Matrix actual(op_.out.rows, op_.out.cols);
    std::ranges::copy(values, actual.values.begin());

    OpResult result = measure(problem_, std::move(actual), device_.tier());
    if (result.passed() && run(compiled) != bytes)
        result.fault = "a second run gave other bits";
    for (const Guarded* input : inputs_)
        input->read("an input");
    return result;
}

} // namespace tintype::check
