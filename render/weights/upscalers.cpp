#include "render/weights/upscalers.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/weights/anchors.h"
#include "render/weights/fittings.h"
#include "render/weights/model_files.h"
#include "render/weights/model_info.h"
#include "render/weights/renamer.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>

namespace tintype {
namespace {

constexpr int max_upscaler_layers = 256, max_upscaler_scale = 8;

// Several of these start as ESRGAN does, so they are looked for first.
constexpr std::pair<std::string_view, std::string_view> other_upscalers[] = {
    {"layers.0.residual_group.overlap_attn.qkv.weight", "a HAT network"},
    {"layers.0.residual_group.blocks.0.norm1.weight", "a SwinIR network, or one of its kin"},
    {"layers.0.blocks.0.ffn.sg.conv.weight", "a DAT network"},
    {"layers.0.swin1.norm1.weight", "a DRCT network"},
    {"block_1.c1_r.sk.weight", "a SPAN network"},
    {"feats.1.channel_mixer.0.weight", "a PLKSR network"},
    {"unet1.conv1.conv.0.weight", "a Real-CUGAN network"},
    {"residual_layer.0.esa.conv1.weight", "an OmniSR network"},
    {"m_head.0.weight", "an SCUNet network"},
    {"model.1.sub.0.RDB1.conv1x1.weight", "an ESRGAN+ network"},
};

constexpr NameRule rrdb_spellings[] = {
    {".RDB", ".rdb"}, {".0.weight", ".weight"}, {".0.bias", ".bias"}, {"upconv", "conv_up"}};

// The oldest files number their layers, activations and enlargements straight through.
void take_numbered(Renamer& names) {
    names.take("model.0.", "conv_first.");
    for (int block = 0; block < max_upscaler_layers; ++block) {
        const std::string from = std::format("model.1.sub.{}.", block);
        names.take(from, names.has(from + "RDB") ? std::format("body.{}.", block) : "conv_body.");
    }
    std::vector<std::string> later;
    for (int layer = 2; layer < max_upscaler_layers; ++layer)
        if (std::string from = std::format("model.{}.", layer); names.has(from))
            later.push_back(std::move(from));
    for (std::size_t i = 0; i < later.size(); ++i)
        names.take(later[i], i + 1 == later.size()   ? "conv_last."
                             : i + 2 == later.size() ? "conv_hr."
                                                     : std::format("conv_up{}.", i + 1));
}

TensorMap canonical_rrdb(const TensorMap& tensors, const std::string& prefix) {
    Renamer names(tensors, prefix, rrdb_spellings);
    names.keep({"conv_", "body.", "upconv"});
    names.take("RRDB_trunk.", "body.");
    names.take("trunk_conv.", "conv_body.");
    names.take("HRconv.", "conv_hr.");
    take_numbered(names);
    return std::move(names).result();
}

/// The side of a patch that has so many channels in colour, or 0.
int patch_side_of(int channels) {
    const auto side = static_cast<int>(std::lround(std::sqrt(channels / 3)));
    return 3 * side * side == channels ? side : 0;
}

void measure_compact(StoredUpscaler& upscaler) {
    const auto outputs = [&](int layer) { return extent(upscaler.network, std::format("body.{}.weight", layer), 0); };
    for (int layer = 0; outputs(layer) > 0; layer += 2)
        upscaler.scale = patch_side_of(outputs(layer));
}

void measure_rrdb(StoredUpscaler& upscaler) {
    const Component& network = upscaler.network;
    int enlargement = 1;
    for (int i = 1; enlargement <= max_upscaler_scale && network.tensors.contains(std::format("conv_up{}.weight", i));
         ++i)
        enlargement *= 2;
    upscaler.folding = patch_side_of(extent(network, "conv_first.weight", 1));
    if (upscaler.folding > 0 && enlargement % upscaler.folding == 0 && extent(network, "conv_last.weight", 0) == 3)
        upscaler.scale = enlargement / upscaler.folding;
}

} // namespace

std::optional<StoredUpscaler> find_upscaler(const TensorMap& tensors) {
    for (const auto& [sign, description] : other_upscalers)
        if (Anchor{sign}.prefix_in(tensors))
            return StoredUpscaler{.unsupported = std::string(description)};
    const std::optional found = find_network(tensors, "upscaler");
    if (!found)
        return std::nullopt;
    // Trainers keep the averaged weights, which are the better ones, beside the last.
    const std::string prefix = Renamer(tensors, "").has("params_ema/") ? "params_ema/" : found->prefix;
    StoredUpscaler upscaler{.network = {.config = std::make_shared<const nlohmann::json>(nlohmann::json::object())},
                            .compact = tensors.contains(prefix + "body.0.weight")};
    if (upscaler.compact) {
        Renamer names(tensors, prefix);
        names.keep({"body."});
        upscaler.network.tensors = std::move(names).result();
        measure_compact(upscaler);
    } else {
        upscaler.network.tensors = canonical_rrdb(tensors, prefix);
        measure_rrdb(upscaler);
    }
    if (!upscaler.compact && !upscaler.network.tensors.contains("body.0.rdb1.conv1.weight"))
        upscaler.unsupported = "a network other than ESRGAN's";
    else if (upscaler.scale == 0 || upscaler.scale > max_upscaler_scale)
        upscaler.unsupported = "a network that is not for pictures in colour, or not for up to eight times";
    return upscaler;
}

StoredUpscaler open_upscaler_file(const std::filesystem::path& path) {
    constexpr const char* fix = "Choose an ESRGAN or Real-ESRGAN model, large or compact.";
    if (const ModelInfo info = describe_model(path); info.kind != "upscaler")
        throw bad_input(std::format("{} is {}, not an upscaler.", to_utf8(path), kind_label(info.kind)), fix);
    StoredUpscaler upscaler = find_upscaler(open_model_files(path).tensors).value();
    if (!upscaler.unsupported.empty())
        throw bad_input(
            std::format("{} has {}, which Tintype does not support yet.", to_utf8(path), upscaler.unsupported), fix);
    return upscaler;
}

} // namespace tintype
