#include "render/models/sd/unet_runner.h"

#include <numeric>

namespace tintype::sd {
namespace {

std::shared_ptr<const Graph> prompt_graph(Residency& residency, const UNet& unet, int batch, int tokens) {
    const auto graph = std::make_shared<Graph>(residency.activations(Stage::conditioning));
    graph->output(unet.project_prompt(graph->input({batch, 1, tokens, unet.config().context_width})));
    return graph;
}

Array project_prompts(Residency& residency, const UNet& unet, std::span<const float> text, int batch,
                      const std::stop_token& stop) {
    const int width = unet.config().context_width, tokens = static_cast<int>(text.size()) / batch / width;
    const auto graph = prompt_graph(residency, unet, batch, tokens);
    const Array input(residency.device(), {batch, 1, tokens, width}, graph->activations());
    input.write(text);
    return residency.evaluate(Stage::conditioning, *graph, {input}, stop);
}

std::shared_ptr<const FedGraph> time_graph(Residency& residency, const UNet& unet, const TimeRows& rows) {
    const UNetConfig& config = unet.config();
    const auto graph = std::make_shared<FedGraph>(residency.activations(Stage::conditioning));
    const auto given = [&](std::span<const float> values, int width) {
        return values.empty() ? Tensor() : graph->given(values, width);
    };
    const Tensor time = given(rows.time, config.base_channels());
    const Tensor guidance = given(rows.guidance, config.guidance_width), added = given(rows.added, config.added_width);
    std::vector<Tensor> modes;
    for (const auto& [network, mode] : unet.controls())
        modes.push_back(network->mode_rows(*graph, mode, time.shape().width));
    graph->output(unet.project_time(time, guidance, added, modes));
    return graph;
}

/// Then come a hint and a strength for each ControlNet that steers.
enum StepInput : std::uint8_t {
    latents_input,
    time_rows_input,
    times_input,
    keys_input,
    lengths_input,
    steering_inputs
};

/// One call of the UNet, on some of the prompts.
struct StepGraph : Graph {
    StepGraph(DType dtype, const UNet& unet, const Shape& latents, const Shape& times, const Shape& keys,
              const std::vector<bool>& steers)
        : Graph(dtype), batch(latents.batch) {
        const Tensor x = input(latents.with_channels(padded_channels(unet.config().input_channels())));
        const Tensor time_rows = input({.batch = batch}, DType::i32);
        const Tensor time = gather(input(times), time_rows);
        const PromptKeys prompt{input({batch, keys.height, keys.width, keys.channels}),
                                input({.batch = batch}, DType::i32)};
        std::vector<UNet::Steering> steering(steers.size());
        for (std::size_t i = 0; i < steers.size(); ++i)
            if (steers[i])
                steering[i] = {
                    input(latents.with_channels(unet.config().base_channels())),
                    input({.channels = std::ranges::max(unet.controls()[i].network->trunk().output_channels())})};
        output(unet(x, time, prompt, steering));
    }

    int batch;
};

/// For all the prompts, or for one at a time.
std::shared_ptr<const StepGraph> step_graph(Residency& residency, const UNet& unet, int height, int width,
                                            const Shape& times, const Shape& keys, const std::vector<bool>& steers) {
    const auto graph_for = [&](int batch) {
        return std::make_shared<const StepGraph>(residency.activations(Stage::denoiser), unet,
                                                 Shape{batch, height, width}, times, keys, steers);
    };
    auto together = graph_for(keys.batch);
    if (keys.batch == 1 || residency.has_room_with_weights(*together))
        return together;
    // If weights must be streamed either way, a whole batch passes over them only once.
    auto alone = graph_for(1);
    return residency.has_room_with_weights(*alone) || !residency.has_room(*together) ? alone : together;
}

std::vector<bool> those_that_steer(const std::vector<float>& strengths) {
    return {strengths.begin(), strengths.end()};
}

} // namespace

std::vector<Pass> unet_passes(Residency& residency, const UNet& unet, const Shape& latents, int tokens, int calls) {
    const UNetConfig& config = unet.config();
    const auto per_prompt = prompt_graph(residency, unet, latents.batch, tokens);
    const TimeInputs blank{std::vector<double>(calls),
                           std::vector<float>(calls * latents.batch * config.pooled_width())};
    const auto per_schedule = time_graph(residency, unet, {config, blank, latents.batch});
    const auto step = step_graph(residency, unet, latents.height, latents.width, per_schedule->output_shape(),
                                 per_prompt->output_shape(), std::vector(unet.controls().size(), true));
    return {{Stage::conditioning, per_prompt},
            {Stage::conditioning, per_schedule},
            {Stage::denoiser, step, calls * latents.batch / step->batch}};
}

ProjectedPrompts::ProjectedPrompts(Residency& residency, const UNet& unet, std::span<const float> text,
                                   std::span<const std::int32_t> token_counts, const std::stop_token& stop)
    : keys(project_prompts(residency, unet, text, static_cast<int>(token_counts.size()), stop)),
      lengths(token_counts.begin(), token_counts.end()) {}

UNetRunner::UNetRunner(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
                       const TimeInputs& times, const std::stop_token& stop,
                       std::span<const std::vector<float>> control_pictures)
    : residency_(residency), unet_(unet), height_(height), width_(width), prompts_(prompts),
      times_(time_graph(residency, unet, {unet.config(), times, prompts.batch()})
                 ->result(residency, Stage::conditioning, stop)) {
    for (const std::vector<float>& planes : control_pictures) {
        const auto& [network, mode] = unet.controls()[hints_.size()];
        hints_.push_back(network->hint(residency, planes, width * vae::pixels_per_latent,
                                       height * vae::pixels_per_latent, mode, stop));
    }
    steer(std::vector(hints_.size(), 1.0F), stop);
}

void UNetRunner::load(const std::vector<bool>& steering, const std::stop_token& stop) {
    executable_.reset();
    const auto graph = step_graph(residency_, unet_, height_, width_, times_.shape(), prompts_.keys.shape(), steering);
    std::vector<Array> arrays;
    for (const Graph::Value& value : graph->values()) {
        if (value.storage != Graph::Storage::input)
            continue;
        if (value.index == times_input)
            arrays.push_back(times_);
        else if (value.index == keys_input && graph->batch == prompts_.batch())
            arrays.push_back(prompts_.keys);
        else
            arrays.emplace_back(residency_.device(), value.shape, value.dtype);
    }
    executable_.emplace(residency_.load(Stage::denoiser, *graph, std::move(arrays), stop));
    if (!is_split())
        executable_->input(lengths_input).write(prompts_.lengths);
}

void UNetRunner::steer(const std::vector<float>& strengths, const std::stop_token& stop) {
    if (executable_ && strengths == strengths_)
        return;
    if (!executable_ || those_that_steer(strengths) != those_that_steer(strengths_))
        load(those_that_steer(strengths), stop);
    for (std::size_t i = 0, input = steering_inputs; i < strengths.size(); ++i) {
        if (strengths[i] == 0)
            continue;
        const Array &hints = executable_->input(input++), &row = executable_->input(input++);
        for (std::size_t at = 0; at < hints.bytes(); at += hints_[i].bytes())
            residency_.device().copy(Queue::compute, hints.region(at), hints_[i].region(), hints_[i].bytes());
        row.write(std::vector(static_cast<std::size_t>(row.shape().channels), strengths[i]));
    }
    strengths_ = strengths;
}

bool UNetRunner::is_split() const {
    return executable_->input(latents_input).shape().batch < prompts_.batch();
}

void UNetRunner::select_times(std::size_t timestep_index, int first_prompt) {
    const Array& input = executable_->input(time_rows_input);
    std::vector rows(static_cast<std::size_t>(input.shape().batch), static_cast<std::int32_t>(timestep_index));
    if (unet_.config().added_width > 0) // There is a row for each prompt.
        std::iota(rows.begin(), rows.end(), rows.front() * prompts_.batch() + first_prompt);
    input.write(rows);
}

std::vector<float> UNetRunner::run(std::span<const float> latents, const std::stop_token& stop) {
    executable_->input(latents_input).write_planes(latents);
    executable_->run(stop);
    return executable_->output().read_planes(unet_.config().latent_channels);
}

std::vector<float> UNetRunner::operator()(std::span<const float> latents, std::size_t timestep_index,
                                          const std::stop_token& stop) {
    if (!is_split()) {
        select_times(timestep_index, 0);
        return run(latents, stop);
    }

    const Array& keys = executable_->input(keys_input);
    const std::size_t size = latents.size() / prompts_.lengths.size();
    std::vector<float> outputs;
    for (std::size_t i = 0; i < prompts_.lengths.size(); ++i) {
        residency_.device().copy(Queue::compute, keys.region(), prompts_.keys.region(i * keys.bytes()), keys.bytes());
        select_times(timestep_index, static_cast<int>(i));
        executable_->input(lengths_input).write(std::span(prompts_.lengths).subspan(i, 1));
        std::ranges::copy(run(latents.subspan(i * size, size), stop), std::back_inserter(outputs));
    }
    return outputs;
}

} // namespace tintype::sd
