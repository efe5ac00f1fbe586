#include "render/doctor/linux/distribution.h"

#include "backends/platform/system_files.h"
#include "render/doctor/linux/checks.h"

#include <array>
#include <sstream>

namespace tintype::doctor {
namespace {

// Both tables are in the order of Software.
constexpr std::array<std::string_view, 5> plain_words{
    "Install Mesa's Vulkan driver for Radeon cards (RADV) and the Vulkan loader.",
    "Install Mesa's Vulkan driver for Intel graphics and the Vulkan loader.",
    "Install NVIDIA's driver, and restart the computer.",
    "Install the HIP runtime (libamdhip64), 5.7 or newer. The rest of ROCm is not needed.",
    "Install a recent HIP runtime (libamdhip64), 6.4 or newer. The rest of ROCm is not needed.",
};

struct Recipe {
    std::string_view command;
    std::string_view note{};
};

struct Distribution {
    std::string_view id;
    std::array<Recipe, 5> recipes;
    int first_with_hip = 0; ///< Earlier releases have no HIP runtime, or one that is too old.
};

constexpr Recipe apt_mesa{"sudo apt install mesa-vulkan-drivers libvulkan1"};
/// The library's own package has its version in its name, and this one depends on it.
constexpr Recipe apt_hip{"sudo apt install libamdhip64-dev"};
constexpr std::string_view from_amd = "Add AMD's ROCm repository first.";
constexpr Recipe apt_hip_from_amd{"sudo apt install rocm-hip-runtime", from_amd};
constexpr Recipe zypper_hip{"sudo zypper install rocm-hip-runtime", from_amd};
constexpr Recipe dnf_mesa{"sudo dnf install mesa-vulkan-drivers vulkan-loader"};

constexpr std::array distributions{
    Distribution{"ubuntu", {apt_mesa, apt_mesa, {"sudo ubuntu-drivers install"}, apt_hip, apt_hip_from_amd}, 24},
    Distribution{"debian",
                 {apt_mesa,
                  apt_mesa,
                  {"sudo apt install linux-headers-amd64 nvidia-driver libcuda1",
                   "Enable Debian's contrib, non-free and non-free-firmware components first."},
                  apt_hip,
                  apt_hip_from_amd},
                 13},
    Distribution{"fedora",
                 {dnf_mesa,
                  dnf_mesa,
                  {"sudo dnf install akmod-nvidia xorg-x11-drv-nvidia-cuda", "Enable RPM Fusion's repositories first."},
                  {"sudo dnf install rocm-hip"},
                  {"sudo dnf install --best rocm-hip"}}},
    Distribution{"arch",
                 {Recipe{"sudo pacman -S vulkan-radeon vulkan-icd-loader"},
                  {"sudo pacman -S vulkan-intel vulkan-icd-loader"},
                  {"sudo pacman -S nvidia-open nvidia-utils", "This one is for the GTX 16 series and later."},
                  {"sudo pacman -S hip-runtime-amd"},
                  {"sudo pacman -Syu hip-runtime-amd"}}},
    Distribution{"suse",
                 {Recipe{"sudo zypper install libvulkan_radeon libvulkan1"},
                  {"sudo zypper install libvulkan_intel libvulkan1"},
                  {"sudo zypper install-new-recommends", "Add NVIDIA's repository first."},
                  zypper_hip,
                  zypper_hip}},
};

std::map<std::string, std::string> os_release() {
    for (const std::filesystem::path& root : {graphics::system_root(), std::filesystem::path("/")})
        for (const char* file : {"etc/os-release", "usr/lib/os-release"})
            if (is_present(root / file))
                return read_assignments(root / file);
    return {};
}

Recipe recipe_for(Software software) {
    std::map<std::string, std::string> release = os_release();
    std::istringstream ids(release["ID"] + ' ' + release["ID_LIKE"]);
    for (std::string id; ids >> id;) {
        const auto* found =
            std::ranges::find(distributions, id.starts_with("opensuse") ? "suse" : id, &Distribution::id);
        if (found == distributions.end())
            continue;
        // A derivative numbers its releases in its own way, and a rolling one not at all.
        int version = 0;
        const bool numbered = id == release["ID"] && std::istringstream(release["VERSION_ID"]) >> version;
        if (software == Software::hip_runtime && numbered && version < found->first_with_hip)
            return apt_hip_from_amd;
        return found->recipes.at(static_cast<std::size_t>(software));
    }
    return {};
}

} // namespace

Advice advice_to_install(Software software, std::string problem) {
    const Recipe recipe = recipe_for(software);
    return {std::move(problem), sentences({plain_words.at(static_cast<std::size_t>(software)), recipe.note}),
            std::string(recipe.command)};
}

} // namespace tintype::doctor
