#include "backends/hip/runtime_library.h"

#include "backends/api/identity.h"
#include "backends/api/plugin.h"
#include "backends/platform/drivers.h"
#include "backends/platform/utf8_path.h"

#include <cstring>
#include <format>

namespace tintype::hip {
namespace {

constexpr int oldest_version = 50'700'000;

struct KnownStatus {
    Status status;
    Error::Kind kind;
    const char* message;
    const char* fix;
};

constexpr std::array known_statuses{
    KnownStatus{status::out_of_memory, Error::Kind::out_of_memory, "The graphics card is out of memory.",
                "Choose a smaller size, or close other programs that use the card."},
    KnownStatus{status::insufficient_driver, Error::Kind::failure, "The card's driver is too old for the HIP runtime.",
                this_system == System::windows ? update_runtime : "Update the system's kernel, or the Radeon driver."},
    KnownStatus{status::invalid_image, Error::Kind::failure, "The HIP runtime cannot read Tintype's kernels.",
                update_runtime},
    KnownStatus{status::no_binary_for_gpu, Error::Kind::failure,
                "The HIP runtime refuses Tintype's kernels for this card.", update_runtime},
};

SharedLibrary open_runtime() {
    if (const std::optional<SharedLibrary> library = drivers::open(drivers::Api::hip))
        return *library;
    throw NoDriver();
}

} // namespace

RuntimeLibrary::RuntimeLibrary() {
    const SharedLibrary library = open_runtime();
    file_name = to_utf8(library.file_with("hipInit").filename());
#define TINTYPE_BIND(member, name) library.bind(api.member, #name);
    TINTYPE_HIP_FUNCTIONS(TINTYPE_BIND)
#undef TINTYPE_BIND
    layout_ = library.has(properties_since_6.function) ? properties_since_6 : properties_of_5;
    library.bind(read_properties_, layout_.function);
}

int RuntimeLibrary::start() {
    int count = 0;
    const Status started = api.initialise(0);
    if (started == status::no_device || started == status::invalid_device)
        return 0;
    check(started);
    check(api.version(&version));
    if (version < oldest_version)
        throw failure(std::format("The HIP runtime has the version {}.{}, and Tintype needs 5.7 or newer.",
                                  version / 10'000'000, version / 100'000 % 100),
                      update_runtime);
    if (const Status counted = api.device_count(&count); counted != status::no_device)
        check(counted);
    return count;
}

Properties RuntimeLibrary::properties(int device) const {
    std::vector<std::uint64_t> words(layout_.size); // Aligned, and with room for a later version to grow into.
    check(read_properties_(words.data(), device));
    const auto* bytes = reinterpret_cast<const char*>(words.data());
    const auto number = [&](std::size_t offset) {
        int value = 0;
        std::memcpy(&value, bytes + offset, sizeof value);
        return value;
    };
    const std::string_view target = bytes + layout_.target; // As in "gfx906:sramecc+:xnack-".
    const std::span luid(reinterpret_cast<const std::uint8_t*>(bytes) + layout_.luid, layout_.luid > 0 ? 8 : 0);
    return {
        bytes,
        std::string(target.substr(0, target.find(':'))),
        {{graphics::pci_address(number(layout_.pci_domain), number(layout_.pci_bus), number(layout_.pci_device), 0)},
         {identifier_text(luid)}},
        words[layout_.memory / 8],
        number(layout_.lds),
        number(layout_.multiprocessors),
        number(layout_.integrated) != 0};
}

void RuntimeLibrary::check(Status result) const {
    if (result == 0)
        return;
    if (const auto* known = std::ranges::find(known_statuses, result, &KnownStatus::status);
        known != known_statuses.end())
        throw Error(known->kind, known->message, known->fix);
    const bool on_card = result >= status::illegal_address && result <= status::launch_failure;
    throw Error(on_card ? Error::Kind::device_lost : Error::Kind::failure,
                std::format("The HIP runtime reports: {} (error {}).", api.error_string(result), result),
                "Try again. If it keeps happening, restart the computer or update the driver.");
}

} // namespace tintype::hip
