#include "render/text/prompt.h"
#include "tests/render/file_support.h"

#include <rapidcheck.h>

#include <cmath>

using namespace tintype;

namespace {

/// The first step's runs as "text*weight", with spaces simplified.
QString runs_of(const QString& text, const QString& weighting) {
    QStringList runs;
    for (const WeightedRun& run : Prompt(text.toStdString(), weighting_named(weighting.toStdString())).runs_at(1, 10))
        runs << (run.is_break ? "|" : QString::fromStdString(run.text).simplified()) +
                    (run.weight == 1 ? "" : '*' + QString::number(run.weight));
    runs.removeAll("");
    return runs.join(' ');
}

std::vector<PromptWarning> prompt_warnings(std::string_view text, std::string_view weighting) {
    return Prompt(text, weighting_named(weighting)).warnings();
}

} // namespace

class PromptSyntaxTest : public QObject {
    Q_OBJECT

private slots:
    void mistakesAreReadAndPointedOut_data() {
        QTest::addColumn<QString>("weighting");
        QTest::addColumn<QString>("prompt");
        QTest::addColumn<QString>("runs");
        QTest::addColumn<QString>("warning");
        const std::array<const char*, 4> rows[] = {
            {"a1111", "(red fox", "red fox*1.1", "\"(\" is never closed"},
            {"a1111", "fox))", "fox))", "\")\" closes no bracket"},
            {"a1111", "fox \\(animal\\)", "fox (animal)", ""},
            {"a1111", "\\\\(fox:1.2)", "\\ fox*1.2", ""},
            {"a1111", "(fox:1,2)", "fox:1,2*1.1", "\":1,2\" is read as text"},
            {"a1111", "(fox:.)", "fox:.*1.1", "\":.\" is read as text"},
            {"a1111", "(fox:1.2.3)", "fox:1.2.3*1.1", "\":1.2.3\" is read as text"},
            {"a1111", "(fox:0)", "fox*0", ""},
            {"a1111", "(fox:99999999999)", "fox*100", "\":99999999999)\" is a very large weight"},
            {"a1111", "ratio 16:9", "ratio 16:9", ""},
            {"a1111", "(ratio 16:9)", "ratio 16*9", "\":9)\" is a very large weight"},
            {"a1111", "[fox:1.2] owl", "owl", "\":1.2\" is past the last step"},
            {"a1111", "[fox:owl:0,5]", "fox:owl:0,5*0.909091", "\":0,5\" is not a step"},
            {"a1111", "a | [b:c:5]", "a | b:c:5*0.909091", "\"|\" is outside [a|b]"},
            {"a1111", "a \\| [b:c:5]", "a | b", ""},
            {"a1111", "a | b", "a | b", ""},
            {"a1111", "(fox:[0.5:1.5:3])", "fox*0.5", ""},
            {"a1111", "(fox BREAK snow:1.2) BREAKFAST", "fox*1.2 | snow*1.2 BREAKFAST", ""},
            {"a1111", "fox # (owl AND <a:b>\n\\#1", "fox #1", ""},
            {"a1111", "fox <lora:ink:0. 5>", "fox", "\"<lora:ink:0. 5>\" is left out"},
            {"a1111", "<hypernet:a:1> fox <3 <:> a<b", "fox <3 <:> a<b", "\"<hypernet:a:1>\" is left out"},
            {"a1111", "fox AND owl", "fox owl", "\"AND\" is left out"},
            {"a1111", "fox :1.2 AND owl:0.5\n", "fox owl", "\":1.2 AND\" is left out"},
            {"a1111", "SAND ANDES and", "SAND ANDES and", ""},
            {"a1111", "embedding:bad_hands.pt, fox", ", fox", "\"embedding:bad_hands.pt\" is left out"},
            {"a1111", "(embedding:1.2)", "embedding*1.2", ""},
            {"comfyui", "fox (embedding:bad:1.2)", "fox *1.2", "\"embedding:bad\" is left out"},
            {"comfyui", "fox <lora:ink:1>", "fox", ""},
            {"a1111", "fox <lora:ink:0,8>", "fox", "\"<lora:ink:0,8>\" is left out: its weight"},
            {"a1111", "fox <lora:ink:1e9>", "fox", "\"<lora:ink:1e9>\" is left out: its weight"},
            {"a1111", "fox <lora: :1>", "fox", "\"<lora: :1>\" is left out: it names no"},
            {"a1111", "fox <lora:ink:1:lbw=MIDD>", "fox", "\"<lora:ink:1:lbw=MIDD>\" has settings"},
            {"a1111", "fox <lora:ink:1", "fox <lora:ink:1", "\"<lora:\" has no closing"},
            {"comfyui", "(red fox", "(red fox", "\"(\" has no partner"},
            {"comfyui", "(fox:nan) (owl:inf)", "fox:nan*1.1 owl:inf*1.1", ""},
            {"comfyui", "[a|b] AND BREAK #1", "[a|b] AND BREAK #1", ""},
            {"plain", "(a:2 <lora:b:1> AND #\\(", "(a:2 <lora:b:1> AND #\\(", ""},
        };
        for (const auto& [weighting, prompt, runs, warning] : rows)
            QTest::addRow("%s %s", weighting, prompt) << weighting << prompt << runs << warning;
    }

    void mistakesAreReadAndPointedOut() {
        QFETCH(QString, weighting);
        QFETCH(QString, prompt);
        QFETCH(QString, runs);
        QFETCH(QString, warning);
        QCOMPARE(runs_of(prompt, weighting), runs);
        const std::vector warnings = prompt_warnings(prompt.toStdString(), weighting.toStdString());
        QCOMPARE(warnings.empty(), warning.isEmpty());
        if (!warnings.empty())
            QCOMPARE(QString::fromStdString(warnings[0].message).left(warning.size()), warning);
    }

    void numbersIgnoreTheLocale() {
        struct DecimalComma : std::numpunct<char> {
            char do_decimal_point() const override { return ','; }
        };
        const std::locale before = std::locale::global({std::locale::classic(), new DecimalComma});
        const std::vector runs = Prompt("([fox:owl:0.5]:1.25)", Weighting::a1111).runs_at(6, 10);
        std::locale::global(before);
        QVERIFY((runs == std::vector<WeightedRun>{{"owl", 1.25}}));
    }

    void loraTagsGiveTheirWeights() {
        const auto read = [](const char* text, Weighting weighting = Weighting::a1111) {
            const Prompt prompt(text, weighting);
            QStringList tags;
            for (const LoraTag& tag : prompt.loras())
                tags << QString("%1 %2 %3").arg(tag.name.c_str()).arg(tag.weight).arg(tag.text_weight);
            return tags.join(", ");
        };
        QCOMPARE(read("<lora:ink><lyco:old ink:0.8> <LoRA: a/b : -.5 > <lora:c:>"),
                 "ink 1 1, old ink 0.8 0.8, a/b -0.5 -0.5, c 1 1");
        QCOMPARE(read("<lora:a:0.2:0.7> <lora:b:unet=0.7:TE=0.2>"), "a 0.7 0.2, b 0.7 0.2");
        QCOMPARE(read("<lora:a:unet=0.7> <lora:b:te=0.2> <lora:c:1:2:dyn=4>"), "a 0.7 1, b 0.2 0.2, c 2 1");
        QCOMPARE(read("<lora:a:0. 5> <lora:b:nan> <hypernet:c:1> # <lora:d:1>"), "");
        QCOMPARE(read("<lora:a:1>", Weighting::plain), "");
    }

    void embeddingsAreFoundAsWholeWords() {
        const PromptEmbedding known[] = {{"Bad-Hands"}, {"bad-hands-5"}, {"Тушь"}, {"<toy>"}, {"ink (old)"}, {""}};
        const auto used = [&](const char* text, Weighting weighting = Weighting::a1111) {
            const Prompt prompt(text, weighting, known);
            return QList<std::size_t>(prompt.used_embeddings().begin(), prompt.used_embeddings().end());
        };
        using Indices = QList<std::size_t>;
        QCOMPARE(used("(BAD-HANDS-5:1.2), [fox:тушь:5]"), (Indices{1, 2}));
        QCOMPARE(used("a<toy>s, ink \\(old\\), bad-hands."), (Indices{0, 3, 4}));
        QCOMPARE(used("bad-hands_2 abad-hands тушью <lora:тушь:1> # bad-hands"), Indices{});
        QCOMPARE(used("(embedding:sd/bad-hands.pt:1.2)", Weighting::comfyui), Indices{0});
        QCOMPARE(used("embedding:bad-hands-6"), Indices{});
        QCOMPARE(used("bad-hands", Weighting::plain), Indices{});

        const std::string source = "embedding:ТУШЬ.pt, bad-hands";
        const Prompt prompt(source, Weighting::a1111, known);
        QCOMPARE(prompt.marks().size(), 2U);
        QVERIFY(prompt.marks()[0].at.of(source) == "embedding:ТУШЬ.pt" &&
                prompt.marks()[1].at.of(source) == "bad-hands");
        QVERIFY(prompt.warnings().empty());
    }

    void placesAreThoseInTheSource() {
        const std::string source = "# é\n<lora:ink:0.8:1> (狐 <a:b>:1.5) )";
        const Prompt prompt(source, Weighting::a1111);
        QCOMPARE(prompt.loras().size(), 1U);
        QVERIFY(prompt.loras()[0].at.of(source) == "<lora:ink:0.8:1>");

        const auto closing = std::ranges::find(prompt.marks(), PromptMark::Kind::closing, &PromptMark::kind);
        QVERIFY(closing != prompt.marks().end());
        QVERIFY(closing->at.of(source) == ":1.5)" && closing->whole.of(source) == "(狐 <a:b>:1.5)");
        QCOMPARE(prompt.warnings().size(), 2U);
        QCOMPARE(prompt.warnings()[1].at.begin, source.size() - 1);
    }

    void longQuotationsEndBetweenCharacters() {
        const std::string tag = "<tint:a" + QString("狐").repeated(40).toStdString() + '>';
        const QString message = QString::fromStdString(prompt_warnings(tag, "a1111").at(0).message);
        QVERIFY(message.contains("狐...\" is left out") && !message.contains(QChar::ReplacementCharacter));
    }

    void anUnknownWeightingIsRefused() { VERIFY_REFUSED(prompt_warnings("", "compel"), "a1111, comfyui, plain"); }

    void anyBytesAreRead() {
        const auto pieces = rc::gen::element<std::string>(
            "(", ")", "[", "]", ":", "|", "\\", "#", "\n", " ", "<a:", ">", "1", ".", "-", "e", "a", "AND", "BREAK",
            "embedding:", "\xE7", "\x8B", std::string(1, '\0'), ":5]", ":1.5)", "<lora:", "te=", "/", ".pt");
        const PromptEmbedding known[] = {{"a"}, {"a a"}, {"e.1"}};
        QVERIFY(rc::check([&] {
            std::string source;
            for (const auto& piece : *rc::gen::container<std::vector<std::string>>(pieces))
                source += piece;
            for (const Weighting weighting : {Weighting::a1111, Weighting::comfyui}) {
                const Prompt prompt(source, weighting, known);
                for (const PromptMark& mark : prompt.marks())
                    RC_ASSERT(mark.at.begin < mark.at.end && mark.whole.contains(mark.at) &&
                              mark.whole.end <= source.size());
                for (const int step : prompt.turning_steps(4))
                    for (const WeightedRun& run : prompt.runs_at(step, 4))
                        RC_ASSERT(std::abs(run.weight) <= max_prompt_weight);
            }
        }));
    }

    void hugePromptsAreRead() {
        for (const char* piece : {"(", "[", ")", "(a)", "[a|b]", "<a:", "\\", ":1", "AND ", "(a:1", "embedding:"}) {
            const std::string source = QByteArray(piece).repeated(50'000 / qstrlen(piece)).toStdString();
            for (const Weighting weighting : {Weighting::a1111, Weighting::comfyui}) {
                const Prompt prompt(source, weighting);
                QCOMPARE_LE(prompt.warnings().size(), Prompt::max_warnings);
                QVERIFY(!prompt.runs_at(1, 1).empty());
            }
        }
    }
};

QTEST_APPLESS_MAIN(PromptSyntaxTest)
#include "prompt_syntax_test.moc"
