#include "render/models/flow/runner.h"

namespace tintype::flow {
namespace {

/// So many sigmas share a pass over the modulation's weights. In FLUX.1 their rows take 140 MB.
constexpr std::size_t sigmas_at_once = 64;

enum StepInput : std::uint8_t { patches_input, modulation_input };

std::unique_ptr<FedGraph> text_graph(DType dtype, const Transformer& transformer, const Text& text) {
    auto graph = std::make_unique<FedGraph>(dtype);
    graph->output(transformer.embed_text(*graph, text));
    return graph;
}

std::unique_ptr<FedGraph> modulation_graph(DType dtype, const Transformer& transformer, const Text& text,
                                           std::span<const double> sigmas, double guidance) {
    auto graph = std::make_unique<FedGraph>(dtype);
    sigmas = sigmas.first(std::min(sigmas.size(), sigmas_at_once));
    graph->output(transformer.modulation()(transformer.embed_levels(*graph, sigmas, text, guidance)));
    return graph;
}

/// The embedded text is filled up to that shape.
std::unique_ptr<FedGraph> step_graph(DType dtype, const Transformer& transformer, Grid grid,
                                     std::span<const Grid> references, std::vector<float> text, const Shape& longest,
                                     bool rough) {
    auto graph = std::make_unique<FedGraph>(dtype, rough);
    int patch_count = grid.tokens();
    for (const Grid& reference : references)
        patch_count += reference.tokens();
    const Tensor patches = graph->input({1, 1, patch_count, transformer.fittings().patch_width()});
    const Tensor modulation = graph->input({.channels = transformer.modulation().width()});
    const int tokens = static_cast<int>(text.size()) / longest.channels;
    text.resize(static_cast<std::size_t>(longest.rows() * longest.channels));
    graph->output(
        transformer({*graph, grid, references, patches, modulation, graph->given(text, longest.channels), tokens}));
    return graph;
}

std::vector<std::size_t> places_of(const Transformer::Fittings& fittings, Grid grid) {
    constexpr int side = Grid::patch_side, patch_pixels = Grid::patch_pixels;
    const int channels = fittings.latent_channels;
    std::vector<std::size_t> places;
    for (const auto [first, row, column, last] : grid.positions()) {
        for (int i = 0; i < channels * patch_pixels; ++i) {
            const int channel = fittings.pixels_innermost ? i / patch_pixels : i % channels;
            const int pixel = fittings.pixels_innermost ? i % patch_pixels : i / channels;
            const int y = side * row + pixel / side, x = side * column + pixel % side;
            places.push_back(static_cast<std::size_t>((channel * side * grid.height + y) * side * grid.width + x));
        }
    }
    return places;
}

std::vector<Grid> grids_of(std::span<const Guides::Reference> references) {
    constexpr int side = vae::pixels_per_latent * Grid::patch_side;
    std::vector<Grid> grids;
    for (const Guides::Reference& reference : references)
        grids.push_back({reference.height / side, reference.width / side});
    return grids;
}

std::vector<std::byte> modulate(Residency& residency, const Transformer& transformer, const Text& text,
                                std::span<const double> sigmas, double guidance, const std::stop_token& stop) {
    const DType dtype = residency.activations(Stage::conditioning);
    const auto width = static_cast<std::size_t>(transformer.modulation().width());
    std::vector<std::byte> encoded(bytes_of(dtype, sigmas.size() * width));
    for (std::size_t done = 0; done < sigmas.size(); done += sigmas_at_once) {
        std::vector<float> rows = modulation_graph(dtype, transformer, text, sigmas.subspan(done), guidance)
                                      ->result(residency, Stage::conditioning, stop)
                                      .read();
        for (std::size_t at = 0; at < rows.size(); at += width)
            transformer.modulation().finish(std::span(rows).subspan(at, width));
        encode(dtype, rows, &encoded[bytes_of(dtype, done * width)]);
    }
    return encoded;
}

} // namespace

std::vector<Runner::Turn> Runner::prepare(Residency& residency, const Transformer& transformer,
                                          std::span<const Text> texts, Grid grid, std::span<const Grid> references,
                                          std::span<const double> sigmas, double guidance, const std::stop_token& stop,
                                          bool rough) {
    const DType dtype = residency.activations(Stage::conditioning);
    std::vector<std::vector<float>> embedded;
    Shape longest;
    for (const Text& text : texts) {
        const std::unique_ptr graph = text_graph(dtype, transformer, text);
        if (graph->output_shape().rows() >= longest.rows())
            longest = graph->output_shape();
        embedded.push_back(graph->result(residency, Stage::conditioning, stop).read());
    }
    std::vector<Turn> turns;
    turns.reserve(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i)
        turns.push_back({step_graph(dtype, transformer, grid, references, std::move(embedded[i]), longest, rough),
                         i > 0 && texts[i].pooled == texts[0].pooled
                             ? turns[0].modulation
                             : modulate(residency, transformer, texts[i], sigmas, guidance, stop)});
    return turns;
}

Runner::Runner(Residency& residency, const Transformer& transformer, std::span<const Text> texts, Grid grid,
               std::span<const Guides::Reference> references, std::span<const double> sigmas, double guidance,
               const std::stop_token& stop, bool rough)
    : device_(residency.device()), direction_(transformer.fittings().towards_noise ? 1 : -1),
      places_(places_of(transformer.fittings(), grid)), patches_(places_.size()),
      turns_(prepare(residency, transformer, texts, grid, grids_of(references), sigmas, guidance, stop, rough)),
      executable_(turns_.front().graph->load(residency, Stage::denoiser, stop)) {
    for (const Guides::Reference& reference : references)
        for (const std::size_t place : places_of(transformer.fittings(), grids_of({&reference, 1}).front()))
            patches_.push_back(reference.latent[place]);
}

Latent Runner::operator()(std::span<const float> latent, std::size_t text, std::size_t sigma,
                          const std::stop_token& stop) {
    const Turn& turn = turns_.at(text);
    if (std::exchange(fed_, text) != text)
        turn.graph->feed(device_, executable_);
    const Array& row = executable_.input(modulation_input);
    device_.write(row.region(), std::span(turn.modulation).subspan(sigma * row.bytes(), row.bytes()));

    std::ranges::transform(places_, patches_.begin(), [&](std::size_t place) { return latent[place]; });
    executable_.input(patches_input).write(patches_);
    executable_.run(stop);
    const std::vector patches = executable_.output().read();

    Latent planes(places_.size());
    for (std::size_t i = 0; i < places_.size(); ++i)
        planes[places_[i]] = direction_ * patches[i];
    return planes;
}

std::vector<Pass> Runner::passes(DType dtype, const Transformer& transformer, std::span<const Text> texts, Grid grid,
                                 std::span<const Grid> references, std::span<const double> sigmas, bool rough) {
    const Text& longest = *std::ranges::max_element(texts, {}, [](const Text& text) { return text.states.size(); });
    const std::shared_ptr text = text_graph(dtype, transformer, longest);
    const auto turns = static_cast<int>(texts.size()), calls = static_cast<int>(sigmas.size());
    const auto chunks = static_cast<int>((sigmas.size() + sigmas_at_once - 1) / sigmas_at_once);
    return {{Stage::conditioning, text, turns},
            {Stage::conditioning, modulation_graph(dtype, transformer, longest, sigmas, 1),
             longest.pooled.empty() ? chunks : turns * chunks},
            {Stage::denoiser, step_graph(dtype, transformer, grid, references, {}, text->output_shape(), rough),
             turns * calls}};
}

} // namespace tintype::flow
