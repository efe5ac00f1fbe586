#include "app/jobs/job_queue.h"

#include "app/support/text.h"

namespace tintype {
namespace {

/// A crash or a picture of NaNs may be down to one seed, so the job goes on until this many fail in a row.
constexpr int max_failures_in_a_row = 3;
/// No picture is begun while this many wait to be saved.
constexpr std::size_t max_backlog = 3;

} // namespace

void JobQueue::startNext() {
    if (hand_ || paused_ || disk_.backlog().size() >= max_backlog)
        return;
    // After a crash, a job's next picture is saved before another begins, so that a second crash has one suspect.
    if (std::ranges::any_of(entries(),
                            [this](const QueueEntry& each) { return each.crashes > 0 && disk_.holds(each.id()); }))
        return;
    const auto next = std::ranges::find_if(entries(), &QueueEntry::waiting);
    if (next == entries().end())
        return;

    const int number = next->next();
    const bool resumes = next->snapshot && next->snapshot->picture == number;
    hand_ = Hand{
        {next->id(), number, resumes ? next->snapshot->paused.step : 0}, next->picture(number), next->destination()};
    hand_->request = {hand_->run.settings, next->choice, previews_};
    hand_->request.upcoming = next->upcoming(number);
    if (previews_)
        hand_->request.preview_decoder = hand_->run.preview_decoder;
    if (resumes)
        hand_->request.resume = next->snapshot->paused.snapshot;
    hand_->count = next->count();
    change(hand_->job);
    if (disk_.saving() && hand_->destination.folder == checkedFolder_)
        return draw();
    // Since the disk works in order, the file then names the job in hand before the worker has it.
    keep();
    disk_.checkFolder(
        hand_->destination.folder,
        [this] {
            if (paused_ || hand_->dropped)
                emptyHand();
            else
                draw();
            proceed();
        },
        std::bind_front(&JobQueue::refuseFolder, this));
}

void JobQueue::gather() {
    const auto unless_unwanted = [this](const std::function<void()>& go_on) {
        paused_ || hand_->dropped ? emptyHand() : go_on();
        proceed();
    };
    gatherer_.run([settings = hand_->run.settings] { return gather_pictures(settings); },
                  [=, this](const std::shared_ptr<const Gathered>& gathered) {
                      gathered_ = {hand_->job, gathered};
                      unless_unwanted([this] { draw(); });
                  },
                  [=, this](const Error& error) {
                      unless_unwanted([&] {
                          hand_->sent = true;
                          starts_.emplace_back(Start{hand_->run, hand_->number + 1, hand_->count});
                          fail(error);
                      });
                  });
}

void JobQueue::draw() {
    if (gathered_.first != hand_->job || (gathered_.second && !gathered_.second->serves(hand_->run.settings)))
        gathered_ = {};
    if (gathered_.second) {
        hand_->request.pictures = gathered_.second->pictures;
        hand_->run.files.insert(gathered_.second->files);
    } else if (names_pictures(hand_->run.settings)) {
        return gather();
    }
    const std::optional proposed = std::exchange(proposed_, {});
    if (!proposed || proposed->job != hand_->job || proposed->number != hand_->number)
        failOver_.forgetPicture();
    checkedFolder_ = hand_->destination.folder;
    hand_->sent = true;
    starts_.emplace_back(Start{hand_->run, hand_->number + 1, hand_->count});
    failOver_.draw(std::move(hand_->request));
}

void JobQueue::refuseFolder(const Error& error) {
    const JobId job = hand_->job;
    const bool matters = !paused_ && !hand_->dropped;
    const bool full = error.kind() != Error::Kind::bad_input;
    emptyHand([&](QueueEntry& entry, int) {
        if (matters && !full)
            entry.set_aside = error;
    });
    paused_ |= matters && full;
    if (matters)
        emit folderRefused(job, error);
    proceed();
}

void JobQueue::receive(const message::Reply& reply) {
    const bool announced = starts_.size() == 1 && !starts_.front();
    if (const auto* progress = std::get_if<message::Progress>(&reply)) {
        hand_->step = std::max(hand_->step, progress->step);
        if (progress->stage == message::Progress::Stage::sampling) {
            hand_->stepsPerSecond = progress->steps_per_second;
            hand_->sinceLastStep.start();
        }
        change(hand_->job);
        if (announced)
            emit progressed(*progress);
    } else if (const auto* opening = std::get_if<message::Opening>(&reply)) {
        hand_->step = 0;
        device_ = opening->device.key;
    } else if (const auto* notice = std::get_if<message::Notice>(&reply)) {
        emit noticed(to_qt(notice->text));
    } else if (const auto* preview = std::get_if<message::Preview>(&reply); preview && announced) {
        emit previewed(preview->pixels);
    } else if (const auto* picture = std::get_if<message::Picture>(&reply)) {
        take(*picture);
    } else if (const auto* paused = std::get_if<message::Paused>(&reply)) {
        emptyHand([&](QueueEntry& entry, int number) {
            if (!paused->snapshot.empty())
                entry.snapshot = std::make_shared<const Snapshot>(Snapshot{number, *paused});
        });
        proceed();
    } else if (const auto* refusal = std::get_if<message::Failed>(&reply)) {
        fail(to_error(*refusal));
    }
}

void JobQueue::take(const message::Picture& drawn) {
    for (const LoraReport& report : drawn.loras) {
        if (const auto facts = hand_->run.files.find(path_to_qt(report.file)); facts != hand_->run.files.end()) {
            facts->applied = report.applied;
            facts->total = report.total;
        }
    }
    PictureRecord record = record_of(hand_->run);
    record.pixel_size = {drawn.pixels.width, drawn.pixels.height};
    record.backend = to_qt(drawn.backend);
    record.device = to_qt(drawn.device_name);
    disk_.save({hand_->job, hand_->number, hand_->destination,
                std::make_shared<const Picture>(Picture{drawn.pixels, std::move(record), drawn.seconds})});
    if (hand_->stepsPerSecond > 0 && is_one_plain_pass(hand_->run.settings))
        emit timed(hand_->run.settings,
                   {device_, hand_->stepsPerSecond, double(hand_->sinceLastStep.elapsed()) / 1000, hand_->run.build});
    hand_->sent = false; // Its place in starts_ now belongs to the backlog.
    emptyHand([](QueueEntry& entry, int number) {
        entry.round.failures_in_a_row = 0;
        entry.snapshot.reset();
        entry.go_to(number + 1);
    });
    proceed();
}

void JobQueue::fail(const Error& error) {
    if (error.kind() == Error::Kind::cancelled) {
        emptyHand();
        return proceed();
    }
    const std::optional start = std::exchange(starts_.back(), {});
    emptyHand([&](QueueEntry& entry, int number) {
        // No other seed would fit in memory or mend the settings, but another run might.
        const bool hopeless = error.kind() == Error::Kind::bad_input || error.kind() == Error::Kind::out_of_memory;
        entry.round.last_failure = error;
        entry.round.given_up = ++entry.round.failures_in_a_row == max_failures_in_a_row;
        entry.snapshot.reset();
        entry.go_to(entry.round.given_up ? entry.count() : hopeless ? entry.end_of_run(number) : number + 1);
    });
    if (start)
        emit started(start->picture, start->number, start->count);
    emit failed(error);
    proceed();
}

void JobQueue::propose(const SlowMove& move) {
    const Place place = *inHand();
    const bool wanted = entry(place.job) != nullptr;
    emptyHand();
    if (wanted) {
        proposed_ = place;
        paused_ = true;
    }
    proceed();
    if (wanted)
        emit slowMoveProposed(move, place.job);
}

void JobQueue::emptyHand(const std::function<void(QueueEntry&, int)>& edit) {
    const Place place = *inHand();
    if (hand_->sent)
        starts_.pop_back();
    hand_.reset();
    change(place.job, [&](QueueEntry& entry) {
        if (edit)
            edit(entry, place.number);
    });
}

} // namespace tintype
