#include "app/downloads/lookup.h"

#include "app/downloads/client.h"
#include "app/support/text.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QRegularExpression>

namespace tintype {
namespace {

constexpr const char* pipeline_index = "model_index.json";
constexpr qint64 max_listed_bytes = qint64{1} << 48;

/// A repository at one revision, as /api/models describes it.
struct Repository {
    HuggingFaceLink link;
    QJsonObject info;
    std::map<QString, RemoteFile> files; ///< By their paths there.

    QString name() const { return link.repository.section('/', 1); }
    QString tags() const { return info["tags"].toVariant().toStringList().join(' '); }
};

Repository read_repository(const HuggingFaceLink& link, Client& client) {
    const QByteArray url = "https://huggingface.co/api/models/" + link.repository.toUtf8() + "/revision/" +
                           QUrl::toPercentEncoding(link.revision) + "?blobs=true";
    Repository repository{link, client.json(QUrl::fromEncoded(url), link.repository)};
    for (const QJsonValue sibling : repository.info.value("siblings").toArray()) {
        const QString path = sibling["rfilename"].toString();
        const qint64 bytes = sibling["lfs"]["size"].toInteger(sibling["size"].toInteger());
        repository.files[path] = {hugging_face_file(link.repository, link.revision, path), path,
                                  std::clamp<qint64>(bytes, 0, max_listed_bytes),
                                  plain_sha256(sibling["lfs"]["sha256"].toString())};
    }
    return repository;
}

Offer offer_in(const Repository& repository, const QString& path) {
    const QJsonValue card = repository.info["cardData"];
    QString licence = card["license_name"].toString(card["license"].toVariant().toStringList().join(", "));
    if (licence.isEmpty())
        licence = QRegularExpression(R"((?:^| )license:(\S+))").match(repository.tags()).captured(1);
    const HuggingFaceLink& link = repository.link;
    return {.id = hugging_face_file(link.repository, link.revision, path, "blob").toString(QUrl::FullyEncoded),
            .about = link.repository,
            .licence = licence,
            .page = page_of(link),
            .gated = repository.info["gated"].isString() || repository.info["gated"].toBool() ||
                     repository.info["private"].toBool()};
}

/// Only the subfolder hangs on it: the library goes by a file's tensors.
QString guess_kind(const RemoteFile& file, const QString& about_it) {
    constexpr qint64 megabyte = 1 << 20;
    const auto says = [&](const char* pattern) {
        return about_it.contains(QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption));
    };
    if (!is_model_name(file.path))
        return {};
    if (says("control.?net|control_"))
        return "controlnet";
    if (says("text.?encoder|clip_[lg]|t5xxl|t5.*encoder|qwen.?3"))
        return "text-encoder";
    if (says(R"((?<![a-z])unet(?![a-z]))") && !says("lora") && file.bytes > 500 * megabyte)
        return "denoiser";
    if (file.bytes > (says("lora|lycoris") ? 1900 : 600) * megabyte)
        return "checkpoint";
    if (says("lora|lycoris"))
        return "lora";
    if (says("vae|taesd"))
        return "vae";
    if (says("esrgan|upscal"))
        return "upscaler";
    return file.bytes == 0 ? "checkpoint" : file.bytes < megabyte ? "embedding" : "lora";
}

Offer file_offer(const Repository& repository, RemoteFile file) {
    static const QRegularExpression nameless(
        R"(\A(?:(?:diffusion_)?pytorch_(?:model|lora_weights)|model|learned_embeds)\b)");
    Offer offer = offer_in(repository, file.path);
    offer.title = file.path;
    offer.kind = guess_kind(file, repository.name() + '/' + file.path);
    // A full SDXL checkpoint is known by its size, where its names say nothing.
    const bool sdxl_size = file.bytes > 6'900'000'000 && file.bytes < 7'150'000'000;
    guess_family(offer, {file.path, repository.name(), sdxl_size ? "sdxl" : "", repository.tags()});

    const QFileInfo there(file.path);
    QString name = there.fileName();
    name.replace(nameless, repository.name() + (there.path() == "." ? "" : '-' + there.path().replace('/', '-')));
    file.path = subfolder_for(offer.kind) + '/' + (offer.kind.isEmpty() ? safe_name(repository.name()) + '/' : "") +
                safe_name(name);
    offer.files = {file};
    return offer;
}

/// One copy of a network's weights with its index, if it is in shards: the smallest that is safest.
std::vector<RemoteFile> best_weights(const std::vector<RemoteFile>& files) {
    static const QRegularExpression weights(
        R"(/(?:diffusion_pytorch_model|pytorch_model|model)(?:\.fp16|-\d+-of-\d+)*\.(?:safetensors|bin)(?:\.index(?:\.fp16)?\.json)?\z)");
    std::map<std::pair<bool, bool>, std::vector<RemoteFile>> variants;
    for (const RemoteFile& file : files)
        if (weights.match(file.path).hasMatch())
            variants[{!file.path.contains(".safetensors"), !file.path.contains(".fp16")}].push_back(file);
    return variants.empty() ? std::vector<RemoteFile>() : variants.begin()->second;
}

/// A diffusers folder, without its safety checker and its further copies of each network. `folder` ends in a slash.
Offer pipeline_offer(const Repository& repository, const QString& folder) {
    static const QRegularExpression needed(
        R"(\A(?:unet|transformer|vae|scheduler|(?:text_encoder|tokenizer)(?:_\d)?)/[^/]+\z)");
    static const QRegularExpression description(
        R"(/(?:\w*config|vocab|tokenizer|special_tokens_map|added_tokens)\.json\z|/merges\.txt\z|/spiece\.model\z)");
    Offer offer = offer_in(repository, folder + pipeline_index);
    const QString name = repository.name() + (folder.isEmpty() ? "" : '-' + folder.chopped(1).replace('/', '-'));
    offer.title = name + " (diffusers folder)";
    offer.kind = "checkpoint";
    offer.folder = subfolder_for(offer.kind) + '/' + safe_name(name);
    offer.files = {repository.files.at(folder + pipeline_index)};
    offer.files[0].path = pipeline_index;

    std::map<QString, std::vector<RemoteFile>> networks;
    for (auto [path, file] : repository.files) {
        file.path = path.mid(folder.size());
        if (!path.startsWith(folder) || !needed.match(file.path).hasMatch() || !is_safe_path(file.path))
            continue;
        (description.match(file.path).hasMatch() ? offer.files : networks[file.path.section('/', 0, 0)])
            .push_back(file);
    }
    for (const auto& [network, files] : networks)
        std::ranges::copy(best_weights(files), std::back_inserter(offer.files));
    const char* layout = networks.contains("transformer") ? "flux" : networks.contains("text_encoder_2") ? "sdxl" : "";
    guess_family(offer, {name, layout, repository.tags()});
    return offer;
}

/// `folder` is empty or ends in a slash.
std::vector<Offer> offers_under(const Repository& repository, const QString& folder) {
    std::vector<Offer> offers;
    for (const auto& [path, file] : repository.files) {
        if (!path.startsWith(folder))
            continue;
        const QString above = path.section('/', 0, -3, QString::SectionIncludeTrailingSep);
        const bool in_pipeline = path.contains('/') && above.startsWith(folder) &&
                                 repository.files.contains(above + pipeline_index) &&
                                 repository.files.contains(path.section('/', 0, -2) + "/config.json");
        const QString twin = path.section('.', 0, -2) + ".safetensors";
        if (QFileInfo(path).fileName() == pipeline_index)
            offers.insert(offers.begin(), pipeline_offer(repository, path.chopped(qstrlen(pipeline_index))));
        else if (is_model_name(path) && !in_pipeline && (twin == path || !repository.files.contains(twin)))
            offers.push_back(file_offer(repository, file));
    }
    return offers;
}

} // namespace

Choices look_up_on_hugging_face(const HuggingFaceLink& link, Client& client) {
    const Repository repository = read_repository(link, client);
    if (QFileInfo(link.path).fileName() == pipeline_index && repository.files.contains(link.path))
        return {{pipeline_offer(repository, link.path.chopped(qstrlen(pipeline_index)))}};
    if (const auto file = repository.files.find(link.path); file != repository.files.end())
        return {{file_offer(repository, file->second)}};

    const std::vector<Offer> offers = offers_under(repository, link.path.isEmpty() ? QString() : link.path + '/');
    if (offers.empty())
        throw bad_input(in_quotes(link.repository.toStdString()) + " on Hugging Face has no model file" +
                            (link.path.isEmpty() ? "" : " at " + in_quotes(link.path.toStdString())) + '.',
                        "Open the file on the repository's Files tab, and copy that page's address.");
    return {offers, offers.size() == 1};
}

} // namespace tintype
