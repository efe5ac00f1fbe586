#include "tests/render/engine/fake_devices.h"

#include <map>
#include <utility>

namespace tintype::test {
namespace {

const BackendTable& cpu() {
    static const BackendTable table = Backend("cpu").table();
    return table;
}

std::size_t f32_tier() {
    return Backend("cpu").devices().front().tier_count - 1;
}

// A table's functions can capture nothing.
Stingy* stingy = nullptr;
ErrorReport last_error;
std::map<const Buffer*, std::byte*> addresses;
std::map<const std::byte*, DType> weight_types;

bool fail(Error::Kind kind, std::string_view message) {
    last_error = {kind, {message}, {}};
    return false;
}

bool refuse() {
    ++stingy->refusals;
    return fail(Error::Kind::out_of_memory, "The driver refuses.");
}

BackendTable with_own_errors() {
    BackendTable table = cpu();
    table.last_error = [](ErrorReport* report) { *report = last_error; };
    return table;
}

std::byte* address_of(const View& view, std::int64_t row = 0) {
    return addresses.at(view.buffer) + view.offset + row * view.stride * size_of(view.dtype);
}

bool is_weight(const Op& op, std::size_t input) {
    if (std::holds_alternative<GroupNorm>(op.params))
        return input == GroupNorm::weight || input == GroupNorm::bias;
    return (std::holds_alternative<Linear>(op.params) || std::holds_alternative<Conv2d>(op.params) ||
            std::holds_alternative<RowNorm>(op.params)) &&
           (input == Linear::weight || input == Linear::bias);
}

/// Runs an op in f32, on copies of its 16-bit activations.
class WidenedOp {
public:
    explicit WidenedOp(Context* context) : context_(context) {}

    bool run(const Op& narrow) {
        Op op = narrow;
        const auto* prepare = std::get_if<PrepareWeight>(&op.params);
        for (std::size_t i = 0; i < max_op_inputs && prepare == nullptr; ++i) {
            View& input = op.in.at(i);
            if (!input || size_of(input.dtype) != 2)
                continue;
            if (!is_weight(op, i))
                input = convert(input, f32_like(input));
            else if (std::exchange(input.dtype, DType::f32) != weight_types.at(address_of(narrow.in.at(i))))
                return fail(Error::Kind::failure, "A weight was prepared in another type.");
        }
        const bool stays_f32 = prepare != nullptr ? prepare->kind != WeightKind::table : op.out.dtype == DType::f32;
        if (prepare != nullptr)
            weight_types[address_of(op.out)] = op.out.dtype;
        op.out.dtype = DType::f32;
        if (!stays_f32)
            op.out = f32_like(op.out);

        std::uint64_t scratch_bytes = 0;
        Recording* recording = nullptr;
        cpu().scratch_bytes(context_, &op, &scratch_bytes);
        op.scratch = {.buffer = allocate(scratch_bytes + 1)};
        if (!cpu().compile(context_, &op, 1, &recording))
            return fail(Error::Kind::failure, "The processor cannot compile an op.");
        const bool ran = cpu().run(context_, recording);
        cpu().release_recording(recording);
        if (!stays_f32)
            convert(op.out, narrow.out);
        return ran;
    }

private:
    Buffer* allocate(std::uint64_t bytes) {
        Buffer* buffer = nullptr;
        std::byte* host = nullptr;
        cpu().allocate(context_, MemoryKind::pinned, bytes, &buffer, &host);
        addresses[buffer] = host;
        return buffers_.emplace_back(buffer, cpu().release_buffer).get();
    }

    View f32_like(const View& view) {
        return {DType::f32, view.rows, view.cols, view.cols, allocate(view.rows * view.cols * sizeof(float))};
    }

    static View convert(const View& from, const View& to) {
        std::vector<float> values(from.cols);
        for (std::int64_t row = 0; row < from.rows; ++row) {
            decode(from.dtype, address_of(from, row), values);
            encode(to.dtype, values, address_of(to, row));
        }
        return to;
    }

    Context* context_;
    std::vector<std::shared_ptr<Buffer>> buffers_;
};

BackendTable stingy_table() {
    BackendTable table = with_own_errors();
    table.list = [](DeviceInfo* devices, std::size_t capacity, std::size_t* count) {
        const bool listed = cpu().list(devices, capacity, count);
        devices->kind = stingy->kind;
        devices->memory_bytes = stingy->offered_bytes;
        return listed;
    };
    table.open = [](std::size_t device, std::size_t tier, Pacing pacing, Context** context, DeviceLimits* limits) {
        const bool opened = cpu().open(device, tier, pacing, context, limits);
        limits->max_buffer_bytes = stingy->max_buffer_bytes;
        return opened;
    };
    table.memory_use = [](Context* context, MemoryUse* use) {
        const bool known = cpu().memory_use(context, use);
        use->available_bytes = stingy->offered_bytes - std::min(stingy->offered_bytes, use->used_bytes);
        return known;
    };
    table.allocate = [](Context* context, MemoryKind kind, std::uint64_t bytes, Buffer** buffer, std::byte** host) {
        const bool refused = bytes > stingy->max_buffer_bytes || stingy->refuses_allocation(bytes);
        return refused ? refuse() : cpu().allocate(context, kind, bytes, buffer, host);
    };
    table.compile = [](Context* context, const Op* ops, std::size_t count, Recording** recording) {
        for (const Op& op : std::span(ops, count))
            if (const auto* convolution = std::get_if<Conv2d>(&op.params))
                stingy->convolutions.push_back(*convolution);
        return cpu().compile(context, ops, count, recording);
    };
    table.run = [](Context* context, Recording* recording) {
        return stingy->refuses_run() ? refuse() : cpu().run(context, recording);
    };
    return table;
}

BackendTable narrow_table() {
    using Ops = std::vector<Op>;
    BackendTable table = with_own_errors();
    table.list = [](DeviceInfo* devices, std::size_t capacity, std::size_t* count) {
        const bool listed = cpu().list(devices, capacity, count);
        devices->tiers.at(devices->tier_count - 1) = {.name = {"f16"}, .activations = DType::f16, .wide = DType::bf16};
        return listed;
    };
    table.allocate = [](Context* context, MemoryKind, std::uint64_t bytes, Buffer** buffer, std::byte** host) {
        const bool allocated = cpu().allocate(context, MemoryKind::pinned, bytes, buffer, host);
        addresses[*buffer] = *host;
        return allocated;
    };
    table.scratch_bytes = [](Context*, const Op*, std::uint64_t* bytes) {
        *bytes = 0;
        return true;
    };
    table.compile = [](Context*, const Op* ops, std::size_t count, Recording** recording) {
        *recording = reinterpret_cast<Recording*>(std::make_unique<Ops>(ops, ops + count).release());
        return true;
    };
    table.release_recording = [](Recording* recording) {
        std::default_delete<Ops>()(reinterpret_cast<Ops*>(recording));
    };
    table.run = [](Context* context, Recording* recording) {
        return std::ranges::all_of(*reinterpret_cast<Ops*>(recording),
                                   [&](const Op& op) { return WidenedOp(context).run(op); });
    };
    return table;
}

} // namespace

Device Stingy::open() {
    static const BackendTable table = stingy_table();
    stingy = this;
    return {Backend("stingy", table), 0, f32_tier()};
}

Device open_narrow_device() {
    static const BackendTable table = narrow_table();
    return {Backend("narrow", table), 0, f32_tier()};
}

} // namespace tintype::test
