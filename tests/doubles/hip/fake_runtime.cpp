// Stands in for libamdhip64. It sees the cards of TINTYPE_SYSROOT as ROCr would, refuses what the real one refuses, and
// for each code object runs the same family's kernels with their builtins emulated.
//
//   FAKE_HIP_MACHINE=nvidia   runs them on an NVIDIA card instead of the processor
//   FAKE_HIP_CARD=gfx1100     one card that sysfs does not show, as on Windows; FAKE_HIP_UNITS sets its multiprocessors
//   FAKE_HIP_VERSION          what hipRuntimeGetVersion gives
//   FAKE_HIP_FAULT="NAME 719" makes that function give that status

#include "backends/hip/runtime_api.h"
#include "backends/platform/amd_families.h"
#include "backends/platform/linux/sysfs.h"
#include "tests/doubles/hip/machine.h"
#include "tests/doubles/in_probe.h"

#include <cstring>
#include <format>
#include <map>
#include <set>
#include <sstream>
#include <thread>

#include <dlfcn.h>
#include <elf.h>

using namespace tintype;
using namespace tintype::gpu;

namespace {

constexpr Status invalid_value = 1;
constexpr Status not_initialised = 3;
constexpr std::size_t lds_limit = 64 << 10;

std::string variable(const char* name, const std::string& otherwise = {}) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : otherwise;
}

struct State {
    bool started = false;
    std::optional<amd::Gpu> card;
    std::string reported_target;
    Runtime machine{};
    std::map<Address, std::size_t> allocations;
    std::uint64_t used_bytes = 0;
    Function statistics = nullptr;
    std::set<Function> products;
    bool timing = false;
} state;

int multiprocessors() {
    return std::stoi(variable("FAKE_HIP_UNITS", state.card->integrated ? "6" : "14"));
}

std::vector<amd::Gpu> visible_cards() {
    std::vector<amd::Gpu> cards = amd::compute_gpus();
    if (cards.empty() && !variable("FAKE_HIP_CARD").empty())
        return {{.target = variable("FAKE_HIP_CARD"),
                 .pci_address = "0000:2d:00.0",
                 .vram_bytes = std::uint64_t{16} << 30}};
    std::erase_if(cards, [](const amd::Gpu& card) { return !std::filesystem::exists(card.render_node); });
    if (!amd::may_use(amd::compute_node()) || !std::ranges::all_of(cards, amd::may_use, &amd::Gpu::render_node) ||
        !variable("HIP_VISIBLE_DEVICES", variable("CUDA_VISIBLE_DEVICES")).empty())
        return {};
    const std::string wanted = variable("ROCR_VISIBLE_DEVICES");
    std::vector<amd::Gpu> visible;
    for (std::size_t i = 0; i < cards.size(); ++i)
        if (wanted.empty() || wanted == std::to_string(i) || wanted == std::format("GPU-{:016x}", cards[i].unique_id))
            visible.push_back(cards[i]);
    return visible;
}

Status start() {
    if (std::exchange(state.started, true))
        return state.card ? 0 : hip::status::invalid_device;
    const std::vector<amd::Gpu> cards = visible_cards();
    if (cards.size() > 1) // As happens beside an integrated GPU.
        std::abort();
    if (cards.empty())
        return hip::status::invalid_device;
    state.reported_target = cards[0].target;
    if (const std::string faked = variable("HSA_OVERRIDE_GFX_VERSION"); !faked.empty()) {
        unsigned major = 0, minor = 0, stepping = 0;
        if (char dot = 0; !(std::istringstream(faked) >> major >> dot >> minor >> dot >> stepping))
            return hip::status::invalid_device;
        state.reported_target = amd::target_name(10000 * major + 100 * minor + stepping);
    }
    state.card = cards[0];
    state.machine = variable("FAKE_HIP_MACHINE") == "nvidia" ? test::nvidia_machine() : test::processor_machine();
    return 0;
}

Status fault_of(const std::string& function) {
    static const std::string fault = variable("FAKE_HIP_FAULT");
    if (fault.starts_with(function + ' '))
        return std::stoi(fault.substr(function.size()));
    return state.card ? 0 : not_initialised;
}

Status describe(void* properties, const hip::PropertyLayout& layout) {
    auto* bytes = static_cast<char*>(std::memset(properties, 0, layout.size));
    const auto put = [&](std::size_t offset, auto value) { std::memcpy(bytes + offset, &value, sizeof value); };
    std::format_to(bytes, "AMD Radeon Double");
    std::format_to(bytes + layout.target, "{}:xnack-", state.reported_target);
    put(layout.memory, state.card->vram_bytes);
    put(layout.lds, lds_limit);
    put(layout.multiprocessors, multiprocessors());
    put(layout.integrated, state.card->integrated ? 1 : 0);
    put(layout.pci_bus, std::stoi(state.card->pci_address.substr(5, 2), nullptr, 16));
    return 0;
}

std::filesystem::path own_folder() {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&own_folder), &info);
    return std::filesystem::canonical(info.dli_fname).parent_path();
}

} // namespace

#define CHECK_FAULT                                                                                                    \
    if (const Status fault = fault_of(__func__))                                                                       \
    return fault

#define FORWARD(name, member, parameters, ...)                                                                         \
    Status name parameters {                                                                                           \
        CHECK_FAULT;                                                                                                   \
        return state.machine.member(__VA_ARGS__);                                                                      \
    }

extern "C" {

Status hipInit(unsigned /*flags*/) {
    return start();
}
Status hipRuntimeGetVersion(int* version) {
    *version = std::stoi(variable("FAKE_HIP_VERSION", FAKE_HIP_MAJOR == 5 ? "50731921" : "70152802"));
    return 0;
}
Status hipGetDeviceCount(int* count) {
    *count = start() == 0 ? 1 : 0;
    return *count > 0 ? 0 : hip::status::no_device;
}
Status hipSetDevice(int device) {
    return state.card && device == 0 ? 0 : hip::status::invalid_device;
}
Status hipSetDeviceFlags(unsigned flags) {
    return flags == hip::sleep_while_waiting ? 0 : invalid_value;
}
const char* hipGetErrorString(Status status) {
    return status == hip::status::launch_failure ? "unspecified launch failure" : "unknown error";
}

Status hipGetDeviceProperties(void* properties, int /*device*/) {
    return describe(properties, hip::properties_of_5);
}
#if FAKE_HIP_MAJOR > 5
Status hipGetDevicePropertiesR0600(void* properties, int /*device*/) {
    return describe(properties, hip::properties_since_6);
}
#endif

Status hipMemGetInfo(std::size_t* available, std::size_t* total) {
    CHECK_FAULT;
    *total = state.card->vram_bytes;
    *available = *total - state.used_bytes;
    return 0;
}
Status hipMalloc(Address* address, std::size_t bytes) {
    CHECK_FAULT;
    const std::uint64_t total = state.card->vram_bytes;
    const std::uint64_t largest = total / 100 * (total <= 512 << 20 ? 75 : 85);
    if (bytes > largest || state.used_bytes + bytes > total || state.machine.allocate(address, bytes) != 0)
        return hip::status::out_of_memory;
    state.used_bytes += state.allocations[*address] = bytes;
    return 0;
}
Status hipFree(Address address) {
    state.used_bytes -= state.allocations.at(address);
    state.allocations.erase(address);
    return state.machine.free(address);
}
Status hipHostMalloc(void** memory, std::size_t bytes, unsigned flags) {
    CHECK_FAULT;
    return (flags & ~hip::pinned_non_coherent) != 0 ? invalid_value : state.machine.allocate_pinned(memory, bytes, 0);
}

Status hipModuleLoadData(Module* module, const void* image) {
    CHECK_FAULT;
    const auto& header = *static_cast<const Elf64_Ehdr*>(image);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_AMDGPU)
        return hip::status::invalid_image;
    const std::string_view bytes(static_cast<const char*>(image), header.e_shoff);
    const auto is_for = [&](std::string_view target) {
        return !target.empty() && bytes.find(std::format("amdgcn-amd-amdhsa--{}", target)) != std::string_view::npos;
    };
    const hip::Family* family = hip::family_of(state.reported_target);
    if (family == nullptr || !(is_for(state.reported_target) || is_for(family->generic)))
        return hip::status::no_binary_for_gpu;
    if (family != hip::family_of(state.card->target)) // The chip meets instructions that it lacks.
        std::abort();
    const bool wide = bytes.find("product_128_128") == std::string_view::npos; // It has fewer tiles.
    return state.machine.load_module(
        module, (own_folder() / std::format("{}.{}", family->name, wide ? "bf16" : "f16")).c_str());
}
Status hipModuleGetFunction(Function* function, Module module, const char* name) {
    const Status status = state.machine.find_function(function, module, name);
    if (name == std::string_view("group_statistics"))
        state.statistics = *function;
    if (std::string_view(name).starts_with("product") || name == std::string_view("add_partial_sums"))
        state.products.insert(*function);
    return status;
}

// Emulation is far slower than any card. The speed test, known by its first op, is therefore only waited for,
// and the trials of tiles, known by having one tensor for both operands, take no time.
Status hipModuleLaunchKernel(Function function, unsigned x, unsigned y, unsigned z, unsigned threads,
                             unsigned threads_y, unsigned threads_z, unsigned lds_bytes, Stream stream,
                             const void* const* arguments, void** extra) {
    CHECK_FAULT;
    if (lds_bytes > lds_limit || threads * threads_y * threads_z > 1024 || x * y * z == 0 || extra != nullptr)
        return invalid_value;
    if (const auto* p = static_cast<const ProductArguments*>(arguments[0]);
        state.products.contains(function) && p->x.address == p->weight.address)
        return 0;
    if (function == state.statistics && test::in_probe())
        state.timing = state.timing || static_cast<const GroupArguments*>(arguments[0])->channels == 320;
    if (!state.timing)
        return state.machine.launch(function, x, y, z, threads, 1, 1, lds_bytes, stream, arguments, nullptr);
    std::this_thread::sleep_for(std::chrono::microseconds(7000 / multiprocessors()));
    return 0;
}

// clang-format off
FORWARD(hipHostFree, free_pinned, (void* memory), memory)
FORWARD(hipMemcpyHtoDAsync, copy_to_device, (Address to, const void* from, std::size_t n, Stream s), to, from, n, s)
FORWARD(hipMemcpyDtoHAsync, copy_to_host, (void* to, Address from, std::size_t n, Stream s), to, from, n, s)
FORWARD(hipMemcpyDtoDAsync, copy_on_device, (Address to, Address from, std::size_t n, Stream s), to, from, n, s)
FORWARD(hipStreamCreateWithFlags, create_stream, (Stream* stream, unsigned flags), stream, flags)
FORWARD(hipStreamDestroy, destroy_stream, (Stream stream), stream)
FORWARD(hipStreamWaitEvent, stream_wait, (Stream stream, DriverEvent event, unsigned flags), stream, event, flags)
FORWARD(hipStreamSynchronize, finish_stream, (Stream stream), stream)
FORWARD(hipEventCreateWithFlags, create_event, (DriverEvent* event, unsigned flags), event, flags)
FORWARD(hipEventDestroy, destroy_event, (DriverEvent event), event)
FORWARD(hipEventRecord, record_event, (DriverEvent event, Stream stream), event, stream)
FORWARD(hipEventQuery, query_event, (DriverEvent event), event)
FORWARD(hipEventSynchronize, finish_event, (DriverEvent event), event)
FORWARD(hipModuleUnload, unload_module, (Module module), module)
FORWARD(hipModuleGetGlobal, find_global, (Address* at, std::size_t* n, Module m, const char* name), at, n, m, name)
FORWARD(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, resident_blocks,
        (int* blocks, Function function, int threads, std::size_t bytes), blocks, function, threads, bytes)
// clang-format on
}
