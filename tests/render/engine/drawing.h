#pragma once

#include "render/pipeline/pipeline.h"
#include "render/sampling/draws.h"
#include "render/weights/checkpoint.h"
#include "tests/render/file_support.h"

#include <cmath>

namespace tintype::test {

inline Device open_f32_processor() {
    const Backend backend("cpu");
    return {backend, 0, backend.devices().front().tier_count - 1};
}

/// Noise whose deviation is 2.
inline Latent noisy_latent(std::size_t size) {
    const Latent noise = Draws(Generator::torch_cpu, 1, size)(0);
    return mix(1, noise, 1, noise);
}

inline double psnr(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b) {
    if (a.size() != b.size())
        return 0;
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        squares += std::pow(a[i] - b[i], 2);
    return 10 * std::log10(255.0 * 255 * static_cast<double>(a.size()) / squares);
}

/// A picture, and all that the pipeline said while it drew it.
struct Drawing {
    Drawing(Pipeline& pipeline, const Settings& settings, bool with_previews = false,
            const std::function<void(Phase, int)>& on_progress = {}, const GivenPictures& given = {}) {
        Pipeline::Observer observer{[&](Phase phase, int step) {
            if (phase == Phase::sampling && step > 0)
                steps.push_back(step);
            if (on_progress)
                on_progress(phase, step);
        }};
        if (with_previews)
            observer.preview = [&](const Pixels&) { ++previews; };
        observer.notice = [&](const std::string& text) { notices << QString::fromStdString(text); };
        SamplerState state;
        rgb = pipeline.draw(settings, state, observer, {}, {}, given).rgb;
    }

    std::vector<std::uint8_t> rgb;
    std::vector<int> steps;
    QStringList notices;
    int previews = 0;
};

/// One call of the denoiser, and the device memory that it held.
struct Step {
    Step(Device& device, const MemoryPolicy& policy, const Model& model, const Settings& settings,
         std::span<const float> x) {
        Residency unlimited(device);
        const std::unique_ptr<Prompted> prompted = model.prompt(unlimited, settings, {});
        unlimited.evict_all();
        Residency residency(device, policy);
        const Denoise denoiser = prompted->denoiser(residency, settings, std::array{2.0}, {});
        residency.evict(Stage::conditioning);
        denoised = denoiser(x, 2.0, 0);
        weight_bytes = residency.resident_bytes(Stage::denoiser);
        own_bytes = device.allocated_bytes();
    }

    std::vector<float> denoised;
    std::uint64_t weight_bytes;
    std::uint64_t own_bytes; ///< With the weights.
};

/// Some layers of the starter, and a factor that takes their results, but not their weights, past the range of f16.
struct Loudness {
    Component Checkpoint::* network;
    const char* file;
    std::array<const char*, 2> layers;
    float factor;
};

// A group norm follows these two, so their pictures stay the starter's.
constexpr Loudness loud_decoder{
    &Checkpoint::vae, "vae/diffusion_pytorch_model.safetensors", {"decoder.mid_block.resnets.0.conv1"}, 0x1p16F};
constexpr Loudness loud_denoiser{&Checkpoint::denoiser,
                                 "unet/diffusion_pytorch_model.safetensors",
                                 {"mid_block.resnets.0.conv1", "mid_block.resnets.0.time_emb_proj"},
                                 0x1p15F};
constexpr Loudness loud_text_encoder{
    &Checkpoint::text_encoder, "text_encoder/model.safetensors", {"encoder.layers.0.self_attn.v_proj"}, 0x1p17F};

inline std::filesystem::path copy_starter(const std::filesystem::path& folder, const Loudness& loudness) {
    std::filesystem::remove_all(folder);
    std::filesystem::copy(starter, folder, std::filesystem::copy_options::recursive);
    const Component network = open_checkpoint(starter).*loudness.network;
    std::string content = read_file(folder / loudness.file);
    for (const auto& [name, tensor] : network.tensors) {
        if (std::ranges::none_of(loudness.layers, [&](const char* layer) { return layer && name.starts_with(layer); }))
            continue;
        std::vector<float> values(tensor.bytes.size() / size_of(DType::f16));
        decode(DType::f16, tensor.bytes.data(), values);
        for (float& value : values)
            value *= loudness.factor;
        const std::ptrdiff_t offset = tensor.bytes.data() - tensor.file->bytes().data();
        encode(DType::f16, values, reinterpret_cast<std::byte*>(&content[offset]));
    }
    write_file(folder / loudness.file, content);
    return folder;
}

} // namespace tintype::test
