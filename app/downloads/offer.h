#pragma once

#include <QJsonObject>
#include <QUrl>

#include <vector>

namespace tintype {

struct RemoteFile {
    QUrl url;
    QString path;            ///< Within the models folder, or within its offer's folder.
    qint64 bytes = 0;        ///< 0 if unknown.
    QString sha256;          ///< In lower case; empty if unknown.
    bool rough_size = false; ///< Civitai counts in kilobytes.
};

/// Something that can be downloaded: a set of the catalogue, or what a link leads to.
struct Offer {
    QString id; ///< The catalogue's, or a link to just this.
    QString title;
    QString about;
    QString kind;     ///< As ModelInfo has it; for a link, a guess. Empty if it seems to be no model.
    QString workload; ///< The catalogue's row for the family, or for its few-step variant. Empty if unknown.
    QString warning;
    QString licence;
    QUrl page; ///< Where the licence is read and accepted.
    bool gated = false;
    QString folder;                ///< Within the models folder, if the files together are one diffusers model.
    std::vector<RemoteFile> files; ///< The model itself comes first.
    QJsonObject civitai_info;      ///< For the file beside it, from which the library takes trigger words.

    qint64 bytes() const;
    bool is_model() const { return kind == "checkpoint" || kind == "denoiser"; }
};

QJsonObject stored_offer(const Offer& offer);
/// Without files if it is damaged.
Offer offer_from_stored(const QJsonObject& stored);

/// A name that a server gave, as one that is harmless in any folder of any system.
QString safe_name(const QString& given);
/// Whether each part of a relative path is such a name.
bool is_safe_path(const QString& path);
/// Judged by its extension.
bool is_model_name(const QString& name);
/// "loras" for "lora"
QString subfolder_for(const QString& kind);
/// Empty unless it is a SHA-256.
QString plain_sha256(const QString& text);

/// "24 KB", "6.5 GB"
QString size_text(qint64 bytes);

} // namespace tintype
