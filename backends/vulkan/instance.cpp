#include "backends/vulkan/instance.h"

#include "backends/platform/error.h"
#include "backends/platform/shared_library.h"

#include <algorithm>
#include <format>

namespace tintype::vulkan {
namespace {

Error no_driver() {
    return failure("No Vulkan driver was found.", "Install the graphics card's driver.");
}

SharedLibrary open_loader() {
    try {
        return SharedLibrary("libvulkan.so.1");
    } catch (const Error&) {
        throw no_driver();
    }
}

} // namespace

void check(VkResult result) {
    if (result >= VK_SUCCESS)
        return;
    switch (result) {
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        throw Error(Error::Kind::out_of_memory, "The graphics card is out of memory.",
                    "Choose a smaller size, or close other programs that use the card.");
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        throw Error(Error::Kind::out_of_memory, "The computer is out of memory.", "Close other programs.");
    case VK_ERROR_DEVICE_LOST:
        throw Error(Error::Kind::device_lost, "The graphics driver stopped responding and was reset.",
                    "Try again. If it keeps happening, update the driver.");
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        throw no_driver();
    default:
        throw failure(std::format("The Vulkan driver refused a request (error {}).", static_cast<int>(result)),
                      "Update the graphics card's driver.");
    }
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
