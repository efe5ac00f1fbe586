#include "backends/hip/hip_driver.h"

#include "backends/hip/code_objects.h"
#include "backends/hip/tiles.h"
#include "backends/platform/amd_families.h"
#include "backends/platform/host.h"
#include "backends/platform/scoped_variable.h"

#include <format>
#include <list>

namespace tintype::hip {
namespace {

constexpr int first_version_with_generic_targets = 60'400'000;
constexpr int max_lds_bytes = 64 << 10;
constexpr double flops_per_multiprocessor = 2e10;

/// ROCr does not count the cards that a container hides.
std::string visibility_of(const std::vector<amd::Gpu>& gpus, const amd::Gpu& chosen) {
    if (chosen.unique_id != 0)
        return std::format("GPU-{:016x}", chosen.unique_id);
    return std::to_string(std::ranges::count_if(
        gpus, [&](const amd::Gpu& gpu) { return gpu.node < chosen.node && amd::may_use(gpu.render_node); }));
}

} // namespace

std::string lack_of_kernels(std::string_view chip) {
    if (chip.empty())
        return "The kernel's driver is too old to tell which chip this is. Vulkan can still drive it.";
    if (family_of(chip) == nullptr)
        return std::format("Tintype has no HIP kernels for its chip, {}. Vulkan can drive it.", chip);
    if (installed_target_for(chip).empty())
        return std::format(
            "This build has no HIP kernels for its chip, {}. Build it with TINTYPE_BACKENDS=all ./run build.", chip);
    return {};
}

HipDriver::HipDriver(std::size_t index) {
    if (const std::vector<amd::Gpu> gpus = amd::compute_gpus(); !gpus.empty()) {
        start_with_only(gpus, gpus.at(index));
    } else {
        library_.start();
        check(library_.api.set_device(static_cast<int>(index)));
        properties_ = library_.properties(static_cast<int>(index));
    }
    library_.api.set_device_flags(sleep_while_waiting);
    target_ = installed_target_for(properties_.target);
    if (target_.empty())
        throw failure(lack_of_kernels(properties_.target));
    if (target_ != properties_.target && library_.version < first_version_with_generic_targets)
        throw failure(std::format("The kernels for {} need HIP 6.4 or newer.", properties_.target), update_runtime);
}

// A card that the runtime cannot handle crashes it even if another is used, and a faked target picks wrong kernels.
void HipDriver::start_with_only(const std::vector<amd::Gpu>& gpus, const amd::Gpu& chosen) {
    std::list<ScopedVariable> variables;
    variables.emplace_back("ROCR_VISIBLE_DEVICES", visibility_of(gpus, chosen));
    for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"})
        variables.emplace_back(name);
    if (!amd::keeps_override()) {
        variables.emplace_back("HSA_OVERRIDE_GFX_VERSION");
        for (const amd::Gpu& gpu : gpus)
            variables.emplace_back(std::format("HSA_OVERRIDE_GFX_VERSION_{}", gpu.node));
    }
    if (library_.start() == 0)
        throw failure(
            std::format("The HIP runtime finds no device; it may be older than this chip, {}.", chosen.target),
            update_runtime);
    check(library_.api.set_device(0));
    properties_ = library_.properties(0);
    if (!chosen.pci_address.starts_with(
            properties_.identity.pci_address.view().substr(0, chosen.pci_address.find('.'))))
        throw Error(Error::Kind::device_lost, "The HIP runtime is bound to another card.", "Try again.");
    gpu_ = chosen;
}

gpu::Driver::Card HipDriver::card() const {
    return {properties_.multiprocessors, std::min(properties_.lds_bytes, max_lds_bytes),
            flops_per_multiprocessor * properties_.multiprocessors, properties_.target};
}

const void* HipDriver::kernel_image(DType activations) const {
    return (images_[activations] = read_code_object(target_, activations)).data();
}

gpu::Driver::Tiles HipDriver::tiles(DType activations) const {
    const int wave_size = family_of(target_)->wave_size;
    return TINTYPE_TILES_FOR(activations);
}

// Before Linux 6.10, the runtime gives an APU only what the firmware set aside for it, often 512 MiB. The rest of the
// computer's memory is the same chips, and serves as well.
std::shared_ptr<const gpu::Address> HipDriver::allocate(std::uint64_t bytes) {
    // The runtime refuses one allocation of more than three quarters of a small card.
    if (!gpu_ || !gpu_->integrated || bytes <= free_on_card() / 4 * 3)
        return Driver::allocate(bytes);
    void* memory = nullptr;
    check(library_.api.allocate_pinned(&memory, bytes, pinned_non_coherent));
    borrowed_bytes_ += bytes;
    return {new gpu::Address(reinterpret_cast<gpu::Address>(memory)), [this, memory, bytes](const gpu::Address* owned) {
                library_.api.free_pinned(memory);
                borrowed_bytes_ -= bytes;
                delete owned;
            }};
}

// The runtime's figure leaves out what the desktop and games hold, and under a kernel older than 6.0 it has none.
std::uint64_t HipDriver::free_on_card() const {
    const std::optional<std::uint64_t> by_kernel = gpu_ ? amd::free_vram_bytes(*gpu_) : std::nullopt;
    if (!by_kernel)
        return Driver::available_bytes();
    std::size_t free = 0;
    std::size_t total = 0;
    if (library_.api.memory_info(&free, &total) != 0)
        return *by_kernel;
    return counts_video_memory() ? std::min<std::uint64_t>(free, *by_kernel) : free;
}

// For an APU the runtime counts either what the firmware set aside, or what it can reach of the computer's memory.
bool HipDriver::counts_video_memory() const {
    const auto distance = [this](std::uint64_t bytes) {
        return std::max(bytes, properties_.memory_bytes) - std::min(bytes, properties_.memory_bytes);
    };
    return !gpu_->integrated || distance(gpu_->vram_bytes) < distance(gpu_->gtt_bytes);
}

std::uint64_t HipDriver::available_bytes() const {
    const std::uint64_t free = free_on_card();
    if (!gpu_ || !gpu_->integrated)
        return free;
    const auto rest = [](std::uint64_t whole, std::uint64_t part) { return whole - std::min(whole, part); };
    const std::uint64_t used = rest(properties_.memory_bytes, free);
    const bool counts_carve_out = counts_video_memory();
    const std::uint64_t reach = rest(gpu_->gtt_bytes, borrowed_bytes_ + (counts_carve_out ? 0 : used));
    return (counts_carve_out ? free : 0) + std::min(reach, host::memory().available_bytes);
}

} // namespace tintype::hip
