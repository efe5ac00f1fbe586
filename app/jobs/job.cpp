#include "app/jobs/job.h"

#include <QRandomGenerator>

#include <limits>

namespace tintype {

Job Job::slice(int first, int pictures) const {
    Job part = *this;
    part.settings.seed += first;
    part.count = pictures;
    return part;
}

void validate(const Job& job) {
    validate(job.settings);
    constexpr std::uint64_t last_seed = std::numeric_limits<std::uint64_t>::max();
    if (job.settings.seed > last_seed - (job.count - 1))
        throw bad_input(std::to_string(job.count) + " pictures from the seed " + std::to_string(job.settings.seed) +
                            " would pass the largest seed, " + std::to_string(last_seed) + '.',
                        "Start from a smaller seed.");
}

Settings default_settings(const ModelInfo& model) {
    return {.model = model.path,
            .seed = random_seed(),
            .steps = model.defaults.steps,
            .cfg = model.defaults.cfg,
            .sampler = model.defaults.sampler,
            .schedule = model.defaults.schedule,
            .width = model.defaults.side,
            .height = model.defaults.side};
}

std::uint64_t random_seed() {
    return QRandomGenerator::global()->bounded(std::numeric_limits<quint32>::max() - Job::max_count);
}

} // namespace tintype
