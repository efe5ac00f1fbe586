#include "tests/app/program.h"

#include <QTest>

using namespace tintype::test;

class BatchCommandsTest : public QObject {
    Q_OBJECT

    Outcome generate(const QStringList& arguments) const {
        return Tintype(*home_, QStringList{"generate"} + arguments).outcome();
    }

    /// Those keys of each picture of a dry run, with "/" between them; or what went wrong.
    QStringList planned(const QStringList& arguments, const QStringList& keys) const {
        const Outcome outcome = generate(arguments + QStringList{"--dry-run"});
        QStringList pictures;
        for (int line = 0; line < outcome.out.count('\n'); ++line) {
            QStringList values;
            for (const QString& key : keys)
                values << outcome.json(line).value(key).toVariant().toString();
            pictures << values.join('/');
        }
        return outcome.code == 0 ? pictures : QStringList{outcome.err};
    }

    const QStringList quick_{"--steps", "2", "--size", "32x32", "--backend", "cpu", "--json"};
    std::optional<Home> home_;

private slots:
    void init() { home_.emplace(); }

    void choicesGiveEveryCombinationOrOneDraw() {
        write_file(*home_ / "mine/animals.txt", "fox\r\nowl\r\n");
        const QStringList common{"a {red|blue} __animals__", "--wildcards", "mine"};
        const QStringList all = planned(common, {"prompt"});
        QCOMPARE(all, (QStringList{"a red fox", "a red owl", "a blue fox", "a blue owl"}));
        const QStringList drawn = planned(common + QStringList{"--random", "--seed", "5", "--count", "9"}, {"prompt"});
        QCOMPARE(drawn.size(), 9);
        QVERIFY(std::ranges::all_of(drawn, [&](const QString& prompt) { return all.contains(prompt); }));
        QCOMPARE(planned(common + QStringList{"--random", "--seed", "8", "--count", "6"}, {"prompt"}), drawn.mid(3));
        QCOMPARE(planned({"{a|b}", "--weighting", "plain"}, {"prompt"}), QStringList{"{a|b}"});
    }

    void flagsAreTheDefaultsOfAList() {
        write_file(*home_ / "list.csv", "Prompt;Steps;CFG\r\na fox, red;4;7,5\r\nan owl;;\r\n");
        QCOMPARE(planned({"--prompts", "list.csv", "--steps", "9", "--cfg", "2"}, {"prompt", "steps", "cfg"}),
                 (QStringList{"a fox, red/4/7.5", "an owl/9/2"}));
    }

    void axesMakeAGrid() {
        QCOMPARE(planned({"a fox", "--seed", "3", "--x", "steps=10-20 (+10)", "--y", "word=fox,bear"},
                         {"steps", "prompt", "seed"}),
                 (QStringList{"10/a fox/3", "20/a fox/3", "10/a bear/3", "20/a bear/3"}));
        QCOMPARE(planned({"--x", "prompt=a=b,c"}, {"prompt"}), (QStringList{"a=b", "c"}));
    }

    void aGridGetsItsSheetWithoutADisplay() {
        const Outcome made = generate(QStringList{"a fox", "--seed", "3", "--x", "cfg=1,2", "-o", "grid/"} + quick_);
        VERIFY_EXIT(made, 0);
        VERIFY_CONTAINS(made.err, "grid-a-fox-3.png");
        QCOMPARE(made.out.count('\n'), 2);
        QCOMPARE_GT(QImage(*home_ / "grid/grid-a-fox-3.png").width(), 2 * QImage(*home_ / "grid/a-fox-3.png").width());
    }

    void likeDrawsThePictureAgain() {
        home_->copy_starter("models/Second");
        const Outcome made = generate(QStringList{R"(a \{red|blue\} {1$$fox})", "--model", "second", "--noise",
                                                  "philox", "--guidance-rescale", "0.5", "--variation-seed", "4",
                                                  "--variation-strength", "0.3", "-o", "first.png"} +
                                      quick_);
        VERIFY_EXIT(made, 0);
        QVERIFY(QFile::remove(*home_ / "preferences.ini"));
        const Outcome again = generate({"--like", "first.png", "-o", "again.png", "--backend", "cpu", "--json"});
        VERIFY_EXIT(again, 0);
        VERIFY_CONTAINS(again.err, "Will match: ");
        QCOMPARE(again.out.count('\n'), 1);
        QCOMPARE(again.json()["prompt"], "a {red|blue} fox");
        QCOMPARE(again.json()["model"], "Second");
        QCOMPARE(psnr(QImage(*home_ / "again.png"), QImage(*home_ / "first.png")), INFINITY);

        QCOMPARE(planned({"{a|b}", "--like", "first.png", "--steps", "5"}, {"prompt", "steps", "width"}),
                 (QStringList{"a/5/32", "b/5/32"}));
        VERIFY_CONTAINS(generate({"--like", "first.png", "--model", "starter", "--dry-run"}).err, "Missing: ");
    }

    void fasterIsAskedForAndRemembered() {
        const QStringList fox{"a fox", "--seed", "1", "--size", "32x32", "--steps", "10", "--backend", "cpu", "--json"};
        QVERIFY(generate(fox + QStringList{"-o", "exact.png"}).json()["faster"].isNull());
        QCOMPARE(generate(fox + QStringList{"--faster", "Yes", "-o", "faster.png"}).json()["faster"], true);
        VERIFY_EXIT(generate({"--like", "faster.png", "-o", "again.png", "--backend", "cpu"}), 0);
        const QImage faster(*home_ / "faster.png");
        QCOMPARE(psnr(QImage(*home_ / "again.png"), faster), INFINITY);
        QVERIFY(std::isfinite(psnr(QImage(*home_ / "exact.png"), faster)));
        VERIFY_CONTAINS(faster.text("parameters"), "Faster: True");
        VERIFY_CONTAINS(generate({"a fox", "--faster", "much"}).err, "Use yes or no.");
    }

    void warnsOnceOfSyntaxThatIsLacking() {
        const Outcome outcome = generate({"a {fox|owl} AND snow", "--dry-run"});
        VERIFY_EXIT(outcome, 0);
        QCOMPARE(outcome.err.count("Warning: "), 1);
        VERIFY_CONTAINS(outcome.err, "AND");
    }

    void likeJudgesThePictureAndNamesTheChanges() {
        const QStringList like{"--like", source_file("tests/app/fixtures/version-1.png"), "--dry-run"};
        const QString verdict = generate(like).err;
        VERIFY_CONTAINS(verdict, "Will match: ");
        QCOMPARE(generate(like + QStringList{"owl", "--seed", "5", "--sampler", "heun"}).err,
                 verdict + "Changed on the command line: prompt, seed, sampler\n");
    }

    void itsOwnPicturesAreNotInTheWay() {
        const QStringList twice = QStringList{"a fox", "--count", "2", "-o", "fox.png"} + quick_;
        const Outcome first = generate(twice);
        VERIFY_CONTAINS(first.out, "fox-2.png");
        QVERIFY(!first.err.contains("already exists"));
        VERIFY_CONTAINS(generate(twice).err, "already exists");
    }

    void wildcardNamesMayHaveBracketsAndCommas() {
        write_file(*home_ / "wildcards/hair (long).txt", "braid\n0::bun");
        write_file(*home_ / "wildcards/a,b.txt", "c");
        QCOMPARE(planned({"(__hair (long)__), __a,b__"}, {"prompt"}), QStringList{"(braid), c"});
    }

    void warnsOfWhatIsNotDrawnAsMeant() {
        write_file(*home_ / "titled.txt", "For Tuesday\nprompt,steps\na,2");
        write_file(*home_ / "untitled.txt", "sep=,\n# mine\n,\nprompt,steps\na,2");
        const auto said = [&](const QStringList& arguments) {
            return generate(arguments + QStringList{"--dry-run"}).err;
        };
        VERIFY_CONTAINS(said({"fox #ff0000 car"}), "Warning: \"#ff0000 car\" is a comment");
        VERIFY_CONTAINS(said({"#1 dad mug"}), "is a comment");
        VERIFY_CONTAINS(said({"__{col|birds}__"}), "Warning: \"__col__\" is drawn as text");
        VERIFY_CONTAINS(said({"--prompts", "titled.txt"}), "\"For Tuesday\"");
        QCOMPARE(said({"--prompts", "untitled.txt"}), "");
        QCOMPARE(said({"#old\nfox \\#1 \\__col__ # a remark"}), "");
        QCOMPARE(said({"fox #ff0000 __col__", "--weighting", "plain"}), "");
    }

    void refusesBeforeDrawing() {
        write_file(*home_ / "long.txt", "a fox\nan owl " + QByteArray("a ").repeated(3000));
        write_file(*home_ / "latin.txt", "caf\xe9");
        const std::pair<QStringList, QString> cases[] = {
            {{"--prompts", "gone.txt"}, "gone.txt"},
            {QStringList{"--prompts", "long.txt"} + quick_, "prompt that starts \"an owl a a"},
            {{"--prompts", "latin.txt"}, "UTF-8"},
            {{"{a|__gone__}", "--random"}, "no wildcard __gone__"},
            {{"a", "--wildcards", "gone"}, "not a folder"},
            {{"{a|b}", "--count", "50001"}, "100,002 pictures"},
            {{"a", "--x", "steps"}, "--x steps=10,20,30"},
            {{"a", "--weighting", "compel"}, "comfyui"},
            {{"a", "--noise", "gpu"}, "philox"},
            {{"a", "--variation-strength", "2"}, "--variation-strength must be a number from 0 to 1"},
            {{"--like", "latin.txt"}, "not a PNG"},
            {{"--like", source_file("tests/reference/starter/fox.png")}, "holds no settings"},
        };
        for (const auto& [arguments, message] : cases) {
            const Outcome outcome = generate(arguments);
            VERIFY_EXIT(outcome, 2);
            VERIFY_CONTAINS(outcome.err, message);
            QCOMPARE(outcome.out, "");
        }
    }
};

QTEST_GUILESS_MAIN(BatchCommandsTest)
#include "batch_commands_test.moc"
