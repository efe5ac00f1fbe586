#pragma once

#include "backends/gpu/driver.h"

namespace tintype::cuda {

using gpu::Status;

/// The parts of NVIDIA's driver API that we use, loaded at run time: users need no toolkit, and a machine without the
/// driver can still load this plug-in and be told so.
struct DriverLibrary {
    /// Loads and initialises the driver. Throws NoDriver, or with the fix if it is too old.
    DriverLibrary();

    void check(Status status) const;

    enum class Attribute : std::uint8_t {
        multiprocessors = 16,
        integrated = 18,
        pci_bus = 33,
        pci_device = 34,
        pci_domain = 50,
        major = 75,
        minor = 76,
        shared_bytes_per_block = 97,
    };
    int attribute(int device, Attribute which) const;

    static constexpr int max_dynamic_shared_bytes = 8; ///< A function's attribute.

    int version = 0; ///< 1000 * major + 10 * minor of the newest CUDA that it runs.
    gpu::Runtime runtime{};
    Status (*device_count)(int*){};
    Status (*device_at)(int* device, int index){};
    Status (*device_name)(char*, int capacity, int device){};
    Status (*device_uuid)(std::uint8_t* sixteen_bytes, int device){};
    Status (*device_luid)(std::uint8_t* eight_bytes, unsigned* node_mask, int device){};
    Status (*device_memory)(std::size_t*, int device){};
    Status (*retain_context)(void**, int device){};
    Status (*release_context)(int device){};
    Status (*make_current)(void* context){};
    Status (*set_function_attribute)(gpu::Function, int attribute, int value){};
    Status (*describe_tensor)(void* map, int type, std::uint32_t axes, gpu::Address, const std::uint64_t* sizes,
                              const std::uint64_t* strides, const std::uint32_t* box, const std::uint32_t* steps,
                              int interleave, int swizzle, int promotion, int filling){};
    Status (*describe_pictures)(void* map, int type, std::uint32_t axes, gpu::Address, const std::uint64_t* sizes,
                                const std::uint64_t* strides, const int* lower, const int* upper,
                                std::uint32_t channels, std::uint32_t pixels, const std::uint32_t* steps,
                                int interleave, int swizzle, int promotion, int filling){};

private:
    Status (*device_attribute_)(int*, int attribute, int device){};
    Status (*error_string_)(Status, const char**){};
};

} // namespace tintype::cuda
