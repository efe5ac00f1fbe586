#include "render/models/sd/unet_runner.h"

#include <cmath>

namespace tintype::sd {
namespace {

Array project_prompts(Residency& residency, const UNet& unet, const Array& text, int batch,
                      const std::stop_token& stop) {
    Graph graph(text.dtype());
    const int tokens = static_cast<int>(text.shape().rows()) / batch;
    graph.output(unet.project_prompt(graph.input({batch, 1, tokens, text.shape().channels})));
    return residency.evaluate(Stage::conditioning, graph, {text}, stop);
}

/// A row for each timestep: cosines, then sines, of frequencies from 1 down to 1/10,000.
std::vector<float> sinusoids(std::span<const double> timesteps, int width) {
    std::vector<float> values;
    const int half = width / 2;
    for (const double timestep : timesteps) {
        for (int i = 0; i < width; ++i) {
            const double angle = timestep * std::pow(10000.0, -static_cast<double>(i % half) / half);
            values.push_back(static_cast<float>(i < half ? std::cos(angle) : std::sin(angle)));
        }
    }
    return values;
}

Array project_timesteps(Residency& residency, const UNet& unet, std::span<const double> timesteps,
                        const std::stop_token& stop) {
    const int width = unet.config().levels.front().channels;
    const Array input(residency.device(), {static_cast<int>(timesteps.size()), 1, 1, width});
    input.write(sinusoids(timesteps, width));
    Graph graph(input.dtype());
    graph.output(unet.project_time(graph.input(input.shape())));
    return residency.evaluate(Stage::conditioning, graph, {input}, stop);
}

Executable load_step(Residency& residency, const UNet& unet, const Array& latents, const Array& times,
                     const Array& time_rows, const ProjectedPrompts& prompts, const std::stop_token& stop) {
    Graph graph(latents.dtype());
    std::vector<Array> arrays;
    const auto input = [&](const Array& array) {
        arrays.push_back(array);
        return graph.input(array.shape(), array.dtype());
    };
    const Tensor time = gather(input(times), input(time_rows));
    graph.output(unet(input(latents), time, {input(prompts.keys), input(prompts.lengths)}));
    return residency.load(Stage::denoiser, graph, arrays, stop);
}

} // namespace

ProjectedPrompts::ProjectedPrompts(Residency& residency, const UNet& unet, const Array& text,
                                   std::span<const std::int32_t> token_counts, const std::stop_token& stop)
    : keys(project_prompts(residency, unet, text, static_cast<int>(token_counts.size()), stop)),
      lengths(residency.device(), {.batch = static_cast<int>(token_counts.size())}, DType::i32) {
    lengths.write(token_counts);
}

UNetRunner::UNetRunner(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
                       std::span<const double> timesteps, const std::stop_token& stop)
    : channels_(unet.config().latent_channels),
      latents_(residency.device(), {prompts.batch(), height, width, padded_channels(channels_)}),
      time_rows_(residency.device(), {.batch = prompts.batch()}, DType::i32),
      executable_(load_step(residency, unet, latents_, project_timesteps(residency, unet, timesteps, stop), time_rows_,
                            prompts, stop)) {}

std::vector<float> UNetRunner::operator()(std::span<const float> latents, std::size_t timestep_index,
                                          const std::stop_token& stop) {
    latents_.write_planes(latents);
    time_rows_.write(
        std::vector(static_cast<std::size_t>(time_rows_.shape().batch), static_cast<std::int32_t>(timestep_index)));
    executable_.run(stop);
    return executable_.output().read_planes(channels_);
}

} // namespace tintype::sd
