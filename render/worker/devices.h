#pragma once

#include "backends/api/device.h"
#include "render/worker/messages.h"

namespace tintype::worker {

/// The devices of every backend that the choice allows, each with its verdict. The chosen one is the first that opens:
/// GPUs before the processor, discrete before integrated, more memory before less.
message::Devices list_devices(const message::DeviceChoice& choice);

/// Opens the chosen device, in the tier of that name or else its fastest. Throws, with each reason, if there is none.
std::unique_ptr<Device> open_device(const message::DeviceChoice& choice, std::string_view tier = {});

} // namespace tintype::worker
