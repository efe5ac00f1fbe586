#include "app/downloads/outlook.h"
#include "tests/app/downloads/download_rig.h"

#include <QRegularExpression>

#include <rapidcheck.h>

using namespace tintype;
using namespace tintype::test;

namespace {

QString describe(const Link& link) {
    if (const auto* hub = std::get_if<HuggingFaceLink>(&link))
        return hub->repository + '|' + hub->revision + '|' + hub->path;
    const auto& other = std::get<CivitaiLink>(link);
    return QString("%1|%2|%3|%4").arg(other.host).arg(other.model).arg(other.version).arg(other.variant.toString());
}

QString read_link(const QString& text) {
    try {
        return describe(parse_link(text));
    } catch (const Error& error) {
        return (error.kind() == Error::Kind::bad_input ? "refused: " : "") + to_qt(with_fix(error));
    }
}

QString any_text(const QStringList& pieces) {
    QString text;
    for (const int piece :
         *rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, int(pieces.size())))))
        text += pieces[piece];
    return text;
}

/// Stands in for the worker. A step of SD 1.5 takes `pace` seconds, and weights of so many GB fit.
Computer made_up_computer(double pace, double card_gb, double host_gb = 64) {
    static const DeviceEntry card{.kind = "discrete"};
    return {&card, {}, [=](const message::Foresee& request, const DeviceEntry&) -> Foreseen {
                const std::map<std::string, std::pair<double, double>> work_and_gb{
                    {"sdxs", {0.3, 0.6}}, {"sd15", {1, 1.7}},     {"sd21", {1, 1.7}}, {"sdxl", {8, 5.1}},
                    {"zimage", {68, 12}}, {"klein4b", {43, 7.7}}, {"flux1", {93, 24}}};
                const std::map<std::string, double> share{{"f16", 1}, {"q8_0", 0.53}, {"q4_k", 0.3}};
                const auto [work, whole_gb] = work_and_gb.at(request.published);
                const double gb = whole_gb * share.at(request.weights);
                using enum PictureForecast::Fit;
                return {PictureForecast{.fit = gb <= card_gb ? fits : streams,
                                        .reads_disk = gb - card_gb > host_gb,
                                        .seconds = pace * work * request.settings.steps *
                                                   (request.settings.guided() ? 1 : 0.5)}};
            }};
}

} // namespace

/// From a link or the catalogue to the files that are offered.
class OffersTest : public QObject, DownloadRig {
    Q_OBJECT

    std::variant<Choices, Trouble> look_up(const QString& link) {
        std::optional<std::variant<Choices, Trouble>> found;
        downloads().lookUp(parse_link(link), this, [&](const auto& outcome) { found = outcome; });
        return QTest::qWaitFor([&] { return found.has_value(); }, patience_ms) ? *found : Trouble{failure("no end")};
    }

    Choices choices(const QString& link) {
        const auto found = look_up(link);
        if (const auto* trouble = std::get_if<Trouble>(&found))
            throw Error(trouble->error);
        return std::get<Choices>(found);
    }

    QString trouble(const QString& link) { return to_qt(with_fix(std::get<Trouble>(look_up(link)).error)); }

private slots:
    void init() { set_up(); }
    void cleanup() { app_.reset(); }

    void links_are_read_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("meaning");
        const std::pair<const char*, const char*> rows[] = {
            {"https://huggingface.co/o/r/blob/main/a/b.safetensors", "o/r|main|a/b.safetensors"},
            {" <https://hf.co/o/r/resolve/v1.0/b%20c.gguf?download=true>\n", "o/r|v1.0|b c.gguf"},
            {"https://huggingface.co/o/r/blob/main/b c (1).gguf", "o/r|main|b c (1).gguf"},
            {"HTTPS://www.HuggingFace.co/o/r/tree/main/unet/", "o/r|main|unet"},
            {"huggingface.co/o/r.git", "o/r|main|"},
            {"https://huggingface.co/o/r/discussions/3#x", "o/r|main|"},
            {"https://huggingface.co/o/r/blob/refs%2Fpr%2F2/b.pt", "o/r|refs/pr/2|b.pt"},
            {"https://huggingface.co/o/r/resolve/refs/pr/2/b.pt", "o/r|refs/pr/2|b.pt"},
            {"https://huggingface.co/o/r/tree/main?show_file_info=a%2Fb.pt", "o/r|main|a/b.pt"},
            {"Get it at https://huggingface.co/o/r.", "o/r|main|"},
            {"[this one](https://huggingface.co/o/r/blob/main/b(2).pt)", "o/r|main|b(2).pt"},
            {"wget -c 'https://huggingface.co/o/r/resolve/main/b.pt' -O c.pt", "o/r|main|b.pt"},
            {"https://huggingface.co/o/r/resolve/main/b.pt -O c.pt", "o/r|main|b.pt"},
            {"\xEF\xBB\xBFo/r-1.5/模型/b#1.pt", "o/r-1.5|main|模型/b#1.pt"},
            {"hf://o/r", "o/r|main|"},
            {"https://civitai.com/models/12/a-name", "civitai.com|12|0|"},
            {"civitai.red/models/12?modelVersionId=34&dialog=x", "civitai.red|12|34|"},
            {"https://civitai.com/api/download/models/34?type=Model&format=SafeTensor&token=abc",
             "civitai.com|0|34|type=Model&format=SafeTensor"},
            {"urn:air:sdxl:checkpoint:civitai:12@34", "civitai.com|12|34|"},
            {"https://civitai.com/images/5", "refused: The link leads to Civitai, but not to a model"},
            {"https://huggingface.co/datasets/o/r", "refused: The link leads to Hugging Face's datasets"},
            {"https://huggingface.co/o", "refused: The link names no repository"},
            {"o/r/../../b", "refused: The link leads out"},
            {"https://huggingface.co.example/o/r", "refused: Tintype downloads only from"},
            {"https://huggingface.co@other.example/o/r", "refused: Tintype downloads only from"},
            {"hf_secret", "refused: That is not a link"},
            {"", "refused: That is not a link"},
        };
        for (const auto& [text, meaning] : rows)
            QTest::newRow(text) << QString(text) << QString(meaning);
    }

    void links_are_read() {
        QFETCH(QString, text);
        QFETCH(QString, meaning);
        const QString read = read_link(text);
        QCOMPARE(meaning.startsWith("refused") ? read.left(meaning.size()) : read, meaning);
        QVERIFY(!read.contains("hf_secret"));
    }

    void any_file_is_found_again_from_its_link() {
        QVERIFY(rc::check([] {
            const QString path =
                'a' + any_text({"b", " ", "%", "%2F", "#", "?", "&", "+", "(", ")", "'", "狐", "/c", ".d"}) + ".pt";
            const QString revision = *rc::gen::element("main", "v1.0", "refs/pr/3");
            const QUrl url = hugging_face_file("o/r", revision, path, *rc::gen::element("blob", "resolve"));
            RC_PRE(url.toEncoded().size() < 4000);
            RC_ASSERT(read_link(url.toEncoded()).toStdString() == ("o/r|" + revision + '|' + path).toStdString());
        }));
    }

    void any_text_is_a_link_to_a_site_or_refused() {
        QVERIFY(rc::check([] {
            const QString text = any_text({"https://",    "huggingface.co",
                                           "civitai.com", "/",
                                           "/",           "models/",
                                           "blob/",       "7",
                                           "a",           "..",
                                           "@",           ":",
                                           "?",           "%",
                                           "%2e",         " ",
                                           "\n",          "(",
                                           "\"",          "hf://",
                                           "狐"})
                                     .left(*rc::gen::inRange(0, 80));
            if (!read_link(text).startsWith("refused: "))
                RC_ASSERT(site_of(page_of(parse_link(text))) != nullptr);
        }));
    }

    void any_name_is_made_safe() {
        QCOMPARE(safe_name("../..\\a:b\n.safetensors. "), "_.._a_b_.safetensors");
        QCOMPARE(safe_name("NUL.pt"), "_NUL.pt");
        QCOMPARE(safe_name(QString(300, u'狐') + ".gguf"), QString(65, u'狐') + ".gguf");
        QVERIFY(rc::check([] {
            const QString name =
                safe_name(any_text({".", "..", "/", "\\", " ", "con", ":", "\t", "🦊🦊🦊🦊🦊🦊🦊", ".pt", "\u202e"}));
            RC_ASSERT(!name.isEmpty() && name.toUtf8().size() <= 200 && name.isValidUtf16());
            RC_ASSERT(!name.contains(QRegularExpression(R"([/\\:\t\x{202e}]|^\.|[. ]$)")));
            RC_ASSERT(is_safe_path(name));
        }));
    }

    void a_repository_offers_its_models() {
        server_->host(
            "o/ink-xl",
            {{"README.md", "Ink"},
             {"ink lora.safetensors", content},
             {"ink lora.ckpt", content},
             {"old/pytorch_lora_weights.bin", "x"}},
            {{"gated", "auto"}, {"cardData", QJsonObject{{"license", "other"}, {"license_name", "ink-1.0"}}}});
        const Choices all = choices("hf.co/o/ink-xl");
        QVERIFY(!all.first_is_meant);
        QCOMPARE(all.offers.size(), 2);
        QCOMPARE(all.offers[1].files[0].path, "loras/ink-xl-old.bin");
        const Choices one = choices(all.offers[0].id);
        QVERIFY(one.first_is_meant);
        QCOMPARE(offer_facts(downloads().catalogue(), one.offers[0], {}),
                 QStringList({"293 KB", "ink-1.0", "Needs a token"}));
        QCOMPARE(kind_text(downloads().catalogue(), one.offers[0]), "SDXL LoRA");
        QCOMPARE(server_->requests.size(), 2);
        QCOMPARE(get(one.offers[0]), "");
        QCOMPARE(read_file(loras("ink lora.safetensors")), content);

        QVERIFY(choices("o/ink-xl/old").first_is_meant);
        VERIFY_TOLD(trouble("o/ink-xl/none.pt"), "no model file at \"none.pt\"");
        VERIFY_TOLD(trouble("o/gone"), "does not have \"o/gone\"");
        server_->answer = [](const Request&) { return Answer{200, login_page}; };
        VERIFY_TOLD(trouble("o/ink-xl"), "sign-in page");
    }

    void a_diffusers_repository_gives_the_files_that_it_needs() {
        const QStringList needed{"model_index.json",
                                 "scheduler/scheduler_config.json",
                                 "text_encoder/config.json",
                                 "text_encoder/model-00001-of-00002.safetensors",
                                 "text_encoder/model-00002-of-00002.safetensors",
                                 "text_encoder/model.safetensors.index.json",
                                 "tokenizer/merges.txt",
                                 "tokenizer/vocab.json",
                                 "unet/config.json",
                                 "unet/diffusion_pytorch_model.fp16.safetensors",
                                 "vae/config.json",
                                 "vae/diffusion_pytorch_model.bin"};
        const QStringList needless{"README.md",
                                   "safety_checker/config.json",
                                   "safety_checker/model.safetensors",
                                   "text_encoder/pytorch_model.fp16.bin",
                                   "unet/diffusion_pytorch_model.safetensors",
                                   "unet/diffusion_pytorch_model.non_ema.safetensors",
                                   "unet/model.onnx"};
        std::map<QString, QByteArray> files;
        for (const QString& path : needed + needless)
            files[path] = '\0' + path.toUtf8();
        server_->host("o/pipe", files, {{"tags", QJsonArray{"license:mit", "diffusers:StableDiffusionPipeline"}}});
        const Choices found = choices("https://huggingface.co/o/pipe/tree/main");
        QVERIFY(found.first_is_meant);
        QCOMPARE(found.offers[0].workload, "sd1");
        QCOMPARE(found.offers[0].licence, "mit");

        const QDir folder(*home_ / "models/checkpoints/pipe");
        const auto saved = [&] {
            QStringList paths;
            for (QDirIterator all(folder.path(), QDir::Files, QDirIterator::Subdirectories); all.hasNext();)
                paths << folder.relativeFilePath(all.next());
            paths.sort();
            return paths;
        };
        const QByteArray last = server_->pages.extract("/o/pipe/resolve/main/" + needed.last()).mapped();
        VERIFY_TOLD(get(found.offers[0]), "404");
        QCOMPARE(saved().filter(".part"), saved());
        server_->pages["/o/pipe/resolve/main/" + needed.last()] = last;
        server_->requests.clear();
        QCOMPARE(get(found.offers[0]), "");
        QCOMPARE(server_->requests.size(), 1);
        QCOMPARE(saved(), needed);
        QCOMPARE(downloads().find(found.offers[0].id)->fetched.model, path_from_qt(folder.path()));
    }

    void civitai_gives_the_file_that_the_link_means() {
        const auto file = [](const char* name, const char* format, const QString& query) {
            return QJsonObject{{"name", name},
                               {"type", "Model"},
                               {"sizeKB", 292.97},
                               {"primary", query.isEmpty()},
                               {"metadata", QJsonObject{{"format", format}}},
                               {"hashes", QJsonObject{{"SHA256", sha256_of(content).toUpper()}}},
                               {"downloadUrl", "https://civitai.com/api/download/models/34" + query}};
        };
        const QJsonObject version{
            {"id", 34},
            {"modelId", 12},
            {"name", "v1"},
            {"baseModel", "Pony"},
            {"trainedWords", QJsonArray{"inky"}},
            {"files", QJsonArray{file("ink.pt", "PickleTensor", "?type=Model&format=PickleTensor"),
                                 file("../ink.safetensors", "SafeTensor", "")}}};
        const QJsonObject newer{
            {"id", 35}, {"name", "v2"}, {"baseModel", "SD 3.5"}, {"files", QJsonArray{file("b.gguf", "GGUF", "")}}};
        server_->pages["/api/v1/model-versions/34"] = QJsonDocument(version).toJson();
        server_->pages["/api/v1/models/12"] =
            QJsonDocument(QJsonObject{{"name", "Ink"},
                                      {"type", "LORA"},
                                      {"allowNoCredit", false},
                                      {"allowCommercialUse", QJsonArray{"Image", "Rent"}},
                                      {"modelVersions", QJsonArray{newer, version}}})
                .toJson();
        server_->pages["/api/download/models/34"] = content;
        qputenv("HF_TOKEN", "hf_secret");

        const Choices page = choices("https://civitai.com/models/12/ink");
        QCOMPARE(page.offers.size(), 3);
        QCOMPARE(page.offers[0].title, "Ink, v2");
        VERIFY_CONTAINS(page.offers[0].warning, "cannot draw");
        QVERIFY(!server_->requests[0].headers.contains("authorization"));
        QCOMPARE(choices("https://civitai.com/api/download/models/34?format=PickleTensor&token=key123").offers[0].id,
                 "https://civitai.com/api/download/models/34?type=Model&format=PickleTensor");

        const Offer offer = choices("https://civitai.com/models/12?modelVersionId=34").offers[0];
        QCOMPARE(offer.workload, "sdxl");
        VERIFY_CONTAINS(offer.licence, "pictures may be sold, credit the creator");
        QCOMPARE(get(offer), "");
        QCOMPARE(server_->requests.last().headers["authorization"], "Bearer key123");
        QCOMPARE(names_in(loras()), QStringList({"_ink.civitai.info", "_ink.safetensors"}));
        VERIFY_CONTAINS(read_file(loras("_ink.civitai.info")), "inky");
        server_->pages.erase("/api/v1/models/12");
        QCOMPARE(choices(offer.id).offers[0].licence, "");
        VERIFY_TOLD(trouble("https://civitai.com/models/12"), "Civitai does not have \"model 12\"");
        app_.reset();
        QCOMPARE(files_holding("key123"), QStringList());
    }

    void the_catalogue_agrees_with_the_listings() {
        const Catalogue catalogue = read_catalogue();
        for (const Offer& set : catalogue.sets)
            QVERIFY2(catalogue.workload_of(set) || set.kind == "upscaler", qPrintable(set.id));
        const QString listings = source_file("../shared/listings/catalogue.json");
        if (!QFile::exists(listings))
            QSKIP("The listings of published files are not beside the checkout.");
        std::map<QString, QJsonValue> listed;
        for (const QJsonValue file : QJsonDocument::fromJson(read_file(listings))["files"].toArray())
            listed[file["sha256"].toString()] = file;
        for (const Offer& set : catalogue.sets) {
            for (const RemoteFile& file : set.files) {
                const QJsonValue row = listed[file.sha256];
                if (file.url.fileName().startsWith("flux1-dev") || set.id == "esrgan-anime") // These are not listed.
                    continue;
                QCOMPARE(file.url.fileName(), row["path"].toString().section('/', -1));
                QCOMPARE(file.bytes, row["bytes"].toInteger(file.bytes));
            }
        }
    }

    void the_outlook_follows_the_forecasts() {
        const Catalogue catalogue = read_catalogue();
        const Offer& sdxl = *catalogue.find("SDXL");
        QCOMPARE(offer_facts(catalogue, sdxl, made_up_computer(0.07, 12)).mid(2),
                 QStringList({"Fits this card", "about 14 s a picture at 1024×1024"}));
        VERIFY_CONTAINS(offer_facts(catalogue, sdxl, made_up_computer(0.07, 4)).at(2), "streamed");
        QVERIFY(!outlook_for(catalogue, *catalogue.find("taesd"), made_up_computer(1, 1)).forecast);

        const auto best = [&](const Computer& computer) { return best_offer(catalogue, computer).offer->id; };
        QCOMPARE(best(made_up_computer(0.02, 22)), "zimage-turbo-bf16");
        QCOMPARE(best(made_up_computer(0.07, 10)), "zimage-turbo-q8");
        QCOMPARE(best(made_up_computer(0.07, 3)), "zimage-turbo-q4");
        QCOMPARE(best(made_up_computer(0.07, 3, 0.2)), "flux2-klein-4b-q4");
        QCOMPARE(best(made_up_computer(0.2, 5)), "flux2-klein-4b-q8");
        QCOMPARE(best(made_up_computer(1, 6)), "sdxl-lightning");
        QCOMPARE(best(made_up_computer(1000, 6)), "sdxs");
        QVERIFY(!best_offer(catalogue, {}).offer && !best_offer(catalogue, {}).pending);

        Computer busy = made_up_computer(1, 1);
        std::vector<message::Foresee> asked;
        busy.foresee = [&](const message::Foresee& request, const DeviceEntry&) {
            asked.push_back(request);
            return Foreseen{.pending = true};
        };
        QVERIFY(best_offer(catalogue, busy).pending);
        outlook_for(catalogue, *catalogue.find("flux1-dev-q4"), busy);
        QCOMPARE(asked.size(), 2);
        QCOMPARE(asked[1].published + asked[1].weights + asked[1].text_weights, "flux1q4_kq5_k");
    }

    void a_non_commercial_model_says_so() {
        const Catalogue catalogue = read_catalogue();
        QCOMPARE(catalogue.quantisations("flux1-dev").size(), 2);
        for (const Offer* set : catalogue.quantisations("flux1-dev")) {
            VERIFY_CONTAINS(offer_facts(catalogue, *set, {}).at(1), "Non-Commercial");
            VERIFY_CONTAINS(set->warning, "Non-commercial");
        }
    }

    void parts_that_the_library_has_are_not_fetched() {
        const Catalogue catalogue = read_catalogue();
        const auto fetched = [&](const char* id, const std::vector<ModelInfo>& parts) {
            std::vector<LibraryEntry> entries;
            entries.reserve(parts.size());
            for (const ModelInfo& part : parts)
                entries.push_back({.info = part});
            QStringList names;
            for (const RemoteFile& file : without_shared_parts(catalogue, Library(entries), *catalogue.find(id)).files)
                names << QFileInfo(file.path).baseName();
            return names.join(' ');
        };
        const ModelInfo qwen{.path = "a", .kind = "text-encoder", .text_encoders = {{"qwen3", 2560}}};
        const ModelInfo vae{.path = "b", .kind = "vae", .latent_channels = 16};
        const ModelInfo tiny{.path = "c", .kind = "vae", .latent_channels = 16, .tiny = true};
        const ModelInfo foreign{.path = "d", .name = "sd3_vae", .kind = "vae", .latent_channels = 16};
        QCOMPARE(fetched("zimage-turbo-q4", {tiny, foreign}), "z_image_turbo-Q4_K Qwen3-4B-Q4_K_M ae taef1");
        QCOMPARE(fetched("zimage-turbo-q4", {qwen, vae}), "z_image_turbo-Q4_K taef1");
        QCOMPARE(fetched("flux2-klein-4b-bf16", {qwen, vae}), "flux-2-klein-4b flux2-vae");
    }
};

QTEST_GUILESS_MAIN(OffersTest)
#include "offers_test.moc"
