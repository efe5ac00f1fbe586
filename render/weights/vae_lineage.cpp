#include "render/weights/vae_lineage.h"

#include "render/weights/layout.h"

#include <algorithm>
#include <cmath>

namespace tintype {
namespace {

/// Allows for a copy in bf16.
constexpr float mark_tolerance = 0.002F;

bool bears_mark(const Component& vae, const Layout& layout) {
    const std::vector<float>& mark = layout.latents.encoder_biases;
    const auto found = vae.tensors.find("quant_conv.bias");
    if (mark.empty() || found == vae.tensors.end())
        return false;
    const StoredTensor& biases = found->second;
    if (!biases.dtype || block_of(*biases.dtype) != 1 || biases.bytes.size() < bytes_of(*biases.dtype, mark.size()))
        return false;
    std::vector<float> values(mark.size());
    decode(*biases.dtype, biases.bytes.data(), values);
    return std::ranges::equal(values, mark, [](float a, float b) { return std::abs(a - b) < mark_tolerance; });
}

} // namespace

std::string_view lineage_of_vae(const Component& vae) {
    const auto maker = std::ranges::find_if(layouts(), [&](const Layout& each) { return bears_mark(vae, each); });
    return maker == layouts().end() ? std::string_view() : maker->name;
}

// A few models were retrained for another family's VAE, and then bring it along.
bool is_foreign_lineage(std::string_view lineage, std::string_view family, std::string_view own_lineage) {
    const Layout *maker = layout_of(lineage), *user = layout_of(family);
    return maker != nullptr && user != nullptr && lineage != own_lineage &&
           maker->latents.encoder_biases != user->latents.encoder_biases;
}

} // namespace tintype
