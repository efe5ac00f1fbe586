#include "backends/api/device.h"

#include "backends/platform/install.h"
#include "backends/platform/shared_library.h"

#include <cstring>
#include <format>

namespace tintype {
namespace {

constexpr std::size_t max_devices = 32;
constexpr std::size_t staging_bytes = std::size_t{4} << 20;

} // namespace

Backend::Backend(std::string_view name) : name_(name) {
    const std::filesystem::path file = install::backend(name);
    if (!std::filesystem::exists(file))
        throw failure(std::format("This build of Tintype has no {} backend.", name),
                      "Build it with TINTYPE_BACKENDS=all ./run build.");
    BackendEntry* entry = nullptr;
    SharedLibrary(file).bind(entry, backend_entry_name);
    table_ = entry();
    if (table_->abi != backend_abi)
        throw failure(std::format("The {} backend belongs to another version of Tintype.", name),
                      "Build or install Tintype again.");
}

template <class Function, class... Arguments>
bool Backend::attempt(Function BackendTable::* function, Arguments... arguments) const {
    ++*activity_;
    const bool succeeded = (table_->*function)(arguments...);
    ++*activity_;
    return succeeded;
}

template <class Function, class... Arguments>
void Backend::call(Function BackendTable::* function, Arguments... arguments) const {
    check(attempt(function, arguments...));
}

template <class Object>
void Backend::release(void (*function)(Object*), Object* object) const {
    ++*activity_;
    function(object);
    ++*activity_;
}

std::vector<DeviceInfo> Backend::devices() const {
    std::vector<DeviceInfo> devices(max_devices);
    std::size_t count = 0;
    call(&BackendTable::list, devices.data(), devices.size(), &count);
    devices.resize(count);
    return devices;
}

void Backend::check(bool succeeded) const {
    if (succeeded)
        return;
    ErrorReport report{};
    table_->last_error(&report);
    // Whatever a driver refuses for no reason that we know, another device may do.
    throw Error(report.kind == Error::Kind::failure ? Error::Kind::device_lost : report.kind,
                std::string(report.message.view()), std::string(report.fix.view()));
}

Device::Device(Backend backend, std::size_t index, std::size_t tier, Pacing pacing)
    : backend_(std::move(backend)), table_(*backend_.table_), info_(backend_.devices().at(index)), tier_(tier) {
    if (tier >= info_.tier_count)
        throw failure(std::format("{} cannot be used. {}", info_.name.view(), info_.reason.view()));
    Context* context = nullptr;
    backend_.call(&BackendTable::open, index, tier, pacing, &context, &limits_);
    context_ = {context, [this](Context* closed) { backend_.release(table_.close, closed); }};
    drained_ = create_event();
}

MemoryUse Device::memory_use() {
    MemoryUse use{};
    backend_.call(&BackendTable::memory_use, context_.get(), &use);
    // A driver's figure is the whole card's, and falls when another program lets go of memory.
    use.used_bytes = std::max(use.used_bytes, allocated_bytes_);
    peak_bytes_ = std::max(peak_bytes_, use.used_bytes);
    return use;
}

Memory Device::allocate(std::uint64_t bytes, MemoryKind kind) {
    Buffer* buffer = nullptr;
    std::byte* host = nullptr;
    if (kind == MemoryKind::device)
        last_demand_ = {bytes, allocated_bytes_ + bytes, last_demand_.largest_granted_bytes};
    backend_.call(&BackendTable::allocate, context_.get(), kind, std::max(bytes, buffer_alignment), &buffer, &host);
    const std::uint64_t counted = kind == MemoryKind::device ? bytes : 0;
    allocated_bytes_ += counted;
    last_demand_.largest_granted_bytes = std::max(last_demand_.largest_granted_bytes, counted);
    const auto release = [this, counted](Buffer* released) {
        drain();
        backend_.release(table_.release_buffer, released);
        allocated_bytes_ -= counted;
    };
    Memory memory{{buffer, release}, {host, kind == MemoryKind::pinned ? bytes : 0}};
    memory_use();
    return memory;
}

void Device::copy(Queue queue, Region to, Region from, std::uint64_t bytes) {
    backend_.call(&BackendTable::copy, context_.get(), queue, to, from, bytes);
}

const Memory& Device::staging(std::size_t bytes) {
    if (posted_bytes_ > 0 && posted_bytes_ + bytes > staging_.host.size())
        finish_posts();
    if (bytes > staging_.host.size())
        staging_ = allocate(std::max(bytes, staging_bytes), MemoryKind::pinned);
    return staging_;
}

void Device::finish_posts() {
    backend_.check(drain(Queue::compute));
    posted_bytes_ = 0;
}

void Device::post(Region to, std::span<const std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += staging_bytes) {
        const std::size_t count = std::min(staging_bytes, bytes.size() - done);
        const Memory& memory = staging(count);
        std::memcpy(&memory.host[posted_bytes_], &bytes[done], count);
        copy(Queue::compute, {to.buffer, to.offset + done}, memory.at(posted_bytes_), count);
        posted_bytes_ += (count + buffer_alignment - 1) / buffer_alignment * buffer_alignment;
    }
}

void Device::write(Region to, std::span<const std::byte> bytes) {
    post(to, bytes);
    finish_posts();
}

std::span<const std::byte> Device::peek(Region from, std::size_t bytes) {
    const Memory& memory = staging(bytes);
    const std::size_t first = posted_bytes_;
    copy(Queue::compute, memory.at(first), from, bytes);
    finish_posts();
    return memory.host.subspan(first, bytes);
}

void Device::read(Region from, std::span<std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += staging_bytes) {
        const std::size_t count = std::min(staging_bytes, bytes.size() - done);
        std::memcpy(&bytes[done], peek({from.buffer, from.offset + done}, count).data(), count);
    }
}

Event Device::create_event() {
    Marker* marker = nullptr;
    backend_.call(&BackendTable::create_marker, context_.get(), &marker);
    return {marker, [this](Marker* released) { backend_.release(table_.release_marker, released); }};
}

void Device::record(Queue queue, const Event& event) {
    backend_.call(&BackendTable::record, context_.get(), queue, event.get());
}

void Device::wait(Queue queue, const Event& event) {
    backend_.call(&BackendTable::queue_wait, context_.get(), queue, event.get());
}

void Device::wait(const Event& event) {
    backend_.call(&BackendTable::host_wait, context_.get(), event.get());
}

bool Device::drain(Queue queue) noexcept {
    return backend_.attempt(&BackendTable::record, context_.get(), queue, drained_.get()) &&
           backend_.attempt(&BackendTable::host_wait, context_.get(), drained_.get());
}

// For releases, which cannot fail: a device that cannot be waited for is lost, and runs nothing any more.
void Device::drain() noexcept {
    drain(Queue::transfer);
    drain(Queue::compute);
}

void Device::finish() {
    backend_.check(drain(Queue::transfer) && drain(Queue::compute));
}

std::uint64_t Device::weight_bytes(WeightKind kind, std::int64_t rows, std::int64_t cols) {
    std::uint64_t bytes = 0;
    backend_.call(&BackendTable::weight_bytes, context_.get(), kind, rows, cols, &bytes);
    return bytes;
}

std::uint64_t Device::scratch_bytes(const Op& op) {
    std::uint64_t bytes = 0;
    backend_.call(&BackendTable::scratch_bytes, context_.get(), &op, &bytes);
    return bytes;
}

Program Device::compile(std::span<const Op> ops) {
    Recording* recording = nullptr;
    backend_.call(&BackendTable::compile, context_.get(), ops.data(), ops.size(), &recording);
    Program program(recording, [this](Recording* released) {
        drain();
        backend_.release(table_.release_recording, released);
    });
    if (!is_upload(ops)) // There are hundreds of those, and they take next to nothing.
        memory_use();
    return program;
}

void Device::run(const Program& program) {
    backend_.call(&BackendTable::run, context_.get(), program.get());
}

} // namespace tintype
