#include "app/gallery/recent_pictures.h"
#include "app/jobs/pace.h"
#include "tests/app/jobs/rig.h"

#include <csignal>

using namespace tintype;
using namespace tintype::test;

namespace {

/// Kills the worker before it has read each request for which `doomed` holds, given the title of the job in hand.
void kill_worker_if(Rig& rig, const std::function<bool(const QString&)>& doomed) {
    QObject::connect(&rig.worker, &WorkerClient::requestBegan, &rig.queue, [&rig, doomed] {
        const qsizetype row = rig.column(JobList::RunningRole).indexOf("true");
        if (rig.worker.processId() > 0 && doomed(rig.column().value(row)))
            kill(pid_t(rig.worker.processId()), SIGKILL);
    });
}

bool reaches_step(Rig& rig, int step) {
    QEventLoop loop;
    QObject::connect(&rig.queue, &JobQueue::progressed, &loop, [&](const message::Progress& progress) {
        if (progress.step >= step)
            loop.exit(1);
    });
    QObject::connect(&rig.queue, &JobQueue::drained, &loop, &QEventLoop::quit);
    return loop.exec() == 1;
}

} // namespace

class QueueTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Rig> rig_;

    Rig& restart() { return rig_.emplace(*home_); }

private slots:
    void init() {
        home_.emplace();
        restart();
    }
    void cleanup() { rig_.reset(); }

    void runsCountTheSeedOrTheVariationSeed() {
        Run varied = tiny_run("owl", 3);
        varied.settings.variation_seed = 50;
        varied.settings.variation_strength = 0.2;
        const Job job{.runs = {tiny_run("fox", 2), varied}};
        const QueueEntry entry(job);
        const std::pair<int, int> seeds[] = {{0, 0}, {1, 0}, {0, 50}, {0, 51}, {0, 52}};
        QCOMPARE(job.count(), 5);
        for (int i = 0; i < 5; ++i) {
            QCOMPARE(job.picture(i).settings.seed, seeds[i].first);
            QCOMPARE(job.picture(i).settings.variation_seed, seeds[i].second);
            QVERIFY(entry.picture(i) == job.picture(i));
        }
        QVERIFY_THROWS_EXCEPTION(Error, rig_->queue.add({}));
        QVERIFY_THROWS_EXCEPTION(Error, rig_->queue.add({.runs = {tiny_run("a", Job::max_count), tiny_run("b")}}));
    }

    static void upcomingPromptsAreNewAndForTheSameModel() {
        Run elsewhere = tiny_run("elk");
        elsewhere.settings.model = "another";
        QueueEntry entry({.runs = {tiny_run("fox", 2), tiny_run("owl"), tiny_run("fox"), tiny_run("owl"),
                                   tiny_run("cat"), tiny_run("dog"), elsewhere, tiny_run("hen")}});
        entry.mark_saved(5, {});
        QCOMPARE(entry.upcoming(1), (std::vector{tiny_run("owl").settings, tiny_run("dog").settings}));
        QVERIFY(entry.upcoming(8).empty());
    }

    void jobsAreMovedEditedAndRemovedWhileOneRuns() {
        Rig& rig = *rig_;
        rig.add("fox", 2);
        const JobId owl = rig.add("owl");
        const JobId cat = rig.add("cat");
        rig.add("dog");
        QVERIFY(rig.queue.running());
        QVERIFY(rig.queue.moveRow({}, 3, {}, 0));
        rig.queue.remove(cat);
        Run edited = tiny_run("red owl");
        edited.prompt_template = "{red|blue} owl";
        rig.queue.replace(owl, job_in(*home_ / "out", {edited}));
        QCOMPARE(rig.column(), (QStringList{"dog", "fox", "red owl"}));
        QVERIFY(rig.drains());
        QCOMPARE(rig.saved, (QStringList{"fox-0", "dog-0", "fox-1", "red-owl-0"}));
        QCOMPARE(read_picture_record(path_from_qt(*home_ / "out/red-owl-0.png"))->prompt_template, "{red|blue} owl");
        QCOMPARE(restart().queue.rowCount(), 0);
    }

    void editingTheJobInHandStopsIt() {
        Rig& rig = *rig_;
        const JobId fox = rig.add("fox", 1, 1000);
        rig.add("cat");
        QVERIFY(reaches_step(rig, 1));
        rig.queue.replace(fox, job_in(*home_ / "out", {tiny_run("owl")}));
        QVERIFY(rig.drains());
        QCOMPARE(rig.saved, (QStringList{"owl-0", "cat-0"}));
    }

    void aPausedPictureGoesOnToTheSamePixelsAfterARestart() {
        Run run = tiny_run("fox", 1, 150);
        run.settings.sampler = "euler_ancestral";
        rig_->queue.add(job_in(*home_ / "whole", {run}));
        QVERIFY(rig_->drains());

        rig_->queue.add(job_in(*home_ / "out", {run}));
        QVERIFY(reaches_step(*rig_, 2));
        const qint64 warm = rig_->worker.processId();
        rig_->queue.setPaused(true);
        QVERIFY(rig_->stops());
        const int paused_at = rig_->column(JobList::StepRole).value(0).toInt();
        QCOMPARE_GE(paused_at, 2);
        QCOMPARE(rig_->worker.processId(), warm);
        rig_->queue.freeMemory();
        QTRY_COMPARE(rig_->worker.processId(), 0);

        rig_->queue.setPaused(false);
        QVERIFY(reaches_step(*rig_, paused_at + 2));
        rig_->queue.suspend();
        Rig& rig = restart();
        QVERIFY(rig.queue.paused() && rig.restored == 1 && !rig.crashed);
        const int closed_at = rig.column(JobList::StepRole).value(0).toInt();
        QCOMPARE_GE(closed_at, paused_at + 2);
        int steps_drawn = 0;
        connect(&rig.queue, &JobQueue::previewed, [&] { ++steps_drawn; });
        QVERIFY(rig.resumesAndDrains());
        QCOMPARE_LE(steps_drawn, 150 - closed_at);
        QCOMPARE(psnr(QImage(*home_ / "out/fox-0.png"), QImage(*home_ / "whole/fox-0.png")), INFINITY);
    }

    void preferencesAreFollowed() {
        Rig& rig = *rig_;
        rig.preferences.change([](Preferences& stored) {
            stored.previews = false;
            stored.free_memory_on_pause = true;
        });
        const QSignalSpy previews(&rig.queue, &JobQueue::previewed);
        rig.add("fox", 1, 1000);
        QVERIFY(reaches_step(rig, 5));
        QCOMPARE(previews.size(), 0);
        rig.queue.setPaused(true);
        QTRY_COMPARE_WITH_TIMEOUT(rig.worker.processId(), 0, patience_ms);
        QCOMPARE_GE(rig.column(JobList::StepRole).value(0).toInt(), 5);
    }

    void aJobThatKeepsKillingTheWorkerIsSetAside() {
        kill_worker_if(*rig_, [](const QString& title) { return title == "b"; });
        for (const std::string prompt : {"a", "b", "c", "d", "e"})
            rig_->add(prompt, prompt == "b" ? 4 : 1);
        QVERIFY(rig_->drains());
        QCOMPARE(rig_->saved, (QStringList{"a-0", "c-0", "d-0", "e-0"}));

        Rig& rig = restart();
        QCOMPARE(rig.column(), QStringList{"b"});
        VERIFY_CONTAINS(rig.column(JobList::ReasonRole).value(0), "was killed");
        QVERIFY(!rig.queue.running() && !rig.queue.paused());
        rig.queue.retry(rig.queue.entries().front().id(), {});
        QVERIFY(rig.drains());
        QCOMPARE(rig.saved, (QStringList{"b-0", "b-1", "b-2", "b-3"}));
    }

    void aPictureThatFailedGetsASecondChance() {
        Rig& rig = *rig_;
        const QSignalSpy failures(&rig.queue, &JobQueue::failed);
        kill_worker_if(rig, [&](const QString&) { return failures.isEmpty(); });
        rig.add("fox", 3);
        QVERIFY(rig.drains());
        QCOMPARE(rig.saved, (QStringList{"fox-1", "fox-2", "fox-0"}));
        QCOMPARE(rig.queue.rowCount(), 0);
    }

    void aGridEndsInItsContactSheets() {
        Job grid = job_in(*home_ / "out", {tiny_run("a"), tiny_run("b"), tiny_run("c"), tiny_run("d")});
        grid.sheet = Sheet{"Word", {}, {"first", "second"}, {}};
        grid.destination.pattern = "{model}/{prompt}";
        grid.runs[3].settings.model = path_from_qt(*home_ / "late");
        const JobId id = rig_->queue.add(grid);
        QVERIFY(rig_->drains());
        QCOMPARE(names_in(*home_ / "out/starter"),
                 (QStringList{"a.png", "b.png", "c.png", "grid-a-0.png", "grid-c-0.png"}));
        VERIFY_CONTAINS(rig_->column(JobList::ReasonRole).value(0), "late");

        // Only the picture that failed is drawn again, and only the sheet that had a gap.
        home_->copy_starter("late");
        restart().queue.retry(id, {});
        QVERIFY(rig_->drains());
        QCOMPARE(rig_->saved, QStringList{"d"});
        QCOMPARE(names_in(*home_ / "out/starter").filter("grid"),
                 (QStringList{"grid-a-0.png", "grid-c-0-2.png", "grid-c-0.png"}));
        const QImage sheet(*home_ / "out/starter/grid-c-0-2.png");
        QCOMPARE_GE(sheet.width(), 64);
        QCOMPARE_LT(psnr(sheet, QImage(*home_ / "out/starter/grid-c-0.png")), INFINITY);
    }

    void paceIsLearntAndRemembered() {
        DeviceList devices(rig_->worker, rig_->preferences);
        std::optional<Pace> pace(std::in_place, rig_->queue, devices);
        const Run run = tiny_run("fox", 1, 4);
        QVERIFY(!pace->estimate(run));
        rig_->add("fox", 1, 4);
        QVERIFY(rig_->drains());
        const double one = pace->estimate(run).value();
        QCOMPARE_GT(one, 0);
        QCOMPARE(pace->estimate(Job{.runs = std::vector(5000, run)}).value(), 5000 * one);
        Run heun = run;
        heun.settings.sampler = "heun";
        QCOMPARE(pace->estimate(heun).value(), pace->estimate(tiny_run("fox", 1, 8)).value());

        rig_->queue.setPaused(true);
        rig_->add("owl", 7, 4);
        QCOMPARE(pace->timeLeft().value(), 7 * one);
        pace.emplace(rig_->queue, devices);
        QTRY_VERIFY(pace->estimate(run));
        QCOMPARE(pace->estimate(run).value(), one);
    }

    void theNewestPicturesAreFoundInSubfoldersToo() {
        const QByteArray png = read_file(source_file("tests/reference/starter/fox.png"));
        const auto now = std::filesystem::file_time_type::clock::now();
        for (int age = 1; age <= 40; ++age)
            std::filesystem::last_write_time(path_from_qt(write_file(*home_ / QString("out/%1.png").arg(age), png)),
                                             now - std::chrono::hours(age));
        write_file(*home_ / "out/today/new.png", png);
        RecentPictures recent;
        recent.scan(path_from_qt(*home_ / "out"));
        QTRY_COMPARE(recent.rowCount(), 16);
        QSignalSpy viewed(&recent, &RecentPictures::viewed);
        for (const auto& [row, name] : {std::pair{0, "new"}, {1, "1"}, {15, "15"}}) {
            recent.view(row);
            QVERIFY(viewed.wait(patience_ms));
            QCOMPARE(viewed.last()[0].value<ViewedPicture>().path.stem().string(), name);
        }
    }
};

QTEST_MAIN(QueueTest)
#include "queue_test.moc"
