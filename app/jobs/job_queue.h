#pragma once

#include "app/devices/fail_over.h"
#include "app/jobs/gathering.h"
#include "app/jobs/job_list.h"
#include "app/jobs/queue_disk.h"

#include <QElapsedTimer>

namespace tintype {

class PreferenceStore;

/// How fast a picture was drawn.
struct Timing {
    std::string device; ///< A DeviceEntry's key.
    double steps_per_second = 0;
    double decoding_seconds = 0;
    std::string build{}; ///< As in Run.
};

/// Takes each picture from the check of its folder to its saved file. docs/queue.md tells how it behaves.
///
/// A picture is drawn while the one before is saved, but its started(), progressed() and previewed() wait until then.
class JobQueue : public JobList {
    Q_OBJECT

public:
    /// One that lasts as long as this object.
    JobQueue(WorkerClient& worker, bool previews);
    /// One that is kept in a file. It is read in the background, and restored() tells what it held.
    JobQueue(WorkerClient& worker, const PreferenceStore& preferences, const std::filesystem::path& file);
    ~JobQueue() override;

    /// Throws bad_input for a wrong count or a wrong first run. The worker refuses later runs in their turn.
    JobId add(Job job);
    /// Puts `edited` in the place of the job `id`, or at the end if that has left the queue. Throws as add() does.
    JobId replace(JobId id, Job edited);
    /// Stops it too, if it is in hand. What is drawn already is still saved.
    void remove(JobId id);
    /// Stops and removes the job in hand. The others go on.
    void cancel();
    /// Removes every job, but lets the picture in hand finish.
    void clear();
    /// Takes up a job that was set aside, for the pictures that it lacks.
    void retry(JobId id, const DeviceChoice& choice);

    /// The picture in hand stops within a step, and later goes on from there. Resuming tries a failed write again.
    void setPaused(bool paused);
    /// Pauses, and ends the worker, which gives back all its memory.
    void freeMemory();
    /// Pauses, and handles events until the picture in hand is put away. For when the program ends.
    void suspend();
    /// Answers slowMoveProposed() with yes, until the queue is empty, and resumes.
    void acceptSlowMove();
    /// Answers keepingFailed(): the file is left as it is, and the queue resumes.
    void goOnWithoutFile();
    /// Sends the pictures that are not yet saved for the folder `from` to the folder `to`.
    void redirect(const std::filesystem::path& from, const std::filesystem::path& to);

    bool paused() const { return paused_; }
    /// Whether a picture is being drawn or saved.
    bool running() const { return hand_ || disk_.saving(); }
    /// Whether the jobs would be there after a restart.
    bool kept() const { return disk_.hasFile() && kept_; }
    /// Whether a picture that could not be saved has lost its job, so that nothing would draw it again.
    bool holdsOrphans() const;
    /// Null if there is none, or it is removed.
    const QueueEntry* jobInHand() const { return hand_ ? entry(hand_->job) : nullptr; }
    /// After saveFailed() or sheetFailed(), where that file was to go.
    std::filesystem::path refusedFolder() const;

signals:
    /// The file is read. If it held pictures to draw, the queue is paused. `crashed`: it was running when it ended.
    void restored(qint64 pictures, bool crashed);
    /// The file could not be read, so what it held is not in the queue.
    void restoreFailed(const tintype::Error& error);
    /// The file cannot be written, and the queue has paused.
    void keepingFailed(const tintype::Error& error);

    /// `picture` is the run of that one picture, the `number`th of its job's `count`.
    void started(const tintype::Run& picture, int number, int count);
    void progressed(const tintype::message::Progress& progress);
    void previewed(const tintype::Pixels& pixels);
    /// Something went wrong and was worked around, or is about to take a while.
    void noticed(const QString& text);
    void timed(const tintype::Settings& settings, const tintype::Timing& timing);
    void saved(const tintype::SharedPicture& picture, const tintype::Saved& file);
    void sheetSaved(const std::filesystem::path& path);

    /// Nothing is drawn for the job, since its folder cannot be written. It is set aside, or if the disk is full, the
    /// queue has paused.
    void folderRefused(tintype::JobId job, const tintype::Error& error);
    /// One picture was not made. Its job goes on without it, or setAside() follows.
    void failed(const tintype::Error& error);
    void setAside(tintype::JobId job, const tintype::Error& reason);
    /// The queue has paused and holds the picture. When it resumes, saved() or this signal tells of it again.
    void saveFailed(const tintype::SharedPicture& picture, const tintype::Error& error);
    /// The same for a contact sheet.
    void sheetFailed(const tintype::Error& error);
    /// The queue has paused before that job's next picture. Merely resuming tries the preferred device again.
    void slowMoveProposed(const tintype::SlowMove& move, tintype::JobId job);

    /// paused() or running() has changed.
    void stateChanged();
    /// Nothing is left to draw or save, except in jobs that are set aside.
    void drained();

private:
    struct Hand : Place {
        Run run;
        Destination destination;
        int count = 0; ///< Of its job.
        message::Generate request{};
        bool sent = false; ///< Else its folder is being checked, or its pictures gathered.
        bool dropped = false;
        double stepsPerSecond = 0;
        QElapsedTimer sinceLastStep{};
    };
    struct Start {
        Run picture;
        int number;
        int count;
    };

    JobQueue(WorkerClient& worker, bool previews, const std::filesystem::path& file);
    const Place* inHand() const override { return hand_ ? &*hand_ : nullptr; }

    // job_queue.cpp: what is asked of the queue, and its file.
    void restore(QueueStore::Loaded loaded);
    void keep();
    /// Does whatever has become possible, and tells what has changed. Every event ends in it.
    void proceed();

    // job_drawing.cpp: the picture in hand.
    void startNext();
    void gather();
    void draw();
    void refuseFolder(const Error& error);
    void receive(const message::Reply& reply);
    void take(const message::Picture& drawn);
    void fail(const Error& error);
    void propose(const SlowMove& move);
    /// `edit` sees the job of the picture, if that is still there.
    void emptyHand(const std::function<void(QueueEntry&, int number)>& edit = {});

    // job_ending.cpp: saved pictures and finished jobs.
    void announce();
    void onSaved(const Unsaved& unsaved, const Saved& file);
    void onSaveFailed(const Unsaved& unsaved, const Error& error);
    void endJobs();
    void endJob(JobId id);

    WorkerClient& worker_;
    FailOver failOver_;
    bool previews_;
    bool freesMemoryOnPause_ = false;

    std::optional<Hand> hand_;
    /// For each picture in the backlog and the one in hand, its started() until that is emitted.
    std::deque<std::optional<Start>> starts_;
    std::optional<Place> proposed_;       ///< The pause is for an answer to slowMoveProposed().
    std::filesystem::path checkedFolder_; ///< Pictures have been going there without a break.
    std::string device_;
    std::pair<JobId, std::shared_ptr<const Gathered>> gathered_; ///< The latest, for the job's next picture.

    bool loading_ = false;
    bool paused_ = false;
    bool freeing_ = false;
    bool kept_ = true;
    bool toldUnkept_ = false;
    bool busy_ = false; ///< drained() is owed.
    std::pair<bool, bool> toldState_{};
    QueueDisk disk_;
    Background gatherer_;
};

} // namespace tintype
