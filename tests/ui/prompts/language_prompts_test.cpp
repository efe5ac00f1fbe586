#include "app/batch/warnings.h"
#include "app/prompts/edited_prompt.h"
#include "app/prompts/token_count.h"
#include "backends/platform/install.h"
#include "tests/app/parts/small_parts.h"

#include <QTest>

using namespace tintype;

/// Prompts for the families that a language model reads. The counts are tiktoken's and transformers'.
class LanguagePromptsTest : public QObject {
    Q_OBJECT

    const ClipTokenizer clip{install::starter_model() / "tokenizer"};

    static PromptNames namesFor(const char* family) { return {nullptr, {.family = family}}; }

    TokenCount count(const char* family, const QString& text, std::string_view weighting = "a1111") const {
        return count_tokens(clip, text, weighting, 8, namesFor(family));
    }

private slots:
    void theCounterFollowsTheFamily() {
        QCOMPARE(count("sdxl", "a fox").label, "2/75");
        QCOMPARE(count("zimage", "a fox").label, "14/512");
        QCOMPARE(count("flux2", "a fox").label, "14/512");
        QCOMPARE(count("flux1", "a fox").label, "5/512");
    }

    void onlyTagsAndChoicesAreSyntax() {
        const QString typed = "a (red:1.2) [fox:owl:3] BREAK #ff0000 AND (";
        QCOMPARE(count("zimage", "<lora:ink:1>" + typed).label, count("zimage", typed, "plain").label);
        QCOMPARE(count("zimage", "a {fox|big red owl}").label, "14/512");
        QCOMPARE_NE(count("zimage", "a fox<lora:ink:1>", "plain").label, "14/512");

        const EditedPrompt edited(typed + "<lora:ink:1>", "a1111", namesFor("zimage"));
        QCOMPARE(edited.warning, "");
        QCOMPARE(edited.marks.size(), 1U);
        QCOMPARE(edited.marks[0].kind, PromptMark::Kind::lora);
    }

    void aPromptThatIsCutGetsAWarning() {
        const QString full = "a" + QString(" fox").repeated(499);
        QCOMPARE(count("flux2", full).label, "512/512");
        QCOMPARE(count("flux2", full).problem, "");
        QVERIFY(count("flux2", full + " fox").problem.contains("a prompt of 513 is left out"));
    }

    void aBatchIsWarnedByItsModelsRules() {
        const test::Home home;
        const std::filesystem::path zimage =
            path_from_qt(test::write_tensors(home / "z.safetensors", {{"cap_pad_token", 1, 8}}));
        const auto warnings = [](const std::filesystem::path& model, const QString& prompt) {
            return syntax_warnings({Run{.settings = {.model = model, .prompt = prompt.toStdString()}}});
        };
        QCOMPARE(warnings(install::starter_model(), "a (fox in #ff0000").size(), 2);
        QCOMPARE(warnings(zimage, "a (fox in #ff0000"), QStringList());
        QVERIFY(warnings(zimage, QString(" fox").repeated(600)).value(0).contains("reads 512 tokens"));
    }
};

QTEST_GUILESS_MAIN(LanguagePromptsTest)
#include "language_prompts_test.moc"
