#pragma once

#include "render/canvas/canvas.h"
#include "render/models/model.h"
#include "render/models/vae/encoder.h"
#include "render/pipeline/enlarger.h"
#include "render/pipeline/preview.h"
#include "render/pipeline/prompt_cache.h"

#include <functional>

namespace tintype {

/// As the user counts them: never more than were asked for, though a schedule may take more.
int steps_done(const SamplerState& state, const Settings& settings);

/// Makes pictures on one device. The last model, its weights and its encoded prompts are kept for the next picture.
/// It recovers from overflows, in the tier's wide type, and from refused memory, with leaner plans.
class Pipeline {
public:
    struct Observer {
        /// At the start of each phase, and after each step.
        std::function<void(Phase phase, int steps_done)> progress;
        /// Optional; without it no time is spent on previews.
        std::function<void(Pixels)> preview;
        /// Optional. Something went wrong and was mended; the text is for the user.
        std::function<void(const std::string&)> notice;
        /// Optional: a tiny autoencoder for the previews. If it cannot serve, they are made as without one.
        std::filesystem::path preview_decoder{};
    };

    explicit Pipeline(Device& device, const MemoryPolicy& policy = {}) : residency_(device, policy) {}

    Pixels draw(const Settings& settings, const Observer& observer, const std::stop_token& stop = {});
    /// Goes on from `state`, which must come from the same settings or be new. It keeps up with the steps, so after a
    /// cancellation it is where to resume. The prompts of `upcoming` pictures may be encoded along with this one's.
    Pixels draw(const Settings& settings, SamplerState& state, const Observer& observer, const std::stop_token& stop,
                std::span<const Settings> upcoming = {}, const GivenPictures& given = {});

    /// Of the last picture's model.
    std::vector<LoraReport> loras() const { return loaded_ ? loaded_->model->loras() : std::vector<LoraReport>(); }

private:
    /// Gives nothing for a latent that overflows the decoder.
    using Preview = std::function<std::optional<Pixels>(std::span<const float> latent)>;

    struct Loaded {
        std::string networks_stamp;
        std::string weights_stamp;
        std::unique_ptr<Model> model;
        std::unique_ptr<vae::Encoder> encoder; ///< Opened when a picture first needs it.
        std::optional<LatentColours> colours;
        PromptCache prompts;
        std::optional<std::tuple<int, int, bool, bool, std::size_t>>
            announced; ///< The kind of picture that the residency expects.
        std::unique_ptr<vae::Decoder> tiny_decoder;
        std::string tiny_stamp;

        /// LoRAs do not touch the decoder.
        const std::string& stamp_of(Stage stage) const {
            return stage == Stage::decoder ? networks_stamp : weights_stamp;
        }
    };

    /// What one call of draw() was given.
    struct Task {
        const Settings& settings;
        std::span<const Settings> upcoming;
        const GivenPictures& given;
        const Canvas& canvas;
        const Observer& observer;
        const std::stop_token& stop;
    };

    /// One run of the sampler, and where it starts.
    struct Course {
        std::size_t pass;
        Settings settings; ///< With its own size and steps.
        double strength = 1;
        Latent picture{};               ///< Empty to start from noise alone.
        std::vector<float> repainted{}; ///< Where the latent may leave that picture; empty for everywhere.
        Guides guides{};
    };

    // pipeline.cpp: the model, the steps and the decode.
    void load(const Settings& settings);
    void set_wide(Stage stage, bool wide);
    void within_range(Stage stage, const Observer& observer, const std::function<void()>& work);
    void announce(const Settings& settings);
    Denoise observed_denoiser(const Task& task, const Course& course, const Prompted& prompted,
                              std::span<const double> queries);
    void sample(const Task& task, const Course& course, SamplerState& state);
    Pixels decode(const Task& task, std::span<const float> latent, const Settings& size);
    Pixels draw_with_model(const Task& task, SamplerState& state);

    // passes.cpp: from pictures to the start of each pass.
    Latent encode(const Task& task, std::span<const float> planes, int width, int height);
    Pixels enlarged(const Task& task, const Pixels& picture, int width, int height);
    Latent enlarged_latent(const Task& task, const Pixels& picture, const Settings& size);
    Guides guides_for(const Task& task, const Settings& size, std::vector<float> source_planes);
    Course first_course(const Task& task);
    Course second_course(const Task& task, const SamplerState& state);

    // previewers.cpp
    Preview decoding_previewer(const vae::Decoder& decoder, const Settings& settings, const std::stop_token& stop);
    Preview tiny_previewer(const std::filesystem::path& file, const Settings& settings, const std::stop_token& stop);
    Preview previewer(const Settings& settings, const std::stop_token& stop);

    Residency residency_;
    std::unique_ptr<Loaded> loaded_;
    Enlarger enlarger_;
};

} // namespace tintype
