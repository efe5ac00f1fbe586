#pragma once

#include "app/jobs/job.h"

#include <QBitArray>

#include <memory>

namespace tintype {

/// A picture that was paused part of the way.
struct Snapshot {
    int picture = 0;
    message::Paused paused;
};

/// A job and how far it has come. Cheap to copy however large the job is, and a copy may go to another thread.
class QueueEntry {
public:
    /// Throws bad_input if the job has no pictures, or too many.
    explicit QueueEntry(Job job);

    const Job& job() const { return plan_->job; }
    JobId id() const { return job().id; }
    int count() const { return plan_->ends.back(); }
    Run picture(int number) const;
    /// The number after the last picture of that picture's run.
    int end_of_run(int number) const;
    /// The next few runs that have other prompts than those before them, as long as the model and its parts stay.
    std::vector<Settings> upcoming(int number) const;
    Destination destination() const;

    bool is_saved(int number) const { return saved_.testBit(number); }
    int saved_count() const { return saved_count_; }
    /// Numbers from count() on are the pages of a grid's contact sheet.
    void mark_saved(int number, const QString& path);
    /// Of a grid, by number; empty where nothing is saved. Other jobs have none.
    const QStringList& files() const { return files_; }

    /// Whether a picture is still to be drawn in this round.
    bool waiting() const { return !set_aside && next_ < count(); }
    int next() const { return next_; }
    /// Goes to the first picture from `number` on that is not saved.
    void go_to(int number);
    /// Begins a round over the pictures that are not saved.
    void rewind();

    // What the queue's file keeps, besides the job and what is saved.
    DeviceChoice choice;
    std::filesystem::path folder;
    std::optional<Error> set_aside;
    int crashes = 0; ///< How often the app has ended with this job in hand, since its last saved picture.
    std::shared_ptr<const Snapshot> snapshot;

    struct Round {
        bool saved_any = false;
        int failures_in_a_row = 0;
        bool given_up = false;
        std::optional<Error> last_failure;
        int next_page = 0;
    } round;

private:
    struct Plan {
        Job job;
        std::vector<int> ends; ///< Of each run.
    };

    std::shared_ptr<const Plan> plan_;
    QBitArray saved_;
    int saved_count_ = 0;
    QStringList files_;
    int next_ = 0;
};

} // namespace tintype
