// gallery_bench FOLDER [COUNT]: measures the real window over a large gallery, which it makes in FOLDER.
// The window runs in a process of its own, first without an index and then with one.

#include "tests/bench/made_up_pictures.h"
#include "ui/gallery/gallery_page.h"
#include "ui/gallery/picture_grid.h"
#include "ui/main_window.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <QProcess>
#include <QRandomGenerator>
#include <QScrollBar>
#include <QSlider>
#include <QTimer>

#include <cstdio>
#include <ctime>
#include <sys/resource.h>
#include <thread>

namespace tintype::bench {
namespace {

constexpr double frame_ms = 1000.0 / 60;

double ms_of(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return double(time.tv_sec) * 1e3 + double(time.tv_nsec) / 1e6;
}

struct Stopwatch {
    double wall = ms_of(CLOCK_MONOTONIC);
    double cpu = ms_of(CLOCK_PROCESS_CPUTIME_ID);

    QString read() const {
        return QString::asprintf("%7.1f ms (CPU %7.1f)", ms_of(CLOCK_MONOTONIC) - wall,
                                 ms_of(CLOCK_PROCESS_CPUTIME_ID) - cpu);
    }
};

void print(const QString& name, const QString& figures) {
    std::printf("  %s %s\n", qUtf8Printable(name.leftJustified(34)), qUtf8Printable(figures));
    std::fflush(stdout);
}

QString spread(std::vector<double> times) {
    std::ranges::sort(times);
    return QString::asprintf("median %.1f, 99%% %.1f, worst %.1f ms", times[times.size() / 2],
                             times[times.size() * 99 / 100], times.back());
}

void wait_until(const std::function<bool()>& done) {
    const QDeadlineTimer patience(std::chrono::minutes(30));
    QTimer alarm;
    alarm.start(1000);
    while (!done()) {
        if (patience.hasExpired())
            throw failure("The window did not get there.");
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    QApplication::sendPostedEvents(); // Paints.
}

class Trial {
public:
    Trial() {
        window_.resize(1280, 720);
        session_.forecasts.setEnabled(false);
        window_.show();
        get<QAbstractButton>("galleryPage").click();
    }

    void start(const Stopwatch& since_launch, int count, bool indexed) {
        wait_until([&] { return model_.rowCount() > 0 && blank_cells() == 0; });
        print("launch to a grid full of pictures", since_launch.read());
        if (indexed)
            search("forest, right after the launch", [&] { get<QLineEdit>("search").setText("forest"); });
        wait_until([&] { return !gallery_.busy() && model_.settled(); });
        print("launch to every file indexed", since_launch.read());
        if (model_.rowCount() != count)
            throw failure("The gallery shows " + std::to_string(model_.rowCount()) + " pictures.");
    }

    void searches() {
        auto& box = get<QLineEdit>("search");
        for (const char* text : {"axolotl", "masterpiece", "m", "ma", "mas", "red fox snow", "\"best quality\"",
                                 "masterpiece best quality axolotl", "狐", "picture-4242", "zebra"})
            search(text, [&] { box.setText(text); });

        auto& models = get<QComboBox>("modelFilter");
        auto& dates = get<QComboBox>("dateFilter");
        auto& favourites = get<QAbstractButton>("favouriteFilter");
        const PictureIds some{model_.id(7), model_.id(model_.rowCount() - 1)};
        gallery_.mark(some, [](std::span<Marks> marks) { std::ranges::fill(marks, Marks{true}); });
        bool marked = false;
        const QObject scope;
        QObject::connect(&gallery_, &Gallery::changed, &scope, [&] { marked = true; });
        wait_until([&] { return marked && model_.settled(); });
        search("a model", [&] { models.setCurrentIndex(1); });
        search("last year", [&] { dates.setCurrentIndex(4); });
        search("favourites", [&] { favourites.setChecked(true); });
        search("masterpiece, favourites", [&] {
            favourites.setChecked(true);
            box.setText("masterpiece");
        });
        search("masterpiece, a model, last year", [&] {
            models.setCurrentIndex(1);
            dates.setCurrentIndex(4);
            box.setText("masterpiece");
        });
    }

    void frames() {
        QScrollBar& bar = *grid_.verticalScrollBar();
        QRandomGenerator random(1);
        for (const int cell : {160, 80}) {
            get<QSlider>("cellSize").setValue(cell);
            bar.setValue(0);
            wait_until([&] { return blank_cells() == 0; });
            play(QString("scrolling, cells of %1").arg(cell), [&] { bar.setValue(bar.value() + 30); });
            play(QString("jumping, cells of %1").arg(cell), [&] { bar.setValue(random.bounded(bar.maximum())); });
            const Stopwatch watch;
            bar.setValue(bar.maximum() / 2);
            wait_until([&] { return blank_cells() == 0; });
            print("from a jump to every thumbnail", watch.read());
        }
        grid_.selectAll();
        play("scrolling with all selected", [&] { bar.setValue(bar.value() + 30); });
    }

private:
    template <class Widget>
    Widget& get(const char* name) {
        return *window_.findChild<Widget*>(name);
    }

    int blank_cells() const {
        int blank = 0;
        for (QModelIndex cell = model_.index(std::max(0, grid_.indexAt({20, 0}).row()));
             cell.isValid() && grid_.visualRect(cell).top() < grid_.viewport()->height();
             cell = cell.siblingAtRow(cell.row() + 1))
            blank += cell.data(Qt::DecorationRole).value<QImage>().isNull();
        return blank;
    }

    /// From the whole gallery, and back to it.
    void search(const QString& name, const std::function<void()>& ask) {
        bool answered = false;
        const QObject scope;
        QObject::connect(&model_, &GalleryModel::updated, &scope, [&](bool afresh) { answered |= afresh; });
        const Stopwatch watch;
        ask();
        wait_until([&] { return answered; });
        const QString shown = watch.read();
        wait_until([&] { return model_.settled() && blank_cells() == 0; });
        print(name, shown + "; all " + QString::number(model_.rowCount()).rightJustified(6) +
                        " rows, with thumbnails " + watch.read());
        get<QAbstractButton>("clearFilters").click();
        wait_until([&] { return model_.settled() && blank_cells() == 0; });
    }

    /// A frame is all that the window's thread does after one move: events, layout and painting.
    void play(const QString& name, const std::function<void()>& move) {
        std::vector<double> wall, cpu;
        int blank = 0;
        for (int frame = 0; frame < 300; ++frame) {
            const double began = ms_of(CLOCK_MONOTONIC);
            const double used = ms_of(CLOCK_THREAD_CPUTIME_ID);
            move();
            QApplication::processEvents();
            wall.push_back(ms_of(CLOCK_MONOTONIC) - began);
            cpu.push_back(ms_of(CLOCK_THREAD_CPUTIME_ID) - used);
            blank += blank_cells() > 0;
            std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(frame_ms - wall.back()));
        }
        print(name, QString("%1 (CPU %2); of 300 frames, %3 late and %4 with a blank cell")
                        .arg(spread(wall), spread(cpu))
                        .arg(std::ranges::count_if(wall, [](double time) { return time > frame_ms; }))
                        .arg(blank));
    }

    Session session_;
    MainWindow window_{session_};
    Gallery& gallery_ = window_.findChild<GalleryPage*>()->gallery();
    GalleryModel& model_ = gallery_.model();
    PictureGrid& grid_ = get<PictureGrid>("pictureGrid");
};

void measure(int count, const Stopwatch& since_launch, bool indexed) {
    Trial trial;
    trial.start(since_launch, count, indexed);
    if (indexed) {
        trial.searches();
        trial.frames();
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double unit = QSysInfo::kernelType() == "darwin" ? 1 : 1024;
    print("peak resident memory", QString::asprintf("%7.0f MB", double(usage.ru_maxrss) * unit / 1e6));
}

int launch_trials(const QString& folder, int count) {
    make_pictures(folder + "/pictures", count);
    QDir(folder + "/cache/gallery").removeRecursively();
    qputenv("TINTYPE_HOME", folder.toUtf8());
    for (const char* index : {"without", "with"}) {
        std::printf("%d pictures, %s an index\n", count, index);
        std::fflush(stdout);
        if (QProcess::execute(QApplication::applicationFilePath(),
                              {folder, QString::number(count), index, QString::number(ms_of(CLOCK_MONOTONIC), 'f')}))
            return 1;
    }
    return 0;
}

} // namespace
} // namespace tintype::bench

int main(int argc, char** argv) try {
    using namespace tintype::bench;
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    const int count = arguments.value(2, "100000").toInt();
    if (arguments.size() < 2 || count < 100)
        throw tintype::bad_input("Usage: gallery_bench FOLDER [COUNT], with a count of 100 or more.");
    if (arguments.size() < 5)
        return launch_trials(arguments[1], count);
    measure(count, {.wall = arguments[4].toDouble(), .cpu = 0}, arguments[3] == "with");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
