#include "render/models/sd/unet_runner.h"

#include <numeric>
#include <set>
#include <utility>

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

std::vector<bool> those_that_steer(const std::vector<float>& strengths) {
    return {strengths.begin(), strengths.end()};
}

} // namespace

std::vector<Pass> unet_passes(Residency& residency, const UNet& unet, const Shape& latents, int tokens,
                              std::span<const Shortcuts> calls) {
    const UNetConfig& config = unet.config();
    const auto per_prompt = prompt_graph(residency, unet, latents.batch, tokens);
    const TimeInputs blank{std::vector<double>(calls.size()),
                           std::vector<float>(calls.size() * latents.batch * config.pooled_width())};
    const auto per_schedule = time_graph(residency, unet, {config, blank, latents.batch});
    const StepPlan plan{&unet,
                        latents.height,
                        latents.width,
                        per_schedule->output_shape(),
                        per_prompt->output_shape(),
                        std::vector(unet.controls().size(), true),
                        std::ranges::max(calls)};

    std::vector<Pass> passes{{Stage::conditioning, per_prompt}, {Stage::conditioning, per_schedule}};
    for (const Shortcuts& kind : std::set(calls.begin(), calls.end())) {
        const int prompts = kind.unguided ? 1 : latents.batch;
        const auto [whole, shallow, shallow_bytes] = Steps::chosen(residency, plan, prompts);
        const int runs = static_cast<int>(std::ranges::count(calls, kind)) * prompts / whole->batch;
        passes.push_back({Stage::denoiser, kind.shallow ? shallow : whole, runs, kind.shallow ? 0 : shallow_bytes});
    }
    return passes;
}

ProjectedPrompts::ProjectedPrompts(Residency& residency, const UNet& unet, std::span<const float> text,
                                   std::span<const std::int32_t> token_counts, const std::stop_token& stop)
    : keys(project_prompts(residency, unet, text, static_cast<int>(token_counts.size()), stop)),
      lengths(token_counts.begin(), token_counts.end()) {}

UNetRunner::UNetRunner(Residency& residency, const UNet& unet, const ProjectedPrompts& prompts, int height, int width,
                       const TimeInputs& times, const std::stop_token& stop,
                       std::span<const std::vector<float>> control_pictures, Shortcuts ever)
    : residency_(residency), prompts_(prompts),
      times_(time_graph(residency, unet, {unet.config(), times, prompts.batch()})
                 ->result(residency, Stage::conditioning, stop)),
      plan_{&unet, height, width, times_.shape(), prompts.keys.shape(), {}, ever} {
    for (const std::vector<float>& planes : control_pictures) {
        const auto& [network, mode] = unet.controls()[hints_.size()];
        hints_.push_back(network->hint(residency, planes, width * vae::pixels_per_latent,
                                       height * vae::pixels_per_latent, mode, stop));
    }
    prepare(std::vector(hints_.size(), 1.0F), {}, stop);
}

Executable UNetRunner::load(const StepGraph& graph, const std::stop_token& stop) {
    const bool has_all_prompts = graph.batch == prompts_.batch();
    std::vector<Array> arrays;
    for (const Graph::Value& value : graph.values()) {
        if (value.storage != Graph::Storage::input)
            continue;
        if (value.index == StepGraph::times)
            arrays.push_back(times_);
        else if (value.index == StepGraph::keys && has_all_prompts)
            arrays.push_back(prompts_.keys);
        else
            arrays.emplace_back(residency_.device(), value.shape, value.dtype);
    }
    if (has_all_prompts)
        arrays[StepGraph::lengths].write(prompts_.lengths);
    return residency_.load(Stage::denoiser, graph, std::move(arrays), stop);
}

// The whole call comes last, since it keeps as many weights as there is room for.
void UNetRunner::load(const std::stop_token& stop) {
    whole_.reset();
    shallow_.reset();
    const Steps steps = Steps::chosen(residency_, plan_, prompt_count());
    if (steps.shallow) {
        if (const auto [batch, height, width, channels] = steps.whole->deep; !deep_)
            deep_.emplace(residency_.device(), Shape{prompts_.batch(), height, width, channels}, times_.dtype());
        shallow_.emplace(load(*steps.shallow, stop));
    }
    whole_.emplace(load(*steps.whole, stop));
}

void UNetRunner::write_steering(const Executable& executable) const {
    for (std::size_t i = 0, input = StepGraph::steering; i < strengths_.size(); ++i) {
        if (strengths_[i] == 0)
            continue;
        const Array &hint = executable.input(input++), &row = executable.input(input++);
        residency_.device().copy(Queue::compute, hint.region(), hints_[i].region(), hint.bytes());
        row.write(std::vector(static_cast<std::size_t>(row.shape().channels), strengths_[i]));
    }
}

void UNetRunner::prepare(const std::vector<float>& strengths, Shortcuts shortcuts, const std::stop_token& stop) {
    const int earlier_count = prompt_count();
    shortcuts_ = shortcuts;
    if (!whole_ || those_that_steer(strengths) != plan_.steers || prompt_count() != earlier_count) {
        plan_.steers = those_that_steer(strengths);
        strengths_.clear();
        load(stop);
    }
    if (std::exchange(strengths_, strengths) == strengths)
        return;
    write_steering(*whole_);
    if (shallow_)
        write_steering(*shallow_);
}

void UNetRunner::select(const Executable& executable, std::size_t timestep_index, int first_prompt) const {
    const Array &keys = executable.input(StepGraph::keys), &time_rows = executable.input(StepGraph::time_rows);
    std::vector rows(static_cast<std::size_t>(time_rows.shape().batch), static_cast<std::int32_t>(timestep_index));
    if (plan_.unet->config().added_width > 0) // There is a row for each prompt.
        std::iota(rows.begin(), rows.end(), rows.front() * prompts_.batch() + first_prompt);
    time_rows.write(rows);
    if (keys.shape().batch == prompts_.batch())
        return;
    residency_.device().copy(Queue::compute, keys.region(), prompts_.keys.region(first_prompt * keys.bytes()),
                             keys.bytes());
    executable.input(StepGraph::lengths).write(std::span(prompts_.lengths).subspan(first_prompt, 1));
}

std::vector<float> UNetRunner::operator()(std::span<const float> latent, std::size_t timestep_index,
                                          const std::stop_token& stop) {
    Device& device = residency_.device();
    Executable& executable = shortcuts_.shallow ? shallow_.value() : *whole_;
    executable.input(StepGraph::latent).write_planes(latent);
    std::vector<float> outputs;
    for (int first = 0; first < prompt_count(); first += executable.output().shape().batch) {
        const Region kept = deep_ ? deep_->region(first * deep_->bytes() / prompts_.batch()) : Region();
        select(executable, timestep_index, first);
        if (const Array& deep = executable.input(executable.plan().inputs.size() - 1); shortcuts_.shallow)
            device.copy(Queue::compute, deep.region(), kept, deep.bytes());
        executable.run(stop);
        if (deep_ && !shortcuts_.shallow) {
            const Array& deep = executable.output(StepGraph::deep_features);
            device.copy(Queue::compute, kept, deep.region(), deep.bytes());
        }
        const std::vector planes = executable.output().read_planes(plan_.unet->config().latent_channels);
        outputs.insert(outputs.end(), planes.begin(), planes.end());
    }
    return outputs;
}

} // namespace tintype::sd
