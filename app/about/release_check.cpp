#include "app/about/release_check.h"

#include "app/downloads/proxies.h"
#include "app/support/text.h"
#include "backends/platform/install.h"

#include <QJsonDocument>
#include <QJsonValue>
#include <QNetworkReply>
#include <QVersionNumber>

namespace tintype {
namespace {

constexpr int release_patience_ms = 20'000;
constexpr qint64 max_release_bytes = 1 << 20;

} // namespace

QUrl packaged_release_address() {
    QFile file(install::assets() / "release-address.txt");
    return file.open(QIODevice::ReadOnly) ? QUrl::fromEncoded(file.readAll().trimmed()) : QUrl();
}

ReleaseCheck::ReleaseCheck(const PreferenceStore& preferences, QUrl address) : address_(std::move(address)) {
    if (preferences.get().check_for_releases)
        ask();
}

void ReleaseCheck::ask() {
    if (!possible() || network_)
        return;
    network_ = new QNetworkAccessManager(this);
    network_->setProxyFactory(new UsualProxies);
    network_->setTransferTimeout(release_patience_ms);
    QNetworkRequest request(address_);
    request.setHeader(QNetworkRequest::UserAgentHeader, "Tintype");
    QNetworkReply* reply = network_->get(request);
    connect(reply, &QNetworkReply::readyRead, this, [reply] {
        if (reply->bytesAvailable() > max_release_bytes)
            reply->abort();
    });
    connect(reply, &QNetworkReply::finished, this, [this, reply] {
        std::exchange(network_, nullptr)->deleteLater();
        read(*reply);
    });
    conclude(tr("Asking %1…").arg(address_.host()));
}

void ReleaseCheck::read(QNetworkReply& reply) {
    if (reply.error() != QNetworkReply::NoError)
        return conclude(tr("%1 could not be asked: %2. Check the connection, and try again.")
                            .arg(address_.host(), reply.errorString()));
    const QJsonDocument release = QJsonDocument::fromJson(reply.readAll());
    const QString tag = release["tag_name"].toString();
    const QVersionNumber latest = QVersionNumber::fromString(tag.mid(tag.startsWith('v') ? 1 : 0));
    const QUrl page(release["html_url"].toString());
    if (latest.isNull() || page.scheme() != "https") // Other schemes could start a program.
        return conclude(tr("The answer of %1 names no release. If this network wants you to sign in, do that first.")
                            .arg(address_.host()));
    if (latest.normalized() > QVersionNumber::fromString(to_qt(install::version())).normalized())
        return conclude(tr("Tintype %1 is out.").arg(latest.toString()), page);
    conclude(tr("This is the newest release."));
}

void ReleaseCheck::conclude(const QString& outcome, const QUrl& newer) {
    outcome_ = outcome;
    newer_ = newer;
    emit changed();
}

} // namespace tintype
