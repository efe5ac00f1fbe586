#pragma once

#include "render/models/model.h"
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
                std::span<const Settings> upcoming = {});

    /// Of the last picture's model.
    std::vector<LoraReport> loras() const { return loaded_ ? loaded_->model->loras() : std::vector<LoraReport>(); }

private:
    /// Gives nothing for a latent that overflows the decoder.
    using Preview = std::function<std::optional<Pixels>(std::span<const float> latent)>;

    struct Loaded {
        std::string networks_stamp;
        std::string weights_stamp;
        std::unique_ptr<Model> model;
        std::optional<LatentColours> colours;
        PromptCache prompts;
        std::optional<std::tuple<int, int, bool>> announced; ///< The size and guidance that the residency expects.
        std::unique_ptr<vae::Decoder> tiny_decoder;
        std::string tiny_stamp;

        /// LoRAs do not touch the decoder.
        const std::string& stamp_of(Stage stage) const {
            return stage == Stage::decoder ? networks_stamp : weights_stamp;
        }
    };

    void load(const Settings& settings);
    void set_wide(Stage stage, bool wide);
    void within_range(Stage stage, const Observer& observer, const std::function<void()>& work);
    void announce(const Settings& settings, const Graph& decode);
    Preview decoding_previewer(const vae::Decoder& decoder, const Settings& settings, const std::stop_token& stop);
    Preview tiny_previewer(const std::filesystem::path& file, const Settings& settings, const std::stop_token& stop);
    Preview previewer(const Settings& settings, const std::stop_token& stop);
    Denoise observed_denoiser(const Prompted& prompted, std::span<const double> queries, const Settings& settings,
                              const Observer& observer, const std::stop_token& stop);
    void sample(const Settings& settings, std::span<const Settings> upcoming, SamplerState& state,
                const Observer& observer, const std::stop_token& stop);
    Pixels decode(std::span<const float> latent, const Settings& settings, const std::stop_token& stop);

    Residency residency_;
    std::unique_ptr<Loaded> loaded_;
};

} // namespace tintype
