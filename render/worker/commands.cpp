#include "render/worker/commands.h"

#include "backends/platform/utf8_path.h"
#include "render/doctor/doctor.h"
#include "render/pipeline/bench.h"
#include "render/pipeline/pipeline.h"
#include "render/worker/devices.h"

#include <nlohmann/json.hpp>

#include <chrono>
#include <format>
#include <fstream>
#include <iostream>
#include <numeric>
#include <ranges>

namespace tintype::worker {
namespace {

using Json = nlohmann::ordered_json;

void print_result(const Device& device, Json fields) {
    fields.update({{"backend", device.backend().name()},
                   {"device", device.info().name.view()},
                   {"tier", device.tier().name.view()}});
    fields.emplace("peak_bytes", device.peak_bytes());
    std::cout << fields << '\n';
}

/// A line for each shape of op, and then for each kind. Its speed is a share of the peak that it comes nearer to.
void print_profile(const BenchResult& result) {
    std::vector lines = result.profile;
    std::map<std::string, BenchResult::Line> kinds;
    double total = 0;
    for (const BenchResult::Line& line : lines) {
        const std::string name = "every " + line.op.substr(0, line.op.find(' '));
        kinds.try_emplace(name, name).first->second += line;
        total += line.milliseconds;
    }
    std::ranges::copy(std::views::values(kinds), std::back_inserter(lines));
    for (const auto& [op, count, milliseconds, flops, bytes, forecast] : lines) {
        const double seconds = milliseconds / 1e3, of_flops = flops / seconds / result.peak_flops_per_second,
                     of_bytes = bytes / seconds / result.peak_bytes_per_second;
        const std::string speed = of_flops > of_bytes ? std::format("{:8.2f} TFLOP/s", flops / seconds / 1e12)
                                                      : std::format("{:8.0f} GB/s   ", bytes / seconds / 1e9);
        std::cout << std::format("{:10.3f} ms {:5.1f}%, forecast {:10.3f} {:4} x {:9.1f} us {} {:4.0f}% of peak  {}\n",
                                 milliseconds, 100 * milliseconds / total, forecast, count, 1e6 * seconds / count,
                                 speed, 100 * std::max(of_flops, of_bytes), op);
    }
    std::cout << std::format("The peaks are {:.2f} TFLOP/s and {:.0f} GB/s.\n", result.peak_flops_per_second / 1e12,
                             result.peak_bytes_per_second / 1e9);
}

Json timed_picture(Pipeline& pipeline, const Settings& settings) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    const auto seconds = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
    std::vector<double> steps; // When each began, and when the last one ended.
    pipeline.draw(settings, {[&](Phase phase, int) {
                      if (phase == Phase::sampling)
                          steps.push_back(seconds());
                  }});
    const double total = seconds(), ready = steps.front(), sampled = steps.back();
    std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
    std::sort(steps.begin() + 1, steps.end());
    return {{"ready_seconds", ready},
            {"step_ms", 1e3 * steps[(1 + steps.size()) / 2]},
            {"decode_seconds", total - sampled},
            {"seconds", total}};
}

Pixels read_ppm(const std::filesystem::path& path) {
    if (path.empty())
        return {};
    std::ifstream file(path, std::ios::binary);
    std::string mark;
    int width = 0, height = 0, white = 0;
    file >> mark >> width >> height >> white;
    const bool sane = mark == "P6" && white == 255 && std::min(width, height) > 0 &&
                      std::max(width, height) <= Settings::max_enlarged_side;
    Pixels pixels = sane ? Pixels::black(width, height) : Pixels();
    if (!sane || !file.ignore().read(reinterpret_cast<char*>(pixels.rgb.data()), std::ssize(pixels.rgb)))
        throw bad_input(to_utf8(path) + " is no binary PPM of 8 bits.", "The worker reads no other pictures.");
    return pixels;
}

GivenPictures read_pictures(const Settings& settings) {
    GivenPictures given{read_ppm(settings.source.image), read_ppm(settings.source.mask)};
    for (const Control& control : settings.parts.controls)
        given.controls.push_back(read_ppm(control.picture));
    std::ranges::transform(settings.references, std::back_inserter(given.references), read_ppm);
    return given;
}

} // namespace

void write_file(const std::filesystem::path& path, std::span<const std::byte> bytes) {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    if (!file.flush())
        throw failure(std::format("Cannot write {}: {}.", to_utf8(path), std::generic_category().message(errno)));
}

void print_devices(const Options& options) {
    Detector detector;
    const DeviceOverview found = detector.detect(options.choice);
    const DeviceOverview list = doctor::with_diagnosis(found, detector.surveys(options.choice));
    Json devices = Json::array();
    for (const message::DeviceEntry& d : list.devices)
        devices.push_back({{"id", d.id},
                           {"backend", d.backend},
                           {"name", d.name},
                           {"kind", d.kind},
                           {"usable", d.usable},
                           {"reason", d.reason},
                           {"card", d.card},
                           {"key", d.key},
                           {"driver", d.driver}});
    Json hardware = Json::array();
    for (const Hardware& card : list.hardware)
        hardware.push_back({{"name", card.name},
                            {"target", card.target},
                            {"pci_address", card.pci_address},
                            {"memory_mhz", card.memory_mhz},
                            {"bytes_per_second", card.bytes_per_second}});
    Json advice = Json::array();
    for (const auto& [problem, fix, command] : list.advice)
        advice.push_back({{"problem", problem}, {"fix", fix}, {"command", command}});
    const Json overview{{"chosen", list.chosen}, {"devices", devices}, {"hardware", hardware}, {"advice", advice}};
    std::cout << overview.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

void run_op_table(const Options& options) {
    const DeviceOverview overview = Detector().detect(options.choice, Testing::skipped);
    const DeviceEntry& entry = chosen_entry(overview, options.choice);
    std::size_t failures = 0;
    const message::OpReport report = check_tiers(Backend(entry.backend), entry, options.tier, options.name);
    for (const auto& tier : report.tiers) {
        if (tier.cases == 0)
            throw bad_input(std::format("No case's name contains \"{}\".", options.name));
        for (const std::string& line : tier.failures)
            std::cout << "FAILED " << line << '\n';
        std::cout << std::format("{}, {}: {} of {} cases pass\n", entry.name, tier.name,
                                 tier.cases - std::ssize(tier.failures), tier.cases);
        failures += tier.failures.size();
    }
    if (failures > 0)
        throw failure(std::format("{} cases failed.", failures));
}

void run_bench(const Options& options) {
    const std::unique_ptr<Device> device = open_device(options.choice, options.tier);
    const BenchResult result = bench(
        options.name, *device,
        {options.weights, options.profile, {options.choice.memory_limit, options.stream}, options.settings.faster});
    if (options.profile)
        print_profile(result);
    Json fields{{"case", options.name},
                {"ms", result.milliseconds},
                {"forecast_ms", result.forecast_milliseconds},
                {"peak_bytes", result.peak_bytes},
                {"forecast_peak_bytes", result.forecast_peak_bytes}};
    if (result.copy_milliseconds > 0)
        fields.update({{"compute_ms", result.compute_milliseconds}, {"copy_ms", result.copy_milliseconds}});
    print_result(*device, std::move(fields));
}

void draw_picture(const Options& options) {
    const auto start = std::chrono::steady_clock::now();
    const std::unique_ptr<Device> device = open_device(options.choice, options.tier);
    Pipeline pipeline(*device, {options.choice.memory_limit, options.stream});
    const Pipeline::Observer observer{.progress = [](Phase, int) {},
                                      .notice = [](const std::string& text) { std::cerr << text << '\n'; }};
    SamplerState state;
    const Pixels pixels = pipeline.draw(options.settings, state, observer, {}, {}, read_pictures(options.settings));
    for (const LoraReport& lora : pipeline.loras())
        std::cerr << std::format("{}: applied {} of {}\n", to_utf8(lora.file), lora.applied, lora.total);
    write_file(options.output, std::as_bytes(std::span(pixels.rgb)));
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    print_result(*device, {{"width", pixels.width}, {"height", pixels.height}, {"seconds", elapsed.count()}});
}

void time_pictures(const Options& options) {
    const auto start = std::chrono::steady_clock::now();
    const std::unique_ptr<Device> device = open_device(options.choice, options.tier);
    Json times{{"device_seconds", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()}};
    Pipeline pipeline(*device, {options.choice.memory_limit, options.stream});
    Settings plain = options.settings;
    plain.parts.loras.clear();
    times["first"] = timed_picture(pipeline, plain);
    std::array<Json, 5> warm;
    std::ranges::generate(warm, [&] { return timed_picture(pipeline, plain); });
    std::ranges::sort(warm, {}, [](const Json& each) { return each["seconds"].get<double>(); });
    times["again"] = warm[warm.size() / 2];
    Settings reworded = plain, turned = plain;
    reworded.prompt += " at dusk";
    times["another_prompt"] = timed_picture(pipeline, reworded);
    turned.prompt = reworded.prompt;
    turned.width = plain.width > Settings::max_side / 2 ? plain.width - 64 : plain.width + 64;
    times["another_size"] = timed_picture(pipeline, turned);
    times["that_size_again"] = timed_picture(pipeline, turned);
    if (plain != options.settings)
        times["with_loras"] = timed_picture(pipeline, options.settings);
    print_result(*device, std::move(times));
}

} // namespace tintype::worker
