#include "render/forecast/speeds.h"

#include "backends/platform/install.h"
#include "render/graph/fuse.h"
#include "render/plan/courier.h"

#include <cctype>
#include <cmath>
#include <format>
#include <sstream>
#include <utility>

namespace tintype {
namespace {

constexpr int speeds_version = 2;
/// About how long the largest specimen takes.
constexpr double specimen_seconds = 0.008;
constexpr std::int64_t largest_busy_side = 4096;
constexpr int figures_between_answers = 16;

std::string file_for(const Device& device) {
    std::string name =
        std::format("{}-{}-{}", device.backend().name(), device.info().name.view(), device.tier().name.view());
    std::ranges::replace_if(name, [](unsigned char c) { return c > 0x7f || std::isalnum(c) == 0; }, '-');
    return name.substr(0, 200);
}

std::string stamp_for(const Device& device) {
    std::error_code ignored;
    const auto built = std::filesystem::last_write_time(install::backend(device.backend().name()), ignored);
    return std::format("{}, {}, {}", device.info().driver.view(), device.tier().manner.view(),
                       static_cast<std::int64_t>(built.time_since_epoch().count()));
}

/// With a stopwatch of its own, which leaves the other's noise whole.
double answer_of(Device& device) {
    return Stopwatch(device).round_trip();
}

} // namespace

Speeds::Speeds(Device& device, std::uint64_t limit, std::stop_token stop)
    : device_(device), stop_(std::move(stop)), file_(file_for(device), speeds_version), stamp_(stamp_for(device)) {
    const std::uint64_t room = std::min({std::uint64_t{1152} << 20, device.limits().max_buffer_bytes,
                                         device.memory_use().available_bytes, limit > 0 ? limit : any_size});
    bounds_ = {0, static_cast<double>(room) / 3};

    // The stamp, and then on each line a figure and its name.
    std::istringstream lines(file_.read([&] { return answer_of(device); }));
    lines.imbue(std::locale::classic());
    std::string name;
    if (std::getline(lines, name) && name == stamp_)
        for (double value = 0; lines >> value >> std::ws && std::getline(lines, name);)
            figures_[name] = value;
}

Speeds::~Speeds() {
    if (learnt_ == 0)
        return;
    std::string text = stamp_ + '\n';
    for (const auto& [name, value] : figures_)
        text += std::format("{} {}\n", value, name);
    file_.write(std::as_bytes(std::span(text)));
}

void Speeds::forget_all() {
    std::error_code ignored;
    std::filesystem::remove_all(install::cache() / speeds_folder, ignored);
}

double Speeds::figure(const std::string& name, const std::function<double(Stopwatch&)>& measure) {
    if (const auto known = figures_.find(name); known != figures_.end())
        return known->second;
    const double value = measure(stopwatch_ ? *stopwatch_ : stopwatch_.emplace(device_));
    if (learnt_++ % figures_between_answers == 0 && is_card(device_.info().kind))
        file_.note_answer(answer_of(device_));
    return figures_[name] = value;
}

double Speeds::of_specimen(const Op& specimen) {
    return figure(signature_of(specimen), [&](Stopwatch& watch) { return watch.op(specimen); });
}

// The first square product that keeps the device busy for a while. It shows how large specimens may be.
const Op& Speeds::busy_product() {
    for (std::int64_t side = 128; !busy_product_; side *= 2) {
        const View square{device_.tier().activations, side, side, side};
        const Op product{Linear{}, square, {square, square}};
        const double seconds = of_specimen(product);
        if (8 * seconds > specimen_seconds || side == largest_busy_side ||
            static_cast<double>(12 * dense_bytes(square)) > bounds_.bytes) {
            bounds_.work = flops_of(product) * specimen_seconds / seconds;
            busy_product_ = product;
        }
    }
    return *busy_product_;
}

double Speeds::of(const Op& op) {
    check_stop(stop_);
    busy_product();
    const Specimen specimen = specimen_of(op, bounds_);
    return specimen.multiple * of_specimen(specimen.op);
}

double Speeds::of_sending(std::uint64_t bytes) {
    return bytes == 0 ? 0 : static_cast<double>(bytes) * figure("carried byte", &Stopwatch::carried_byte);
}

double Speeds::of(const Plan& plan, std::uint64_t pinned_bytes) {
    double computing = 0;
    for (const Plan::Segment& segment : plan.segments)
        for (const Plan::Step& step : segment.steps)
            computing += of(step.unplaced());
    const std::uint64_t streamed_bytes = plan.streamed_bytes();
    if (streamed_bytes == 0)
        return computing;
    const double copying = of_sending(streamed_bytes - std::min(streamed_bytes, pinned_bytes)) +
                           static_cast<double>(pinned_bytes) * figure("pinned byte", &Stopwatch::pinned_byte);
    const Op product = busy_product();
    const double overlap = figure("overlap", [&](Stopwatch& watch) { return watch.overlap(product); });
    return computing + copying - overlap * std::min(computing, copying);
}

double Speeds::in_bands(const Graph& graph) {
    const auto view_of = [&](ValueId id) {
        const Graph::Value value = id == no_value ? Graph::Value{{0}} : graph.value(id);
        return View{value.dtype, value.shape.rows(), value.shape.channels, value.shape.channels};
    };
    double seconds = 0;
    for (const Graph::Node& node : fused_nodes(graph)) {
        Op op{node.params, view_of(node.out)};
        std::ranges::transform(node.in, op.in.begin(), view_of);
        std::uint64_t written = 0;
        for (const ValueId id : node.in)
            if (id != no_value && graph.value(id).storage != Graph::Storage::weight)
                written += dense_bytes(view_of(id));
        seconds += of(op) + static_cast<double>(written) * figure("written byte", &Stopwatch::written_byte) +
                   static_cast<double>(dense_bytes(op.out)) * figure("read byte", &Stopwatch::read_byte);
    }
    return seconds;
}

// Two writes and a read, as a step has them. Further outputs stay on the device.
double Speeds::of_exchange(const Plan& plan) {
    const Shape& read = plan.outputs.front().shape;
    return 3 * figure("round trip", &Stopwatch::round_trip) +
           static_cast<double>(read.rows() * read.channels) * figure("returned value", &Stopwatch::returned_value);
}

std::uint64_t Speeds::driver_bytes() {
    const Op product = busy_product();
    return static_cast<std::uint64_t>(
        figure("driver bytes", [&](Stopwatch& watch) { return watch.driver_bytes(product); }));
}

} // namespace tintype
