#include "tests/render/engine/simulated_card.h"

#include <list>

namespace tintype::test {
namespace {

constexpr std::uint64_t page_bytes = 2 << 20;
constexpr double call_seconds = 5e-6;
constexpr double wake_seconds = 100e-6;
constexpr double kernel_seconds = 2e-6;

SimulatedCard* card = nullptr; // A table's functions can capture nothing.

struct Arrival {
    std::uint64_t begin, end;
    double arrived;
    double last_read = 0;
};

struct Allocation {
    std::uint64_t* counter;
    std::uint64_t bytes;
    std::list<Arrival> arrivals{};
};

Allocation& allocation_of(Buffer* buffer) {
    return *reinterpret_cast<Allocation*>(buffer);
}

double& time_of(Marker* marker) {
    return *reinterpret_cast<double*>(marker);
}

template <class Handle, class Object>
bool hand_out(Handle** handle, Object object) {
    *handle = reinterpret_cast<Handle*>(std::make_unique<Object>(std::move(object)).release());
    return true;
}

template <class Object, class Handle>
void take_back(Handle* handle) {
    std::default_delete<Object>()(reinterpret_cast<Object*>(handle));
}

/// Says when the work starts.
double enqueue(Queue queue, double seconds) {
    const auto index = static_cast<std::size_t>(queue);
    const double start = std::max(card->queue_seconds.at(index), card->host_seconds += call_seconds);
    card->queue_seconds.at(index) = start + seconds;
    card->busy_seconds.at(index) += seconds;
    return start;
}

// Not the planner's own estimate: here attention is slow, and arithmetic does not hide the traffic to memory.
double seconds_of(const Op& op) {
    auto values = static_cast<double>(op.out.rows * op.out.cols);
    for (const View& input : op.in)
        values += static_cast<double>(input.rows * input.cols);
    const double flops = flops_of(op) * (std::holds_alternative<Attention>(op.params) ? 1.5 : 1);
    return kernel_seconds + (flops + 250 * values) / card->flops_per_second;
}

bool allocate(Context*, MemoryKind kind, std::uint64_t bytes, Buffer** buffer, std::byte** host) {
    static std::vector<std::byte> all_pinned(std::size_t{160} << 20);
    ++card->allocations;
    if (kind == MemoryKind::pinned) {
        if (card->pinned_bytes + bytes > card->pinnable_bytes || bytes > all_pinned.size())
            return false;
        *host = all_pinned.data();
        card->pinned_bytes += bytes;
        return hand_out(buffer, Allocation{&card->pinned_bytes, bytes});
    }
    bytes = bytes <= page_bytes / 2 ? bytes : (bytes + page_bytes - 1) / page_bytes * page_bytes;
    card->peak_bytes = std::max(card->peak_bytes, card->used_bytes += bytes);
    return hand_out(buffer, Allocation{&card->used_bytes, bytes});
}

bool copy(Context*, Queue queue, Region to, Region, std::uint64_t bytes) {
    const double seconds = call_seconds + static_cast<double>(bytes) / card->bus_bytes_per_second;
    const double start = enqueue(queue, seconds);
    if (queue != Queue::transfer)
        return true;
    card->sent_bytes += bytes;
    ++card->copies;
    std::list<Arrival>& arrivals = allocation_of(to.buffer).arrivals;
    arrivals.remove_if([&](const Arrival& before) {
        const bool overwritten = before.begin < to.offset + bytes && to.offset < before.end;
        card->raced |= overwritten && before.last_read > start + 1e-9;
        return overwritten;
    });
    arrivals.push_back({to.offset, to.offset + bytes, start + seconds});
    return true;
}

bool run(Context*, Recording* recording) {
    for (const Op& op : *reinterpret_cast<std::vector<Op>*>(recording)) {
        card->host_seconds -= call_seconds; // A program is one call.
        const double start = enqueue(Queue::compute, seconds_of(op));
        if (const View& input = op.in.front(); std::holds_alternative<PrepareWeight>(op.params)) {
            for (Arrival& arrival : allocation_of(input.buffer).arrivals) {
                if (input.offset < arrival.begin || input.offset >= arrival.end)
                    continue;
                card->raced |= start + 1e-9 < arrival.arrived;
                arrival.last_read = start + seconds_of(op);
            }
        }
    }
    card->host_seconds += call_seconds;
    return true;
}

constexpr BackendTable simulated_table{
    .abi = backend_abi,
    .last_error = [](ErrorReport* report) { *report = {Error::Kind::out_of_memory, {"It cannot be pinned."}, {}}; },
    .list =
        [](DeviceInfo* devices, std::size_t, std::size_t* count) {
            *devices = {.kind = card->kind, .memory_bytes = card->memory_bytes, .tier_count = *count = 1};
            devices->tiers.front().activations = DType::f16;
            return true;
        },
    .open =
        [](std::size_t, std::size_t, Pacing, Context**, DeviceLimits* limits) {
            *limits = {std::uint64_t{4} << 30, 32 << 20, 4e12};
            return true;
        },
    .close = [](Context*) {},
    .memory_use =
        [](Context*, MemoryUse* use) {
            const std::uint64_t taken = card->used_bytes + card->taken_by_others;
            *use = {card->used_bytes, card->memory_bytes - std::min(card->memory_bytes, taken)};
            return true;
        },
    .allocate = allocate,
    .release_buffer =
        [](Buffer* buffer) {
            *allocation_of(buffer).counter -= allocation_of(buffer).bytes;
            take_back<Allocation>(buffer);
        },
    .copy = copy,
    .create_marker = [](Context*, Marker** marker) { return hand_out(marker, 0.0); },
    .release_marker = take_back<double>,
    .record =
        [](Context*, Queue queue, Marker* marker) {
            time_of(marker) = enqueue(queue, 0);
            return true;
        },
    .queue_wait =
        [](Context*, Queue queue, Marker* marker) {
            card->queue_seconds.at(static_cast<std::size_t>(queue)) = std::max(enqueue(queue, 0), time_of(marker));
            return true;
        },
    .host_wait =
        [](Context*, Marker* marker) {
            if (time_of(marker) > card->host_seconds)
                card->host_seconds = time_of(marker) + wake_seconds;
            return true;
        },
    .weight_bytes =
        [](Context*, WeightKind kind, std::int64_t rows, std::int64_t cols, std::uint64_t* bytes) {
            *bytes = static_cast<std::uint64_t>(rows * cols * taps_of(kind) * 2);
            return true;
        },
    .scratch_bytes =
        [](Context*, const Op*, std::uint64_t* bytes) {
            *bytes = 0;
            return true;
        },
    .compile = [](Context*, const Op* ops, std::size_t count,
                  Recording** recording) { return hand_out(recording, std::vector(ops, ops + count)); },
    .release_recording = take_back<std::vector<Op>>,
    .run = run,
};

} // namespace

Device SimulatedCard::open() {
    card = this;
    return {Backend("simulated", simulated_table), 0};
}

} // namespace tintype::test
