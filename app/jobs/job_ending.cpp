#include "app/jobs/job_queue.h"

#include "app/support/text.h"

namespace tintype {

void JobQueue::announce() {
    if (starts_.empty())
        return;
    if (const std::optional start = std::exchange(starts_.front(), {}))
        emit started(start->picture, start->number, start->count);
}

void JobQueue::onSaved(const Unsaved& unsaved, const Saved& file) {
    const auto* picture = std::get_if<SharedPicture>(&unsaved.content);
    change(unsaved.job, [&](QueueEntry& entry) {
        entry.mark_saved(unsaved.number, path_to_qt(file.path));
        entry.round.saved_any |= picture != nullptr;
        entry.crashes = 0;
    });
    if (picture) {
        starts_.pop_front();
        emit saved(*picture, file);
    } else {
        emit sheetSaved(file.path);
    }
    proceed();
}

void JobQueue::onSaveFailed(const Unsaved& unsaved, const Error& error) {
    const auto* picture = std::get_if<SharedPicture>(&unsaved.content);
    if (!picture && error.kind() == Error::Kind::bad_input) {
        disk_.skip();
        emit noticed(to_qt(with_fix(error)));
        return proceed();
    }
    setPaused(true);
    if (picture)
        emit saveFailed(*picture, error);
    else
        emit sheetFailed(error);
}

void JobQueue::endJobs() {
    const auto is_over = [this](const QueueEntry& entry) {
        return !entry.set_aside && !entry.waiting() && !disk_.holds(entry.id());
    };
    // A listener may change the list, so each is looked for afresh.
    for (auto over = std::ranges::find_if(entries(), is_over); over != entries().end();
         over = std::ranges::find_if(entries(), is_over))
        endJob(over->id());
}

void JobQueue::endJob(JobId id) {
    if (gathered_.first == id)
        gathered_ = {};
    const QueueEntry& over = *entry(id);
    const bool complete = over.saved_count() == over.count();
    // With nobody there to press Retry, what failed gets another chance for as long as other pictures succeed.
    if (!complete && disk_.hasFile() && over.round.saved_any && !over.round.given_up)
        return change(id, &QueueEntry::rewind);

    if (const int page = over.round.next_page; over.count() + page < over.files().size()) {
        if (std::optional sheet = page_to_save(over, page))
            disk_.save({id, sheet->whole ? over.count() + page : -1, over.destination(), *sheet});
        return change(id, [](QueueEntry& entry) { ++entry.round.next_page; });
    }
    if (complete)
        return erase(rowOf(id), 1);
    const Error reason = over.round.last_failure.value();
    change(id, [&](QueueEntry& entry) { entry.set_aside = reason; });
    emit setAside(id, reason);
}

} // namespace tintype
