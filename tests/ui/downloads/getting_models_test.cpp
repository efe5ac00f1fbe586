#include "tests/app/downloads/server.h"
#include "tests/app/program.h"
#include "tests/ui/desk.h"
#include "ui/downloads/downloads_page.h"
#include "ui/downloads/first_model_offer.h"
#include "ui/downloads/link_panel.h"

#include <QComboBox>
#include <QInputDialog>
#include <QTabWidget>
#include <QtEndian>

#include <csignal>
#include <sys/resource.h>

using namespace tintype;
using namespace tintype::test;

namespace {

const QByteArray small_file = made_up_bytes(300'000);
constexpr qsizetype third = 100'000;

/// The starter's three networks as one safetensors file.
QByteArray whole_model() {
    constexpr std::pair<const char*, const char*> networks[] = {
        {"model.diffusion_model.", "unet/diffusion_pytorch_model.safetensors"},
        {"first_stage_model.", "vae/diffusion_pytorch_model.safetensors"},
        {"cond_stage_model.transformer.", "text_encoder/model.safetensors"}};
    QJsonObject tensors;
    QByteArray data;
    for (const auto& [prefix, path] : networks) {
        const QByteArray file = read_file(source_file("assets/starter/model/") + path);
        const auto length = qFromLittleEndian<qint64>(file.constData());
        QJsonObject header = QJsonDocument::fromJson(file.mid(8, length)).object();
        header.remove("__metadata__");
        for (const QString& name : header.keys()) {
            QJsonObject tensor = header[name].toObject();
            const QJsonArray offsets = tensor["data_offsets"].toArray();
            tensor["data_offsets"] =
                QJsonArray{offsets[0].toInteger() + data.size(), offsets[1].toInteger() + data.size()};
            tensors[prefix + name] = tensor;
        }
        data += file.mid(8 + length);
    }
    const QByteArray header = QJsonDocument(tensors).toJson(QJsonDocument::Compact);
    QByteArray length(8, '\0');
    qToLittleEndian<qint64>(header.size(), length.data());
    return length + header + data;
}

} // namespace

/// The command and the window, against a server that stands in for the sites.
class GettingModelsTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    std::optional<Server> server_;

    /// A catalogue with one model that any computer can run, after one that takes too long on any.
    void publish(const QByteArray& model) {
        const auto workload = [](int side, int steps) {
            return QJsonObject{
                {"title", "SDXS"}, {"family", "sd1"}, {"shapes", "sdxs"}, {"side", side}, {"steps", steps}};
        };
        const auto set = [](const char* id, const char* title) {
            return QJsonObject{{"id", id}, {"title", title}, {"workload", id}, {"files", QJsonArray{"file"}}};
        };
        const QJsonObject file{{"kind", "checkpoint"}, {"repository", "o/r"},   {"path", "fox.safetensors"},
                               {"licence", "MIT"},     {"bytes", model.size()}, {"sha256", sha256_of(model)}};
        const QJsonObject catalogue{
            {"version", 1},
            {"first_choices", QJsonArray{"giant", "fox"}},
            {"workloads", QJsonObject{{"giant", workload(4096, 1000)}, {"fox", workload(64, 1)}}},
            {"sets", QJsonArray{set("giant", "Giant"), set("fox", "Fox Diffusion")}},
            {"files", QJsonObject{{"file", file}}}};
        qputenv("TINTYPE_CATALOGUE", write_file(*home_ / "catalogue.json", QJsonDocument(catalogue).toJson()).toUtf8());
        server_->pages["/o/r/resolve/main/fox.safetensors"] = model;
    }

    void hang_at_first() {
        server_->answer = [this](const Request& request) {
            return server_->requests.size() == 1 ? cut(server_->page(request), third, true) : server_->page(request);
        };
    }

    QString saved() const { return *home_ / "models/checkpoints/fox.safetensors"; }

    /// The server needs the event loop meanwhile.
    static Outcome served(Tintype& program) {
        std::ignore = QTest::qWaitFor([&] { return program.state() == QProcess::NotRunning; }, patience_ms);
        return program.outcome();
    }

    Outcome models(const QStringList& arguments, const std::function<void()>& in_child = [] {}) {
        Tintype program(*home_, QStringList{"models"} + arguments, in_child);
        return served(program);
    }

    static QJsonObject row(const Outcome& outcome, const QString& name) {
        for (int line = 0; line < outcome.out.count('\n'); ++line)
            if (outcome.json(line).value("name") == name)
                return outcome.json(line);
        return {};
    }

private slots:
    void init() {
        home_.emplace();
        server_.emplace().become_the_sites();
        publish(small_file);
    }

    void listing_asks_no_server_and_tests_no_device() {
        const Outcome first = models({"--json"});
        VERIFY_EXIT(first, 0);
        QCOMPARE(row(first, "starter").value("source"), "library");
        QCOMPARE(row(first, "Fox Diffusion").value("bytes"), small_file.size());
        QVERIFY(row(first, "Fox Diffusion").value("seconds").isNull());
        VERIFY_TOLD(models({}).err, "After `tintype devices`");

        VERIFY_EXIT(Tintype(*home_, {"devices", "--backend", "cpu"}).outcome(), 0);
        const Outcome known = models({"list", "--json", "--backend", "cpu", "--memory-limit", "1600M"});
        QCOMPARE(row(known, "Giant").value("fit"), "too-large");
        QCOMPARE(row(known, "Fox Diffusion").value("fit"), "fits");
        QCOMPARE(row(known, "Fox Diffusion").value("best"), true);
        QVERIFY(row(known, "Fox Diffusion").value("seconds").toDouble() > 0);
        QVERIFY(server_->requests.isEmpty());
    }

    void the_command_fetches_by_id_once() {
        const Outcome dry = models({"fetch", "fox", "--dry-run", "--json"});
        QCOMPARE(QJsonValue(dry.json())["files"][0]["path"], saved());
        QVERIFY(server_->requests.isEmpty() && !QFile::exists(*home_ / "models"));

        const Outcome first = models({"fetch", "FOX"});
        VERIFY_EXIT(first, 0);
        QCOMPARE(first.out, saved() + '\n');
        VERIFY_CONTAINS(first.err, "293 KB  ·  MIT");
        QCOMPARE(read_file(saved()), small_file);
        QCOMPARE(models({"fetch", "fox", "--json"}).json().value("downloaded"), false);
        QCOMPARE(server_->requests.size(), 1);
    }

    void the_command_fetches_by_link_with_a_stored_token() {
        server_->host("o/two", {{"a.safetensors", small_file}, {"b.safetensors", small_file}});
        server_->answer = [this](const Request& request) {
            return request.headers["authorization"] == "Bearer hf_right" ? server_->page(request) : Answer{401};
        };
        const Outcome refused = models({"fetch", "hf.co/o/two"});
        VERIFY_EXIT(refused, 2);
        VERIFY_CONTAINS(refused.err, "tintype models token huggingface");
        Tintype storing(*home_, {"models", "token", "huggingface"});
        storing.write("hf_right\n");
        VERIFY_EXIT(storing.outcome(), 0);

        const Outcome several = models({"fetch", "hf.co/o/two"});
        VERIFY_EXIT(several, 2);
        VERIFY_CONTAINS(several.err, "https://huggingface.co/o/two/blob/main/b.safetensors");
        const Outcome one = models({"fetch", "o/two/b.safetensors", "--json"});
        VERIFY_EXIT(one, 0);
        QCOMPARE(read_file(one.json().value("path").toString()), small_file);
    }

    void the_command_tells_bad_input_from_failure() {
        for (const QStringList& words :
             {QStringList{"fox"}, {"fetch"}, {"fetch", "fox", "owl"}, {"fetch", "o/gone"}, {"token", "x"}})
            VERIFY_EXIT(models(words), 2);
        QVERIFY(!QFile::exists(saved()));
        server_->pages["/o/r/resolve/main/fox.safetensors"] = made_up_bytes(small_file.size(), 1);
        VERIFY_EXIT(models({"fetch", "fox"}), 1);
        QVERIFY(!QFile::exists(saved()));
    }

    void an_interrupted_command_is_resumed_data() {
        QTest::addColumn<int>("signal");
        QTest::addColumn<int>("code");
        QTest::newRow("Ctrl+C") << SIGINT << 1;
        QTest::newRow("killed") << SIGKILL << -1;
    }

    void an_interrupted_command_is_resumed() {
        QFETCH(int, signal);
        QFETCH(int, code);
        hang_at_first();
        Tintype first(*home_, {"models", "fetch", "fox"});
        QTRY_COMPARE_WITH_TIMEOUT(QFileInfo(saved() + ".part").size(), third, patience_ms);
        VERIFY_TOLD(models({"fetch", "fox"}).err, "Another Tintype is downloading");
        kill(static_cast<pid_t>(first.processId()), signal);
        VERIFY_EXIT(served(first), code);
        VERIFY_EXIT(models({"fetch", "fox"}), 0);
        QCOMPARE(server_->requests.last().headers["range"], "bytes=100000-");
        QCOMPARE(read_file(saved()), small_file);
    }

    void a_full_disk_keeps_what_has_arrived() {
        const Outcome full = models({"fetch", "fox"}, [] {
            const rlimit limit{third, third};
            setrlimit(RLIMIT_FSIZE, &limit);
        });
        VERIFY_EXIT(full, 1);
        VERIFY_CONTAINS(full.err, "File too large");
        VERIFY_CONTAINS(full.err, "Make room");
        VERIFY_EXIT(models({"fetch", "fox"}), 0);
        QCOMPARE(server_->requests.last().headers["range"], "bytes=100000-");
    }

    void one_click_gets_a_first_model_even_across_a_restart() {
        publish(whole_model());
        hang_at_first();
        {
            Desk desk(*home_);
            desk.session.forecasts.setEnabled(true);
            desk.window.show();
            const auto& offer = *desk.window.findChild<FirstModelOffer*>();
            QTRY_VERIFY_WITH_TIMEOUT(desk.get("getFirstModel").isVisible(), patience_ms);
            for (const char* words : {"Fox Diffusion", " MB", "MIT", "Fits this", "s a picture"})
                VERIFY_CONTAINS(Desk::text_of(offer), words);
            QTRY_VERIFY_WITH_TIMEOUT(desk.get<QPushButton>("generate").text().contains("about"), patience_ms);
            QVERIFY(server_->requests.isEmpty());
            desk.click("getFirstModel");
            QTRY_COMPARE_WITH_TIMEOUT(QFileInfo(saved() + ".part").size(), third, patience_ms);
            QVERIFY(desk.get("pauseDownload").isVisible());
        }
        Desk desk(*home_);
        desk.window.show();
        QTRY_VERIFY_WITH_TIMEOUT(desk.label("downloadProgress").startsWith("Paused at 98 KB of "), patience_ms);
        QCOMPARE(server_->requests.size(), 1);
        desk.click("resumeDownload");
        QTRY_VERIFY_WITH_TIMEOUT(desk.session.models.current() &&
                                     desk.session.models.current()->info.path == path_from_qt(saved()),
                                 patience_ms);
        QTRY_VERIFY_WITH_TIMEOUT(!desk.window.findChild<FirstModelOffer*>()->isVisible(), patience_ms);
    }

    void a_card_gets_the_chosen_quantisation() {
        qunsetenv("TINTYPE_CATALOGUE");
        Desk desk(*home_);
        auto& choice = *desk.window.findChildren<QComboBox*>("quantisation").at(1); // The first is a link's.
        QCOMPARE(choice.currentText(), "4-bit");
        QTest::keyClick(&choice, Qt::Key_Up);
        QCOMPARE(choice.currentText(), "8-bit");
        choice.parent()->findChild<QPushButton*>("getOffer")->click();
        QVERIFY(desk.session.downloads.find("zimage-turbo-q8") && !desk.session.downloads.find("zimage-turbo-q4"));
    }

    void a_forecast_gives_way_to_a_picture() {
        Desk desk(*home_);
        QVERIFY(desk.opens());
        QTRY_VERIFY_WITH_TIMEOUT(desk.session.devices.current() && desk.get("generate").isEnabled(), patience_ms);
        Forecasts& forecasts = desk.session.forecasts;
        const DeviceEntry& device = *desk.session.devices.current();
        const Settings small{.model = install::starter_model(), .steps = 1, .width = 64, .height = 64};
        const message::Foresee large{{.width = 1024, .height = 1024}, {}, "flux1", "f16", "f16"};

        forecasts.setEnabled(true);
        QSignalSpy began(&desk.session.worker, &WorkerClient::requestBegan);
        QVERIFY(forecasts.ask(large, device).pending);
        QVERIFY(began.wait(patience_ms));
        desk.session.queue.add({.runs = {{small}}, .destination = desk.session.destination()});
        connect(&desk.session.queue, &JobQueue::drained, this, [&] { forecasts.setEnabled(false); });
        QVERIFY(desk.drains());
        QVERIFY(!forecasts.ask(large, device).forecast);
    }

    void the_page_previews_a_link_and_asks_for_a_token() {
        const QByteArray lora = made_up_bytes(small_file.size(), 1);
        server_->host("o/two", {{"a.safetensors", "a"}, {"<b>lora.safetensors", lora}},
                      {{"gated", "manual"}, {"tags", QJsonArray{"license:mit"}}});
        server_->answer = [this](const Request& request) {
            const bool open =
                request.target.startsWith("/api/") || request.headers["authorization"] == "Bearer hf_right";
            return open ? server_->page(request) : Answer{401};
        };
        Desk desk(*home_);
        desk.window.show();
        auto& page = *desk.window.findChild<DownloadsPage*>();
        desk.click("modelsPage");
        desk.get<QTabWidget>("modelTabs").setCurrentWidget(&page);
        desk.type("link", "nonsense");
        desk.click("lookUp");
        VERIFY_CONTAINS(desk.label("bannerMessage"), "not a link");

        desk.type("link", "https://huggingface.co/o/two");
        QVERIFY(server_->requests.isEmpty());
        QTest::keyClick(&desk.get("link"), Qt::Key_Return);
        auto& choice = desk.get<QComboBox>("linkChoice");
        QTRY_VERIFY_WITH_TIMEOUT(choice.isVisible(), patience_ms);
        QCOMPARE(choice.currentIndex(), -1);
        choice.setCurrentIndex(0);
        const auto& panel = *page.findChild<LinkPanel*>();
        VERIFY_CONTAINS(Desk::text_of(panel), "293 KB  ·  mit  ·  Needs a token");
        QCOMPARE(server_->requests.size(), 1);

        panel.findChild<QPushButton*>("getOffer")->click(); // It has not been laid out yet.
        QTRY_VERIFY_WITH_TIMEOUT(desk.label("bannerMessage").contains("sign in"), patience_ms);
        desk.click("remedy");
        auto& dialog = *page.findChild<QInputDialog*>();
        dialog.setTextValue("hf_right");
        dialog.accept();
        QTRY_COMPARE_WITH_TIMEOUT(desk.label("downloadProgress"), "Saved as _b_lora.safetensors", patience_ms);
        QCOMPARE(read_file(*home_ / "models/loras/_b_lora.safetensors"), lora);
    }
};

QTEST_MAIN(GettingModelsTest)
#include "getting_models_test.moc"
