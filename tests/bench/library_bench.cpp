// library_bench FOLDER [COUNT]: measures the library and the real Models page over LoRAs that it makes in FOLDER.
// Each has 2,000 tensors, like an SDXL LoRA, as a hole in its file, with a preview and Civitai's notes beside it.

#include "tests/app/library/made_up_models.h"
#include "ui/main_window.h"
#include "ui/models/model_grid.h"

#include <QAbstractButton>
#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QPainter>
#include <QScrollBar>

#include <cstdio>
#include <thread>

namespace tintype::bench {
namespace {

constexpr double frame_ms = 1000.0 / 60;
constexpr int lora_layers = 1000;

double ms_for(const std::function<void()>& work) {
    QElapsedTimer timer;
    timer.start();
    work();
    return double(timer.nsecsElapsed()) / 1e6;
}

void report(const char* name, std::vector<double> times) {
    std::ranges::sort(times);
    std::printf("  %-28s median %8.1f ms, worst %8.1f ms, of %zu\n", name, times[times.size() / 2], times.back(),
                times.size());
    std::fflush(stdout);
}

void report(const char* name, int repeats, const std::function<void(int)>& work) {
    std::vector<double> times(repeats);
    for (int i = 0; i < repeats; ++i)
        times[i] = ms_for([&] { work(i); });
    report(name, times);
}

void make_loras(const QString& folder, int count) {
    const QByteArray lora = test::lora_bytes(test::sdxl_width, {}, 0, lora_layers);
    const QByteArray header = lora.first(lora.indexOf("}}") + 2);
    for (int i = 0; i < count; ++i) {
        const QString stem = folder + QString("/set %1/style %2").arg(i % 20).arg(i);
        if (QFileInfo::exists(stem + ".preview.jpg"))
            continue;
        QFile::resize(test::write_file(stem + ".safetensors", header), lora.size());
        test::write_file(stem + ".civitai.info",
                         QString(R"({"baseModel": "Pony", "trainedWords": ["word%1"]})").arg(i).toUtf8());
        QImage preview(832, 1216, QImage::Format_RGB32);
        preview.fill(QColor::fromHsv(i * 37 % 360, 120, 200));
        QPainter(&preview).drawText(preview.rect(), Qt::AlignCenter, stem);
        preview.save(stem + ".preview.jpg");
    }
}

void measure_page() {
    Session session;
    session.forecasts.setEnabled(false);
    MainWindow window(session);
    window.show();
    session.models.setHashing(false);
    while (session.models.scanning())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    const auto then_paint = [](const std::function<void(int)>& act) {
        return [act](int i) {
            act(i);
            QApplication::processEvents();
        };
    };
    auto& grid = *window.findChild<ModelGrid*>();
    auto& search = *window.findChild<QLineEdit*>("modelSearch");
    report("opening the page", 1, then_paint([&](int) { window.findChild<QAbstractButton*>("modelsPage")->click(); }));
    report("a key in the search box", 60, then_paint([&](int i) { search.setText(QString("word12").left(i % 7)); }));
    search.clear();
    report("selecting a card", 20, then_paint([&](int i) { grid.setCurrentIndex(grid.model()->index(i + 1, 0)); }));
    report("marking a favourite", 20,
           then_paint([&](int) { window.findChild<QAction*>("favouriteModel")->trigger(); }));

    std::vector<double> frames(300);
    for (double& time : frames) {
        time = ms_for([&] {
            grid.verticalScrollBar()->setValue(grid.verticalScrollBar()->value() + 30);
            QApplication::processEvents();
        });
        std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(frame_ms - time));
    }
    report("a frame of scrolling", frames);
}

} // namespace
} // namespace tintype::bench

int main(int argc, char** argv) try {
    using namespace tintype;
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    const int count = arguments.value(2, "2000").toInt();
    if (arguments.size() < 2 || count < 100)
        throw bad_input("Usage: library_bench FOLDER [COUNT], with a count of 100 or more.");
    bench::make_loras(arguments[1] + "/models", count);
    QDir(arguments[1] + "/cache").removeRecursively();
    qputenv("TINTYPE_HOME", arguments[1].toUtf8());

    std::size_t listed = 0;
    bench::report("listing it the first time", 1, [&](int) { listed = read_library({})->entries().size(); });
    bench::report("listing it once it is known", 9, [](int) { read_library({}); });
    bench::measure_page();
    std::printf("%zu models\n", listed);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
