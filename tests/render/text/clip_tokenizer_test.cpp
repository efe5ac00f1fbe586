#include "render/text/clip_tokenizer.h"
#include "tests/render/file_support.h"

#include <nlohmann/json.hpp>
#include <rapidcheck.h>

using namespace tintype;

namespace {

using Ids = std::vector<std::int32_t>;
constexpr std::int32_t start = 49406, end = 49407, fox = 3240;

std::string repeat(std::string_view text, int count) {
    std::string result;
    while (count-- > 0)
        result += text;
    return result;
}

} // namespace

class ClipTokenizerTest : public QObject {
    Q_OBJECT

    const ClipTokenizer tokenizer{test::starter / "tokenizer"};

    // How many of the prompt's tokens each chunk holds.
    QList<qsizetype> chunkSizes(const std::string& prompt) const {
        const Ids ids = tokenizer.chunks(prompt);
        QList<qsizetype> sizes;
        for (auto chunk = ids.begin(); chunk < ids.end(); chunk += 77)
            sizes.append(std::find(chunk, ids.end(), end) - chunk - 1);
        return sizes;
    }

private slots:
    void idsAreTransformers() {
        std::ifstream rows(test::source_dir / "tests/reference/tokens.jsonl");
        int count = 0;
        for (std::string line; std::getline(rows, line); ++count) {
            const auto row = nlohmann::json::parse(line);
            QVERIFY2(tokenizer.encode(row[0].get<std::string>()) == row[1].get<Ids>(), line.c_str());
        }
        QCOMPARE(count, 1000);
    }

    void aChunkIsPaddedWithTheEndToken() {
        Ids expected(77, end);
        expected[0] = start;
        QVERIFY(tokenizer.chunks({}) == expected);
        QVERIFY(tokenizer.chunks(" \n") == expected);
        expected[1] = fox;
        QVERIFY(tokenizer.chunks("Fox") == expected);
    }

    void longPromptsBreakAsInA1111() {
        const auto withCommaAfter = [](int words) { return repeat("fox ", words) + ", " + repeat("fox ", 79 - words); };
        QCOMPARE(chunkSizes(repeat("fox ", 75)), QList<qsizetype>({75}));
        QCOMPARE(chunkSizes(repeat("fox ", 76)), QList<qsizetype>({75, 1}));
        QCOMPARE(chunkSizes(repeat("fox ", 151)), QList<qsizetype>({75, 75, 1}));
        QCOMPARE(chunkSizes(withCommaAfter(54)), QList<qsizetype>({75, 5}));
        QCOMPARE(chunkSizes(withCommaAfter(55)), QList<qsizetype>({56, 24}));
        QCOMPARE(chunkSizes(withCommaAfter(74)), QList<qsizetype>({75, 5}));
        QCOMPARE(chunkSizes(repeat("fox ", 70) + ", fox fox fox fox"), QList<qsizetype>({75}));
        QCOMPARE(chunkSizes(repeat("fox ", 70) + ", fox fox fox fox, fox"), QList<qsizetype>({75, 2}));
    }

    void lengthHasAStatedLimit() {
        QCOMPARE(chunkSizes(repeat("fox ", 32 * 75)).size(), 32);
        VERIFY_REFUSED(tokenizer.chunks(repeat("fox ", 32 * 75 + 1)), "2401 tokens need more than 32 chunks");
        VERIFY_REFUSED(tokenizer.chunks(repeat("once upon a time, ", 3000)), "too long");
    }

    void oneHugeWordIsEncoded() {
        // Each copy is a token in the middle of a word, and no merge joins two of them.
        QCOMPARE(tokenizer.encode(repeat("\x01", 1 << 18)).size(), 1U << 18);
        QCOMPARE_GT(tokenizer.encode(repeat("thefox", 1 << 15)).size(), 1U << 15);
    }

    void invalidUtf8IsRefused() {
        for (const char* text : {"caf\xE9", "\xF0\x9F\xA6", "\xC0\xAF", "\xED\xA0\x80", "<|endoftext|>\xFF"})
            VERIFY_REFUSED(tokenizer.encode(text), "not valid UTF-8");
    }

    void chunksLoseNoToken() {
        const auto pieces = rc::gen::element<std::string>("fox ", ", ", "狐", "🦊", "'s", "12", "\n", "e\u0301", "(");
        QVERIFY(rc::check([&] {
            std::string prompt;
            for (const auto& piece : *rc::gen::scale(4, rc::gen::container<std::vector<std::string>>(pieces)))
                prompt += piece;
            Ids ids = tokenizer.chunks(prompt);
            RC_ASSERT(ids.size() % 77 == 0U);
            for (std::size_t chunk = 0; chunk < ids.size(); chunk += 77)
                RC_ASSERT(ids[chunk] == start && ids[chunk + 76] == end);
            std::erase_if(ids, [](std::int32_t id) { return id >= start; });
            RC_ASSERT(ids == tokenizer.encode(prompt));
        }));
    }

    void damagedVocabulariesAreRefused() {
        const std::string vocab = test::read_file(test::starter / "tokenizer/vocab.json");
        const std::string merges = test::read_file(test::starter / "tokenizer/merges.txt");
        const test::Scratch folder;
        const auto load = [&](std::string_view vocabText, std::string_view mergesText) {
            test::write_file(folder / "vocab.json", vocabText);
            test::write_file(folder / "merges.txt", mergesText);
            return ClipTokenizer(folder.path());
        };
        VERIFY_REFUSED(ClipTokenizer(folder.path()), "vocab.json");
        for (const std::string& text :
             {std::string(), vocab.substr(0, 999), repeat("[", 99999), std::string(R"({"a":-1})")})
            VERIFY_REFUSED(load(text, merges), "vocab.json is damaged: it is not a JSON object");
        VERIFY_REFUSED(load("{}", merges), "lacks the token");
        VERIFY_REFUSED(load(vocab, "<!DOCTYPE html>"), "merges.txt is damaged: line 1");
        VERIFY_REFUSED(load(vocab, "#version: 0.2\ni n\n"), "only 1 merges");
        const QByteArray windows = QByteArray::fromStdString(merges).replace("\n", "\r\n");
        QVERIFY(load(vocab, windows.toStdString()).encode("fox") == Ids{fox});
    }
};

QTEST_APPLESS_MAIN(ClipTokenizerTest)
#include "clip_tokenizer_test.moc"
