#include "app/batch/model_finder.h"
#include "app/batch/tiny_autoencoders.h"
#include "app/jobs/pace.h"
#include "app/library/entry_text.h"
#include "app/pictures/dialects/dialects.h"
#include "app/pictures/parameters.h"
#include "app/prompts/completion.h"
#include "app/prompts/token_count.h"
#include "app/studio/reuse.h"
#include "app/support/numbers.h"
#include "tests/app/batch/refusal.h"
#include "tests/app/jobs/rig.h"
#include "tests/app/parts/small_flow.h"
#include "tests/app/parts/small_parts.h"
#include "tests/app/program.h"

#include <rapidcheck.h>

using namespace tintype;
using namespace tintype::test;

namespace {

/// Each picture's LoRAs, as "ink 0.5, oil 1".
QStringList loras_of(const Job& job) {
    QStringList pictures;
    for (const Run& run : job.runs) {
        QStringList loras;
        for (const LoraUse& lora : record_of(run).loras)
            loras << lora.name + ' ' + decimal_text(lora.weight);
        pictures << loras.join(", ");
    }
    return pictures;
}

Batch batch_with(const std::string& prompt, const QStringList& loras = {}) {
    Batch batch{.settings = tiny_run(prompt).settings, .model_name = "starter"};
    for (const QString& lora : loras)
        find_field(u"lora")->parse("--lora", lora, batch.settings);
    return batch;
}

LibraryEntry listed(const char* name, const char* kind) {
    return {.info = {.path = name, .name = name, .kind = kind, .latent_channels = 4, .tiny = true}};
}

} // namespace

/// LoRAs, embeddings and separate VAEs, from the command line to a picture and back.
class PartsTest : public QObject {
    Q_OBJECT

    std::optional<Home> home_;
    QString ink_;
    QString oil_;

    Outcome run(const QStringList& arguments) { return Tintype(*home_, arguments).outcome(); }
    Outcome plan(const QStringList& arguments) { return run(QStringList{"generate", "--dry-run"} + arguments); }
    Outcome draw(const QString& file, const QStringList& arguments) {
        return run(QStringList{"generate", "--json", "--backend", "cpu", "--size", "32x32", "--steps", "2", "--seed",
                               "1", "-o", file} +
                   arguments);
    }
    QImage image(const QString& name) const { return QImage(*home_ / name); }
    PictureRecord record(const QString& name) const { return read_picture_record(path_from_qt(*home_ / name)).value(); }

private slots:
    void init() {
        home_.emplace();
        ink_ = write_lora(*home_ / "models/styles/ink.safetensors");
        oil_ = write_lora(*home_ / "models/oil.safetensors", 1);
    }

    void aFlagATagAndARestoredPictureDrawTheSame() {
        hash_library();
        const Outcome flagged = draw("flag.png", {"a fox", "--lora", "INK:0.5", "--lora", "models/oil.safetensors"});
        VERIFY_EXIT(flagged, 0);
        VERIFY_CONTAINS(flagged.err, "oil: applied 2 of 3");
        const QJsonArray expected{
            QJsonObject{{"name", "ink"}, {"weight", 0.5}, {"applied", 2}, {"total", 2}, {"hash", short_hash(ink_)}},
            QJsonObject{{"name", "oil"}, {"weight", 1}, {"applied", 2}, {"total", 3}, {"hash", short_hash(oil_)}}};
        QCOMPARE(flagged.json()["loras"].toArray(), expected);
        QVERIFY(flagged.json()["vae"].isNull());
        QVERIFY(!read_file(*home_ / "flag.png").contains("models/"));
        VERIFY_CONTAINS(image("flag.png").text("parameters"), "a fox <lora:ink:0.5> <lora:oil:1>");

        VERIFY_EXIT(draw("tag.png", {"a fox<lora:ink:0.5><lora:oil>", "--lora", "ink:2"}), 0);
        QCOMPARE(psnr(image("tag.png"), image("flag.png")), INFINITY);
        VERIFY_EXIT(draw("bare.png", {"a fox"}), 0);
        QCOMPARE_LT(psnr(image("bare.png"), image("flag.png")), 40);

        // Another file takes its name, and only its hash finds it.
        QVERIFY(QFile::rename(ink_, *home_ / "models/renamed.safetensors"));
        write_lora(ink_, 2);
        hash_library();
        const Outcome again = run({"generate", "--backend", "cpu", "--like", "tag.png", "-o", "again.png"});
        VERIFY_EXIT(again, 0);
        VERIFY_CONTAINS(again.err, QRegularExpression("Will match: .*the LoRA ink; the LoRA oil"));
        QCOMPARE(psnr(image("again.png"), image("flag.png")), INFINITY);
        QCOMPARE(record("again.png").loras.at(0).name, "renamed");
    }

    void anUnknownTagWarnsAndAnUnknownFlagFails() {
        const Outcome tagged = plan({"a fox <lora:imk:1>"});
        VERIFY_EXIT(tagged, 0);
        VERIFY_CONTAINS(tagged.err, QRegularExpression("Warning: .*imk.*left out.*Did you mean \"ink\""));
        QCOMPARE(tagged.json()["loras"].toArray(), QJsonArray());
        const Outcome flagged = plan({"a fox", "--lora", "imk"});
        VERIFY_EXIT(flagged, 2);
        VERIFY_CONTAINS(flagged.err, "no LoRA \"imk\". Did you mean \"ink\"");
        QCOMPARE(flagged.out, "");
    }

    void whatCannotBeAppliedIsRefusedBeforeItIsQueued_data() {
        QTest::addColumn<QString>("prompt");
        QTest::addColumn<QString>("lora");
        QTest::addColumn<QString>("message");
        QTest::newRow("family") << "a" << "xl" << "is for SDXL";
        QTest::newRow("family, by a choice") << "{a|<lora:xl>}" << "none" << "is for SDXL";
        QTest::newRow("none applied") << "a" << "stray" << "none of its 1 layers";
        QTest::newRow("ambiguous") << "a <lora:ink>" << "none" << "names both";
        QTest::newRow("cut short") << "a" << "cut" << "cut.safetensors";
        QTest::newRow("another kind") << "a" << "/blur.safetensors" << "an embedding, not a LoRA";
        QTest::newRow("gone") << "a" << "/gone.safetensors" << "may have been moved";
        QTest::newRow("comma") << "a" << "oil:0,5" << "with a point";
        QTest::newRow("heavy") << "a" << "oil:101" << "from -100 to 100";
        QTest::newRow("no name") << "a" << ":1" << "is empty";
    }
    void whatCannotBeAppliedIsRefusedBeforeItIsQueued() {
        QFETCH(QString, prompt);
        QFETCH(QString, lora);
        QFETCH(QString, message);
        write_sdxl_lora(*home_ / "models/xl.safetensors");
        write_tensors(*home_ / "models/stray.safetensors", lora_layer(attention_layer(7, "attn1_to_v")));
        write_lora(*home_ / "models/old/ink.safetensors", 1);
        write_file(*home_ / "models/cut.safetensors", read_file(oil_).chopped(100));
        write_embedding(*home_ / "blur.safetensors", 1);
        const QString given = lora.startsWith('/') ? home_->path() + lora : lora;
        const QString said = refusal([&] { expand(batch_with(prompt.toStdString(), {given}), {}); });
        VERIFY_CONTAINS(said, message);
    }

    void aSharedNameIsSettledByFamilySubfolderOrContent() {
        write_sdxl_lora(*home_ / "models/a/oil.safetensors");
        QCOMPARE(path_to_qt(expand(batch_with("<lora:oil>"), {}).runs[0].settings.parts.loras.at(0).file), oil_);
        const QString copy = write_file(*home_ / "models/old/ink.safetensors", read_file(ink_));
        QCOMPARE(path_to_qt(expand(batch_with("<lora:old/ink>"), {}).runs[0].settings.parts.loras.at(0).file), copy);
        hash_library();
        QCOMPARE(loras_of(expand(batch_with("<lora:ink>"), {})), QStringList{"ink 1"});
    }

    void aWeightIsToldFromADrive() {
        for (const auto& [typed, file, weight] : {std::tuple("C:\\m\\ink.safetensors", "C:\\m\\ink.safetensors", 1.0),
                                                  {"C:\\m\\ink.safetensors:0.5", "C:\\m\\ink.safetensors", 0.5},
                                                  {"C:ink.pt", "C:ink.pt", 1},
                                                  {"a:b/ink", "a:b/ink", 1},
                                                  {"x:-2", "x", -2}})
            QVERIFY2((batch_with("", {typed}).settings.parts.loras == std::vector<Lora>{{file, weight, weight}}),
                     typed);
    }

    void listsGridsAndWildcardsNameLoras() {
        Batch batch = batch_with("a fox", {"oil:0.3"});
        batch.across = {"LoRA weight", "0.5-1 (+0.5)"};
        batch.down = {"lora", "none, ink"};
        QCOMPARE(loras_of(expand(batch, {})),
                 (QStringList{"oil 0.3", "oil 0.3", "oil 0.3, ink 0.5", "oil 0.3, ink 1"}));

        write_file(*home_ / "wildcards/looks.txt", "<lora:ink:0.2>\nplain");
        batch = batch_with("");
        batch.prompt_list = "prompt,lora,lora\na,ink,oil:2\n__looks__,,";
        QCOMPARE(loras_of(expand(batch, {})), (QStringList{"ink 1, oil 2", "ink 0.2", ""}));
        batch.prompt_list = "a\n--prompt b --lora ink --lora imk";
        VERIFY_CONTAINS(refusal([&] { expand(batch, {}); }), "Line 2: There is no LoRA");
        batch.prompt_list = "prompt,lora-weight\na,1";
        VERIFY_CONTAINS(refusal([&] { expand(batch, {}); }), "no LoRA to weight");
    }

    void eachCheckRunsOnce() {
        ModelFinder finder({});
        expand(batch_with("a <lora:oil>", {"ink"}), finder);
        QVERIFY(QFile::remove(ink_) && QFile::remove(oil_));
        QCOMPARE(loras_of(expand(batch_with("{b|c} <lora:oil:2>", {"ink"}), finder)), QStringList(2, "ink 1, oil 2"));
    }

    void anotherLineageAndANegativeTagAreWarnings() {
        mark(ink_, {.lineage = "pony"});
        Batch batch = batch_with("{a|b} <lora:ink>");
        batch.settings.negative = "<lora:oil>";
        const Job job = expand(batch, {});
        QCOMPARE(loras_of(job), QStringList(2, "ink 1"));
        QCOMPARE(job.warnings.size(), 2);
        VERIFY_CONTAINS(job.warnings[0], "ink was made for Pony");
        VERIFY_CONTAINS(job.warnings[1], "in the negative prompt");
    }

    void embeddingsAreFoundByTheirNames() {
        write_embedding(*home_ / "models/foxy.safetensors", 3);
        write_embedding(*home_ / "models/wide.safetensors", 1, 1024);
        const Outcome named = draw("named.png", {"a (Foxy) wide", "--negative", "embedding:foxy"});
        VERIFY_EXIT(named, 0);
        QCOMPARE(named.json()["embeddings"].toArray(), (QJsonArray{QJsonObject{{"name", "foxy"}}}));
        VERIFY_CONTAINS(named.err, QRegularExpression("Warning: .*wide.*drawn as text"));
        QCOMPARE(named.err.count("Warning"), 1);
        QVERIFY(expand(batch_with("foxyness # foxy"), {}).runs[0].settings.parts.embeddings.empty());

        const PromptNames names(read_library({}), describe_model(install::starter_model()));
        const ClipTokenizer tokenizer(install::starter_model() / "tokenizer");
        QCOMPARE(count_tokens(tokenizer, "a foxy <lora:ink:1>", "a1111", 20, names).label, "4/75");
    }

    void missingPartsAreListedAndOffered() {
        const QString bare = home_->copy_starter("models/bare");
        QVERIFY(QFile::remove(bare + "/vae") && QFile::remove(bare + "/text_encoder"));
        const QString vae = copy_network("vae", *home_ / "models/soft");
        const Outcome lacking = plan({"a fox", "--model", "bare"});
        VERIFY_EXIT(lacking, 2);
        VERIFY_CONTAINS(lacking.err, QRegularExpression("lacks a text encoder .* and a VAE"));
        VERIFY_CONTAINS(lacking.err, "the library has none that fits. VAE: soft would fit.");
        QCOMPARE(run({"inspect", "--json", bare}).json()["missing"].toArray(), (QJsonArray{"text-encoder", "vae"}));
        VERIFY_CONTAINS(plan({"a fox", "--vae", ink_}).err, "is a LoRA, not a VAE");

        const QString words = copy_network("text_encoder", *home_ / "words");
        const Outcome whole =
            draw("whole.png", {"a fox", "--model", "bare", "--vae", "soft", "--text-encoder", "words"});
        VERIFY_EXIT(whole, 0);
        QCOMPARE(whole.json()["vae"], "soft");
        QVERIFY((record("whole.png").text_encoders == std::vector<FileUse>{{"words"}}));

        mark(bare, {.defaults = ModelDefaults{.side = 64, .clip_skip = 2},
                    .parts = {.vae = path_from_qt(vae), .text_encoders = {path_from_qt(words)}, .prediction = "v"}});
        const QJsonObject chosen = plan({"a fox", "--model", "bare"}).json();
        QVERIFY(chosen["vae"] == "soft" && chosen["prediction"] == "v" && chosen["clip_skip"] == 2);
        QCOMPARE(plan({"a fox", "--model", "bare", "--prediction", "Epsilon"}).json()["prediction"], "epsilon");
        VERIFY_CONTAINS(plan({"a fox", "--model", "bare", "--vae", "none"}).err, "lacks a VAE");
    }

    void aTransformerFindsItsPartsWithoutFlags() {
        write_small_flow(*home_ / "apart");
        const auto place = [&](const QString& name, const QString& path) {
            write_file(*home_ / "models/" + path, read_file(*home_ / "apart/" + name + ".safetensors"));
        };
        const QStringList fox{"a fox", "--model", "apart/transformer.safetensors"};
        const Outcome alone = plan(fox);
        VERIFY_EXIT(alone, 2);
        VERIFY_CONTAINS(alone.err, QRegularExpression("lacks a text encoder \\(Qwen3.*and a VAE \\(FLUX.1's"));
        VERIFY_EXIT(draw("flags.png", fox + QStringList{"--vae", "apart/vae.safetensors", "--text-encoder",
                                                        "apart/text_encoder.safetensors"}),
                    0);

        for (const char* network : {"transformer", "text_encoder", "vae"})
            place(network, QString("whole/%1/model.safetensors").arg(network));
        write_file(*home_ / "models/whole/model_index.json", "{}");
        VERIFY_EXIT(draw("lent.png", fox), 0);
        QCOMPARE(psnr(image("lent.png"), image("flags.png")), INFINITY);
        QCOMPARE(record("lent.png").vae, "whole");
        VERIFY_CONTAINS(plan({"--like", "lent.png"}).err, QRegularExpression("Will match: .*the VAE whole"));

        place("vae", "ae.safetensors");
        place("text_encoder", "qwen.safetensors");
        const Outcome found = plan(fox + QStringList{"--negative", "blur", "--clip-skip", "2"});
        VERIFY_EXIT(found, 0);
        QVERIFY(found.json()["vae"] == "ae" && found.json()["steps"] == 8);
        VERIFY_CONTAINS(found.err, "reads no negative prompt at a guidance of 1");
        VERIFY_CONTAINS(found.err, "Clip skip does nothing");
        const Outcome sign = plan({"a #1 sign <lora:absent>", "--model", fox.last()}); // No comment hides the tag.
        VERIFY_CONTAINS(sign.err, "\"absent\"");
        VERIFY_EXIT(run({"generate", "a fox", "--backend", "cpu", "--size", "24x24", "--steps", "1", "--model",
                         "starter", "-o", "odd.png"}),
                    0);
        const Outcome rounded = plan({"--like", "odd.png", "--model", fox.last()});
        VERIFY_EXIT(rounded, 0);
        VERIFY_CONTAINS(rounded.err, QRegularExpression("Will differ: .*size: this model draws (16x16|32x32)"));
        const Outcome odd = plan(fox + QStringList{"--size", "1024x1000"});
        VERIFY_EXIT(odd, 2);
        VERIFY_CONTAINS(odd.err, "Use 992 or 1008.");
    }

    void theLibraryGivesOnlyPartsThatAreSureToFit() {
        const TextEncoderType clip{"clip", 768}, t5{"t5", 4096};
        const auto file = [](const char* name, ModelInfo info, std::uint64_t bytes = 1) {
            info.path = info.name = name;
            return LibraryEntry{.info = std::move(info), .bytes = bytes};
        };
        const auto encoder = [&](const char* name, const TextEncoderType& type, std::uint64_t bytes,
                                 const char* fault = "") {
            return file(name, {.kind = "text-encoder", .text_encoders = {type}, .unsupported = fault}, bytes);
        };
        const ModelInfo dev{.kind = "denoiser",
                            .family = "flux1",
                            .missing = {"text-encoder", "vae"},
                            .latent_channels = 16,
                            .text_encoders = {clip, t5},
                            .missing_text_encoders = {clip, t5}};
        std::vector entries{
            file("dev", dev),
            encoder("tuned", clip, 9),
            encoder("clip_l", clip, 1),
            encoder("qwen_3_8b", {"qwen3", 4096}, 9),
            encoder("t5xxl_nf4", t5, 9, "weights quantised by bitsandbytes"),
            file("sd3.5_vae", {.kind = "vae", .latent_channels = 16}),
            file("taesd3", {.kind = "vae", .latent_channels = 16, .tiny = true}),
            file("taef1", {.kind = "vae", .latent_channels = 16, .tiny = true}),
        };
        QCOMPARE(still_missing(Library(entries).entries()[0]),
                 "It needs a text encoder (T5-XXL) and a VAE (FLUX.1's).");
        QVERIFY(preview_decoder_for(Library(entries), dev) == "taef1");

        entries.insert(entries.end(), {encoder("t5xxl_fp8", t5, 1), encoder("t5xxl_fp16", t5, 2),
                                       file("ae", {.kind = "vae", .latent_channels = 16})});
        QVERIFY((Library(entries).entries()[0].parts == ModelParts{"ae", {"clip_l", "t5xxl_fp16"}}));
        entries[0].apply({.parts = {.text_encoders = {"t5xxl_fp8"}}});
        entries[1].favourite = true;
        QVERIFY((Library(entries).entries()[0].parts == ModelParts{"ae", {"t5xxl_fp8", "tuned"}}));
    }

    void inspectTellsOfAModel() {
        write_file(*home_ / "models/styles/ink.json", R"({"activation text": "sumi, brush"})");
        const QJsonObject lora = run({"inspect", "--json", ink_}).json();
        QVERIFY(lora["kind"] == "lora" && lora["quantisation"].isNull() && lora["prediction"].isNull());
        QCOMPARE(lora["triggers"].toArray(), (QJsonArray{"sumi", "brush"}));
        VERIFY_CONTAINS(run({"inspect", path_to_qt(install::starter_model())}).out, "prediction v\n");
    }

    void aForeignPictureGetsWhatIsHere() {
        write_sdxl_lora(*home_ / "models/xl.safetensors");
        copy_network("vae", *home_ / "models/soft");
        hash_library();
        const auto [form, verdict] = reuse_of(
            read_parameters(
                "a <lora:was:0.4><lora:oil:1><lora:xl:1><lora:gone:1>\nSteps: 9, Sampler: Euler, CFG scale: "
                "3, Seed: 5, Size: 64x48, Model: starter, VAE: Soft.safetensors, TI hashes: \"blur: 0123456789ab\", "
                "Lora hashes: \"was: " +
                short_hash(ink_) + ", oil: 0000000000\""),
            install::starter_model(), {});
        QCOMPARE(to_qt(form.batch.settings.prompt), "a <lora:oil:1><lora:gone:1>");
        QCOMPARE(loras_of(expand(form.batch, {})), QStringList{"ink 0.4, oil 1"});
        QCOMPARE(path_to_qt(form.batch.settings.parts.vae), *home_ / "models/soft");
        QCOMPARE(verdict.missing, (QStringList{"the LoRA gone", "the embedding blur"}));
        QCOMPARE(verdict.different, (QStringList{"the LoRA oil: another file of that name",
                                                 "the LoRA xl: left out, since it does not fit starter"}));
    }

    void aRecordWithPartsIsReadAndWrittenForOtherApps() {
        const PictureRecord read =
            read_record(read_file(source_file("tests/app/parts/record-with-parts.json"))).value();
        QVERIFY((read.loras.at(0) == LoraUse{"ink", 0.8, "bbbbbbbbbb", 0.25, 2, 3}));
        QVERIFY(read.prediction == "v" && read.text_encoders.at(0).name == "clip_l");
        QVERIFY(read_record(write_record(read)) == read);
        QCOMPARE(write_parameters(read),
                 "a fox <lora:oil:0.5> # note\n<lora:ink:0.25:0.8>\nNegative prompt: blur\nSteps: 4, Sampler: Euler, "
                 "Schedule type: Normal, CFG scale: 2.5, Seed: 1, Size: 32x24, Model hash: 0123456789, Model: dream, "
                 "VAE hash: aaaaaaaaaa, VAE: ft-mse, RNG: CPU, Lora hashes: \"ink: bbbbbbbbbb, oil: cccccccccc\", "
                 "TI hashes: \"blur: dddddddddd\", Version: Tintype 0.1.0");
    }

    void aFormWithPartsOpens() {
        write_file(*home_ / "data/form.json", read_file(source_file("tests/app/parts/form-with-parts.json")));
        Studio studio;
        const FormState form = studio.form().value();
        const ModelParts expected{.vae = "/models/taesd.safetensors",
                                  .text_encoders = {"/models/clip_l.safetensors"},
                                  .prediction = "v",
                                  .loras = {{"/models/ink.safetensors", 0.8, 0.5}},
                                  .embeddings = {{"blur", "/models/blur.pt"}}};
        QVERIFY(form.resolved(studio.styles).settings.parts == expected);
        QVERIFY(form.loras_open && form.batch.settings.parts.loras.size() == 2);
        QVERIFY(batch_from_stored(to_stored(form.batch)) == form.batch);
    }

    void theQueueKeepsEachRunsParts() {
        hash_library();
        Job job = expand(batch_with("{<lora:ink:0.5>|plain|<lora:oil>}"), {});
        job.destination.folder = path_from_qt(*home_ / "out");
        job.runs[0].build = "sd1 10";
        job.runs[0].preview_decoder = "taesd";
        std::optional<Rig> rig(std::in_place, *home_);
        rig->queue.setPaused(true);
        const JobId id = rig->queue.add(job);
        rig.emplace(*home_);
        QVERIFY(rig->queue.entry(id)->job().runs == job.runs);
    }

    void paceCarriesOverWithinABuildOnly() {
        Rig rig(*home_);
        const DeviceList devices(rig.worker, rig.preferences);
        const Pace pace(rig.queue, devices);
        Run timed{.settings = {.model = "a", .steps = 10}, .build = "sdxl 35"};
        emit rig.queue.timed(timed.settings, {"card", 2, 1, timed.build});
        QCOMPARE(pace.estimate(Run{.settings = {.model = "b", .steps = 10}, .build = timed.build}), 6.0);
        QVERIFY(!pace.estimate(Run{.settings = {.model = "b"}, .build = "sd1 11"}));
        QVERIFY(!pace.estimate(Run{.settings = {.model = "a"}, .build = "sd1 11"}));
    }

    void previewsUseOnlyATinyAutoencoderThatIsSureToFit() {
        const ModelInfo sd1{.family = "sd1", .latent_channels = 4, .text_encoders = {{"clip", 768}}};
        const ModelInfo sdxl{.family = "sdxl", .latent_channels = 4, .text_encoders = {{"clip", 768}, {"clip", 1280}}};
        const Library named({listed("tiny", "vae"), listed("TAESDXL_decoder", "vae"), listed("taesd_decoder", "vae")});
        QVERIFY(preview_decoder_for(named, sd1) == "taesd_decoder" &&
                preview_decoder_for(named, sdxl) == "TAESDXL_decoder");
        QVERIFY(preview_decoder_for(named, describe_model(install::starter_model())).empty());
        LibraryEntry misnamed = listed("taesd", "vae");
        misnamed.sha256 = "ff4824aca94dd6111e0340fa749347fb74101060d9712cb5ef1ca8f1cf17502f";
        const Library hashed({misnamed, listed("tiny", "vae")});
        QVERIFY(preview_decoder_for(hashed, sd1).empty() && preview_decoder_for(hashed, sdxl) == "taesd");
    }

    void namesakesAreCompletedToTagsOfTheirOwn() {
        LibraryEntry nested = listed("ink", "lora");
        nested.subfolder = "styles";
        const Library library({listed("ink", "lora"), nested});
        QCOMPARE(prompt_text_for(library.entries()[0], library), "<lora:/ink:1>");
        QCOMPARE(prompt_text_for(library.entries()[1], library), "<lora:styles/ink:1>");
        QVERIFY(library.named("/ink", "lora") == std::vector<const LibraryEntry*>{library.entries().data()});
    }

    void completionReplacesOnlyTheNameInHand() {
        const PromptNames names(std::make_shared<const Library>(std::vector{
                                    listed("pink", "lora"), listed("ink", "lora"), listed("aaa (v2)", "embedding")}),
                                {});
        const auto completed = [&](QString text) {
            const qsizetype cursor = text.indexOf('^');
            const Completions found = completions_at(text.remove('^'), cursor, names);
            return found.entries.empty()
                       ? QString("nothing")
                       : text.replace(qsizetype(found.replaced.begin), qsizetype(found.replaced.size()),
                                      prompt_text_for(*found.entries[0], *names.library));
        };
        QCOMPARE(completed("🦊 <LoRA:IN^, b"), "🦊 <lora:ink:1>, b");
        QCOMPARE(completed("<lora:p^x:0.3> <lora:b>"), "<lora:pink:1> <lora:b>");
        QCOMPARE(completed("(aaa^)"), R"((aaa \(v2\)))");
        QCOMPARE(completed("embedding:^"), R"(embedding:aaa \(v2\))");
        for (const char* text : {"aa^", "baaa^", "aaa^h", "<lora:ink:^", "<lora:ink>^"})
            QCOMPARE(completed(text), "nothing");
        QVERIFY(rc::check([&] {
            const auto parts = *rc::gen::container<std::vector<const char*>>(
                rc::gen::element<const char*>("<lora:", "embedding:", "aaa", "i", ">", ":", " ", "\n"));
            QString text;
            for (const char* part : parts)
                text += part;
            const auto cursor = *rc::gen::inRange<std::size_t>(0, text.size() + 1);
            const Completions found = completions_at(text, qsizetype(cursor), names);
            RC_ASSERT(found.entries.empty() || (found.replaced.begin <= cursor && cursor <= found.replaced.end &&
                                                std::cmp_less_equal(found.replaced.end, text.size())));
        }));
    }
};

QTEST_GUILESS_MAIN(PartsTest)
#include "parts_test.moc"
