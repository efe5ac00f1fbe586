#include "render/models/sd/controlnet.h"

#include "backends/platform/utf8_path.h"
#include "render/nn/sinusoid.h"
#include "render/weights/controlnets.h"

#include <format>

namespace tintype::sd {

ControlNet::Config ControlNet::Config::of(const nn::StoredSource& source, std::string_view family) {
    source.require_config(R"({"global_pool_conditions": false, "controlnet_conditioning_channel_order": "rgb"})");
    Config config{.trunk = UNetConfig::of_trunk(source, family),
                  .modes = control_modes_of(source.component()),
                  .mode_layers = source.count_modules("transformer_layes")};
    for (std::size_t i = 0; i < config.hint_channels.size(); ++i) {
        const std::string layer = i == 0 ? "conv_in" : std::format("blocks.{}", 2 * i - 1);
        config.hint_channels[i] = source.dimension(std::format("controlnet_cond_embedding.{}.weight", layer), 0);
    }
    return config;
}

ControlNet::Union::Union(const nn::Parameters& p, const Config& config)
    : embeddings(p.values("task_embedding", config.modes, config.trunk.base_channels())),
      for_time(p / "control_add_embedding", config.modes * config.trunk.size_width, config.trunk.time_width()),
      out(p / "spatial_ch_projs", config.trunk.base_channels(), config.trunk.base_channels()) {
    const int width = config.trunk.base_channels();
    for (std::size_t i = 0; i < config.mode_layers; ++i) {
        const nn::Parameters layer = p / "transformer_layes" / i; // So its makers spell it.
        layers.push_back({{layer / "ln_1", width},
                          {layer / "ln_2", width},
                          {layer / "attn.in_proj", width, 3 * width},
                          {layer / "attn.out_proj", width, width},
                          {layer / "mlp.c_fc", width, 4 * width},
                          {layer / "mlp.c_proj", 4 * width, width}});
    }
}

// As published, its attention runs along the batch, whose samples have one control picture. So it gives its values.
Tensor ControlNet::Union::operator()(Tensor x) const {
    for (const ModeLayer& layer : layers) {
        x = layer.out(split<3>(layer.qkv(layer.norm1(x))).back()) + x;
        x = layer.narrow(activate(layer.widen(layer.norm2(x)), Activation::quick_gelu)) + x;
    }
    return out(x);
}

ControlNet::ControlNet(const nn::Parameters& p, const Config& config) : trunk_(p, config.trunk), modes_(config.modes) {
    const nn::Parameters hint = p / "controlnet_cond_embedding";
    const std::vector<int>& widths = config.hint_channels;
    hint_layers_.emplace_back(hint / "conv_in", 3, widths.front());
    for (std::size_t i = 0; i + 1 < widths.size(); ++i) {
        hint_layers_.emplace_back(hint / "blocks" / (2 * i), widths[i], widths[i]);
        hint_layers_.emplace_back(hint / "blocks" / (2 * i + 1), widths[i], widths[i + 1]);
    }
    hint_layers_.emplace_back(hint / "conv_out", widths.back(), config.trunk.base_channels());

    const std::vector<int>& outputs = trunk_.output_channels();
    for (std::size_t i = 0; i < outputs.size(); ++i)
        exits_.emplace_back(i + 1 < outputs.size() ? p / "controlnet_down_blocks" / i : p / "controlnet_mid_block",
                            outputs[i], outputs[i]);
    if (modes_ > 0)
        union_.emplace(p, config);
}

Array ControlNet::hint(Residency& residency, std::span<const float> planes, int width, int height, int mode,
                       const std::stop_token& stop) const {
    Graph graph(residency.activations(Stage::conditioning));
    const Array picture(residency.device(), {1, height, width, padded_channels(3)}, graph.activations());
    picture.write_planes(planes);
    Tensor x = graph.input(picture.shape());
    for (std::size_t i = 0; i + 1 < hint_layers_.size(); ++i)
        x = silu(hint_layers_[i](x, i > 0 && i % 2 == 0 ? 2 : 1));
    graph.output(hint_layers_.back()(x));
    const Array embedded = residency.evaluate(Stage::conditioning, graph, {picture}, stop);
    return union_ ? with_mode(residency, embedded, mode, stop) : embedded;
}

Array ControlNet::with_mode(Residency& residency, const Array& hint, int mode, const std::stop_token& stop) const {
    const auto width = static_cast<std::size_t>(hint.shape().channels);
    const std::span embedding = std::span(union_->embeddings).subspan(mode * width, width);
    std::vector<double> sums(width);
    for (std::size_t i = 0; const float value : hint.read())
        sums[i++ % width] += value;
    std::vector<float> row(width);
    for (std::size_t i = 0; i < width; ++i)
        row[i] = embedding[i] + static_cast<float>(sums[i] / static_cast<double>(hint.shape().rows()));

    Graph graph(hint.dtype());
    const Array summary(residency.device(), {.channels = hint.shape().channels}, hint.dtype());
    summary.write(row);
    const Tensor whole = graph.input(hint.shape());
    graph.output(whole + (*union_)(graph.input(summary.shape())));
    return residency.evaluate(Stage::conditioning, graph, {hint, summary}, stop);
}

Tensor ControlNet::mode_rows(FedGraph& graph, int mode, int rows) const {
    const int width = trunk_.config().size_width;
    std::vector<float> values;
    for (int i = 0; i < rows * modes_; ++i)
        nn::append_sinusoid(values, i % modes_ == mode ? 1 : 0, width);
    return union_ ? graph.given(values, modes_ * width) : Tensor();
}

Tensor ControlNet::project_time(Tensor time, Tensor guidance, Tensor added, Tensor mode) const {
    const Tensor embedding = trunk_.embed_time(time, guidance, added);
    return trunk_.time_projections()(silu(union_ ? union_->for_time(mode) + embedding : embedding));
}

std::vector<Tensor> ControlNet::operator()(Tensor latent, Tensor hint, Tensor time, const PromptKeys& prompt,
                                           Trunk::Reach reach) const {
    std::vector additions = trunk_(latent, hint, time, prompt, reach);
    for (std::size_t i = 0; i < additions.size(); ++i)
        additions[i] = exits_[i](additions[i]);
    return additions;
}

std::shared_ptr<const ControlNet> open_controlnet(const std::filesystem::path& path, std::string_view family) {
    const Component stored = open_controlnet_file(path, family);
    nn::StoredSource source(stored, "the ControlNet " + to_utf8(path));
    const auto network = std::make_shared<ControlNet>(nn::Parameters(source), ControlNet::Config::of(source, family));
    source.require_all_used();
    return network;
}

} // namespace tintype::sd
