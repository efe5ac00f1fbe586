// Stands in for libcuda.so.1 as far as listing one card. FAKE_CUDA is "abort", "hang", or the driver's version and the
// card's compute capability, as in "12040 61".

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include <unistd.h>

namespace {

std::string setting() {
    const char* text = std::getenv("FAKE_CUDA");
    return text != nullptr ? text : "";
}

int number(int place) {
    std::istringstream numbers(setting());
    int value = 0;
    for (int i = 0; i <= place; ++i)
        numbers >> value;
    return value;
}

template <class Value>
int give(Value* to, Value value) {
    *to = value;
    return 0;
}

} // namespace

extern "C" {

int cuDriverGetVersion(int* version) {
    if (setting() == "abort")
        std::abort();
    while (setting() == "hang")
        ::pause();
    return give(version, number(0));
}
int cuInit(unsigned /*flags*/) {
    return 0;
}
int cuGetErrorString(int /*status*/, const char** text) {
    return give(text, "operation not supported");
}
int cuDeviceGetCount(int* count) {
    return give(count, 1);
}
int cuDeviceGet(int* device, int index) {
    return give(device, index);
}
int cuDeviceGetName(char* name, int capacity, int /*device*/) {
    std::snprintf(name, capacity, "GeForce Double");
    return 0;
}
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
    return give(bytes, std::size_t{11} << 30);
}
int cuDeviceGetUuid_v2(char* uuid, int /*device*/) {
    std::memset(uuid, 7, 16);
    return 0;
}
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
    constexpr int pci_bus = 33;
    constexpr int major = 75;
    constexpr int minor = 76;
    return give(value, attribute == major     ? number(1) / 10
                       : attribute == minor   ? number(1) % 10
                       : attribute == pci_bus ? 1
                                              : 0);
}

// clang-format off
#define UNSUPPORTED(name) int name() { return 801; }
UNSUPPORTED(cuDeviceGetLuid) UNSUPPORTED(cuDevicePrimaryCtxRetain) UNSUPPORTED(cuDevicePrimaryCtxRelease_v2)
UNSUPPORTED(cuCtxSetCurrent) UNSUPPORTED(cuFuncSetAttribute) UNSUPPORTED(cuMemGetInfo_v2) UNSUPPORTED(cuMemAlloc_v2)
UNSUPPORTED(cuMemFree_v2) UNSUPPORTED(cuMemHostAlloc) UNSUPPORTED(cuMemFreeHost) UNSUPPORTED(cuMemcpyHtoDAsync_v2)
UNSUPPORTED(cuMemcpyDtoHAsync_v2) UNSUPPORTED(cuMemcpyDtoDAsync_v2) UNSUPPORTED(cuStreamCreate)
UNSUPPORTED(cuStreamDestroy_v2) UNSUPPORTED(cuStreamWaitEvent) UNSUPPORTED(cuStreamSynchronize)
UNSUPPORTED(cuEventCreate) UNSUPPORTED(cuEventDestroy_v2) UNSUPPORTED(cuEventRecord) UNSUPPORTED(cuEventQuery)
UNSUPPORTED(cuEventSynchronize) UNSUPPORTED(cuModuleLoadData) UNSUPPORTED(cuModuleUnload)
UNSUPPORTED(cuModuleGetFunction) UNSUPPORTED(cuModuleGetGlobal_v2) UNSUPPORTED(cuLaunchKernel)
UNSUPPORTED(cuOccupancyMaxActiveBlocksPerMultiprocessor) UNSUPPORTED(cuStreamBeginCapture_v2)
UNSUPPORTED(cuStreamEndCapture) UNSUPPORTED(cuGraphDestroy) UNSUPPORTED(cuGraphInstantiateWithFlags)
UNSUPPORTED(cuGraphLaunch) UNSUPPORTED(cuGraphExecDestroy) UNSUPPORTED(cuTensorMapEncodeTiled)
UNSUPPORTED(cuTensorMapEncodeIm2col) UNSUPPORTED(cuGraphUpload)
// clang-format on
}
