#include "app/downloads/part_file.h"
#include "tests/app/downloads/download_rig.h"

using namespace tintype;
using namespace tintype::test;

/// The list of downloads, and what it leaves on the disk.
class DownloadsTest : public QObject, DownloadRig {
    Q_OBJECT

    QString fixture(const QString& name) const { return source_file("tests/app/downloads/" + name); }

private slots:
    void init() { set_up(); }
    void cleanup() { app_.reset(); }

    void pause_and_resume() {
        QVERIFY(gets_a_third());
        Offer owl = fox_offer();
        owl.id = "owl";
        owl.files[0].path = "owls/owl.safetensors";
        downloads().start(owl);
        QCOMPARE(downloads().find("owl")->state, State::waiting);
        downloads().pause("fox");
        QCOMPARE(ending("owl"), "");
        QCOMPARE(fox().state, State::paused);
        QFile::remove(*home_ / "models/owls/owl.safetensors");
        downloads().resume("fox");
        QCOMPARE(ending(), "");
        QCOMPARE(server_->requests.last().headers["range"], "bytes=100000-");
        QVERIFY(only_the_fox_is_there());
    }

    void cancelling_leaves_nothing() {
        QVERIFY(gets_a_third());
        downloads().remove("fox");
        app_.emplace();
        QVERIFY(downloads().list().empty());
        QCOMPARE(names_in(loras()), QStringList());
    }

    void a_restart_finds_it_paused() {
        QVERIFY(gets_a_third());
        app_.emplace();
        QTRY_COMPARE(fox().progress.bytes, third);
        QCOMPARE(fox().state, State::paused);
        QCOMPARE(server_->requests.size(), 1);
        downloads().resume("fox");
        QCOMPARE(ending(), "");
        QCOMPARE(server_->requests.last().headers["range"], "bytes=100000-");
        QVERIFY(only_the_fox_is_there());
        app_.emplace();
        QVERIFY(downloads().list().empty());
    }

    void files_of_version_1_are_read() {
        app_.reset();
        write_file(*home_ / "data/downloads.json",
                   read_file(fixture("downloads-1.json")).replace("HOME", home_->path().toUtf8()));
        write_file(*home_ / "data/tokens.json", read_file(fixture("tokens-1.json")));
        write_file(loras("fox.safetensors.part.json"), read_file(fixture("part-1.json")));
        write_file(loras("fox.safetensors.part"), content.left(third));
        app_.emplace();
        QCOMPARE(downloads().list().size(), 1); // The other would be saved outside the models folder.
        QCOMPARE(fox().offer.licence, "MIT");
        downloads().resume("fox");
        QCOMPARE(ending(), "");
        QCOMPARE(server_->requests[0].headers["range"], "bytes=100000-");
        QCOMPARE(server_->requests[0].headers["if-range"], "\"one\"");
        QCOMPARE(server_->requests[0].headers["authorization"], "Bearer hf_example");
        QVERIFY(only_the_fox_is_there());
    }

    void nothing_is_overwritten_or_fetched_twice() {
        write_file(loras("fox.safetensors"), "mine");
        write_file(loras("fox.safetensors.part"), "a browser's");
        QCOMPARE(get(), "");
        QCOMPARE(get(), "");
        QVERIFY(fox().fetched.was_here);
        QCOMPARE(server_->requests.size(), 1);
        downloads().remove("fox");
        QCOMPARE(get(bare_offer()), "");
        QCOMPARE(names_in(loras()), QStringList({"fox-2.safetensors", "fox.safetensors", "fox.safetensors.part"}));
        QCOMPARE(read_file(loras("fox.safetensors")), "mine");
        QCOMPARE(read_file(loras("fox.safetensors.part")), "a browser's");
        QCOMPARE(read_file(loras("fox-2.safetensors")), content);
    }

    void the_librarys_copy_is_used_once_its_hash_agrees() {
        const QString copy = write_file(*home_ / "models/another app/fox.safetensors", content);
        app_->models.rescan();
        QTRY_VERIFY_WITH_TIMEOUT(app_->models.library()->at(path_from_qt(copy)), patience_ms);
        QCOMPARE(get(), "");
        QCOMPARE(fox().fetched.model, path_from_qt(copy));
        QVERIFY(server_->requests.isEmpty());

        write_file(copy, made_up_bytes(content.size(), 1));
        QCOMPARE(get(), "");
        QVERIFY(only_the_fox_is_there());
        QTRY_VERIFY_WITH_TIMEOUT(app_->models.library()->at(path_from_qt(loras("fox.safetensors"))), patience_ms);
    }

    void a_part_has_one_writer() {
        PartFile held(loras("fox.safetensors"), fox_offer().files[0]);
        held.append("so far");
        VERIFY_TOLD(get(), "Another Tintype is downloading");
        QCOMPARE(read_file(held.path()), "so far");
    }

    void room_is_checked_first() {
        Offer huge = fox_offer();
        huge.files[0].bytes = qint64{1} << 55;
        VERIFY_TOLD(get(huge), "Make room");
        QVERIFY(server_->requests.isEmpty());
    }
};

QTEST_GUILESS_MAIN(DownloadsTest)
#include "downloads_test.moc"
