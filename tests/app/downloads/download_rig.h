#pragma once

#include "app/downloads/downloads.h"
#include "app/support/text.h"
#include "tests/app/downloads/server.h"

#include <QDirIterator>
#include <QTest>

namespace tintype::test {

inline const QByteArray content = made_up_bytes(300'000);
inline const QByteArray login_page = "\xEF\xBB\xBF\n<!DOCTYPE html><title>Sign in</title>";
inline const QString fox_path = "/owner/repo/resolve/main/fox.safetensors";
inline constexpr qsizetype third = 100'000;

inline Offer fox_offer() {
    return {.id = "fox",
            .title = "Fox",
            .files = {{QUrl("https://huggingface.co" + fox_path), "loras/fox.safetensors", content.size(),
                       sha256_of(content)}}};
}

/// As for a small file of a repository, or through a mirror that tells little.
inline Offer bare_offer() {
    Offer offer = fox_offer();
    offer.files[0].sha256.clear();
    offer.files[0].bytes = 0;
    return offer;
}

/// The parts of a window that download.
struct App {
    App() { downloads.setPatience({.tries = 3, .first_wait = std::chrono::milliseconds(1)}); }

    PreferenceStore preferences;
    ModelLibrary models{preferences};
    Downloads downloads{preferences, models};
};

/// Those parts in a home of their own, and a server that stands in for the sites and has the fox.
class DownloadRig {
protected:
    using State = Download::State;

    void set_up() {
        home_.emplace();
        server_.emplace().become_the_sites();
        server_->pages[fox_path] = content;
        app_.emplace();
    }

    std::optional<Home> home_;
    std::optional<Server> server_;
    std::optional<App> app_;

    Downloads& downloads() { return app_->downloads; }
    QString loras(const QString& name = {}) const { return *home_ / "models/loras/" + name; }
    const Download& fox() { return *downloads().find("fox"); }

    /// Empty if it ends well; else all that the user is told.
    QString ending(const QString& id = "fox") {
        const auto ended = [&] { return downloads().find(id)->state == State::done || downloads().find(id)->trouble; };
        if (!QTest::qWaitFor(ended, patience_ms))
            return "no end";
        const std::optional<Trouble>& trouble = downloads().find(id)->trouble;
        return trouble ? to_qt(with_fix(trouble->error)) : QString();
    }

    QString get(const Offer& offer = fox_offer()) {
        downloads().start(offer);
        return ending(offer.id);
    }

    /// Starts a download, of which a third arrives before the server goes silent.
    bool gets_a_third(const Offer& offer = fox_offer()) {
        server_->answer = [this](const Request& request) {
            return server_->requests.size() == 1 ? cut(server_->page(request), third, true) : server_->page(request);
        };
        downloads().start(offer);
        return QTest::qWaitFor([&] { return QFileInfo(loras("fox.safetensors.part")).size() == third; }, patience_ms);
    }

    bool only_the_fox_is_there() const {
        return names_in(loras()) == QStringList{"fox.safetensors"} && read_file(loras("fox.safetensors")) == content;
    }

    QStringList files_holding(const QByteArray& secret) const {
        QStringList names;
        for (QDirIterator files(home_->path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             files.hasNext();)
            if (read_file(files.next()).contains(secret))
                names << files.fileName();
        return names;
    }
};

} // namespace tintype::test
