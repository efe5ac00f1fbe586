#include "app/downloads/client.h"
#include "app/downloads/part_file.h"
#include "tests/app/downloads/download_rig.h"

#include <QElapsedTimer>

using namespace tintype;
using namespace tintype::test;
using namespace std::chrono_literals;

/// One file, from servers that misbehave.
class TransferTest : public QObject, DownloadRig {
    Q_OBJECT

private slots:
    void init() { set_up(); }
    void cleanup() { app_.reset(); }

    void a_redirect_takes_the_token_only_to_the_same_origin() {
        Server elsewhere;
        elsewhere.answer = [&](const Request&) { return redirect(server_->address() + "/back"); };
        server_->answer = [&](const Request& request) {
            return request.target == fox_path  ? redirect("../moved")
                   : request.target == "/back" ? ranged(request, content)
                                               : redirect(elsewhere.address() + "/cdn?sign=a%2Fb%2B");
        };
        qputenv("HF_TOKEN", "hf_secret\n");
        QCOMPARE(get(), "");
        QVERIFY(only_the_fox_is_there());
        QCOMPARE(server_->requests.size(), 3);
        QCOMPARE(server_->requests[0].headers["authorization"], "Bearer hf_secret");
        QCOMPARE(server_->requests[1].target, "/owner/repo/resolve/moved");
        QCOMPARE(server_->requests[1].headers["authorization"], "Bearer hf_secret");
        QCOMPARE(elsewhere.requests[0].target, "/cdn?sign=a%2Fb%2B");
        QVERIFY(!elsewhere.requests[0].headers.contains("authorization"));
        QVERIFY(!server_->requests[2].headers.contains("authorization"));
    }

    void an_origin_is_a_scheme_a_host_and_a_port() {
        const QUrl hub("https://huggingface.co/a");
        QVERIFY(same_origin(hub, QUrl("https://HuggingFace.co:443/b")));
        for (const char* other :
             {"https://cdn.huggingface.co/a", "https://huggingface.co:8443/a", "http://huggingface.co/a"})
            QVERIFY2(!same_origin(hub, QUrl(other)), other);
        QCOMPARE(redirect_target(hub, "//cdn.example/b"), QUrl("https://cdn.example/b"));
        for (const char* location : {"http://huggingface.co/a", "file:///a", ""})
            QVERIFY_THROWS_EXCEPTION(Error, redirect_target(hub, location));
    }

    void redirects_end() {
        server_->answer = [](const Request&) { return redirect("/again"); };
        VERIFY_TOLD(get(), "without end");
    }

    void dropped_connections_are_resumed_while_they_get_further() {
        server_->answer = [&](const Request& request) { return cut(server_->page(request), 40'000); };
        QCOMPARE(get(), "");
        QVERIFY(only_the_fox_is_there());
        QCOMPARE(server_->requests.size(), 8);
        QCOMPARE(server_->requests[1].headers["range"], "bytes=40000-");
        QCOMPARE(server_->requests[1].headers["if-range"], "\"one\"");
    }

    void a_server_that_ignores_range_starts_the_file_again() {
        server_->answer = [&](const Request&) {
            return cut({200, content}, server_->requests.size() < 3 ? third : -1);
        };
        QCOMPARE(get(), "");
        QVERIFY(server_->requests[2].headers.contains("range"));
        QVERIFY(only_the_fox_is_there());
    }

    void one_that_also_drops_each_time_is_given_up() {
        server_->answer = [&](const Request&) { return cut({200, content}, third); };
        VERIFY_TOLD(get(), "What has arrived is kept");
        QCOMPARE(server_->requests.size(), 3);
        QCOMPARE(names_in(loras()), QStringList({"fox.safetensors.part", "fox.safetensors.part.json"}));
    }

    void a_whole_part_survives_a_416_that_tells_no_size() {
        Offer offer = fox_offer();
        offer.files[0].rough_size = true;
        PartFile(loras("fox.safetensors"), offer.files[0]).append(content);
        server_->answer = [](const Request&) { return Answer{416}; };
        QCOMPARE(get(offer), "");
        QCOMPARE(server_->requests.size(), 1);
        QVERIFY(only_the_fox_is_there());
    }

    void a_range_from_the_wrong_place_is_not_joined() {
        server_->answer = [&](Request request) {
            if (server_->requests.size() == 2)
                request.headers["range"] = "bytes=7-";
            return cut(server_->page(request), server_->requests.size() == 1 ? third : -1);
        };
        QCOMPARE(get(bare_offer()), "");
        QVERIFY(only_the_fox_is_there());
    }

    void a_file_that_changed_meanwhile_is_not_joined() {
        server_->answer = [&](const Request& request) {
            return server_->requests.size() == 1
                       ? cut(ranged(request, made_up_bytes(content.size(), 1), "\"old\""), third)
                       : server_->page(request);
        };
        QCOMPARE(get(bare_offer()), "");
        QVERIFY(only_the_fox_is_there());
    }

    void a_part_that_is_whole_needs_no_more() {
        {
            PartFile part(loras("fox.safetensors"), bare_offer().files[0]);
            part.restart("\"one\"");
            part.append(content);
        }
        QCOMPARE(get(bare_offer()), "");
        QCOMPARE(server_->requests.size(), 1);
        QVERIFY(only_the_fox_is_there());
    }

    void silence_counts_as_a_dropped_connection() {
        downloads().setPatience({.first_wait = 1ms, .silence = 1s});
        QVERIFY(gets_a_third());
        QCOMPARE(ending(), "");
        QCOMPARE(server_->requests.last().headers["range"], "bytes=100000-");
        QVERIFY(only_the_fox_is_there());
    }

    void a_token_mends_401_and_stays_private() {
        server_->answer = [&](const Request& request) {
            const QByteArray given = request.headers["authorization"];
            return given == "Bearer hf_right"
                       ? server_->page(request)
                       : Answer{401, "{\"error\": \"Invalid: " + given + "\"}", "WWW-Authenticate: Bearer\r\n"};
        };
        VERIFY_TOLD(get(), "https://huggingface.co/settings/tokens");
        QCOMPARE(fox().trouble->wants_token, &hugging_face);
        QCOMPARE(server_->requests.size(), 1);
        QCOMPARE(names_in(loras()), QStringList());

        downloads().setToken(hugging_face, "hf_wrong");
        const QString rejected = get();
        VERIFY_CONTAINS(rejected, "did not accept your token");
        VERIFY_CONTAINS(rejected, "Invalid: Bearer …");
        QVERIFY_THROWS_EXCEPTION(Error, downloads().setToken(hugging_face, "hf_right\r\nHost: other"));
        downloads().setToken(hugging_face, " Bearer hf_right\n");
        app_.emplace();
        QCOMPARE(get(), "");
        app_.reset();
        QCOMPARE(files_holding("hf_right"), QStringList{"tokens.json"});
        using std::filesystem::perms;
        QCOMPARE(std::filesystem::status(path_from_qt(*home_ / "data/tokens.json")).permissions(),
                 perms::owner_read | perms::owner_write);
    }

    void refusals_are_named_data() {
        QTest::addColumn<int>("status");
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QString>("words");
        QTest::addColumn<int>("tries");
        QTest::newRow("403") << 403 << QByteArray("Ask the author.") << "not granted you access" << 1;
        QTest::newRow("404") << 404 << QByteArray("<html>") << "does not have \"fox.safetensors\" (HTTP 404).\n" << 1;
        QTest::newRow("429") << 429 << QByteArray() << "too many requests" << 3;
        QTest::newRow("503") << 503 << QByteArray() << "has trouble serving" << 3;
        QTest::newRow("login") << 200 << login_page << "a web page instead of \"fox.safetensors\"" << 1;
        QTest::newRow("json") << 200 << QByteArray(R"({"error":"No","message":"Log in"})")
                              << "a JSON message instead of \"fox.safetensors\". It says: \"Log in\"" << 1;
        QTest::newRow("pointer") << 200 << QByteArray("version https://git-lfs.github.com/spec/v1\n")
                                 << "Git LFS pointer" << 1;
        QTest::newRow("empty") << 200 << QByteArray() << "an empty file" << 1;
        QTest::newRow("short") << 200 << content.chopped(100) << "299900 bytes, not the 300000" << 1;
        QTest::newRow("wrong bytes") << 200 << made_up_bytes(content.size(), 1) << "SHA-256" << 1;
    }

    void refusals_are_named() {
        QFETCH(int, status);
        QFETCH(QByteArray, body);
        QFETCH(QString, words);
        server_->answer = [&](const Request&) { return Answer{status, body}; };
        VERIFY_TOLD(get(), words);
        QTEST(int(server_->requests.size()), "tries");
        QCOMPARE(names_in(loras()), QStringList());
    }

    void a_hash_told_on_the_way_is_checked() {
        server_->answer = [&](const Request& request) {
            Answer answer = request.target == fox_path ? redirect("/cdn") : Answer{200, content};
            if (answer.status == 302)
                answer.headers += "X-Linked-Etag: \"" + sha256_of("another file").toLatin1() + "\"\r\n";
            return answer;
        };
        VERIFY_TOLD(get(bare_offer()), "SHA-256");
        QCOMPARE(names_in(loras()), QStringList());
    }

    void a_model_may_start_like_text() {
        // A safetensors file starts with the length of its header.
        for (const char first : {'<', '{'})
            QVERIFY_THROWS_NO_EXCEPTION(
                require_content({&civitai, "a.safetensors"}, first + QByteArray(7, '\0') + "{}"));
        QVERIFY_THROWS_NO_EXCEPTION(require_content({&civitai, "config.json"}, "{}"));
    }

    void a_login_page_does_not_cost_what_has_arrived() {
        server_->answer = [&](const Request& request) {
            return server_->requests.size() == 1 ? cut(server_->page(request), third) : Answer{200, login_page};
        };
        VERIFY_TOLD(get(), "sign-in page");
        QCOMPARE(read_file(loras("fox.safetensors.part")), content.left(third));
    }

    void retry_after_is_obeyed() {
        QElapsedTimer clock;
        server_->answer = [&](const Request& request) {
            if (server_->requests.size() > 1)
                return clock.elapsed() >= 950 ? server_->page(request) : Answer{400};
            clock.start();
            return Answer{429, {}, "Retry-After: 1\r\n"};
        };
        QCOMPARE(get(), "");
        const QDateTime now = QDateTime::fromString("2015-10-21T07:26:00Z", Qt::ISODate);
        QCOMPARE(retry_after("Wed, 21 Oct 2015 07:28:00 GMT", now), 120s);
        QCOMPARE(retry_after("soon", now), 0s);
    }

    void too_long_a_wait_is_left_to_the_user() {
        server_->answer = [](const Request&) { return Answer{429, {}, "Retry-After: 7200\r\n"}; };
        VERIFY_TOLD(get(), "Try again in about 2 h");
    }

    void a_proxy_is_used_unless_the_host_is_exempt() {
        Server proxy;
        proxy.answer = [](const Request& request) {
            const bool known = request.headers["proxy-authorization"] == "Basic " + QByteArray("ann:p@ss").toBase64();
            return known ? ranged(request, content) : Answer{407, {}, "Proxy-Authenticate: Basic realm=\"a\"\r\n"};
        };
        qunsetenv("no_proxy");
        qputenv("HTTP_PROXY", proxy.address().toUtf8());
        VERIFY_TOLD(get(), "name:password@host");
        qputenv("HTTP_PROXY", proxy.address().toUtf8().replace("http://", "ann:p%40ss@"));
        QCOMPARE(get(), "");
        QCOMPARE(proxy.requests.last().target, (server_->address() + fox_path).toUtf8());
        QVERIFY(server_->requests.isEmpty());

        QFile::remove(loras("fox.safetensors"));
        qputenv("NO_PROXY", ".example, 127.0.0.1");
        QCOMPARE(get(), "");
        QCOMPARE(server_->requests.size(), 1);
    }
};

QTEST_GUILESS_MAIN(TransferTest)
#include "transfer_test.moc"
