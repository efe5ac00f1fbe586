#include "app/library/entry_text.h"
#include "app/library/lineages.h"
#include "tests/app/library/library_rig.h"

#include <QSqlDatabase>
#include <QSqlQuery>

#include <rapidcheck.h>

using namespace tintype;
using namespace tintype::test;

namespace {

QStringList names_of(const std::vector<const LibraryEntry*>& entries) {
    QStringList names;
    for (const LibraryEntry* entry : entries)
        names << to_qt(entry->info.name);
    return names;
}

} // namespace

/// What one reading of the folders finds, and what it says of each model.
class LibraryTest : public QObject, LibraryRig {
    Q_OBJECT

private slots:
    void init() { home_.emplace(); }

    void filesAreKnownByTheirTensors() {
        write_lora(path("models/Stable-diffusion/looks like a checkpoint.CKPT.SafeTensors"), sdxl_width);
        write_lora(path("models/a/b/c/12345"));
        write_lora(path("models/pages.json/墨.sft"));
        QVERIFY(QFile::remove(home_->copy_starter("models/Lora/whole") + "/model_index.json"));
        link_network("vae", path("models/loose vae"));
        for (const char* skipped : {"x.safetensors.part", "x.crdownload", "x.png", "venv/x.safetensors", ".hidden.pt",
                                    "arriving.safetensors", "x-00002-of-00002.safetensors"})
            write_lora(path("models/") + skipped);
        write_file(path("models/arriving.safetensors.aria2"), "");
        write_file(path("models/Put checkpoints here"), "");
        write_file(path("models/tokenizer.bin"), "no model");

        const LibraryPtr library = read_library({});
        QCOMPARE(listed(*library),
                 (QStringList{"Lora/whole:checkpoint", "Stable-diffusion/looks like a checkpoint.CKPT:lora",
                              "a/b/c/12345:lora", "loose vae:vae", "pages.json/墨:lora"}));
        QCOMPARE(library->entries()[0].info.name, "starter");
        QCOMPARE(library->named("looks like a checkpoint.CKPT", "lora").at(0)->info.family, "sdxl");
    }

    void damagedFilesAreListedWithTheirProblem() {
        const QString cut = write_file(path("models/cut.safetensors"), lora_bytes().chopped(100));
        const QString page = write_file(path("models/page.safetensors"), "<!DOCTYPE html><title>Sign in</title>");
        VERIFY_CONTAINS(entry_at(cut).problem, "100 bytes");
        VERIFY_CONTAINS(obstacle_of(entry_at(page)), "The file is a web page");
        QCOMPARE(path_to_qt(find_model("cut", {})), cut);

        write_lora(cut);
        QCOMPARE(entry_at(cut).problem, "");
    }

    void linksAreFollowedOnce() {
        const QString ink = write_lora(path("models/styles/ink.safetensors"));
        write_lora(path("other/oil.safetensors"));
        QVERIFY(QFile::link(path("models"), path("models/styles/loop")));
        QVERIFY(QFile::link(path("models/styles"), path("models/again")));
        QVERIFY(QFile::link(path("other"), path("models/linked")));
        QVERIFY(QFile::link(path("nowhere"), path("models/dangling.safetensors")));
        const LibraryPtr library = read_library({.model_places = {path("other"), path("models/styles"), ink, "/gone"}});
        QCOMPARE(listed(*library), (QStringList{"linked/oil:lora", "styles/ink:lora"}));
        QCOMPARE(library->at(path_from_qt(path("models/again/ink.safetensors"))), library->at(path_from_qt(ink)));
    }

    void theHubsCacheHasReadableNames() {
        const QString lora = path("hub/models--maker--ink-style/"), old(40, 'a'), main(40, 'b');
        write_file(lora + "refs/main", main.toUtf8());
        for (const QString& commit : {old, main}) {
            QDir().mkpath(lora + "snapshots/" + commit);
            QFile::link(write_lora(lora + "blobs/" + commit),
                        lora + "snapshots/" + commit + "/pytorch_lora_weights.safetensors");
        }
        write_lora(lora + "snapshots/" + old + "/extra.safetensors");
        home_->copy_starter("hub/models--maker--dreamy/snapshots/" + main);
        write_file(path("hub/models--lab--chat/snapshots/" + main + "/weights.safetensors"), "another kind of model");

        const Preferences preferences{.model_places = {path("hub")}};
        const LibraryPtr library = read_library(preferences);
        QCOMPARE(listed(*library),
                 (QStringList{"maker/dreamy:checkpoint", "maker/extra:lora", "maker/ink-style:lora"}));
        VERIFY_CONTAINS(path_to_qt(library->named("maker/ink-style", "lora").at(0)->info.path), main);
        QCOMPARE(read_entry(find_model("maker/dreamy", preferences)).info.name, "dreamy");
    }

    void invokeAiNamesItsModels() {
        const QString key = "0c1f7e52-93a4-4b6d-8e21-5f0d7a9b3c44";
        const QString file = write_lora(path("invokeai/models/" + key + "/model.safetensors"));
        const QString cover = write_preview(path("invokeai/models/model_images/" + key + ".webp"), Qt::red);
        QDir().mkpath(path("invokeai/databases"));
        {
            QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE", "invokeai");
            database.setDatabaseName(path("invokeai/databases/invokeai.db"));
            QVERIFY(database.open());
            for (const QString& statement :
                 {QString("PRAGMA journal_mode=WAL"), QString("CREATE TABLE models (id, path, config)"),
                  QString(R"(INSERT INTO models VALUES ('%1', '%1\model.safetensors', ')"
                          R"({"name": "Ink & wash", "trigger_phrases": ["sumi-e"]}'))")
                      .arg(key)})
                QVERIFY(QSqlQuery(database).exec(statement));
        }
        QSqlDatabase::removeDatabase("invokeai");
        const QStringList before = tree_of(path("invokeai"));

        const Preferences preferences{.model_places = {path("invokeai/models")}};
        QCOMPARE(listed(*read_library(preferences)), QStringList{"Ink & wash:lora"});
        QCOMPARE(entry_at(file, preferences).triggers, QStringList{"sumi-e"});
        QCOMPARE(path_to_qt(entry_at(file, preferences).preview), cover);
        QCOMPARE(tree_of(path("invokeai")), before);
    }

    void knownFilesAreNotOpenedAgain() {
        const QString file = write_lora(path("models/ink.safetensors"));
        const QDateTime time = QFileInfo(file).lastModified();
        const auto overwrite = [&](const QDateTime& when) {
            QFile spoiled(write_file(file, QByteArray(QFileInfo(file).size(), 'x')));
            QVERIFY(spoiled.open(QIODevice::ReadWrite) && spoiled.setFileTime(when, QFile::FileModificationTime));
        };
        QCOMPARE(entry_at(file).info.kind, "lora");
        overwrite(time);
        QCOMPARE(entry_at(file).info.kind, "lora");
        overwrite(time.addSecs(1));
        QCOMPARE(entry_at(file).info.kind, "");

        overwrite(time);
        write_lora(file);
        write_file(path("cache/library"), read_file(path("cache/library")).chopped(3));
        QCOMPARE(entry_at(file).info.kind, "lora");
    }

    void aLongFirstReadingGoesInRounds() {
        for (int i = 0; i < 3; ++i)
            write_lora(path("models/%1.safetensors").arg(i));
        for (int round = 1; round <= 4; ++round) {
            const LibrarySurvey survey = survey_library({}, false, 0);
            QCOMPARE(std::ssize(survey.library->entries()), round);
            QCOMPARE(survey.unread, 4 - round);
        }
    }

    void theCacheKeepsEveryFact() {
        const QString unet = link_network("unet", path("models/bare"));
        const auto facts = [](const ModelInfo& m) {
            return std::tuple(m.path, m.name, m.kind, m.family, m.missing, m.latent_channels, m.text_encoders, m.note,
                              m.examples, m.defaults.side, m.defaults.steps, m.defaults.cfg, m.defaults.sampler);
        };
        read_library({});
        const LibraryPtr cached = read_library({});
        QCOMPARE(listed(*cached), QStringList{"bare:denoiser"});
        for (const LibraryEntry& entry : cached->entries())
            QVERIFY(facts(entry.info) == facts(describe_model(entry.info.path)));
        QCOMPARE(still_missing(entry_at(unet)), "It needs a text encoder and a VAE.");
    }

    void theHeaderTellsOfALora() {
        const QByteArray picture = read_file(write_preview(path("thumbnail.png"), Qt::blue));
        const QString file = write_lora(
            path("models/a.safetensors"), sdxl_width,
            {{"modelspec.title", "Ink <b>wash</b>"},
             {"modelspec.thumbnail", "data:image/png;base64," + QString(picture.toBase64())},
             {"ss_output_name", "inkwash_v2"},
             {"ss_sd_model_name", "290640.safetensors"},
             {"ss_dataset_dirs", R"({"4_ink": {"img_count": 20}, "1_other": {"img_count": 9}})"},
             {"ss_tag_frequency", R"({"4_ink": {"1girl": 20, " inkwsh": 20, "tree": 19}, "1_other": {"hat": 5}})"}});
        const LibraryEntry entry = entry_at(file);
        QCOMPARE(entry.title, "Ink <b>wash</b>");
        QCOMPARE(entry.triggers, QStringList{"inkwsh"});
        QCOMPARE(entry_summary(entry), "Pony LoRA");
        QCOMPARE(read_file(path_to_qt(entry.preview)), picture);
        QCOMPARE(names_of(read_library({})->named("InkWash_V2", "lora")), QStringList{"a"});
    }

    void filesBesideItTellMore() {
        const QString file = write_lora(path("models/My Little Pony.v2.safetensors"), sdxl_width,
                                        {{"modelspec.trigger_phrase", "from the header"}});
        const QString stem = file.chopped(12);
        QCOMPARE(entry_at(file).triggers, QStringList{"from the header"});

        write_preview(stem + ".png", Qt::red);
        const QString preview = write_preview(stem + ".Preview.PNG", Qt::red);
        write_file(
            stem + ".civitai.info",
            R"({"baseModel": "Illustrious", "trainedWords": ["mlp, hooves,", "(a, b:1.2) c"],)"
            R"("model": {"name": "Ponies"}, "description": "<p>Use <b>0.8</b> &amp; smile</p><p>&lt;lora:x&gt;</p>"})");
        LibraryEntry entry = entry_at(file);
        QCOMPARE(path_to_qt(entry.preview), preview);
        QCOMPARE(entry.triggers, (QStringList{"mlp", "hooves", "(a, b:1.2) c"}));
        QCOMPARE(entry.lineage, "illustrious");
        QCOMPARE(entry.title, "Ponies");
        QCOMPARE(entry.published.description, "Use 0.8 & smile\n<lora:x>");

        write_file(stem + ".json", "\xEF\xBB\xBF"
                                   R"({"activation text": "mine，狐", "preferred weight": 0.7})");
        entry = entry_at(file);
        QCOMPARE(entry.triggers, (QStringList{"mine", "狐"}));
        QCOMPARE(entry.weight, 0.7);
    }

    void badNotesAreIgnored() {
        const QString file = write_lora(path("models/ink.safetensors"));
        for (const QByteArray& notes :
             {QByteArray("{"), QByteArray("[1]"), QByteArray(R"({"preferred weight": 0, "activation text": 7})"),
              QByteArray(R"({"preferred weight": 1e300})"), QByteArray("{\"a\":").repeated(100'000),
              R"({"activation text": "x", "preferred weight": 2})" + QByteArray(5 << 20, ' ')}) {
            write_file(path("models/ink.json"), notes);
            write_file(path("models/ink.civitai.info"), notes);
            const LibraryEntry entry = entry_at(file);
            QCOMPARE(entry.problem, "");
            QCOMPARE(entry.weight, 1);
            QCOMPARE(entry.triggers, QStringList());
        }
    }

    void triggersReadBackAsTheyAreShown() {
        QVERIFY(rc::check([] {
            const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab ,\t:")));
            const QStringList triggers = split_triggers(to_qt(text));
            RC_ASSERT(!triggers.contains(""));
            RC_ASSERT(split_triggers(triggers.join(", ")) == triggers);
        }));
    }

    void lineagesAreGuessedFromWholeWords() {
        const std::pair<const char*, const char*> cases[] = {
            {"ponyDiffusionV6XL_v6StartWithThisOne", "pony"},
            {"autismmixSDXL_autismmixPony", "pony"},
            {"waiNSFWIllustrious_v140", "illustrious"},
            {"noobaiXLNAIXL_vPred10Version", "noobai"},
            {"animagine-xl-3.1", "animagine"},
            {"side_ponytail", ""},
            {"illustration style", ""},
            {"juggernautXL_v9", ""},
        };
        for (const auto& [name, lineage] : cases)
            QCOMPARE(guess_lineage("sdxl", {name}), lineage);
        QCOMPARE(guess_lineage("sd1", {"pony"}), "");
        QCOMPARE(entry_at(write_lora(path("models/Pony/styles/ink.safetensors"), sdxl_width)).lineage, "pony");
    }

    void aLineageGivesDefaultsAndWarnings() {
        QCOMPARE(defaults_for_lineage("pony", {.side = 1024}).sampler, "euler_ancestral");
        QCOMPARE(defaults_for_lineage("pony", {.side = 1024}).side, 1024);
        QCOMPARE(defaults_for_lineage("pony", {.steps = 4, .sampler = "lcm"}).steps, 4);
        const auto warning = [](const QString& adapter, const QString& model) {
            return lineage_warning({.info = {.name = "ink"}, .lineage = adapter},
                                   {.info = {.name = "mix"}, .lineage = model});
        };
        QCOMPARE(warning("pony", "noobai"), "ink was made for Pony models, and mix descends from NoobAI.");
        VERIFY_CONTAINS(warning("pony", ""), "not marked as one");
        QCOMPARE(warning("illustrious", "noobai") + warning("", "pony") + warning("pony", "pony"), "");
    }

    void namesAreFoundAsPeopleWriteThem() {
        write_lora(path("models/loras/styles/Ink.v1.safetensors"));
        write_lora(path("models/loras/old/ink.v1.safetensors"));
        write_lora(path("models/loras/pink.v1.safetensors"), sd1_width, {{"ss_output_name", "ink.v1"}});
        write_lora(path("models/cafe\u0301.safetensors"));
        const LibraryPtr library = read_library({});
        QCOMPARE(library->named("INK.V1", "lora").size(), 2U);
        for (const char* name : {"styles/ink.v1", "styles\\Ink.v1.safetensors", " loras/styles/ink.v1 "})
            QCOMPARE(names_of(library->named(name, "lora")), QStringList{"Ink.v1"});
        QCOMPARE(library->named("café", "lora").size(), 1U);
        for (const char* name : {"", "ink", "v1", "les/ink.v1"})
            QCOMPARE(library->named(name, "lora").size(), 0U);
        QCOMPARE(library->named("ink.v1", "vae").size(), 0U);
    }

    void onlyWhatFitsIsOffered() {
        const auto entry = [](const ModelInfo& info, const QString& lineage = {}, bool favourite = false) {
            LibraryEntry made{.info = info, .lineage = lineage, .favourite = favourite};
            made.info.path = info.name;
            return made;
        };
        const Library library({
            entry({.name = "mix",
                   .kind = "denoiser",
                   .family = "sdxl",
                   .latent_channels = 4,
                   .text_encoders = {{"clip", 768}, {"clip", 1280}}},
                  "pony"),
            entry({.name = "plain", .kind = "lora", .family = "sdxl"}),
            entry({.name = "old", .kind = "lora", .family = "sd1"}),
            entry({.name = "kin", .kind = "lora", .family = "sdxl"}, "pony"),
            entry({.name = "liked", .kind = "lora", .family = "sdxl"}, "noobai", true),
            entry({.name = "mse", .kind = "vae", .latent_channels = 4}),
            entry({.name = "ft-mse", .kind = "vae", .latent_channels = 4, .vae_lineage = "sd1"}),
            entry({.name = "ae", .kind = "vae", .latent_channels = 16}),
            entry({.name = "sdxl_vae", .kind = "vae", .latent_channels = 4}),
            entry({.name = "clip_h", .kind = "text-encoder", .text_encoders = {{"clip", 1024}}}),
            entry({.name = "clip_g", .kind = "text-encoder", .text_encoders = {{"clip", 1280}}}),
        });
        const ModelInfo& model = library.entries()[0].info;
        QCOMPARE(names_of(library.fitting("lora", model)), (QStringList{"liked", "kin", "plain"}));
        QCOMPARE(names_of(library.fitting("vae", model)), (QStringList{"sdxl_vae", "mse"}));
        QCOMPARE(names_of(library.fitting("text-encoder", model)), QStringList{"clip_g"});

        const ModelInfo sd2{.family = "sd2", .latent_channels = 4};
        const ModelInfo retrained{.family = "sdxl", .latent_channels = 4, .vae_lineage = "sd1"};
        QVERIFY(names_of(library.fitting("vae", sd2)).contains("ft-mse"));
        QVERIFY(names_of(library.fitting("vae", retrained)).contains("ft-mse"));
    }
};

QTEST_GUILESS_MAIN(LibraryTest)
#include "library_test.moc"
