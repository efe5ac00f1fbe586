#pragma once

#include "backends/api/table.h"
#include "backends/hip/runtime_api.h"
#include "backends/platform/system.h"

#include <string>

namespace tintype::hip {

constexpr const char* update_runtime = this_system == System::windows
                                           ? "Update the Radeon driver, which brings the HIP runtime with it."
                                           : "Install a newer HIP runtime.";

/// What the runtime tells of a device.
struct Properties {
    std::string name;
    std::string target;
    CardIdentity identity;
    std::uint64_t memory_bytes;
    int lds_bytes;
    int multiprocessors;
    bool integrated;
};

/// AMD's HIP runtime, 5.7 or later, loaded at run time. None of ROCm's other libraries is needed.
class RuntimeLibrary {
public:
    /// Loads it without starting it, so that no card is touched yet. Throws NoDriver.
    RuntimeLibrary();

    /// Returns how many devices it sees. Throws, with the fix, if it is too old.
    int start();
    Properties properties(int device) const;
    void check(Status result) const;

    Api api{};
    std::string file_name; ///< It holds the version, which the runtime tells only once it is started.
    int version = 0;

private:
    PropertyLayout layout_{};
    Status (*read_properties_)(void*, int device){};
};

} // namespace tintype::hip
