#include "backends/platform/graphics.h"

#include "backends/platform/adapters.h"
#include "backends/platform/drivers.h"
#include "backends/platform/install.h"
#include "backends/platform/macos/sysctl.h"
#include "backends/platform/native.h"

#include <format>

#include <sys/time.h>

namespace tintype {

// MoltenVK exports Vulkan's entry points itself, so the bundle needs no loader. The others serve builds from source.
std::vector<std::filesystem::path> drivers::libraries(Api api) {
    if (api != Api::vulkan)
        return {};
    return {install::libraries() / "libMoltenVK.dylib", "/opt/homebrew/lib/libMoltenVK.dylib",
            "/usr/local/lib/libMoltenVK.dylib"};
}

// Metal's drivers come with the system.
std::vector<std::string> native::driver_facts() {
    std::vector<std::string> facts{sysctl_text("kern.osversion")};
    for (const std::filesystem::path& library : drivers::libraries(drivers::Api::vulkan))
        facts.push_back(graphics::stamp_of(library));
    return facts;
}

std::string graphics::wake_id() {
    return std::format("{} {}", native::sysctl_text("kern.bootsessionuuid"),
                       native::sysctl_value<timeval>("kern.waketime").tv_sec);
}

// Apple silicon's GPU is part of the processor, and has no memory of its own.
std::vector<graphics::Adapter> graphics::adapters() {
    return {};
}

std::optional<std::uint64_t> graphics::dedicated_bytes(std::string_view) {
    return 0;
}

} // namespace tintype
