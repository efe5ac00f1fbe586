#include "backends/platform/drivers.h"

#include "backends/platform/error.h"

namespace tintype::drivers {

std::optional<SharedLibrary> open(Api api) {
    for (const std::filesystem::path& library : libraries(api)) {
        try {
            return SharedLibrary(library);
        } catch (const Error&) {
            continue;
        }
    }
    return std::nullopt;
}

} // namespace tintype::drivers
