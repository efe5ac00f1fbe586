#pragma once

#include "render/weights/checkpoint.h"

#include <span>

namespace tintype {

/// The kinds of picture that union ControlNets tell apart, in their order. Some know only the first six.
std::span<const std::string_view> control_modes();

/// What keeps Tintype from running a ControlNet for that family; empty if nothing does.
std::string unsupported_controlnet(const TensorMap& tensors, std::string_view family);

/// No tensor is read. Throws bad_input unless it is one that Tintype can run with a model of that family.
Component open_controlnet_file(const std::filesystem::path& path, std::string_view family);

/// How many of them it knows; 0 unless it is a union.
int control_modes_of(const Component& controlnet);
/// The number of the control's mode, for a ControlNet that knows so many. Throws bad_input if a union is told none.
int control_mode_number(const Control& control, int known_modes);

} // namespace tintype
