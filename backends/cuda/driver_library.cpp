#include "backends/cuda/driver_library.h"

#include "backends/api/plugin.h"
#include "backends/platform/drivers.h"
#include "backends/platform/system.h"

#include <format>

namespace tintype::cuda {
namespace {

constexpr int oldest_version = 12000;
constexpr const char* update_driver = "Update the NVIDIA driver.";

struct KnownStatus {
    Status status;
    Error::Kind kind;
    const char* message;
    const char* fix;
};

constexpr std::array known_statuses{
    KnownStatus{2, Error::Kind::out_of_memory, "The graphics card is out of memory.",
                "Choose a smaller size, or close other programs that use the card."},
    KnownStatus{209, Error::Kind::failure, "This build of Tintype has no kernels for this card.",
                "Build it with TINTYPE_BACKENDS=all ./run build."},
    KnownStatus{222, Error::Kind::failure, "The NVIDIA driver is too old to compile kernels for this card.",
                update_driver},
    KnownStatus{803, Error::Kind::failure, "The NVIDIA driver's library and kernel module differ in version.",
                "Restart the computer."},
    KnownStatus{999, Error::Kind::device_lost, "The NVIDIA driver has failed, as it can after the computer has slept.",
                this_system == System::gnu_linux
                    ? "Restart the computer, or run: sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm"
                    : "Restart the computer."},
};

/// Statuses from here on report a fault on the card, after which its context is of no more use.
constexpr Status first_fault = 700;
constexpr Status no_card = 100;

SharedLibrary open_library() {
    if (const std::optional<SharedLibrary> library = drivers::open(drivers::Api::cuda))
        return *library;
    throw NoDriver();
}

void bind_runtime(const SharedLibrary& library, gpu::Runtime& runtime) {
    library.bind(runtime.memory_info, "cuMemGetInfo_v2");
    library.bind(runtime.allocate, "cuMemAlloc_v2");
    library.bind(runtime.free, "cuMemFree_v2");
    library.bind(runtime.allocate_pinned, "cuMemHostAlloc");
    library.bind(runtime.free_pinned, "cuMemFreeHost");
    library.bind(runtime.copy_to_device, "cuMemcpyHtoDAsync_v2");
    library.bind(runtime.copy_to_host, "cuMemcpyDtoHAsync_v2");
    library.bind(runtime.copy_on_device, "cuMemcpyDtoDAsync_v2");
    library.bind(runtime.create_stream, "cuStreamCreate");
    library.bind(runtime.destroy_stream, "cuStreamDestroy_v2");
    library.bind(runtime.stream_wait, "cuStreamWaitEvent");
    library.bind(runtime.finish_stream, "cuStreamSynchronize");
    library.bind(runtime.create_event, "cuEventCreate");
    library.bind(runtime.destroy_event, "cuEventDestroy_v2");
    library.bind(runtime.record_event, "cuEventRecord");
    library.bind(runtime.query_event, "cuEventQuery");
    library.bind(runtime.finish_event, "cuEventSynchronize");
    library.bind(runtime.load_module, "cuModuleLoadData");
    library.bind(runtime.unload_module, "cuModuleUnload");
    library.bind(runtime.find_function, "cuModuleGetFunction");
    library.bind(runtime.find_global, "cuModuleGetGlobal_v2");
    library.bind(runtime.resident_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    library.bind(runtime.launch, "cuLaunchKernel");
    library.bind(runtime.begin_capture, "cuStreamBeginCapture_v2");
    library.bind(runtime.end_capture, "cuStreamEndCapture");
    library.bind(runtime.destroy_captured, "cuGraphDestroy");
    library.bind(runtime.instantiate, "cuGraphInstantiateWithFlags");
    library.bind(runtime.upload_graph, "cuGraphUpload");
    library.bind(runtime.launch_graph, "cuGraphLaunch");
    library.bind(runtime.destroy_graph, "cuGraphExecDestroy");
}

} // namespace

DriverLibrary::DriverLibrary() {
    const SharedLibrary library = open_library();
    Status (*driver_version)(int*) = nullptr;
    library.bind(error_string_, "cuGetErrorString");
    library.bind(driver_version, "cuDriverGetVersion");
    check(driver_version(&version));
    if (version < oldest_version)
        throw failure(std::format("The NVIDIA driver runs CUDA {}.{}, and Tintype needs 12.0 (driver 525) or newer.",
                                  version / 1000, version % 1000 / 10),
                      update_driver);

    bind_runtime(library, runtime);
    library.bind(device_count, "cuDeviceGetCount");
    library.bind(device_at, "cuDeviceGet");
    library.bind(device_name, "cuDeviceGetName");
    library.bind(device_uuid, "cuDeviceGetUuid_v2");
    library.bind(device_luid, "cuDeviceGetLuid");
    library.bind(device_memory, "cuDeviceTotalMem_v2");
    library.bind(device_attribute_, "cuDeviceGetAttribute");
    library.bind(retain_context, "cuDevicePrimaryCtxRetain");
    library.bind(release_context, "cuDevicePrimaryCtxRelease_v2");
    library.bind(make_current, "cuCtxSetCurrent");
    library.bind(set_function_attribute, "cuFuncSetAttribute");
    library.bind(describe_tensor, "cuTensorMapEncodeTiled");
    library.bind(describe_pictures, "cuTensorMapEncodeIm2col");

    Status (*initialise)(unsigned) = nullptr;
    library.bind(initialise, "cuInit");
    check(initialise(0));
}

void DriverLibrary::check(Status status) const {
    if (status == 0)
        return;
    if (status == no_card)
        throw NoDriver();
    if (const auto* known = std::ranges::find(known_statuses, status, &KnownStatus::status);
        known != known_statuses.end())
        throw Error(known->kind, known->message, known->fix);
    const char* text = nullptr;
    error_string_(status, &text);
    throw Error(status >= first_fault ? Error::Kind::device_lost : Error::Kind::failure,
                std::format("The NVIDIA driver reports: {} (error {}).", text != nullptr ? text : "unknown", status),
                "Try again. If it keeps happening, restart the computer or update the driver.");
}

int DriverLibrary::attribute(int device, Attribute which) const {
    int value = 0;
    check(device_attribute_(&value, static_cast<int>(which), device));
    return value;
}

} // namespace tintype::cuda
