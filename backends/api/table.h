#pragma once

#include "backends/api/ops.h"
#include "backends/platform/error.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// The boundary between the worker and a backend: plain data and a table of functions. Backends implement it through
// plugin.h, and the engine calls it through device.h.

namespace tintype {

/// Changes whenever this file or ops.h changes shape, so that a stale plug-in is refused.
constexpr std::uint32_t backend_abi = 7;

/// Text that can cross the boundary by value.
template <std::size_t Capacity>
class FixedText {
public:
    FixedText() = default;
    FixedText(std::string_view text) : size_(std::min(text.size(), Capacity)) { text.copy(chars_.data(), size_); }
    std::string_view view() const { return {chars_.data(), size_}; }

private:
    std::array<char, Capacity> chars_{};
    std::size_t size_ = 0;
};

enum class DeviceKind : std::uint8_t { discrete, integrated, software, cpu };

constexpr bool is_card(DeviceKind kind) {
    return kind == DeviceKind::discrete || kind == DeviceKind::integrated;
}

/// One way in which a device can compute.
struct Tier {
    FixedText<32> name;
    DType activations;
    int f16_sum_terms = 0; ///< How many of a product's terms it may sum in f16 before it adds them into f32.
    /// If values can overflow `activations`: a type with the range of f32, in which every op works as well. An op's
    /// activations and weights are all of one type.
    std::optional<DType> wide;
    FixedText<64> manner; ///< Follows "computes", as in "on its matrix units".
};

/// What shows that two devices are one card. Each is lower-case hexadecimal, or empty if it is unknown.
struct CardIdentity {
    FixedText<16> pci_address; ///< As in "0000:03:00.0".
    FixedText<16> luid;
    FixedText<32> uuid;
};

struct DeviceInfo {
    FixedText<256> name;
    DeviceKind kind;
    std::uint64_t memory_bytes; ///< Its own.
    std::uint64_t shared_bytes; ///< How much of the computer's memory an integrated device may take besides.
    CardIdentity identity;
    FixedText<128> driver; ///< Name and version.
    int driver_rank;       ///< Of several drivers of one card in one backend, the lowest is preferred.
    /// Fastest first. A device without tiers is listed all the same, so that the user can learn why.
    std::array<Tier, 4> tiers;
    std::size_t tier_count;
    FixedText<512> reason; ///< Why it has no tiers, and what would help.
};

/// How long a device may be kept busy at a stretch.
enum class Pacing : std::uint8_t {
    normal,
    gentle, ///< An eighth of that, for a device that was lost.
};

constexpr double share_of(Pacing pacing) {
    return pacing == Pacing::gentle ? 0.125 : 1;
}

struct DeviceLimits {
    std::uint64_t max_buffer_bytes;
    /// What the backend takes for itself (code, recorded programs), which a memory limit must leave room for.
    std::uint64_t overhead_bytes;
    /// Work for one program, chosen so that cancelling stays prompt. A single op may exceed it.
    double program_flops;
};

struct MemoryUse {
    std::uint64_t used_bytes;      ///< By this device handle: the driver's figure less that of an empty context.
    std::uint64_t available_bytes; ///< What more could be allocated now.
};

/// Buffers start at a multiple of this, and so do weights, scratch and whole tensors within them.
constexpr std::uint64_t buffer_alignment = 256;

enum class MemoryKind : std::uint8_t {
    device,
    pinned, ///< Host memory that copies can reach. Ops cannot.
};

/// Work on one queue runs in order. The two queues are ordered only by events.
enum class Queue : std::uint8_t { compute, transfer };

struct Region {
    Buffer* buffer = nullptr;
    std::uint64_t offset = 0;
};

struct ErrorReport {
    Error::Kind kind;
    FixedText<1024> message;
    FixedText<512> fix;
};

struct Context; // An open device.
struct Marker;  // An event.
struct Recording;

/// A function that returns false has failed, and last_error says why. A context stays with the thread that opened it.
/// The caller lets work finish before it releases anything that the work uses.
struct BackendTable {
    std::uint32_t abi;
    void (*last_error)(ErrorReport* report);

    /// Lists none if there is no driver or no card. It fails only if something is wrong with them.
    bool (*list)(DeviceInfo* devices, std::size_t capacity, std::size_t* count);
    bool (*open)(std::size_t device, std::size_t tier, Pacing pacing, Context** context, DeviceLimits* limits);
    void (*close)(Context*);

    bool (*memory_use)(Context*, MemoryUse* use);
    /// `host` is set for pinned memory.
    bool (*allocate)(Context*, MemoryKind kind, std::uint64_t bytes, Buffer** buffer, std::byte** host);
    void (*release_buffer)(Buffer*);
    bool (*copy)(Context*, Queue queue, Region to, Region from, std::uint64_t bytes);

    /// An event that was never recorded counts as reached.
    bool (*create_marker)(Context*, Marker** marker);
    void (*release_marker)(Marker*);
    bool (*record)(Context*, Queue queue, Marker*);
    bool (*queue_wait)(Context*, Queue queue, Marker*);
    bool (*host_wait)(Context*, Marker*);

    bool (*weight_bytes)(Context*, WeightKind kind, std::int64_t rows, std::int64_t cols, std::uint64_t* bytes);
    /// Chooses kernels for an op that has no memory yet. Compiling the same op must choose the same ones.
    bool (*scratch_bytes)(Context*, const Op* op, std::uint64_t* bytes);
    /// Runs nothing and reads no tensor.
    bool (*compile)(Context*, const Op* ops, std::size_t count, Recording** recording);
    void (*release_recording)(Recording*);
    /// On the compute queue. The same inputs give the same bits every time.
    bool (*run)(Context*, Recording*);
};

/// The one function that a plug-in exports.
using BackendEntry = const BackendTable*();
constexpr const char* backend_entry_name = "tintype_backend";

} // namespace tintype
