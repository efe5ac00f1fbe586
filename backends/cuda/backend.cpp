#include "backends/api/identity.h"
#include "backends/cuda/driver_library.h"
#include "backends/cuda/eight_bit/launcher.h"
#include "backends/cuda/hopper/launcher.h"
#include "backends/cuda/tiles.h"
#include "backends/gpu/context.h"

#include <format>

extern "C" const std::byte tintype_cuda_kernels[], tintype_cuda_kernels_bf16[];

namespace tintype::cuda {
namespace {

using Attribute = DriverLibrary::Attribute;

constexpr int hopper_architecture = 90;

int architecture_of(const DriverLibrary& library, int device) {
    return 10 * library.attribute(device, Attribute::major) + library.attribute(device, Attribute::minor);
}

CardIdentity identity_of(const DriverLibrary& library, int device) {
    std::array<std::uint8_t, 16> uuid{};
    std::array<std::uint8_t, 8> luid{};
    unsigned node_mask = 0;
    library.check(library.device_uuid(uuid.data(), device));
    library.device_luid(luid.data(), &node_mask, device); // It fails outside Windows.
    const auto part = [&](Attribute which) { return static_cast<unsigned>(library.attribute(device, which)); };
    return {
        {graphics::pci_address(part(Attribute::pci_domain), part(Attribute::pci_bus), part(Attribute::pci_device), 0)},
        {identifier_text(luid)},
        {identifier_text(uuid)}};
}

/// Empty if the driver can load our kernels for that chip. Asking it instead has been known to crash it.
std::string lack_of_kernels(int architecture, int driver_version) {
    constexpr std::array built{TINTYPE_ARCHITECTURES};
    if (std::ranges::any_of(built, [&](int code) { return code / 10 == architecture / 10 && code <= architecture; }))
        return {};
    if (architecture < TINTYPE_PORTABLE_ARCHITECTURE)
        return std::format("Its compute capability is {:.1f}, and this build's CUDA kernels need {:.1f}.",
                           architecture / 10.0, built.front() / 10.0);
    if (driver_version < TINTYPE_COMPILER_VERSION)
        return std::format("CUDA on this card needs an NVIDIA driver for CUDA {}.{} or newer. Update the driver.",
                           TINTYPE_COMPILER_VERSION / 1000, TINTYPE_COMPILER_VERSION % 1000 / 10);
    return {};
}

std::string name_of(const DriverLibrary& library, int device) {
    std::array<char, 256> name{};
    library.check(library.device_name(name.data(), name.size() - 1, device));
    return name.data();
}

DeviceInfo describe(const DriverLibrary& library, int device) {
    std::size_t memory = 0;
    library.check(library.device_memory(&memory, device));
    const bool integrated = library.attribute(device, Attribute::integrated) != 0;
    DeviceInfo info{{name_of(library, device)}, integrated ? DeviceKind::integrated : DeviceKind::discrete, memory};

    info.identity = identity_of(library, device);
    info.driver = {std::format("NVIDIA, CUDA {}.{}", library.version / 1000, library.version % 1000 / 10)};

    info.reason = {lack_of_kernels(architecture_of(library, device), library.version)};
    if (!info.reason.view().empty())
        return info;
    const auto add_tier = [&](std::string_view tier, std::string_view manner) {
        info.tiers.at(info.tier_count++) = {
            .name = {tier}, .activations = DType::f16, .wide = DType::bf16, .manner = {manner}};
    };
    if (architecture_of(library, device) == hopper_architecture)
        add_tier("hopper", "in f16 with Hopper's own matrix instructions");
    add_tier("f16", "in f16 on its matrix units");
    return info;
}

class CudaDriver final : public gpu::Driver {
public:
    CudaDriver(int index, std::size_t tier) : first_tier_(tier == 0) {
        void* context = nullptr;
        check(library_.device_at(&device_, index));
        check(library_.retain_context(&context, device_));
        check(library_.make_current(context));
    }
    CudaDriver(const CudaDriver&) = delete;
    CudaDriver& operator=(const CudaDriver&) = delete;
    ~CudaDriver() override { library_.release_context(device_); }

    const gpu::Runtime& runtime() const override { return library_.runtime; }
    const void* kernel_image(DType activations) const override {
        return activations == DType::bf16 ? tintype_cuda_kernels_bf16 : tintype_cuda_kernels;
    }
    Tiles tiles(DType activations) const override { return TINTYPE_TILES_FOR(activations); }
    std::unique_ptr<gpu::OwnKernels> own_kernels(const gpu::KernelTraits& traits) const override {
        return first_tier_ && architecture_of(library_, device_) == hopper_architecture
                   ? hopper_kernels(*this, library_)
                   : eight_bit_kernels(*this, traits);
    }
    void check(Status status) const override { library_.check(status); }

    Card card() const override {
        return {library_.attribute(device_, Attribute::multiprocessors),
                library_.attribute(device_, Attribute::shared_bytes_per_block), 4e12, name_of(library_, device_)};
    }

    void allow_shared_memory(gpu::Function function, int bytes) const override {
        check(library_.set_function_attribute(function, DriverLibrary::max_dynamic_shared_bytes, bytes));
    }

private:
    DriverLibrary library_;
    bool first_tier_;
    int device_ = 0;
};

} // namespace
} // namespace tintype::cuda

namespace tintype::plugin {

std::vector<DeviceInfo> list_devices() {
    const cuda::DriverLibrary library;
    int count = 0;
    library.check(library.device_count(&count));
    std::vector<DeviceInfo> devices;
    for (int index = 0; index < count; ++index) {
        int device = 0;
        library.check(library.device_at(&device, index));
        devices.push_back(cuda::describe(library, device));
    }
    return devices;
}

std::unique_ptr<Context> open_device(std::size_t device, std::size_t tier, Pacing pacing) {
    return gpu::make_context(std::make_unique<cuda::CudaDriver>(static_cast<int>(device), tier), pacing);
}

} // namespace tintype::plugin

TINTYPE_EXPORT_BACKEND
