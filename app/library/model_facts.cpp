#include "app/library/model_facts.h"

#include "app/library/model_marks.h"
#include "app/library/model_names.h"
#include "app/preferences/folders.h"
#include "app/support/text.h"
#include "backends/platform/cache_file.h"
#include "backends/platform/install.h"
#include "render/weights/model_files.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDataStream>
#include <QDateTime>
#include <QDir>
#include <QSaveFile>
#include <QThreadPool>

namespace tintype {
namespace {

constexpr int max_readers = 4;

CacheFile facts_file() {
    return {"library", 4};
}

QString this_build() {
    const QFileInfo program(QCoreApplication::applicationFilePath());
    return to_qt(install::version()) + ' ' + QString::number(program.size()) + ' ' +
           QString::number(program.lastModified().toMSecsSinceEpoch());
}

/// Reads or writes, as its stream's device does, so that each type lists its fields once.
class Archive {
public:
    explicit Archive(QDataStream& stream) : stream_(stream), writing_(stream.device()->isWritable()) {}

    template <class... Values>
    void operator()(Values&... values) {
        (transfer(values), ...);
    }

private:
    template <class Value>
    void transfer(Value& value) {
        writing_ ? stream_ << value : stream_ >> value;
    }

    void transfer(std::string& text) {
        QByteArray bytes = QByteArray::fromStdString(text);
        transfer(bytes);
        text = bytes.toStdString();
    }

    template <class Value>
    void transfer(std::vector<Value>& values) {
        auto count = static_cast<quint32>(values.size());
        transfer(count);
        values.resize(count);
        for (Value& value : values)
            transfer(value);
    }

    void transfer(TextEncoderType& type) { (*this)(type.network, type.width); }

    void transfer(ModelFacts& facts) {
        // A new field stops this from compiling, and so cannot be forgotten. The path is the record's key.
        auto& [path, name, kind, family, missing, defaults, channels, encoders, missing_encoders, tiny, note, examples,
               unsupported, multiple, told_guidance, reads_references, vae_lineage] = facts.info;
        (*this)(name, kind, family, missing, channels, encoders, missing_encoders, tiny, note, examples, unsupported,
                multiple, told_guidance, reads_references, vae_lineage);
        auto& [side, steps, cfg, sampler, schedule, clip_skip] = defaults;
        (*this)(side, steps, cfg, sampler, schedule, clip_skip);
        auto& [title, description, alias, triggers, weight, lineage, hashes] = facts.published;
        (*this)(title, description, alias, triggers, weight, lineage, hashes);
        (*this)(facts.stamp, facts.problem, facts.thumbnail, facts.fingerprint);
    }

    QDataStream& stream_;
    bool writing_;
};

// As a file in the cache, it can be shown like any other preview.
QString unpack_thumbnail(const QByteArray& picture) {
    const QDir folder(path_to_qt(folders::cache() / "model-pictures"));
    if (picture.isEmpty() || !folder.mkpath("."))
        return {};
    QSaveFile file(folder.filePath(QCryptographicHash::hash(picture, QCryptographicHash::Sha1).toHex()));
    const bool kept = QFileInfo::exists(file.fileName()) ||
                      (file.open(QIODevice::WriteOnly) && file.write(picture) >= 0 && file.commit());
    return kept ? file.fileName() : QString();
}

ModelFacts facts_or_problem(const FoundModel& found) {
    const auto broken = [&](const Error& error) {
        const QFileInfo file(found.path);
        const QString name = readable_name(found.path, found.is_folder ? file.fileName() : file.completeBaseName());
        // Mending a file's permissions does not change its stamp, so such a file is tried again every time.
        return ModelFacts{.stamp = file.isReadable() ? found.stamp : decltype(found.stamp)(),
                          .info = {.path = path_from_qt(found.path), .name = name.toStdString()},
                          .problem = to_qt(with_fix(error))};
    };
    try {
        return read_facts(found);
    } catch (const Error& error) {
        return broken(error);
    } catch (const std::exception& error) {
        return broken(failure(error.what()));
    }
}

} // namespace

ModelFacts read_facts(const FoundModel& found) {
    const std::filesystem::path path = path_from_qt(found.path);
    ModelFacts facts{.stamp = found.stamp, .info = describe_model(path)};
    PublishedSources sources{.header = open_model_files(path).metadata,
                             .a1111 = read_sidecar(found.a1111_notes),
                             .civitai = read_sidecar(found.civitai_notes),
                             .invokeai = invokeai_record(found.path),
                             .bytes = found.bytes};
    const QString name = sources.invokeai.value("name").toString(readable_name(found.path, to_qt(facts.info.name)));
    facts.info.name = name.toStdString();
    sources.names = {name, found.path.section('/', -2, -2), found.path.section('/', -3, -3)};
    facts.published = read_published(sources, facts.info.family);
    const QString cover = sources.invokeai.value("cover").toString();
    facts.thumbnail = QFileInfo::exists(cover) ? cover : unpack_thumbnail(embedded_thumbnail(sources.header));
    return facts;
}

FactsCache::FactsCache() {
    QDataStream stream(QByteArray::fromStdString(facts_file().read()));
    Archive archive(stream);
    QString build, path;
    archive(build);
    for (const bool ours = build == this_build(); ours && !stream.atEnd();) {
        archive(path);
        ModelFacts& facts = facts_[path];
        archive(facts);
        facts.info.path = path_from_qt(path);
    }
}

void FactsCache::update(const std::vector<FoundModel>& models, const std::function<bool()>& stop) {
    std::map<QString, ModelFacts> before = std::exchange(facts_, {});
    QThreadPool readers;
    readers.setMaxThreadCount(std::min(QThread::idealThreadCount(), max_readers));
    for (const FoundModel& found : models) {
        facts_.insert(before.extract(found.path));
        ModelFacts& facts = facts_[found.path];
        if (facts.stamp == found.stamp)
            continue;
        // The first is read in any case, so that every update gets further.
        readers.start([&, first = !std::exchange(changed_, true)] {
            if (first || !stop())
                facts = facts_or_problem(found);
        });
    }
    readers.waitForDone();
    changed_ |= !before.empty();
}

const QString& FactsCache::fingerprint_of(const FoundModel& found) {
    QString& fingerprint = facts_[found.path].fingerprint;
    if (fingerprint.isEmpty()) {
        fingerprint = model_fingerprint(found.path);
        changed_ = true;
    }
    return fingerprint;
}

void FactsCache::save() {
    if (!std::exchange(changed_, false))
        return;
    QByteArray bytes;
    QDataStream stream(&bytes, QIODevice::WriteOnly);
    stream << this_build();
    for (auto& [path, facts] : facts_)
        Archive(stream << path)(facts);
    facts_file().write(bytes.toStdString());
}

} // namespace tintype
