#include "app/library/entry_text.h"
#include "app/library/model_cards.h"
#include "app/library/other_apps.h"
#include "tests/app/library/library_rig.h"

#include <QAbstractItemModelTester>
#include <QCryptographicHash>
#include <QSignalSpy>

using namespace tintype;
using namespace tintype::test;

namespace {

QString sha256(const QByteArray& bytes) {
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex();
}

/// The library as a window holds it.
struct Live {
    Live() {
        models.rescan();
        settle();
    }

    void settle() {
        if (!QTest::qWaitFor([this] { return !models.scanning(); }, patience_ms))
            throw std::runtime_error("the scan does not end");
    }

    const LibraryEntry* at(const QString& path) const { return models.library()->at(path_from_qt(path)); }

    PreferenceStore preferences;
    ModelLibrary models{preferences};
};

} // namespace

/// The library of a running window: hashes, marks, places and cards.
class ModelLibraryTest : public QObject, LibraryRig {
    Q_OBJECT

private slots:
    void init() { home_.emplace(); }

    void hashesAreComputedOnlyWhenAsked() {
        const QByteArray bytes = lora_bytes(sdxl_width, {{"sshs_model_hash", "ABCDEF0123456789"}}, 7, 300);
        const QString file = write_file(path("models/ink.safetensors"), bytes);
        const QString whole = sha256(bytes), tensors = sha256(QByteArray(300 * 2 * (sdxl_width + 640), 7));
        Live live;
        QCOMPARE(live.at(file)->sha256, "");
        QCOMPARE(live.models.library()->with_hash("abcdef012345"), live.at(file));

        live.models.setHashing(true);
        QTRY_COMPARE_WITH_TIMEOUT(live.at(file)->sha256, whole, patience_ms);
        const LibraryPtr later = read_library({});
        for (const QString& hash : {whole, whole.left(10).toUpper(), whole.left(12), tensors.left(12)})
            QCOMPARE(later->with_hash(hash), &later->entries()[1]);
        for (const QString& hash : {QString(), whole.left(4), QString("0123456789")})
            QCOMPARE(later->with_hash(hash), nullptr);

        const QByteArray replaced = lora_bytes();
        write_file(file, replaced);
        QCOMPARE(entry_at(file).sha256, "");
        live.models.rescan();
        QTRY_COMPARE_WITH_TIMEOUT(live.at(file)->sha256, sha256(replaced), patience_ms);
    }

    void closingDoesNotWaitForAHash() {
        const QString file = write_lora(path("models/vast.safetensors"));
        QVERIFY(QFile::resize(file, qint64{1} << 38));
        {
            Live live;
            QCOMPARE(live.at(file)->info.kind, "lora");
            live.models.setHashing(true);
        }
        QCOMPARE(entry_at(file).sha256, "");
    }

    void marksFollowAModelThatMoves() {
        const QString file = write_lora(path("models/ink.safetensors"), sd1_width, {}, 1);
        const QString twin = write_lora(path("models/twin.safetensors"), sd1_width, {}, 2);
        {
            Live live;
            live.models.mark(path_from_qt(file), [](ModelMarks& marks) { marks.favourite = true; });
            live.models.mark(path_from_qt(file), [](ModelMarks& marks) { marks.weight = 0.5; });
            QVERIFY(live.at(file)->favourite);
        }
        const QString moved = path("models/styles/wash.safetensors");
        QVERIFY(QDir().mkpath(path("models/styles")) && QFile::rename(file, moved));
        QVERIFY(entry_at(moved).favourite);
        QCOMPARE(read_entry(path_from_qt(moved)).weight, 0.5);
        QVERIFY(!entry_at(twin).favourite);

        Live().models.mark(path_from_qt(moved), [](ModelMarks& marks) { marks = {}; });
        QVERIFY(!entry_at(moved).favourite);
    }

    void versionOneMarksOpenWhole() {
        write_file(path("data/model-marks.json"), read_file(source_file("tests/app/library/model-marks-1.json")));
        QByteArray bytes;
        for (int i = 0; i < 50'000; ++i)
            bytes += static_cast<char>(i * 7 % 251);
        const QString file = write_file(path("models/renamed.safetensors"), bytes);
        for (const bool rewritten : {false, true}) {
            if (rewritten)
                Live().models.mark(path_from_qt(file), [](ModelMarks&) {});
            const LibraryEntry entry = entry_at(file);
            const auto& [side, steps, cfg, sampler, schedule, clip_skip] = entry.info.defaults;
            QVERIFY(std::tie(side, steps, cfg, sampler, schedule, clip_skip) ==
                    std::tuple(640, 31, 4.5, "heun", "beta", 2));
            QVERIFY(entry.favourite && entry.lineage == "pony" && entry.weight == 0.65);
            QCOMPARE(entry.triggers, (QStringList{"ink wash", "墨"}));
            QVERIFY((entry.parts == ModelParts{path_from_qt("/parts/vae é.safetensors"),
                                               {"/parts/clip_l.safetensors", "/parts/clip_g.safetensors"},
                                               "v-ztsnr"}));
        }
        QCOMPARE(load_model_marks().keys(), QStringList{QFileInfo(file).canonicalFilePath()});
    }

    void marksThatCannotBeChangedAreLeftAlone() {
        const QString file = write_lora(path("models/ink.safetensors"));
        for (const auto& [stored, words] :
             {std::pair{"{\"version\": 1,", "damaged"}, {R"({"version": 2, "models": {}})", "later release"}}) {
            write_file(path("data/model-marks.json"), stored);
            Live live;
            QString said;
            connect(&live.models, &ModelLibrary::failed, this, [&](const Error& error) { said = error.what(); });
            live.models.mark(path_from_qt(file), [](ModelMarks& marks) { marks.favourite = true; });
            QTRY_VERIFY(said.contains(words));
            QTRY_VERIFY(!live.at(file)->favourite);
            QCOMPARE(read_file(path("data/model-marks.json")), stored);
        }
    }

    void theLibraryFollowsTheDisk() {
        QDir().mkpath(path("models/styles"));
        Live live;
        const QString file = write_lora(path("models/styles/ink.safetensors"));
        QTRY_VERIFY(live.at(file));
        const QSignalSpy changes(&live.models, &ModelLibrary::modelsChanged);
        live.models.rescan();
        live.settle();
        QCOMPARE(changes.size(), 0);
        QVERIFY(QFile::remove(file));
        QTRY_VERIFY(!live.at(file));
    }

    void placesAreAddedAndRemoved() {
        const QString file = write_lora(path("downloads/ink.safetensors")), own = write_lora(path("models/own.sft"));
        write_lora(path("theirs/a.safetensors"));
        write_lora(path("theirs/b/c.safetensors"));
        link_network("vae", path("theirs/vae"));
        Live live;
        const auto add = [&](const QString& place) {
            QSignalSpy added(&live.models, &ModelLibrary::added);
            live.models.add(path_from_qt(place));
            return added.wait(patience_ms)
                       ? what_was_added(*live.models.library(), added[0][0].value<std::filesystem::path>())
                       : QString();
        };
        QCOMPARE(add(file), "Added ink: SD 1 LoRA.");
        QCOMPARE(add(path("theirs/")), "Added the folder theirs: 2 LoRAs, 1 VAE.");
        QCOMPARE(add(own), "Added own: SD 1 LoRA.");
        QCOMPARE(live.preferences.get().model_places, (QStringList{file, path("theirs")}));
        QCOMPARE(names_in(path("models")), QStringList{"own.sft"});

        live.models.remove(path("theirs"));
        QTRY_COMPARE(listed(*live.models.library()), (QStringList{"ink:lora", "own:lora"}));
        QCOMPARE(tree_of(path("theirs")).size(), 4);
    }

    void aModelThatLacksPartsCanBeChosen() {
        const QString unet = link_network("unet", path("bare"));
        Live live;
        live.models.choose(path_from_qt(unet));
        QVERIFY(QSignalSpy(&live.models, &ModelLibrary::currentChanged).wait(patience_ms));
        QCOMPARE(live.models.current()->info.missing.size(), 2U);
        live.models.choose(path_from_qt(write_lora(path("ink.safetensors"))));
        QVERIFY(QSignalSpy(&live.models, &ModelLibrary::refused).wait(patience_ms));
        QCOMPARE(path_to_qt(live.models.current()->info.path), unet);
    }

    void otherAppsAreKnownByWhatTheyHold() {
        move_user_home(path("user"));
        for (const char* folder : {"webui/models/Stable-diffusion", "webui/embeddings", "AI/forge/modules_forge",
                                   "AI/forge/models/Stable-diffusion", "AI/portable/Comfy é/models/checkpoints",
                                   "invokeai/models", "StabilityMatrix/Models/StableDiffusion",
                                   ".cache/huggingface/hub/models--a--b", "code/shop/models", "../big disk/loras"})
            QDir().mkpath(path("user/") + folder);
        write_file(path("user/invokeai/invokeai.yaml"), "");
        write_file(path("user/AI/portable/Comfy é/extra_model_paths.yaml"),
                   ("a1111:\n  base_path: ~/webui\n  checkpoints: models/Stable-diffusion\nmine:\n  loras: " +
                    path("big disk/loras"))
                       .toUtf8());
        const auto found = [&](const Preferences& preferences) {
            QStringList lines;
            for (const OtherApp& app : find_other_apps(preferences))
                lines << app.name + ": " + app.folders.join(", ").remove(path(""));
            lines.sort();
            return lines;
        };
        const QStringList all{"A1111: user/webui/models, user/webui/embeddings",
                              "ComfyUI: user/AI/portable/Comfy é/models, big disk/loras",
                              "Forge: user/AI/forge/models",
                              "Hugging Face cache: user/.cache/huggingface/hub",
                              "InvokeAI: user/invokeai/models",
                              "Stability Matrix: user/StabilityMatrix/Models"};
        QCOMPARE(found({}), all);
        QCOMPARE(found({.model_places = {path("user/webui")}}), all.mid(1));
    }

    void comfyUisExtraPathsAreRead() {
        const QString file = write_file(path("comfy/extra_model_paths.yaml"), "\xEF\xBB\xBFone: # a remark\r\n"
                                                                              "    vae: 'my vae' # another\r\n"
                                                                              "    base_path: \"/disk/a b/\"\r\n"
                                                                              "    is_default: true\r\n"
                                                                              "# between\r\n"
                                                                              "    loras: |\r\n"
                                                                              "         models/Lora\r\n"
                                                                              "\r\n"
                                                                              "         /else/c#/loras\r\n"
                                                                              "    # clip: off\r\n"
                                                                              "two:\r\n"
                                                                              "  checkpoints: ../shared\r\n");
        QCOMPARE(read_comfyui_paths(file),
                 (QStringList{"/disk/a b/my vae", "/disk/a b/models/Lora", "/else/c#/loras", path("shared")}));
    }

    void cardsAreFiltered() {
        write_lora(path("models/styles/Ink_Wash.safetensors"), sdxl_width, {{"modelspec.trigger_phrase", "Тушь"}});
        write_lora(path("models/styles/pony/oil.safetensors"), sdxl_width);
        write_lora(path("models/styles2/chalk.safetensors"), sd1_width, {{"sshs_model_hash", "0123456789ab"}});
        write_file(path("models/a broken.safetensors"), "");
        ModelCards cards;
        const QAbstractItemModelTester tester(&cards);
        cards.setLibrary(read_library({}));
        const auto shown = [&](const ModelFilter& filter) {
            cards.setFilter(filter);
            QStringList names;
            for (int row = 0; row < cards.rowCount(); ++row)
                names << cards.index(row).data().toString();
            return names.join('|');
        };
        QCOMPARE(shown({}), "starter|chalk|Ink_Wash|oil|a broken");
        QCOMPARE(shown({.text = "wash  INK"}), "Ink_Wash");
        QCOMPARE(shown({.text = "тушь"}), "Ink_Wash");
        QCOMPARE(shown({.text = "0123456789"}), "chalk");
        QCOMPARE(shown({.kind = ""}), "a broken");
        QCOMPARE(shown({.kind = "lora", .descent = "sd1"}), "chalk");
        QCOMPARE(shown({.descent = "pony"}), "oil");
        QCOMPARE(shown({.subfolder = "styles"}), "Ink_Wash|oil");
        QCOMPARE(shown({.favourites = true}), "");
    }
};

QTEST_GUILESS_MAIN(ModelLibraryTest)
#include "model_library_test.moc"
