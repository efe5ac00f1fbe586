#include "render/weights/controlnets.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/weights/fittings.h"
#include "render/weights/model_files.h"
#include "render/weights/model_info.h"

#include <algorithm>
#include <format>

namespace tintype {

std::span<const std::string_view> control_modes() {
    static constexpr std::string_view names[] = {"pose",    "depth",    "soft-edges", "lines",
                                                 "normals", "segments", "tile",       "repaint"};
    return names;
}

std::string unsupported_controlnet(const TensorMap& tensors, std::string_view family) {
    if (tensors.contains("lora_controlnet"))
        return "a Control-LoRA";
    if (tensors.contains("difference"))
        return "only a ControlNet's difference from a model";
    return is_unet_family(family) ? "" : "a ControlNet for a model other than Stable Diffusion";
}

Component open_controlnet_file(const std::filesystem::path& path, std::string_view family) {
    if (!is_unet_family(family))
        throw bad_input(std::format("Tintype has no ControlNet for {} yet.", family_label(family)),
                        "Leave the ControlNet out, or choose a Stable Diffusion model.");
    const ModelInfo info = describe_model(path);
    const std::string name = to_utf8(path), fix = std::format("Choose a ControlNet for {}.", family_label(family));
    if (info.kind != "controlnet")
        throw bad_input(std::format("{} is {}, not a ControlNet.", name, kind_label(info.kind)), fix);
    if (!info.unsupported.empty())
        throw bad_input(std::format("{} holds {}, which Tintype does not support yet.", name, info.unsupported), fix);
    if (info.family != family)
        throw bad_input(std::format("{} is a ControlNet for {}.", name, family_label(info.family)), fix);
    return find_controlnet(open_model_files(path));
}

int control_modes_of(const Component& controlnet) {
    return extent(controlnet, "task_embedding", 0);
}

int control_mode_number(const Control& control, int known_modes) {
    const std::span known = control_modes().first(std::min<std::size_t>(known_modes, control_modes().size()));
    const auto found = std::ranges::find(known, control.mode.empty() && control.edges ? "lines" : control.mode);
    if (known.empty() || found != known.end())
        return static_cast<int>(found - known.begin());
    std::string choices;
    for (const std::string_view name : known)
        choices += std::format("{}{}", choices.empty() ? "" : ", ", name);
    throw bad_input(std::format("The ControlNet {} must be told what kind of picture it is given{}.",
                                to_utf8(control.file.stem()),
                                control.mode.empty() ? "" : std::format(", and has not learnt \"{}\"", control.mode)),
                    std::format("Set its mode (--control-mode) to one of: {}.", choices));
}

} // namespace tintype
