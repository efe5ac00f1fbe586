#include "render/check/op_table.h"

#include "render/check/trial.h"

namespace tintype {
namespace {

OpResult check_case(Device& device, const check::Case& test) {
    try {
        const check::Problem problem(test, device.tier().activations);
        OpResult worst;
        for (const auto spacing : {check::Spacing::sliced, check::Spacing::dense}) {
            check::Trial trial(device, problem, spacing);
            OpResult result = trial.judge({trial.op()});
            if (!result.passed())
                return result;
            if (result.error >= worst.error)
                worst = std::move(result);
        }
        return worst;
    } catch (const std::exception& error) {
        return {.name = test.name, .fault = error.what()};
    }
}

} // namespace

std::vector<OpResult> check_ops(Device& device, std::string_view filter) {
    std::vector<OpResult> results;
    for (const auto cases : {check::light_cases, check::heavy_cases})
        for (const check::Case& test : cases())
            if (test.name.find(filter) != std::string::npos)
                results.push_back(check_case(device, test));
    return results;
}

} // namespace tintype
