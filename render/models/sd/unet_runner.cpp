#include "render/models/sd/unet_runner.h"

#include <numeric>

namespace tintype::sd {
namespace {

/// A graph that is evaluated once, on rows from the host.
class Conditioning : public Graph {
public:
    explicit Conditioning(Residency& residency)
        : Graph(residency.activations(Stage::conditioning)), residency_(residency) {}

    /// Absent if there are no values.
    Tensor given(std::span<const float> values, int batch, int width) {
        if (values.empty())
            return {};
        const Shape shape{batch, 1, static_cast<int>(values.size()) / batch / width, width};
        inputs_.emplace_back(residency_.device(), shape, activations()).write(values);
        return input(shape);
    }

    Array evaluate(Tensor result, const std::stop_token& stop) {
        output(result);
        return residency_.evaluate(Stage::conditioning, *this, inputs_, stop);
    }

private:
    Residency& residency_;
    std::vector<Array> inputs_;
};

Array project_prompts(Residency& residency, const UNet& unet, std::span<const float> text, int batch,
                      const std::stop_token& stop) {
    Conditioning graph(residency);
    return graph.evaluate(unet.project_prompt(graph.given(text, batch, unet.config().context_width)), stop);
}

Array project_times(Residency& residency, const UNet& unet, const TimeRows& rows, const std::stop_token& stop) {
    const UNetConfig& config = unet.config();
    const int count = static_cast<int>(rows.time.size()) / config.base_channels();
    Conditioning graph(residency);
    const Tensor time = graph.given(rows.time, count, config.base_channels());
    const Tensor guidance = graph.given(rows.guidance, count, config.guidance_width);
    return graph.evaluate(unet.project_time(time, guidance, graph.given(rows.added, count, config.added_width)), stop);
}

enum StepInput : std::uint8_t { latents_input, time_rows_input, times_input, keys_input, lengths_input };

/// One call of the UNet, on some of the prompts.
struct StepGraph : Graph {
    StepGraph(DType dtype, const UNet& unet, const Shape& latents, const Shape& times, const Shape& keys)
        : Graph(dtype), batch(latents.batch) {
        const Tensor x = input(latents.with_channels(padded_channels(unet.config().latent_channels)));
        const Tensor time_rows = input({.batch = batch}, DType::i32);
        const Tensor time = gather(input(times), time_rows);
        output(unet(x, time,
                    {input({batch, keys.height, keys.width, keys.channels}), input({.batch = batch}, DType::i32)}));
    }

    int batch;
};

/// For all the prompts, or for one at a time.
std::shared_ptr<const StepGraph> step_graph(Residency& residency, const UNet& unet, int height, int width,
                                            const Shape& times, const Shape& keys) {
    const auto graph_for = [&](int batch) {
        return std::make_shared<const StepGraph>(residency.activations(Stage::denoiser), unet,
                                                 Shape{batch, height, width}, times, keys);
    };
    auto together = graph_for(keys.batch);
    if (keys.batch == 1 || residency.has_room_with_weights(*together))
        return together;
    // If weights must be streamed either way, a whole batch passes over them only once.
    auto alone = graph_for(1);
    return residency.has_room_with_weights(*alone) || !residency.has_room(*together) ? alone : together;
}

Executable load_step(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
                     const Array& times, const std::stop_token& stop) {
    const auto graph = step_graph(residency, unet, height, width, times.shape(), prompts.keys.shape());
    std::vector<Array> arrays;
    for (const Graph::Value& value : graph->values()) {
        if (value.storage != Graph::Storage::input)
            continue;
        if (value.index == times_input)
            arrays.push_back(times);
        else if (value.index == keys_input && graph->batch == prompts.batch())
            arrays.push_back(prompts.keys);
        else
            arrays.emplace_back(residency.device(), value.shape, value.dtype);
    }
    return residency.load(Stage::denoiser, *graph, std::move(arrays), stop);
}

} // namespace

std::vector<Pass> unet_passes(Residency& residency, const UNet& unet, const Shape& latents, int tokens, int calls) {
    const UNetConfig& config = unet.config();
    const auto per_prompt = std::make_shared<Graph>(residency.activations(Stage::conditioning));
    const Tensor keys = unet.project_prompt(per_prompt->input({latents.batch, 1, tokens, config.context_width}));
    per_prompt->output(keys);

    const auto per_schedule = std::make_shared<Graph>(per_prompt->activations());
    const auto rows_of = [&, count = calls * (config.added_width > 0 ? latents.batch : 1)](int width) {
        return width > 0 ? per_schedule->input({count, 1, 1, width}) : Tensor();
    };
    const Tensor time = rows_of(config.base_channels()), guidance = rows_of(config.guidance_width);
    const Tensor times = unet.project_time(time, guidance, rows_of(config.added_width));
    per_schedule->output(times);

    const auto step = step_graph(residency, unet, latents.height, latents.width, times.shape(), keys.shape());
    return {{Stage::conditioning, per_prompt},
            {Stage::conditioning, per_schedule},
            {Stage::denoiser, step, calls * latents.batch / step->batch}};
}

ProjectedPrompts::ProjectedPrompts(Residency& residency, const UNet& unet, std::span<const float> text,
                                   std::span<const std::int32_t> token_counts, const std::stop_token& stop)
    : keys(project_prompts(residency, unet, text, static_cast<int>(token_counts.size()), stop)),
      lengths(token_counts.begin(), token_counts.end()) {}

UNetRunner::UNetRunner(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
                       const TimeInputs& times, const std::stop_token& stop)
    : device_(residency.device()), channels_(unet.config().latent_channels),
      times_per_prompt_(unet.config().added_width > 0), prompts_(prompts),
      executable_(load_step(residency, unet, prompts, height, width,
                            project_times(residency, unet, {unet.config(), times, prompts.batch()}, stop), stop)) {
    if (!is_split())
        executable_.input(lengths_input).write(prompts_.lengths);
}

bool UNetRunner::is_split() const {
    return executable_.input(latents_input).shape().batch < prompts_.batch();
}

void UNetRunner::select_times(std::size_t timestep_index, int first_prompt) {
    const Array& input = executable_.input(time_rows_input);
    std::vector rows(static_cast<std::size_t>(input.shape().batch), static_cast<std::int32_t>(timestep_index));
    if (times_per_prompt_)
        std::iota(rows.begin(), rows.end(), rows.front() * prompts_.batch() + first_prompt);
    input.write(rows);
}

std::vector<float> UNetRunner::run(std::span<const float> latents, const std::stop_token& stop) {
    executable_.input(latents_input).write_planes(latents);
    executable_.run(stop);
    return executable_.output().read_planes(channels_);
}

std::vector<float> UNetRunner::operator()(std::span<const float> latents, std::size_t timestep_index,
                                          const std::stop_token& stop) {
    if (!is_split()) {
        select_times(timestep_index, 0);
        return run(latents, stop);
    }

    const Array& keys = executable_.input(keys_input);
    const std::size_t size = latents.size() / prompts_.lengths.size();
    std::vector<float> outputs;
    for (std::size_t i = 0; i < prompts_.lengths.size(); ++i) {
        device_.copy(Queue::compute, keys.region(), prompts_.keys.region(i * keys.bytes()), keys.bytes());
        select_times(timestep_index, static_cast<int>(i));
        executable_.input(lengths_input).write(std::span(prompts_.lengths).subspan(i, 1));
        std::ranges::copy(run(latents.subspan(i * size, size), stop), std::back_inserter(outputs));
    }
    return outputs;
}

} // namespace tintype::sd
