#include "render/models/upscale/upscaler.h"

#include "backends/platform/utf8_path.h"
#include "render/models/upscale/compact.h"
#include "render/models/upscale/rrdb.h"
#include "render/weights/upscalers.h"

namespace tintype::upscale {

std::unique_ptr<Upscaler> open_upscaler(const std::filesystem::path& path) {
    const StoredUpscaler stored = open_upscaler_file(path);
    nn::StoredSource source(stored.network, "the upscaler " + to_utf8(path));
    std::unique_ptr<Upscaler> upscaler;
    if (stored.compact)
        upscaler = std::make_unique<Compact>(source, stored.scale);
    else
        upscaler =
            std::make_unique<Rrdb>(source, Rrdb::Config{.scale = stored.scale,
                                                        .folding = stored.folding,
                                                        .channels = source.dimension("conv_first.weight", 0),
                                                        .growth = source.dimension("body.0.rdb1.conv1.weight", 0),
                                                        .blocks = source.count_modules("body")});
    source.require_all_used();
    return upscaler;
}

} // namespace tintype::upscale
