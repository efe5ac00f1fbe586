#include "render/check/op_table.h"

#include "render/check/trial.h"

#include <algorithm>

namespace tintype {
namespace {

using check::Spacing;

constexpr std::array self_test_names{
    "gather 77 of 77x768 table",
    "elementwise 285x96 plus 3 rows silu",
    "row_norm 77x768 weight factors shift",
    "rope 2x19x3 heads of 128",
    "group_statistics 2x285x32 in 32",
    "group_norm 2x285x32 in 32 silu",
    "linear 130x328->320 residual factors",
    "linear 77x5120->8 silu bias residual",
    "linear 77x96->72 gelu bias gated",
    "conv2d 3x7x9x40->7x9x136 silu bias residual sample_bias",
    "conv2d 2x17x15x128->17x15x136 silu bias residual sample_bias",
    "attention 3x2 heads of 40, 130x285 key_lengths",
    "attention 2x12 heads of 64 on 4, 77x77 causal",
    "attention 1x1 heads of 320, 130x77",
};

struct TypedCase {
    check::Case test;
    DType dtype;
};

std::vector<TypedCase> cases_in(DType dtype) {
    std::vector<TypedCase> typed;
    for (const auto cases : {check::light_cases, check::heavy_cases, check::weight_cases})
        for (check::Case& test : cases())
            if (!test.exceeds_f16 || dtype != DType::f16)
                typed.push_back({std::move(test), dtype});
    return typed;
}

OpResult check_case(Device& device, const TypedCase& typed) {
    try {
        const check::Problem problem(typed.test, typed.dtype);
        OpResult worst;
        for (const Spacing spacing : {Spacing::sliced, Spacing::later_rows}) {
            check::Trial trial(device, problem, spacing);
            OpResult result = trial.judge({trial.op()});
            if (!result.passed())
                return result;
            if (result.error >= worst.error)
                worst = std::move(result);
        }
        return worst;
    } catch (const std::exception& error) {
        return {.name = typed.test.name, .fault = error.what()};
    }
}

} // namespace

std::vector<OpResult> check_ops(Device& device, std::string_view filter, const CheckProgress& progress,
                                CheckedTypes types) {
    std::vector<TypedCase> cases = cases_in(device.tier().activations);
    if (const std::optional<DType> wide = device.tier().wide; wide && types == CheckedTypes::all) {
        for (TypedCase& typed : cases_in(*wide)) {
            typed.test.name += *wide == DType::bf16 ? " in bf16" : " in f32";
            cases.push_back(std::move(typed));
        }
    }
    std::erase_if(cases, [&](const TypedCase& typed) { return typed.test.name.find(filter) == std::string::npos; });

    std::vector<OpResult> results;
    for (const TypedCase& typed : cases) {
        results.push_back(check_case(device, typed));
        if (progress)
            progress(static_cast<int>(results.size()), static_cast<int>(cases.size()));
    }
    return results;
}

std::vector<OpResult> self_test(Device& device) {
    std::deque<check::Problem> problems;
    std::deque<check::Trial> trials;
    std::vector<Op> ops;
    for (const TypedCase& typed : cases_in(device.tier().activations))
        if (std::ranges::find(self_test_names, typed.test.name) != self_test_names.end())
            ops.push_back(
                trials.emplace_back(device, problems.emplace_back(typed.test, typed.dtype), Spacing::sliced).op());
    device.compile(ops); // Given all at once, a backend compiles their kernels side by side.

    std::vector<OpResult> results;
    results.reserve(trials.size());
    for (check::Trial& trial : trials)
        results.push_back(trial.judge({trial.op()}));
    return results;
}

} // namespace tintype
