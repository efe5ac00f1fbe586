#include "render/pipeline/prompt_cache.h"

#include "render/pipeline/stamps.h"

#include <utility>

namespace tintype {
namespace {

/// Reading ahead adds at most this share to the work of the picture in hand, or else that of three prompts.
constexpr double read_ahead_share = 0.5;
constexpr double least_read_together = 4;

/// What one picture's prompts cost to read, beside the picture.
struct ReadingCost {
    ReadingCost(const Model& model, Residency& residency, const Settings& settings) {
        std::map<Stage, double> flops;
        for (const auto& [stage, graph, runs, beside] : model.passes(residency, settings)) {
            const Plan plan = make_plan(*graph, residency.device());
            flops[stage] += runs * plan.flops;
            input_bytes += stage == Stage::text_encoder ? plan.input_bytes() : 0;
        }
        const double count = 1 + read_ahead_share * flops[Stage::denoiser] / std::max(flops[Stage::text_encoder], 1.0);
        affordable =
            static_cast<std::size_t>(std::clamp<double>(count, least_read_together, PromptCache::max_read_together));
    }

    std::size_t affordable = 0;
    std::uint64_t input_bytes = 0;
};

} // namespace

std::vector<Settings> PromptCache::prepare_reading(const Model& model, Residency& residency, const Settings& settings,
                                                   std::span<const Settings> upcoming) const {
    std::vector pictures{settings};
    for (const Settings& later : upcoming)
        if (later.model == settings.model && later.parts == settings.parts &&
            std::ranges::none_of(prompts_, [&](const auto& known) { return known->serves(later); }))
            pictures.push_back(later);
    const ReadingCost cost(model, residency, settings);
    pictures.resize(std::min(pictures.size(), cost.affordable));
    residency.make_way(pictures.size() * cost.input_bytes);
    return pictures;
}

void PromptCache::trim() {
    std::uint64_t bytes = 0;
    std::size_t count = 0;
    prompts_.remove_if([&](const std::unique_ptr<Prompted>& prompted) {
        bytes += prompted->host_bytes();
        ++count;
        return count > 1 && (count > max_prompts || bytes > max_bytes);
    });
}

const Prompted& PromptCache::get(const Model& model, Residency& residency, const Settings& settings,
                                 std::span<const Settings> upcoming, const std::stop_token& stop) {
    if (const std::string stamp = model_stamp(settings); std::exchange(stamp_, stamp) != stamp)
        clear();
    const auto found = std::ranges::find_if(prompts_, [&](const auto& known) { return known->serves(settings); });
    if (found != prompts_.end()) {
        prompts_.splice(prompts_.begin(), prompts_, found);
        return *prompts_.front();
    }

    std::vector<std::unique_ptr<Prompted>> read;
    if (!model.reads_ahead()) {
        clear();
    } else if (!upcoming.empty()) {
        try {
            read = model.prompts(residency, prepare_reading(model, residency, settings, upcoming), stop);
        } catch (const Error& error) { // If a later picture is at fault, it fails in its own turn.
            if (error.kind() != Error::Kind::bad_input && error.kind() != Error::Kind::not_finite)
                throw;
        }
    }
    if (read.empty())
        read.push_back(model.prompt(residency, settings, stop));
    prompts_.insert(prompts_.begin(), std::move_iterator(read.begin()), std::move_iterator(read.end()));
    trim();
    return *prompts_.front();
}

} // namespace tintype
