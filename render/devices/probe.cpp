#include "render/devices/probe.h"

#include "backends/platform/pipe.h"
#include "backends/platform/process.h"
#include "render/check/op_table.h"
#include "render/devices/load.h"
#include "render/devices/speed.h"
#include "render/devices/survey.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <format>
#include <thread>

namespace tintype {
namespace {

void report(const ParentPipe& pipe, const nlohmann::json& fields) {
    const std::string line = fields.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
    pipe.write(std::as_bytes(std::span(line)));
}

// Closing a device is one more chance for a driver to crash or hang, and exiting does it as well.
[[noreturn]] void conclude(const ParentPipe& pipe, const nlohmann::json& fields) {
    report(pipe, fields);
    std::_Exit(EXIT_SUCCESS);
}

// Compiling kernels can take a slow computer a long time, while a driver that hangs mostly sleeps.
[[noreturn]] void report_while_busy(const ParentPipe& pipe) {
    while (true) {
        const std::chrono::microseconds before = process::processor_time();
        std::this_thread::sleep_for(std::chrono::seconds(1));
        if (process::processor_time() - before > std::chrono::milliseconds(200))
            report(pipe, nlohmann::json::object());
    }
}

[[noreturn]] void examine(const ParentPipe& pipe, Device& device) {
    report(pipe, nlohmann::json::object());
    for (const OpResult& result : self_test(device)) {
        if (result.passed())
            continue;
        const std::string how = std::isfinite(result.error) && result.error > result.tolerance
                                    ? std::format("was {:.2g}% off", 100 * result.error)
                                    : "failed: " + result.fault;
        conclude(pipe,
                 {{"problem", std::format("It gave wrong results in the self-test: \"{}\" {}.", result.name, how)},
                  {"fix", "Update the graphics driver. \"tintype check\" writes a report to attach to a bug."},
                  {"lasting", true}});
    }
    report(pipe, nlohmann::json::object());
    double speed = 0;
    const Load load = observe_load(device, [&] { speed = measure_speed(device); });
    conclude(pipe, {{"result", {{"speed", speed}, {"load", load_text(load)}}}});
}

} // namespace

void probe(const std::string& backend_name, const std::string& key, std::size_t tier) {
    const ParentPipe pipe;
    std::thread([&] {
        std::array<std::byte, 1> nothing{};
        pipe.read(nothing);
        std::_Exit(EXIT_FAILURE);
    }).detach();
    std::thread(report_while_busy, std::cref(pipe)).detach();
    try {
        const Backend backend(backend_name);
        const std::vector<Finding> findings = findings_of(backend_name, backend.devices());
        if (key.empty())
            conclude(pipe, {{"result", findings_text(findings)}});
        Device device(backend, find_by_key(findings, key).index, tier);
        examine(pipe, device);
    } catch (const Error& error) {
        conclude(pipe, {{"problem", error.what()}, {"fix", error.fix()}, {"lasting", false}});
    }
}

} // namespace tintype
