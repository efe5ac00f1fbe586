#include "app/jobs/queue_entry.h"

#include "app/jobs/sheet_page.h"

namespace tintype {

QueueEntry::QueueEntry(Job job) : choice(job.choice), folder(job.destination.folder) {
    validate_count(job);
    std::vector<int> ends;
    ends.reserve(job.runs.size());
    for (int end = 0; const Run& run : job.runs)
        ends.push_back(end += run.count);
    saved_.resize(ends.back());
    if (job.sheet)
        files_.resize(ends.back() + page_count(*job.sheet, ends.back()));
    plan_ = std::make_shared<const Plan>(Plan{std::move(job), std::move(ends)});
}

Run QueueEntry::picture(int number) const {
    const auto end = std::ranges::upper_bound(plan_->ends, number);
    const Run& run = job().runs.at(end - plan_->ends.begin());
    return run.slice(number - (*end - run.count), 1);
}

int QueueEntry::end_of_run(int number) const {
    return *std::ranges::upper_bound(plan_->ends, number);
}

std::vector<Settings> QueueEntry::upcoming(int number) const {
    constexpr std::size_t max_found = 15;
    constexpr std::size_t max_searched = 256;
    const std::size_t current = std::ranges::upper_bound(plan_->ends, number) - plan_->ends.begin();
    const Settings& now = job().runs.at(current).settings;
    std::vector<Settings> found;
    for (std::size_t i = current + 1; i < std::min(job().runs.size(), current + max_searched); ++i) {
        const Settings& later = job().runs[i].settings;
        if (later.model != now.model || later.parts != now.parts || found.size() == max_found)
            break;
        const auto same_words = [&](const Settings& other) {
            return other.prompt == later.prompt && other.negative == later.negative;
        };
        if (!is_saved(plan_->ends[i] - 1) && !same_words(now) && std::ranges::none_of(found, same_words))
            found.push_back(later);
    }
    return found;
}

Destination QueueEntry::destination() const {
    Destination destination = job().destination;
    destination.folder = folder;
    return destination;
}

void QueueEntry::mark_saved(int number, const QString& path) {
    if (number >= 0 && number < files_.size())
        files_[number] = path;
    if (number < 0 || number >= count() || is_saved(number))
        return;
    saved_.setBit(number);
    ++saved_count_;
}

void QueueEntry::go_to(int number) {
    next_ = number;
    while (next_ < count() && is_saved(next_))
        ++next_;
}

void QueueEntry::rewind() {
    round = {};
    go_to(0);
}

} // namespace tintype
