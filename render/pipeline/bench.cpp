#include "render/pipeline/bench.h"

#include "render/canvas/pixels.h"
#include "render/forecast/forecast.h"
#include "render/pipeline/bench_cases.h"
#include "render/sampling/noise.h"

#include <chrono>
#include <format>

namespace tintype {
namespace {

double milliseconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double typical_milliseconds(const Device& device, const std::function<void()>& work) {
    const bool on_processor = device.info().kind == DeviceKind::cpu;
    for (int warm_up = 0; warm_up < (on_processor ? 1 : 5); ++warm_up)
        work();
    std::vector<double> times(on_processor ? 2 : 20);
    std::ranges::generate(times, [&] { return milliseconds_of(work); });
    std::ranges::sort(times);
    return on_processor ? times.front() : (times[9] + times[10]) / 2;
}

double time_call(Residency& residency, const BenchCase& subject, const std::stop_token& stop) {
    BenchCase::Call call;
    residency.insist([&] { call = subject.load(residency, stop); });
    std::vector<float> output;
    const double milliseconds = typical_milliseconds(residency.device(), [&] { output = call(); });
    residency.device().memory_use(); // A driver may have taken more for a program's first run.
    require_finite(output, "The benchmark");
    if (std::ranges::all_of(output, [](float value) { return std::abs(value) < 1e-2F; }))
        throw failure("The benchmark's output is all but zero, so its time means nothing.");
    return milliseconds;
}

/// Noise for a graph's numbers. Its indices choose the first row, and its lengths hide no key.
std::vector<Array> made_up_inputs(Device& device, const Graph& graph) {
    std::map<ValueId, std::int32_t> lengths;
    for (const Graph::Node& node : graph.nodes())
        if (const auto* attention = std::get_if<Attention>(&node.params))
            lengths[node.in[Attention::key_lengths]] =
                static_cast<std::int32_t>(graph.value(node.in[Attention::k]).shape.rows() / attention->batch);
    std::vector<Array> inputs;
    for (ValueId id = 0; id < std::ssize(graph.values()); ++id) {
        const Graph::Value& value = graph.value(id);
        if (value.storage != Graph::Storage::input)
            continue;
        const Array& array = inputs.emplace_back(device, value.shape, value.dtype);
        std::vector<float> numbers(static_cast<std::size_t>(value.shape.rows() * value.shape.channels));
        Noise(0).fill(numbers);
        value.dtype == DType::i32 ? array.write(std::vector(numbers.size(), lengths[id])) : array.write(numbers);
    }
    return inputs;
}

std::string describe(const Op& op) {
    std::string text = std::format("{} {}x{}", name_of(op.params), op.out.rows, op.out.cols);
    for (const View& input : std::span(op.in).first(2))
        if (input)
            text += std::format(", {}x{}", input.rows, input.cols);
    return text;
}

std::vector<double> time_each(Device& device, std::span<const Op> ops) {
    const std::size_t repeats = device.info().kind == DeviceKind::cpu ? 1 : 20;
    std::vector<double> times;
    for (const Op& op : ops) {
        const Program program = device.compile(std::vector(repeats, op));
        const auto run = [&] {
            device.run(program);
            device.finish();
        };
        if (repeats > 1)
            run();
        times.push_back(milliseconds_of(run) / static_cast<double>(repeats));
    }
    return times;
}

std::vector<BenchResult::Line> profile(std::span<const Op> ops, std::span<const double> times, Speeds& speeds) {
    std::map<std::string, BenchResult::Line> lines;
    for (std::size_t i = 0; i < ops.size(); ++i) {
        const std::string name = describe(ops[i]);
        lines.try_emplace(name, name).first->second +=
            {name, 1, times[i], flops_of(ops[i]), bytes_moved(ops[i]), 1e3 * speeds.of(ops[i])};
    }
    std::vector<BenchResult::Line> sorted;
    sorted.reserve(lines.size());
    for (const auto& [name, line] : lines)
        sorted.push_back(line);
    std::ranges::sort(sorted, std::greater(), &BenchResult::Line::milliseconds);
    return sorted;
}

} // namespace

void BenchResult::Line::operator+=(const Line& other) {
    count += other.count;
    milliseconds += other.milliseconds;
    flops += other.flops;
    bytes += other.bytes;
    forecast_milliseconds += other.forecast_milliseconds;
}

BenchResult bench(std::string_view name, Device& device, const BenchOptions& options, const std::stop_token& stop) {
    const BenchCase subject = bench_case(name, options.weights, options.rough);
    Residency residency(device, options.policy);
    const std::vector<Pass> passes = subject.passes(residency);
    announce(residency, passes);
    BenchResult result{time_call(residency, subject, stop), device.peak_bytes()};

    // The timed pass is loaded again, to be taken apart. A decode in bands cannot be.
    const Pass& timed = passes.back();
    std::vector<Op> ops;
    std::vector<double> times;
    if (residency.has_room(*timed.graph)) {
        Executable executable = residency.load(timed.stage, *timed.graph, made_up_inputs(device, *timed.graph), stop);
        const bool streams = executable.plan().streamed_bytes() > 0;
        if (streams || options.profile)
            executable.run(stop);
        if (streams) {
            const RunParts parts = executable.time_parts(device.info().kind == DeviceKind::cpu ? 1 : 5);
            result.compute_milliseconds = timed.runs * parts.compute_milliseconds;
            result.copy_milliseconds = timed.runs * parts.copy_milliseconds;
        }
        if (options.profile) {
            ops = executable.ops();
            times = time_each(device, ops);
        }
    }

    residency.reset();
    Speeds speeds(device, options.policy.limit, stop);
    const PictureForecast forecast = forecast_passes(residency, speeds, passes, 1);
    result.forecast_milliseconds = 1e3 * (forecast.step_seconds + forecast.decode_seconds);
    result.forecast_peak_bytes = forecast.peak_bytes;
    result.profile = profile(ops, times, speeds);
    if (options.profile) {
        constexpr std::int64_t side = 8192;
        const View square{device.tier().activations, side, side, side};
        const Op product{Linear{}, square, {square, square}}, copy{Copy{}, square, {square}};
        result.peak_flops_per_second = flops_of(product) / speeds.of(product);
        result.peak_bytes_per_second = bytes_moved(copy) / speeds.of(copy);
    }
    return result;
}

} // namespace tintype
