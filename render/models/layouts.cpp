#include "render/models/flux1/layout.h"
#include "render/models/flux2/layout.h"
#include "render/models/sd/layout.h"
#include "render/models/zimage/layout.h"

#include <algorithm>

namespace tintype {

std::span<const Layout> layouts() {
    static const std::array registry{
        sd::sd1_layout(), sd::sd2_layout(), sd::sdxl_layout(), flux2::layout(), flux1::layout(), zimage::layout(),
    };
    return registry;
}

const Layout* layout_of(std::string_view family) {
    const auto found = std::ranges::find(layouts(), family, &Layout::name);
    return found == layouts().end() ? nullptr : &*found;
}

const Layout::Transformer* transformer_of(std::string_view family) {
    const Layout* layout = layout_of(family);
    return layout && layout->transformer ? &*layout->transformer : nullptr;
}

} // namespace tintype
