#pragma once

#include "render/models/flow/reader.h"
#include "render/models/model.h"

namespace tintype::flow {

/// How far a schedule leans towards high noise, for a picture of so many patches. See NoiseLevels::flow.
using Shift = std::function<double(int tokens, int steps)>;

/// Text encoders, a transformer that follows a flow from noise to picture, and a decoder. A family supplies the parts.
class FlowModel final : public Model {
public:
    struct Parts {
        std::unique_ptr<Reader> reader;
        std::unique_ptr<Transformer> transformer;
        std::unique_ptr<vae::Decoder> decoder;
        Shift shift;
        bool noise_in_patches = false; ///< See LatentShape.
        std::vector<LoraReport> loras;
    };

    /// Throws bad_input, naming the model, if the parts do not fit each other.
    FlowModel(Parts parts, std::string_view name);

    const Reader& reader() const { return *parts_.reader; }
    const Transformer& transformer() const { return *parts_.transformer; }
    const vae::Decoder& decoder() const override { return *parts_.decoder; }
    bool reads_references() const override { return transformer().fittings().reads_references; }
    std::vector<LoraReport> loras() const override { return parts_.loras; }

    /// Throws bad_input unless the picture is made of whole patches.
    static Grid grid_of(const Settings& settings);
    NoiseLevels noise_levels(const Settings& settings) const override;
    LatentShape latent_shape(const Settings& settings) const override;

    /// What is read of the settings: the prompt, and the negative if guidance needs it.
    std::vector<std::string> words_of(const Settings& settings) const;
    bool reads_ahead() const override { return true; }
    std::unique_ptr<Prompted> prompt(Residency& residency, const Settings& settings,
                                     const std::stop_token& stop) const override;
    std::vector<std::unique_ptr<Prompted>> prompts(Residency& residency, std::span<const Settings> pictures,
                                                   const std::stop_token& stop) const override;
    std::vector<Pass> passes(Residency& residency, const Settings& settings) const override;

private:
    Parts parts_;
};

} // namespace tintype::flow
