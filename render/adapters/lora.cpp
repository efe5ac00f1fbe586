#include "render/adapters/lora.h"

#include "backends/platform/utf8_path.h"
#include "render/adapters/layer_names.h"
#include "render/adapters/peft_config.h"
#include "render/adapters/refusals.h"
#include "render/adapters/stacked_layers.h"
#include "render/weights/adapters.h"

#include <cmath>
#include <format>
#include <set>

namespace tintype {
namespace adapters {
namespace {

/// A LoRA's file, with its layers matched to a model's.
class MatchedLora {
public:
    MatchedLora(const Checkpoint& checkpoint, const LayerNames& names, const std::filesystem::path& path)
        : file_(open_model_files(path)), layers_(lora_layers(file_.tensors)), config_(file_) {
        for (const auto& layer : layers_)
            match(names, layer);
        require_fit(checkpoint);
        drop_repeats();
    }
    MatchedLora(const MatchedLora&) = delete;
    MatchedLora& operator=(const MatchedLora&) = delete;

    LoraReport report() const {
        return {file_.path, static_cast<int>(matches_.size()), static_cast<int>(layers_.size())};
    }

    void add_patches(const Lora& lora, AppliedLoras& applied) const {
        for (const Match& match : matches_) {
            const double strength = match.in_denoiser ? lora.weight : lora.text_weight;
            if (strength == 0)
                continue;
            for (const std::vector<Change>& pieces : match.changes) {
                std::vector patches = patches_of(pieces, scale(*match.layer, pieces.front()), strength);
                for (std::size_t i = 0; i < pieces.size(); ++i)
                    applied.patches[pieces[i].target].push_back(std::move(patches[i]));
            }
        }
    }

private:
    using NamedLayer = LoraLayers::value_type;

    struct Match {
        const NamedLayer* layer;
        bool in_denoiser;
        bool renamed;
        std::vector<std::vector<Change>> changes; ///< Each in its pieces.
    };

    void match(const LayerNames& names, const NamedLayer& named) {
        const auto& [path, layer] = named;
        if (!layer.foreign_kind.empty()) {
            foreign_kind_ = layer.foreign_kind;
            return;
        }
        const std::vector<LayerNames::Layer> places = names.find(path);
        for (const auto& [modules, in_denoiser, renamed] : places) {
            if (std::vector changes = stacked_changes(layer, modules); !changes.empty()) {
                matches_.push_back({&named, in_denoiser, renamed, std::move(changes)});
                return;
            }
        }
        misshapen_ += !places.empty() && layer.is_adapter();
    }

    // Some files have each change twice, under the original name and under diffusers', so that every app finds one.
    void drop_repeats() {
        std::set<const StoredTensor*> changed;
        for (const Match& match : matches_)
            if (!match.renamed)
                changed.insert(match.changes.front().front().target);
        for (Match& match : matches_)
            if (match.renamed && changed.contains(match.changes.front().front().target))
                match.changes.clear();
    }

    // Families share some layers, and a few of those fitting by chance would only spoil the picture. A pruned model is
    // different: it lacks layers, but those that it has are of the right sizes.
    void require_fit(const Checkpoint& checkpoint) const {
        const std::string name = to_utf8(file_.path.filename());
        const std::optional family = lora_family(layers_);
        if (!family)
            throw bad_input(std::format("{} is not a LoRA.", name), "See what it is with: tintype inspect FILE");
        if (matches_.size() == layers_.size())
            return;
        if (!foreign_kind_.empty() && matches_.empty())
            throw bad_input(
                std::format("{} is an adapter of the kind {}, which Tintype cannot apply.", name, foreign_kind_),
                "Use a LoRA, LoCon, LoHa, LoKr or DoRA.");
        if (!matches_.empty() && misshapen_ * 4 <= matches_.size() && !is_other_family(checkpoint, *family))
            return;
        throw misfit(checkpoint, file_.path, "LoRA", *family,
                     misshapen_ > 0
                         ? std::format("{} of its {} layers are incomplete or have other sizes than the model's",
                                       misshapen_, layers_.size())
                         : std::format("none of its {} layers, such as {}, is in the model", layers_.size(),
                                       layers_.begin()->first));
    }

    double scale(const NamedLayer& named, const Change& change) const {
        const auto& [path, layer] = named;
        const Factor stored_alpha = stored(layer[LoraRole::alpha]);
        if (!change.scaled)
            return 1;
        if (!stored_alpha)
            return config_.scale(path, change.rank);
        const double alpha = floats_of(stored_alpha).front();
        if (change.rank == 0 || alpha == 0) // Trainers take 0 to mean the rank.
            return 1;
        if (!std::isfinite(alpha))
            throw bad_input(std::format("The LoRA {} is damaged: the alpha of {} is {}.",
                                        to_utf8(file_.path.filename()), path, alpha),
                            "Download it again, or leave it out.");
        return alpha / static_cast<double>(change.rank);
    }

    ModelFiles file_;
    LoraLayers layers_;
    PeftConfig config_;
    std::vector<Match> matches_;
    std::size_t misshapen_ = 0;
    std::string_view foreign_kind_;
};

} // namespace
} // namespace adapters

LoraReport check_lora(const Checkpoint& checkpoint, const std::filesystem::path& file) {
    return adapters::MatchedLora(checkpoint, adapters::LayerNames(checkpoint), file).report();
}

AppliedLoras apply_loras(const Checkpoint& checkpoint, std::span<const Lora> loras) {
    AppliedLoras applied;
    if (loras.empty())
        return applied;
    const adapters::LayerNames names(checkpoint);
    for (const Lora& lora : loras) {
        const adapters::MatchedLora matched(checkpoint, names, lora.file);
        matched.add_patches(lora, applied);
        applied.reports.push_back(matched.report());
    }
    return applied;
}

} // namespace tintype
