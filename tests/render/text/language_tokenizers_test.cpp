#include "render/text/pieces.h"
#include "render/text/qwen_tokenizer.h"
#include "render/text/t5_tokenizer.h"
#include "render/text/unicode.h"
#include "tests/render/file_support.h"

#include <nlohmann/json.hpp>
#include <rapidcheck.h>

using namespace tintype;

namespace {

using Ids = std::vector<std::int32_t>;

/// Valid UTF-8 with much ASCII, and some of every plane.
std::string any_text() {
    const auto character = rc::gen::oneOf(rc::gen::inRange(0, 0x80), rc::gen::inRange(0x80, 0x3100),
                                          rc::gen::inRange(0xE000, 0x110000), rc::gen::element(0x20, 0x0A, 0x3C));
    std::string text;
    for (const int code_point : *rc::gen::container<std::vector<int>>(rc::gen::resize(100, character)))
        text += encode_utf8(static_cast<char32_t>(code_point));
    return text;
}

} // namespace

class LanguageTokenizersTest : public QObject {
    Q_OBJECT

    const QwenTokenizer qwen;
    const T5Tokenizer t5;

private slots:
    void idsAreThoseOfTiktokenAndTransformers() {
        std::ifstream rows(test::source_dir / "tests/reference/language/tokens.jsonl");
        int count = 0;
        for (std::string line; std::getline(rows, line); ++count) {
            const auto row = nlohmann::json::parse(line);
            QVERIFY2(qwen.encode(row[0].get<std::string>()) == row[1].get<Ids>(), line.c_str());
            QVERIFY2(t5.encode(row[0].get<std::string>()) == row[2].get<Ids>(), line.c_str());
        }
        QCOMPARE_GE(count, 1000);
    }

    void aChatFollowsQwen3sTemplate() {
        Ids ids{151644, 872, 198, 64, 38835, 151645, 198, 151644, 77091, 198};
        QCOMPARE(qwen.chat("a fox", true), ids);
        ids.insert(ids.end(), {151667, 271, 151668, 271});
        QCOMPARE(qwen.chat("a fox", false), ids);
        QCOMPARE(qwen.chat("\na fox", true)[2], 271); // The template's line end and the message's are one token.
    }

    void paddingIsWhatItsTextSays() {
        QCOMPARE(qwen.encode("<|endoftext|>"), Ids{QwenTokenizer::padding()});
        QCOMPARE(t5.encode("<pad>").front(), T5Tokenizer::padding());
    }

    void qwensPiecesSpellTheComposedText() {
        const Pieces pieces("qwen-pieces.bin", 151669);
        QVERIFY(rc::check([&] {
            const std::string text = any_text();
            std::string spelt;
            for (const std::int32_t id : qwen.encode(text))
                spelt += pieces.text(id);
            RC_ASSERT(spelt == compose(text));
        }));
    }

    void t5ReadsEachWordByItself() {
        QVERIFY(rc::check([&] {
            const std::string first = any_text(), second = any_text();
            Ids apart = t5.encode(first);
            apart.pop_back();
            std::ranges::copy(t5.encode(second), std::back_inserter(apart));
            RC_ASSERT(t5.encode(first + "\t" + second) == apart);
        }));
    }

    void hugeRunsAreEncoded() {
        constexpr std::size_t length = 1 << 16;
        for (const char letter : {'x', '<', ' '}) {
            const std::string run(length, letter);
            QCOMPARE_GE(qwen.encode(run).size(), length / 128);
            QCOMPARE_LE(t5.encode(run).size(), length + 2);
        }
    }

    void invalidUtf8IsRefused() {
        for (const char* text : {"caf\xE9", "\xF0\x9F\xA6", "\xC0\xAF", "\xED\xA0\x80", "</s><think>\xFF"}) {
            VERIFY_REFUSED(qwen.encode(text), "not valid UTF-8");
            VERIFY_REFUSED(t5.encode(text), "not valid UTF-8");
        }
    }

    void aMissingOrDamagedVocabularyIsRefused() {
        QVERIFY_THROWS_EXCEPTION(Error, StringFile("absent.bin", 1));
        QVERIFY_THROWS_EXCEPTION(Error, StringFile("README.md", 1));
        QVERIFY_THROWS_EXCEPTION(Error, StringFile("t5-pieces.bin", 32101));
    }
};

QTEST_APPLESS_MAIN(LanguageTokenizersTest)
#include "language_tokenizers_test.moc"
