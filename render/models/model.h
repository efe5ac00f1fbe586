#pragma once

#include "render/models/vae/decoder.h"
#include "render/nn/parameters.h"
#include "render/pipeline/settings.h"
#include "render/plan/residency.h"
#include "render/sampling/noise_levels.h"
#include "render/sampling/sampler.h"

namespace tintype {

/// What a denoiser sees of pictures, beside the one that it is drawing.
struct Guides {
    struct Reference {
        int width, height; ///< Of the picture.
        Latent latent;
    };

    Latent
        inpainting; ///< For a model that inpaints: a plane with 1 where to repaint, then the masked picture's latent.
    std::vector<std::vector<float>> controls; ///< For each ControlNet, three planes from 0 to 1 at the picture's size.
    std::vector<Reference> references;
};

/// A model that has read a prompt and its negative. It must not outlive its model or its device.
class Prompted {
public:
    virtual ~Prompted() = default;

    /// What keeping it costs.
    virtual std::uint64_t host_bytes() const { return 0; }

    /// Whether the model would read the same from these settings. Seed, size and schedule never matter.
    virtual bool serves(const Settings& settings) const = 0;

    /// The guided denoiser for the settings' size, which may be asked for the given sigmas and no others.
    virtual Denoise denoiser(Residency& residency, const Settings& settings, std::span<const double> sigmas,
                             const std::stop_token& stop, const Guides& guides = {}) const = 0;
};

/// A graph that a picture runs, and how often.
struct Pass {
    Stage stage;
    std::shared_ptr<const Graph> graph;
    int runs = 1;
    std::uint64_t bytes_beside = 0; ///< That another pass holds on to meanwhile.
};

/// What the pipeline needs of a model family. A model holds no device memory.
class Model {
public:
    virtual ~Model() = default;

    virtual NoiseLevels noise_levels(const Settings& settings) const = 0;
    virtual LatentShape latent_shape(const Settings& settings) const;
    virtual const vae::Decoder& decoder() const = 0;
    /// Whether it must be given Guides::inpainting.
    virtual bool inpaints() const { return false; }
    /// Whether it takes the shallow steps of Shortcuts.
    virtual bool reuses_features() const { return false; }
    virtual bool reads_references() const { return false; }
    /// How much of each of its LoRAs found a place.
    virtual std::vector<LoraReport> loras() const = 0;

    /// Finds out, the first time, what only running the model shows. It comes before the first denoiser.
    virtual void examine(Residency& /*residency*/, const std::stop_token& /*stop*/) {}

    /// Reads the settings' prompt and clip skip, and if they are guided, the negative.
    virtual std::unique_ptr<Prompted> prompt(Residency& residency, const Settings& settings,
                                             const std::stop_token& stop) const = 0;

    /// Whether its Prompted hold no device memory, so that many may be kept, and prompts() is worth calling.
    virtual bool reads_ahead() const { return false; }
    /// Reads the prompts of several pictures in as few passes over the text encoders as it can.
    virtual std::vector<std::unique_ptr<Prompted>> prompts(Residency& residency, std::span<const Settings> pictures,
                                                           const std::stop_token& stop) const;

    /// The work of a picture up to its decode, in order. Nothing is run or allocated.
    virtual std::vector<Pass> passes(Residency& residency, const Settings& settings) const = 0;
};

/// Maps a model and checks every tensor's shape. Throws bad_input if Tintype cannot draw with it.
/// Of the parts, the embeddings are left to each prompt.
std::unique_ptr<Model> open_model(const std::filesystem::path& path, const ModelParts& parts = {});

/// The names of the published models whose true shapes are known without their files: "zimage", "klein4b".
std::vector<std::string_view> published_names();
/// Such a model, with whatever weights the source makes up. Null for another name.
std::unique_ptr<Model> published_model(std::string_view name, nn::Source& source);

} // namespace tintype
