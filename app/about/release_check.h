#pragma once

#include "app/preferences/preference_store.h"

#include <QNetworkAccessManager>
#include <QUrl>

namespace tintype {

/// The address that whoever packaged this installation gave; else empty.
QUrl packaged_release_address();

/// Asks whether a newer Tintype is out: when told to, and at the start if the user has opted in. It installs nothing.
/// The answer is a JSON object with `tag_name` and `html_url`, as GitHub gives for a latest release.
class ReleaseCheck : public QObject {
    Q_OBJECT

public:
    ReleaseCheck(const PreferenceStore& preferences, QUrl address);

    bool possible() const { return !address_.isEmpty(); }
    void ask();

    /// How the last check went, or that one is going on. Empty before the first.
    const QString& outcome() const { return outcome_; }
    /// The page of a newer release, if one is known.
    const QUrl& newer() const { return newer_; }

signals:
    void changed();

private:
    void read(QNetworkReply& reply);
    void conclude(const QString& outcome, const QUrl& newer = {});

    QUrl address_;
    QString outcome_;
    QUrl newer_;
    QNetworkAccessManager* network_ = nullptr; ///< Only while asking.
};

} // namespace tintype
