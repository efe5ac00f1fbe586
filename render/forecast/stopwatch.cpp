#include "render/forecast/stopwatch.h"

#include "render/forecast/specimen.h"
#include "render/plan/array.h"
#include "render/plan/courier.h"

#include <chrono>
#include <cmath>
#include <random>

namespace tintype {
namespace {

/// Long enough for the cost of submitting and of waking not to count.
constexpr double enough_seconds = 0.004;
constexpr double most_repeats = 64;
/// Well beyond a processor's nearer caches, and long enough for a bus to reach its speed.
constexpr std::uint64_t bus_probe_bytes = std::uint64_t{32} << 20;

/// Which kind of prepared weight a view of the op is, if any.
std::optional<WeightKind> weight_kind_of(const Op& op, const View& view) {
    if (const auto* prepare = std::get_if<PrepareWeight>(&op.params))
        return &view == &op.out ? std::optional(prepare->kind) : std::nullopt;
    if (std::holds_alternative<Linear>(op.params) && &view == &op.in[Linear::weight])
        return WeightKind::matrix;
    if (std::holds_alternative<Conv2d>(op.params) && &view == &op.in[Conv2d::weight])
        return WeightKind::filter;
    return view.cols == 1 ? std::optional(WeightKind::vector) : std::nullopt;
}

} // namespace

// A card runs faster on zeros. Whatever layout a backend gives its weights, these values will do for them too.
void Stopwatch::reserve(std::uint64_t bytes, DType dtype) {
    if (bytes > bytes_) {
        memory_ = {};
        bytes_ = noise_bytes_ = 0;
        memory_ = device_.allocate(bytes);
        bytes_ = bytes;
    }
    if (noise_bytes_ == 0 || noise_type_ != dtype) {
        constexpr std::uint64_t first_bytes = 4099 * buffer_alignment / 4;
        std::vector<float> values(std::min(first_bytes, bytes_) / size_of(dtype));
        std::minstd_rand random(1);
        std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0F, 1.0F)(random); });
        std::vector<std::byte> encoded(values.size() * size_of(dtype));
        encode(dtype, values, encoded.data());
        device_.write(memory_.at(), encoded);
        noise_bytes_ = encoded.size();
        noise_type_ = dtype;
    }
    while (noise_bytes_ < bytes) {
        const std::uint64_t more = std::min(noise_bytes_, bytes - noise_bytes_);
        device_.copy(Queue::compute, memory_.at(noise_bytes_), memory_.at(), more);
        noise_bytes_ += more;
    }
}

Program Stopwatch::program_of(const Op& specimen, std::size_t repeats) {
    Op op = specimen;
    std::uint64_t end = 0;
    const auto place = [&](View& view, std::uint64_t bytes) { view.offset = std::exchange(end, end + aligned(bytes)); };
    const auto bytes_for = [&](const View& view) {
        const std::optional kind = weight_kind_of(op, view);
        return kind ? device_.weight_bytes(*kind, view.rows, view.cols) : dense_bytes(view);
    };
    const std::uint64_t scratch_bytes = device_.scratch_bytes(op);
    for (View& input : op.in)
        place(input, input ? bytes_for(input) : 0);
    const std::uint64_t input_bytes = end;
    place(op.out, bytes_for(op.out));
    place(op.scratch, scratch_bytes);

    reserve(end, std::holds_alternative<GroupStatistics>(op.params) ? op.in[0].dtype : op.out.dtype);
    noise_bytes_ = input_bytes;
    for (View& input : op.in)
        input.buffer = input ? memory_.buffer.get() : nullptr;
    op.out.buffer = memory_.buffer.get();
    op.scratch.buffer = scratch_bytes > 0 ? memory_.buffer.get() : nullptr;
    return device_.compile(std::vector(repeats, op));
}

double Stopwatch::best_of(int tries, const std::function<void()>& work) {
    double best = HUGE_VAL;
    device_.finish();
    while (tries-- > 0) {
        const auto start = std::chrono::steady_clock::now();
        work();
        device_.finish();
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

// What further repeats add leaves out the submission, which beside another program takes far longer than most ops.
// The first try of each program may load kernels.
double Stopwatch::op(const Op& specimen) {
    const auto seconds_for = [&](double repeats) {
        const Program program = program_of(specimen, static_cast<std::size_t>(repeats));
        return best_of(3, [&] { device_.run(program); });
    };
    if (device_.info().kind == DeviceKind::cpu)
        return seconds_for(1);
    if (!submission_)
        submission_ = round_trip();
    const double once = seconds_for(1), work = std::max(once - *submission_, enough_seconds / most_repeats);
    const double repeats = std::floor(enough_seconds / work);
    if (repeats < 3)
        return work;
    const double all = seconds_for(repeats);
    return all > 2 * once ? (all - once) / (repeats - 1) : all / repeats;
}

double Stopwatch::round_trip() {
    const View row{device_.tier().activations, 1, column_multiple, column_multiple};
    const Program program = program_of({Copy{}, row, {row}}, 1);
    std::array<double, 9> tries{}; // Not the best of them, which may fall into a pause of another program.
    std::ranges::generate(tries, [&] { return best_of(1, [&] { device_.run(program); }); });
    std::ranges::sort(tries);
    return tries[tries.size() / 2];
}

double Stopwatch::pinned_byte() {
    const Memory pinned = device_.allocate(bus_probe_bytes, MemoryKind::pinned), to = device_.allocate(bus_probe_bytes);
    std::ranges::fill(pinned.host, std::byte{1});
    return best_of(3, [&] { device_.copy(Queue::transfer, to.at(), pinned.at(), bus_probe_bytes); }) / bus_probe_bytes;
}

// Enough of the courier's trays for filling one to overlap with sending another.
double Stopwatch::carried_byte() {
    constexpr std::uint64_t parts = 4, rounds = 2;
    const std::vector source(parts * bus_probe_bytes, std::byte{1});
    const Memory to = device_.allocate(bus_probe_bytes);
    Courier courier(device_);
    courier.reserve(bus_probe_bytes);
    const auto send_all = [&] {
        for (std::uint64_t i = 0; i < parts * rounds; ++i) {
            const Transfer transfer{{.bytes = std::span(source).subspan(i % parts * bus_probe_bytes, bus_probe_bytes)}};
            courier.send({&transfer, 1}, to, Courier::Reuse::again, {});
        }
    };
    return best_of(2, send_all) / (parts * rounds * bus_probe_bytes);
}

double Stopwatch::written_byte() {
    const std::vector source(bus_probe_bytes, std::byte{1});
    const Memory to = device_.allocate(bus_probe_bytes);
    return best_of(2, [&] { device_.write(to.at(), source); }) / bus_probe_bytes;
}

double Stopwatch::read_byte() {
    reserve(bus_probe_bytes, device_.tier().activations);
    const auto read = [&] {
        std::vector<std::byte> fresh(bus_probe_bytes);
        device_.read(memory_.at(), fresh);
    };
    return best_of(2, read) / bus_probe_bytes;
}

double Stopwatch::returned_value() {
    constexpr int side = 512, colours = 3;
    const Array picture(device_, {1, side, side, column_multiple}, device_.tier().activations);
    reserve(picture.bytes(), picture.dtype());
    device_.copy(Queue::compute, picture.region(), memory_.at(), picture.bytes());
    return best_of(3, [&] { picture.read_planes(colours); }) / (side * side * column_multiple);
}

double Stopwatch::overlap(const Op& specimen) {
    const Memory pinned = device_.allocate(bus_probe_bytes, MemoryKind::pinned), to = device_.allocate(bus_probe_bytes);
    const auto copy = [&] {
        for (int i = 0; i < 4; ++i)
            device_.copy(Queue::transfer, to.at(), pinned.at(), bus_probe_bytes);
    };
    const double copying = best_of(2, copy);
    const double repeats = std::clamp(std::ceil(copying / op(specimen)), 1.0, most_repeats);
    const Program program = program_of(specimen, static_cast<std::size_t>(repeats));
    const double computing = best_of(3, [&] { device_.run(program); });
    const double both = best_of(3, [&] {
        device_.run(program);
        copy();
    });
    return std::clamp((copying + computing - both) / std::min(copying, computing), 0.0, 1.0);
}

// A driver's figure may be the whole card's, and then moves with other programs.
double Stopwatch::driver_bytes(const Op& specimen) {
    const Program program = program_of(specimen, 1);
    best_of(1, [&] { device_.run(program); });
    const std::uint64_t beyond = device_.memory_use().used_bytes - device_.allocated_bytes();
    return static_cast<double>(std::min(beyond, 2 * device_.limits().overhead_bytes));
}

} // namespace tintype
