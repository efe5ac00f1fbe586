#pragma once

#include "render/models/model.h"

#include <list>

namespace tintype {

/// The prompts that one model has read. Of a model that holds them on the device, only the last is kept.
class PromptCache {
public:
    static constexpr std::size_t max_prompts = 64;
    static constexpr std::uint64_t max_bytes = std::uint64_t{512} << 20;
    static constexpr std::size_t max_read_together = 16;

    /// Valid until the next call. If the text encoders must run, they read some of the upcoming pictures' prompts too.
    const Prompted& get(const Model& model, Residency& residency, const Settings& settings,
                        std::span<const Settings> upcoming, const std::stop_token& stop);
    void clear() { prompts_.clear(); }

private:
    /// Chooses the pictures whose prompts are read together, and makes way for their tokens.
    std::vector<Settings> prepare_reading(const Model& model, Residency& residency, const Settings& settings,
                                          std::span<const Settings> upcoming) const;
    void trim();

    std::string stamp_;
    std::list<std::unique_ptr<Prompted>> prompts_; ///< The one that is most likely to be needed first.
};

} // namespace tintype
