#include "render/worker/commands.h"

#include "render/models/flow/flow_model.h"
#include "render/models/flow/runner.h"
#include "render/models/sd/stable_diffusion.h"
#include "render/models/sd/unet_runner.h"
#include "render/models/vae/decoder_runner.h"
#include "render/models/vae/kl_decoder.h"
#include "render/worker/devices.h"

namespace tintype::worker {
namespace {

std::vector<float> read_floats(const std::filesystem::path& path) {
    if (path.empty())
        return {};
    const MappedFile file(path);
    std::vector<float> values(file.bytes().size() / sizeof(float));
    decode(DType::f32, file.bytes().data(), values);
    return values;
}

std::vector<float> network_output(const flow::FlowModel& model, const Options& options, Residency& residency) {
    const Settings& settings = options.settings;
    if (options.name != "denoiser" && options.name != "decoder") {
        flow::Text text = std::move(model.reader()(residency, {&settings.prompt, 1}, {}).front());
        return std::move(options.name == "pooled" ? text.pooled : text.states);
    }
    const std::vector<float> input = read_floats(options.input);
    const LatentShape shape = model.latent_shape(settings);
    if (input.size() != shape.size())
        throw bad_input("The input is no latent of that size.");
    if (options.name == "decoder")
        return vae::DecoderRunner(residency, model.decoder(), int(shape.height), int(shape.width))(input);
    const flow::Text text{read_floats(options.context), read_floats(options.pooled)};
    const flow::Transformer::Fittings needs = model.transformer().fittings();
    if (std::ssize(text.states) % needs.text_width != 0 || std::ssize(text.pooled) != needs.pooled_width)
        throw bad_input("The context does not fit the transformer.");
    return flow::Runner(residency, model.transformer(), {&text, 1}, flow::FlowModel::grid_of(settings), {},
                        {&options.timestep, 1}, settings.cfg)(input, 0, 0);
}

std::vector<float> network_output(const sd::StableDiffusion& model, const Options& options, Residency& residency) {
    const Settings& settings = options.settings;
    const int height = settings.height / vae::pixels_per_latent, width = settings.width / vae::pixels_per_latent;
    std::vector<float> input = read_floats(options.input);

    const auto encode = [&](const clip::TextEncoder& encoder) {
        return encoder.encode(residency, std::vector<std::int32_t>(input.begin(), input.end()), settings.clip_skip);
    };
    if (options.name == "text-encoder")
        return encode(model.text_encoders().front()).states;
    if (options.name == "text-encoder-2" || options.name == "pooled") {
        if (model.text_encoders().size() < 2)
            throw bad_input("This model has no second text encoder.");
        clip::Encoded encoded = encode(model.text_encoders().back());
        return std::move(options.name == "pooled" ? encoded.pooled : encoded.states);
    }

    if (options.name == "decoder") {
        if (const auto* decoder = dynamic_cast<const vae::KlDecoder*>(&model.decoder()))
            for (float& value : input)
                value *= decoder->config().latent_scale;
        return vae::DecoderRunner(residency, model.decoder(), height, width)(input);
    }

    const std::vector<float> context = read_floats(options.context);
    const int tokens = ClipTokenizer::chunk_length;
    const std::size_t batch = context.size() / static_cast<std::size_t>(tokens * model.unet().config().context_width);
    if (batch == 0)
        throw bad_input("The context is shorter than one prompt.");
    const sd::ProjectedPrompts prompts(residency, model.unet(), context, std::vector(batch, tokens));
    const sd::TimeInputs times{
        {options.timestep}, read_floats(options.pooled), settings.height, settings.width, settings.cfg};
    // Each prompt has a latent of its own here, and a call gives one latent to them all.
    sd::UNetRunner unet(residency, model.unet(), prompts, height, width, times);
    std::vector<float> outputs;
    for (std::size_t i = 0, size = input.size() / batch; i < batch; ++i) {
        const std::vector all = unet(std::span(input).subspan(i * size, size), 0);
        std::ranges::copy(std::span(all).subspan(i * all.size() / batch, all.size() / batch),
                          std::back_inserter(outputs));
    }
    return outputs;
}

} // namespace

void run_network(const Options& options) {
    validate(options.settings);
    const std::unique_ptr<Device> device = open_device(options.choice, options.tier);
    Residency residency(*device, {options.choice.memory_limit, options.stream});
    const std::unique_ptr<const Model> model = open_model(options.settings.model, options.settings.parts);
    const auto* transformer = dynamic_cast<const flow::FlowModel*>(model.get());
    const std::vector<float> output =
        transformer != nullptr ? network_output(*transformer, options, residency)
                               : network_output(dynamic_cast<const sd::StableDiffusion&>(*model), options, residency);
    write_file(options.output, std::as_bytes(std::span(output)));
}

} // namespace tintype::worker
