#include "app/downloads/catalogue.h"

#include "app/downloads/sites.h"
#include "app/library/shared_parts.h"
#include "app/support/text.h"
#include "backends/platform/install.h"
#include "render/pipeline/settings.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>

namespace tintype {
namespace {

constexpr int catalogue_version = 1;

// Catalogues of earlier releases name neither shapes nor guidance.
Workload workload_from(const QString& key, const QJsonValue& row) {
    constexpr int most_unguided_steps = 8;
    const QString family = row["family"].toString();
    const int steps = row["steps"].toInt();
    const QString usual = family == "sd1" ? "sd15" : family == "sd2" ? "sd21" : family;
    return {row["title"].toString(), family, row["shapes"].toString(key == "sdxs" || key == "vega" ? key : usual),
            row["side"].toInt(),     steps,  row["cfg"].toDouble(steps > most_unguided_steps ? Settings().cfg : 1)};
}

/// A set has the kind, the licence and the page of its first file.
Offer set_from(const QJsonValue& row, const QJsonObject& files) {
    const QJsonValue first = files[row["files"][0].toString()];
    Offer set{.id = row["id"].toString(),
              .title = row["title"].toString(),
              .about = row["about"].toString(),
              .kind = first["kind"].toString(),
              .workload = row["workload"].toString(),
              .warning = row["warning"].toString(),
              .licence = first["licence"].toString(),
              .page = QUrl("https://huggingface.co/" + first["repository"].toString()),
              .gated = first["gated"].toBool()};
    for (const QJsonValue id : row["files"].toArray()) {
        const QJsonValue file = files[id.toString()];
        const QString path = file["path"].toString();
        set.files.push_back(
            {hugging_face_file(file["repository"].toString(), "main", path),
             subfolder_for(file["kind"].toString()) + '/' + file["save_as"].toString(QFileInfo(path).fileName()),
             file["bytes"].toInteger(), plain_sha256(file["sha256"].toString())});
    }
    return set;
}

} // namespace

const Offer* Catalogue::find(const QString& id) const {
    const auto found = std::ranges::find_if(
        sets, [&](const Offer& set) { return set.id.compare(id.trimmed(), Qt::CaseInsensitive) == 0; });
    return found == sets.end() ? nullptr : &*found;
}

std::vector<const Offer*> Catalogue::quantisations(const QString& id) const {
    const auto model = quantised.find(id.trimmed().toLower());
    std::vector<const Offer*> offers;
    for (const QString& each : model == quantised.end() ? QStringList{id} : model->second)
        if (const Offer* set = find(each))
            offers.push_back(set);
    return offers;
}

QString Catalogue::model_of(const Offer& set) const {
    for (const auto& [model, ids] : quantised)
        if (ids.contains(set.id))
            return model;
    return set.id;
}

const Workload* Catalogue::workload_of(const Offer& offer) const {
    const auto found = workloads.find(offer.workload);
    return found == workloads.end() ? nullptr : &found->second;
}

Catalogue read_catalogue() {
    const QString other = qEnvironmentVariable("TINTYPE_CATALOGUE");
    QFile file(other.isEmpty() ? path_to_qt(install::assets() / "catalogue.json") : other);
    const auto refuse = [&](const QString& why) {
        const std::string message =
            "The catalogue " + in_quotes(file.fileName().toStdString()) + ' ' + why.toStdString();
        return other.isEmpty() ? failure(message, "Install Tintype again.")
                               : bad_input(message, "Mend it, or unset TINTYPE_CATALOGUE.");
    };
    if (!file.open(QIODevice::ReadOnly))
        throw refuse("cannot be read: " + file.errorString() + '.');
    const QJsonObject root = QJsonDocument::fromJson(file.readAll()).object();
    if (root["version"].toInt() != catalogue_version)
        throw refuse(QString("is not JSON of version %1.").arg(catalogue_version));

    Catalogue catalogue{.first_choices = root["first_choices"].toVariant().toStringList()};
    const QJsonObject workloads = root["workloads"].toObject();
    for (const QString& key : workloads.keys())
        catalogue.workloads[key] = workload_from(key, workloads[key]);
    const QJsonObject quantised = root["quantised"].toObject();
    for (const QString& model : quantised.keys())
        catalogue.quantised[model.toLower()] = quantised[model].toVariant().toStringList();
    for (const QJsonValue part : root["files"].toObject())
        if (const int width = part["text_width"].toInt(), channels = part["latent_channels"].toInt();
            width + channels > 0)
            catalogue.shared_parts[plain_sha256(part["sha256"].toString())] = {
                .latent_channels = channels, .text_encoders = {{part["network"].toString().toStdString(), width}}};
    const auto whole = [](const RemoteFile& f) { return f.bytes > 0 && !f.sha256.isEmpty() && is_safe_path(f.path); };
    for (const QJsonValue row : root["sets"].toArray()) {
        const Offer& set = catalogue.sets.emplace_back(set_from(row, root["files"].toObject()));
        if (set.files.empty() || !std::ranges::all_of(set.files, whole) || set.licence.isEmpty())
            throw refuse("lacks a name, size, SHA-256 or licence for a file of \"" + set.id + "\".");
    }
    return catalogue;
}

const LibraryEntry* library_copy(const Library& library, const RemoteFile& file) {
    const std::filesystem::path name = path_from_qt(file.path).filename();
    const auto found = std::ranges::find_if(library.entries(), [&](const LibraryEntry& entry) {
        if (!entry.sha256.isEmpty() && !file.sha256.isEmpty())
            return entry.sha256.compare(file.sha256, Qt::CaseInsensitive) == 0;
        return std::cmp_equal(entry.bytes, file.bytes) && entry.info.path.filename() == name;
    });
    return found == library.entries().end() ? nullptr : &*found;
}

Offer without_shared_parts(const Catalogue& catalogue, const Library& library, Offer offer) {
    if (!catalogue.workload_of(offer) || !offer.is_model() || !offer.folder.isEmpty())
        return offer;
    std::erase_if(offer.files, [&](const RemoteFile& file) {
        const auto part = catalogue.shared_parts.find(file.sha256);
        if (part == catalogue.shared_parts.end())
            return false;
        return std::ranges::any_of(library.entries(), [&needed = part->second](const LibraryEntry& entry) {
            return entry.info.unsupported.empty() &&
                   (needed.latent_channels > 0 ? holds_vae(entry, needed.latent_channels)
                                               : holds(entry.info, needed.text_encoders.front()));
        });
    });
    return offer;
}

qint64 bytes_lacking(const Catalogue& catalogue, const Library& library, const Offer& offer) {
    Offer rest = without_shared_parts(catalogue, library, offer);
    std::erase_if(rest.files, [&](const RemoteFile& file) { return library_copy(library, file) != nullptr; });
    return rest.bytes();
}

const LibraryEntry* installed_copy(const Catalogue& catalogue, const Library& library, const Offer& offer) {
    const auto there = [&](const RemoteFile& file) { return library_copy(library, file) != nullptr; };
    return offer.folder.isEmpty() && std::ranges::all_of(without_shared_parts(catalogue, library, offer).files, there)
               ? library_copy(library, offer.files.front())
               : nullptr;
}

} // namespace tintype
