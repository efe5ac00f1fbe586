#include "backends/vulkan/instance.h"

#include "backends/api/plugin.h"
#include "backends/platform/drivers.h"

#include <algorithm>
#include <format>

namespace tintype::vulkan {
namespace {

struct KnownResult {
    VkResult result;
    Error::Kind kind;
    const char* message;
    const char* fix = "Update the graphics card's driver.";
};

constexpr std::array known_results{
    KnownResult{VK_ERROR_OUT_OF_DEVICE_MEMORY, Error::Kind::out_of_memory, "The graphics card is out of memory.",
                "Choose a smaller size, or close other programs that use the card."},
    KnownResult{VK_ERROR_OUT_OF_HOST_MEMORY, Error::Kind::out_of_memory, "The computer is out of memory.",
                "Close other programs."},
    KnownResult{VK_ERROR_MEMORY_MAP_FAILED, Error::Kind::out_of_memory, "The Vulkan driver could not map its memory.",
                "Close other programs."},
    KnownResult{VK_ERROR_DEVICE_LOST, Error::Kind::device_lost, "The graphics driver stopped responding and was reset.",
                "Try again. If it keeps happening, update the driver."},
    KnownResult{VK_ERROR_INITIALIZATION_FAILED, Error::Kind::failure, "The Vulkan driver could not start the card.",
                "Restart the computer. If that does not help, install the graphics card's driver again."},
    KnownResult{VK_ERROR_LAYER_NOT_PRESENT, Error::Kind::failure, "A Vulkan layer that is switched on is missing.",
                "Check the overlays and the VK_ variables on this computer."},
    KnownResult{VK_ERROR_EXTENSION_NOT_PRESENT, Error::Kind::failure,
                "The Vulkan driver lacks an extension that it listed."},
    KnownResult{VK_ERROR_FEATURE_NOT_PRESENT, Error::Kind::failure,
                "The Vulkan driver lacks a feature that it listed."},
    KnownResult{VK_ERROR_TOO_MANY_OBJECTS, Error::Kind::failure, "The Vulkan driver is serving too many programs.",
                "Close other programs that use the card."},
    KnownResult{VK_ERROR_UNKNOWN, Error::Kind::failure, "The Vulkan driver failed, most likely in compiling a shader."},
};

SharedLibrary open_loader() {
    if (const std::optional<SharedLibrary> loader = drivers::open(drivers::Api::vulkan))
        return *loader;
    throw NoDriver();
}

} // namespace

void check(VkResult result) {
    if (result >= VK_SUCCESS)
        return;
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        throw NoDriver();
    if (const auto* known = std::ranges::find(known_results, result, &KnownResult::result);
        known != known_results.end())
        throw Error(known->kind, known->message, known->fix);
    throw failure(std::format("The Vulkan driver refused a request (error {}).", static_cast<int>(result)),
                  "Update the graphics card's driver.");
}

bool offers(std::span<const VkExtensionProperties> extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& extension) { return extension.extensionName == name; });
}

Instance::Instance() {
    const SharedLibrary loader = open_loader();
    PFN_vkGetInstanceProcAddr find = nullptr;
    PFN_vkEnumerateInstanceExtensionProperties list_extensions = nullptr;
    PFN_vkCreateInstance create = nullptr;
    loader.bind(find, "vkGetInstanceProcAddr");
    loader.bind(list_extensions, "vkEnumerateInstanceExtensionProperties");
    loader.bind(create, "vkCreateInstance");

    // The version is the highest that we can use, not the lowest.
    const VkApplicationInfo application{
        VK_STRUCTURE_TYPE_APPLICATION_INFO, nullptr, "Tintype", 1, "Tintype", 1, VK_API_VERSION_1_3};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    const char* const portability =
        VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME; // Without it, MoltenVK is not listed.
    if (offers(enumerate(VkExtensionProperties{}, list_extensions, nullptr), portability)) {
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
        info.enabledExtensionCount = 1;
        info.ppEnabledExtensionNames = &portability;
    }
    VkInstance instance = nullptr;
    check(create(&info, nullptr, &instance));
#define TINTYPE_FIND(name) name = reinterpret_cast<PFN_vk##name>(find(instance, "vk" #name));
    TINTYPE_VULKAN_FUNCTIONS(TINTYPE_FIND)
#undef TINTYPE_FIND
    handle = {instance, [destroy = DestroyInstance](VkInstance owned) { destroy(owned, nullptr); }};
}

} // namespace tintype::vulkan
