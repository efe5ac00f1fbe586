#include "app/downloads/downloads.h"

#include "app/support/text.h"

#include <QJsonArray>
#include <QPointer>

namespace tintype {

Downloads::Downloads(const PreferenceStore& preferences, ModelLibrary& models)
    : preferences_(preferences), models_(models) {
    try {
        catalogue_ = read_catalogue();
    } catch (const Error& error) {
        catalogueError_ = error;
    }
    connect(&file_, &StateFile::failed, this, &Downloads::notKept);
    restore();
}

Downloads::~Downloads() {
    stopFetch_.request_stop();
    stopLookUp_.request_stop();
}

void Downloads::restore() {
    for (const QJsonValue stored : file_.content()["downloads"].toArray()) {
        const Offer offer = offer_from_stored(stored["offer"].toObject());
        if (offer.files.empty() || find(offer.id))
            continue;
        list_.push_back({offer, path_from_qt(stored["folder"].toString()), stored["choose"].toBool(),
                         Download::State::paused, FetchProgress{.total = offer.bytes()}});
        fetching_.run([offer, folder = list_.back().folder] { return bytes_fetched(offer, folder); },
                      [this, id = offer.id](qint64 bytes) {
                          if (Download* download = entry(id))
                              download->progress.bytes = bytes;
                          emit progressed(id);
                      },
                      [this](const Error& error) { emit notKept(error); });
    }
}

const Download* Downloads::find(const QString& id) const {
    const auto found = std::ranges::find(list_, id, [](const Download& download) { return download.offer.id; });
    return found == list_.end() ? nullptr : &*found;
}

Download* Downloads::entry(const QString& id) {
    return const_cast<Download*>(find(id));
}

void Downloads::lookUp(const Link& link, QObject* context, const LookedUp& answered) {
    if (const auto* on_civitai = std::get_if<CivitaiLink>(&link); on_civitai && !on_civitai->token.isEmpty())
        access_.tokens.lend(civitai, on_civitai->token);
    std::exchange(stopLookUp_, {}).request_stop();
    const std::stop_token stop = stopLookUp_.get_token();
    const auto answer = [stop, alive = QPointer(context), answered](const std::variant<Choices, Trouble>& outcome) {
        if (alive && !stop.stop_requested())
            answered(outcome);
    };
    asking_.run([link, catalogue = catalogue_, access = access_,
                 stop] { return or_trouble([&] { return look_up(link, catalogue, access, stop); }); },
                answer, [answer](const Error& error) { answer(Trouble{error}); });
}

void Downloads::start(const Offer& offer, bool choose) {
    if (Download* known = entry(offer.id)) {
        known->choose |= choose;
        return resume(offer.id);
    }
    const Offer needed = without_shared_parts(catalogue_, *models_.library(), offer);
    list_.push_back({.offer = needed,
                     .folder = preferences_.get().models(),
                     .choose = choose,
                     .progress = {.total = needed.bytes()}});
    settle();
}

void Downloads::pause(const QString& id) {
    Download* download = entry(id);
    if (!download || (download->state != Download::State::running && download->state != Download::State::waiting))
        return;
    if (std::exchange(download->state, Download::State::paused) == Download::State::running)
        stopFetch_.request_stop();
    download->progress = {download->progress.bytes, download->progress.total};
    settle();
}

void Downloads::resume(const QString& id) {
    Download* download = entry(id);
    if (!download || download->state == Download::State::running)
        return;
    // One that failed may lack room where it is. One that was only paused keeps what it has.
    if (download->state == Download::State::failed && download->folder != preferences_.get().models()) {
        discard(*download);
        download->folder = preferences_.get().models();
    }
    download->state = Download::State::waiting;
    download->trouble.reset();
    settle();
}

void Downloads::remove(const QString& id) {
    const Download* download = find(id);
    if (!download)
        return;
    if (download->state == Download::State::running)
        stopFetch_.request_stop();
    discard(*download);
    list_.erase(list_.begin() + (download - list_.data()));
    settle();
}

void Downloads::discard(const Download& download) {
    fetching_.run(
        [offer = download.offer, folder = download.folder] {
            discard_parts(offer, folder);
            return true;
        },
        [](bool) {}, [this](const Error& error) { emit notKept(error); });
}

void Downloads::setToken(const Site& site, const QString& text) {
    const QByteArray token = parse_token(text);
    access_.tokens.lend(site, token);
    asking_.run(
        [site = &site, token] {
            store_token(*site, token);
            return true;
        },
        [](bool) {}, [this](const Error& error) { emit notKept(error); });
}

void Downloads::settle() {
    startNext();
    QJsonArray stored;
    for (const Download& download : list_)
        if (download.state != Download::State::done)
            stored << QJsonObject{{"offer", stored_offer(download.offer)},
                                  {"folder", path_to_qt(download.folder)},
                                  {"choose", download.choose}};
    file_.set("downloads", stored);
    emit changed();
}

void Downloads::startNext() {
    const auto next = std::ranges::find(list_, Download::State::waiting, &Download::state);
    if (busy_ || next == list_.end())
        return;
    next->state = Download::State::running;
    busy_ = true;
    stopFetch_ = {};

    const QString id = next->offer.id;
    const std::stop_token stop = stopFetch_.get_token();
    const auto report = [this, id, stop](const FetchProgress& progress) {
        QMetaObject::invokeMethod(this, [this, id, stop, progress] {
            if (stop.stop_requested())
                return;
            entry(id)->progress = progress;
            emit progressed(id);
        });
    };
    fetching_.run([offer = next->offer, folder = next->folder, library = models_.library(), access = access_, stop,
                   report] { return or_trouble([&] { return fetch(offer, folder, *library, access, stop, report); }); },
                  [this, id](const std::variant<Fetched, Trouble>& outcome) { finish(id, outcome); },
                  [this, id](const Error& error) { finish(id, Trouble{error}); });
}

void Downloads::finish(const QString& id, const std::variant<Fetched, Trouble>& outcome) {
    busy_ = false;
    models_.rescan(); // Even a failure may have brought some of its files.
    Download* download = entry(id);
    if (const auto* fetched = std::get_if<Fetched>(&outcome); download && fetched) {
        download->state = Download::State::done;
        download->fetched = *fetched;
        if (std::exchange(download->choose, false))
            models_.choose(fetched->model);
    } else if (download && !stopFetch_.stop_requested()) {
        download->state = Download::State::failed;
        download->trouble = std::get<Trouble>(outcome);
        download->progress = {download->progress.bytes, download->progress.total};
    }
    settle();
}

} // namespace tintype
