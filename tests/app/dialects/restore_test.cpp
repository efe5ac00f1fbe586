#include "app/pictures/dialects/dialects.h"
#include "app/pictures/restore.h"
#include "app/support/text.h"
#include "render/text/prompt.h"

#include <QTest>
#include <rapidcheck.h>

using namespace tintype;

class RestoreTest : public QObject {
    Q_OBJECT

private slots:
    void whatIsNotStatedIsAsTheAppHadIt() {
        const auto [settings, verdict] = restore_settings(
            read_parameters("a fox\nSteps: 9, Sampler: DPM++ 2M, CFG scale: 3, Seed: 5, Size: 64x48, Model: m"), "m",
            true);
        QVERIFY(settings == (Settings{.model = "m",
                                      .prompt = "a fox",
                                      .seed = 5,
                                      .steps = 9,
                                      .cfg = 3,
                                      .sampler = "dpmpp_2m",
                                      .schedule = "normal",
                                      .width = 64,
                                      .height = 48,
                                      .noise = "philox"}));
        QCOMPARE(verdict.same.join(' '), "model prompt seed steps guidance sampler size");
        QVERIFY(verdict.exact());
    }

    void theVerdictNamesEveryGap() {
        const auto [settings, verdict] = restore_settings(
            read_parameters(
                "a fox <lora:ink:1>\nSteps: 5000, Sampler: Restart, Schedule type: Turbo, CFG scale: 3, Seed: 5, "
                "Size: 500x512, Model: m, VAE: v, RNG: std_default, ADetailer model: x"),
            {}, false);
        QCOMPARE(verdict.same, (QStringList{"prompt", "guidance"}));
        QCOMPARE(verdict.different,
                 (QStringList{"noise: the seed gives another picture here", "steps: 5000 becomes 1000",
                              "size: 500x512 becomes 504x512", "ADetailer: not reproduced"}));
        QCOMPARE(verdict.missing, (QStringList{"the model m", "the sampler Restart", "the schedule Turbo",
                                               "the LoRA ink", "the VAE v"}));
        QVERIFY_THROWS_NO_EXCEPTION(validate(settings));
    }

    void syntaxThatIsLeftOutIsNamed() {
        const Verdict verdict =
            restore_settings(read_parameters("a fox AND an owl AND snow #1\nSteps: 9, Sampler: UniPC, "
                                             "CFG scale: 3, Seed: 5, Size: 64x48, Model: m"),
                             {}, true)
                .verdict;
        QCOMPARE(verdict.different, (QStringList{"AND: left out of the prompt", "#1: left out of the prompt",
                                                 "the app's own form of this sampler or schedule: not reproduced"}));
    }

    void theEngineReadsConvertedTextAsText() {
        for (const auto& [syntax, written] : {std::pair("novelai", "a (b) #1 \\o/"), {"compel", "a \\(b\\) #1 \\o/"}}) {
            const Settings settings = restore_settings({.prompt = written, .weighting = syntax}, {}, true).settings;
            QVERIFY(Prompt(settings.prompt, weighting_named(settings.weighting)).runs_at(1, 1) ==
                    std::vector<WeightedRun>{{"a (b) #1 \\o/"}});
        }
    }

    void aGraphWithoutGuidanceOrSize() {
        const auto [settings, verdict] =
            restore_settings({.prompt = "a fox", .steps = 4, .pixel_size = {301, 200}}, {}, false);
        QCOMPARE(settings.cfg, 1);
        QCOMPARE(QSize(settings.width, settings.height), QSize(304, 200));
        QVERIFY(verdict.different.contains("size: not recorded"));
    }

    void modelsAreNamedLoosely() {
        QVERIFY(names_model({.model = "Dream_v1.5.ckpt"}, "C:\\models\\dream_v1.5.safetensors"));
        QVERIFY(names_model({.model = "dream_v1.5"}, "/models/dream_v1.5.safetensors"));
        QVERIFY(!names_model({.model = "dream_v1.5"}, "dream_v1.4"));
        QVERIFY(!names_model({}, ""));
    }

    void weightsAreConverted_data() {
        QTest::addColumn<QString>("syntax");
        QTest::addColumn<QString>("written");
        QTest::addColumn<QString>("converted");
        QTest::newRow("no braces") << "novelai" << "a fox, 狐🦊" << "a fox, 狐🦊";
        QTest::newRow("braces") << "novelai" << "a {red {fox}}, [blur]" << "a (red :1.05)(fox:1.1025), (blur:0.9524)";
        QTest::newRow("numbers") << "novelai" << "1.5::a fox::, -1::hat ::" << "(a fox:1.5), (hat :-1)";
        QTest::newRow("text") << "novelai" << "miku (cosplay) #1" << "miku \\(cosplay\\) \\#1";
        QTest::newRow("no signs") << "compel" << "a well-known fox - 1.5 [m]" << "a well-known fox - 1.5 [m]";
        QTest::newRow("signs") << "compel" << "a fox++, blur-." << "a (fox:1.21), (blur:0.9).";
        QTest::newRow("groups") << "compel" << "(a red+ fox)1.5 (in snow)-- \\(x\\)"
                                << "(a :1.5)(red:1.65)( fox:1.5) (in snow:0.81) \\(x\\)";
        QTest::newRow("comments") << "stability-matrix" << "a # b\nfox #c" << "a \nfox";
    }
    void weightsAreConverted() {
        QFETCH(QString, syntax);
        QFETCH(QString, written);
        QFETCH(QString, converted);
        const auto [settings, verdict] =
            restore_settings({.prompt = written, .negative = written, .weighting = syntax}, {}, true);
        QCOMPARE(to_qt(settings.prompt), converted);
        QCOMPARE(to_qt(settings.negative), converted);
        QCOMPARE(settings.weighting, syntax == "novelai" ? "a1111" : "comfyui");
        QCOMPARE(verdict.same.contains("prompt"), written == converted);
    }

    void aLongPromptIsCutBetweenCharacters() {
        const auto [settings, verdict] = restore_settings({.prompt = 'a' + QString("🦊").repeated(9000)}, {}, true);
        QVERIFY(settings.prompt.size() <= Settings::max_prompt_bytes &&
                settings.prompt.size() > Settings::max_prompt_bytes / 2);
        QVERIFY(settings.prompt.ends_with("🦊"));
        QVERIFY(verdict.different.contains("prompt: cut to the longest that fits"));
    }

    void conversionKeepsEveryLetter() {
        QVERIFY(rc::check([] {
            const auto text =
                *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab ,.(){}[]:+-\\\"#15")));
            const auto letters = [](std::string all) {
                std::erase_if(all, [](char c) { return c < 'a' || c > 'z'; });
                return all;
            };
            for (const char* syntax : {"novelai", "compel"})
                RC_ASSERT(
                    letters(restore_settings({.prompt = to_qt(text), .weighting = syntax}, {}, true).settings.prompt) ==
                    letters(text));
        }));
    }
};

QTEST_GUILESS_MAIN(RestoreTest)
#include "restore_test.moc"
