#include "backends/platform/install.h"
#include "backends/platform/process.h"
#include "backends/platform/utf8_path.h"
#include "render/devices/probe.h"
#include "render/worker/commands.h"
#include "render/worker/server.h"
#include "render/worker/session.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace {

using namespace tintype;
using namespace tintype::worker;

constexpr int exit_bad_input = 2;

CLI::App* add_command(CLI::App& app, Options& options, const char* name, const char* help,
                      void (*run)(const Options&)) {
    CLI::App* command = app.add_subcommand(name, help)->callback([&options, run] { run(options); });
    command->add_option("--backend", options.choice.backend);
    command->add_option("--device", options.choice.device);
    command->add_option("--tier", options.tier, "The way of computing; by default the device's fastest");
    command->add_option("--memory-limit", options.choice.memory_limit)->transform(CLI::AsSizeValue(false));
    command->add_flag("--stream", options.stream, "Pass the denoiser's weights through two slots");
    return command;
}

// FILE or FILE:WEIGHT. A path may have colons of its own.
Lora lora_from(std::string_view text) {
    double weight = 1;
    if (const std::size_t colon = text.rfind(':');
        colon != text.npos && CLI::detail::lexical_cast(std::string(text.substr(colon + 1)), weight))
        return {path_from_utf8(text.substr(0, colon)), weight, weight};
    return {path_from_utf8(text)};
}

NamedEmbedding embedding_from(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == text.npos)
        throw CLI::ValidationError("--embedding takes NAME=FILE");
    return {text.substr(0, equals), path_from_utf8(text.substr(equals + 1))};
}

void add_model_options(CLI::App* command, Settings& settings) {
    ModelParts& parts = settings.parts;
    const auto add_list = [&](const char* name, const char* help, auto& list, auto parse) {
        command
            ->add_option_function<std::vector<std::string>>(
                name,
                [&list, parse](const auto& texts) { std::ranges::transform(texts, std::back_inserter(list), parse); },
                help)
            ->allow_extra_args(false);
    };
    command->add_option("--model", settings.model);
    command->add_option("--clip-skip", settings.clip_skip);
    command->add_option("--vae", parts.vae);
    command->add_option("--text-encoder", parts.text_encoders)->allow_extra_args(false);
    command->add_option("--prediction", parts.prediction, "epsilon, v or v-ztsnr");
    add_list("--lora", "FILE[:WEIGHT]", parts.loras, lora_from);
    add_list("--embedding", "NAME=FILE", parts.embeddings, embedding_from);
    command
        ->add_option_function<std::pair<int, int>>(
            "--size", [&](const auto& size) { std::tie(settings.width, settings.height) = size; }, "WxH")
        ->delimiter('x');
}

void add_picture_options(CLI::App* command, Settings& settings) {
    command->add_option("--prompt", settings.prompt);
    command->add_option("--negative", settings.negative);
    command->add_option("--seed", settings.seed);
    command->add_option("--steps", settings.steps);
    command->add_option("--cfg", settings.cfg);
    command->add_option("--sampler", settings.sampler);
    command->add_option("--schedule", settings.schedule);
    command->add_option("--guidance-rescale", settings.guidance_rescale);
    command->add_option("--weighting", settings.weighting);
    command->add_option("--noise", settings.noise);
    command->add_option("--step-seed-offset", settings.step_seed_offset);
    command->add_option("--variation-seed", settings.variation_seed);
    command->add_option("--variation-strength", settings.variation_strength);
    command->add_option("--faster", settings.faster, "yes or no");
}

void add_source_options(CLI::App* command, Settings& settings) {
    command->add_option("--image", settings.source.image, "A binary PPM, as are the other pictures");
    command->add_option("--strength", settings.source.strength);
    command->add_option("--mask", settings.source.mask);
    command->add_option("--feather", settings.source.feather);
    command->add_option("--hires", settings.hires.scale);
    command->add_option("--hires-strength", settings.hires.strength);
    command->add_option("--hires-steps", settings.hires.steps);
    command->add_option("--upscaler", settings.upscaler);
    command->add_option("--reference", settings.references)->allow_extra_args(false);
    command->add_option("--tile", settings.tile);
    using Fields = std::tuple<std::string, std::string, std::string, double, double, double>;
    const auto add_controls = [&settings](const std::vector<Fields>& all) {
        for (const auto& [file, picture, mode, strength, start, end] : all)
            settings.parts.controls.push_back(
                {path_from_utf8(file), path_from_utf8(picture), {}, mode, strength, start, end});
    };
    command->add_option_function<std::vector<Fields>>("--control", add_controls, "FILE,PICTURE,MODE,STRENGTH,START,END")
        ->delimiter(',')
        ->allow_extra_args(false);
}

int run(int argc, char** argv) {
    Options options;
    Settings& settings = options.settings;
    settings.model = install::starter_model();

    CLI::App app("Tintype's engine. The app starts it with \"serve\"; the other commands are for checks.");
    app.require_subcommand(1);
    app.add_subcommand("serve", "Answer the app on standard input and output")->callback(serve);
    std::size_t tier_index = 0;
    CLI::App* prober = app.add_subcommand("probe", "Meet a driver on behalf of another worker")->callback([&] {
        probe(options.choice.backend, options.choice.device, tier_index);
    });
    prober->add_option("backend", options.choice.backend)->required();
    prober->add_option("key", options.choice.device);
    prober->add_option("tier", tier_index);
    add_command(app, options, "devices", "List the devices", print_devices);
    add_command(app, options, "ops", "Check every op against plain loops", run_op_table)
        ->add_option("filter", options.name, "Only the cases whose names contain this");

    CLI::App* bench = add_command(app, options, "bench", "Time one network on seeded weights", run_bench);
    bench->add_option("case", options.name)->required();
    bench->add_option("--weights", options.weights, "f16, bf16, f8, q8_0, q5_k or q4_k");
    bench->add_flag("--profile", options.profile, "Also time each op");
    bench->add_flag("--rough", settings.faster, "Allow linear layers in 8 bits");

    CLI::App* picture = add_command(app, options, "picture", "Draw a picture as raw 8-bit RGB", draw_picture);
    add_model_options(picture, settings);
    add_picture_options(picture, settings);
    add_source_options(picture, settings);
    picture->add_option("--output", options.output)->required();

    CLI::App* timing = add_command(app, options, "time", "Time loading, steps and a change of LoRAs", time_pictures);
    add_model_options(timing, settings);
    add_picture_options(timing, settings);

    CLI::App* network = add_command(app, options, "network", "Run one network on raw f32 files", run_network);
    add_model_options(network, settings);
    network->add_option("--output", options.output)->required();
    network->add_option("name", options.name)
        ->required()
        ->check(CLI::IsMember({"text-encoder", "text-encoder-2", "pooled", "denoiser", "decoder"}));
    network->add_option("--input", options.input, "A latent, or the tokens for CLIP");
    network->add_option("--prompt", settings.prompt, "For the text encoders of a transformer");
    network->add_option("--cfg", settings.cfg);
    network->add_option("--context", options.context, "The denoiser's encoded prompts");
    network->add_option("--pooled", options.pooled, "Their pooled outputs, for SDXL and FLUX.1");
    network->add_option("--timestep", options.timestep, "For a transformer, sigma");

    try {
        app.parse(argc, app.ensure_utf8(argv));
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? EXIT_SUCCESS : exit_bad_input;
    }
    return EXIT_SUCCESS;
}

} // namespace

int main(int argc, char** argv) {
    process::begin_worker();
    try {
        return run(argc, argv);
    } catch (const std::exception& exception) {
        const message::Failed failed = failure_of(exception);
        std::cerr << failed.message << ' ' << failed.fix << '\n';
        return failed.kind == Error::Kind::bad_input ? exit_bad_input : EXIT_FAILURE;
    }
}
