#pragma once

#include "app/cli/arguments.h"
#include "render/worker/messages.h"

// Each command returns its exit code or throws, and needs a QCoreApplication.
namespace tintype::cli {

int generate(const Arguments& arguments);
int upscale(const Arguments& arguments);
int inspect(const Arguments& arguments);
int models(const Arguments& arguments);
int devices(const Arguments& arguments);
int doctor(const Arguments& arguments);
int check(const Arguments& arguments);
int bench(const Arguments& arguments);

/// What --backend, --device and --memory-limit ask for. Without the first two, the device chosen in the window holds.
message::DeviceChoice device_choice(const Arguments& arguments);

} // namespace tintype::cli
