#include "app/library/survey.h"

#include "app/library/model_facts.h"
#include "app/library/model_hashes.h"
#include "app/support/text.h"
#include "backends/platform/install.h"

#include <QDateTime>
#include <QDeadlineTimer>

namespace tintype {
namespace {

constexpr qint64 copying_ms = 5000;

/// Gives each model its marks: those under its path, else those of the same content under a path that is no more.
class MarksFinder {
public:
    MarksFinder() {
        try {
            stored_ = load_model_marks();
        } catch (const Error& error) {
            trouble = error;
        }
        for (auto marks = stored_.cbegin(); marks != stored_.cend(); ++marks)
            if (!QFileInfo::exists(marks.key()))
                orphans_.insert(marks->bytes, *marks);
    }

    StoredMarks of(const FoundModel& found, const std::function<QString()>& fingerprint) const {
        if (const auto own = stored_.find(found.real_path); own != stored_.end())
            return *own;
        for (auto [orphan, end] = orphans_.equal_range(found.bytes); orphan != end; ++orphan)
            if (orphan->fingerprint == fingerprint())
                return *orphan;
        return {};
    }

    std::optional<Error> trouble;

private:
    MarksByPath stored_;
    QMultiHash<std::uint64_t, StoredMarks> orphans_;
};

LibraryEntry entry_from(const FoundModel& found, const ModelFacts& facts, const ModelMarks& marks) {
    LibraryEntry entry{.info = facts.info,
                       .problem = facts.problem,
                       .subfolder = found.subfolder,
                       .bytes = found.bytes,
                       .preview = path_from_qt(found.preview.isEmpty() ? facts.thumbnail : found.preview),
                       .real_path = path_from_qt(found.real_path),
                       .preview_modified_ms = found.preview_modified_ms,
                       .own_defaults = facts.info.defaults,
                       .published = facts.published};
    entry.apply(marks);
    return entry;
}

} // namespace

LibrarySurvey survey_library(const Preferences& preferences, const std::atomic_bool& cancelled, qint64 reading_ms) {
    ModelSearch search(cancelled);
    for (const QString& place : QStringList{path_to_qt(install::starter_model()), path_to_qt(preferences.models())} +
                                    preferences.model_places + preferences.recent_models)
        search.search(place);

    if (cancelled)
        return {};

    FactsCache cache;
    cache.update(search.found(), [&, end = QDeadlineTimer(reading_ms)] { return cancelled || end.hasExpired(); });
    const MarksFinder marks;
    const HashesByPath hashes = load_hashes();
    const qint64 now = QDateTime::currentMSecsSinceEpoch();
    LibrarySurvey survey{.folders = search.folders(), .marks_trouble = marks.trouble};
    std::vector<LibraryEntry> entries;
    std::vector<std::size_t> unhashed;
    for (const FoundModel& found : search.found()) {
        const ModelFacts& facts = cache.of(found);
        if (cancelled || facts.stamp != found.stamp) {
            ++survey.unread;
            continue;
        }
        const bool whole = facts.problem.isEmpty();
        survey.settling |= !whole && found.expected && std::abs(now - found.modified_ms) < copying_ms;
        if (!whole && !found.expected)
            continue;
        const StoredMarks own = marks.of(found, [&] { return cache.fingerprint_of(found); });
        LibraryEntry& entry = entries.emplace_back(entry_from(found, facts, own.marks));
        if (const ModelHashes known = hashes.value(found.real_path);
            known.stamp == hash_stamp(found.bytes, found.modified_ms)) {
            entry.sha256 = known.whole;
            entry.tensor_sha256 = known.tensors;
        } else if (whole && found.in_one_file) {
            unhashed.push_back(entries.size() - 1);
        }
        survey.digest = qHashMulti(survey.digest, found.path, found.subfolder, found.stamp, found.preview,
                                   found.preview_modified_ms, own.text, entry.sha256);
    }
    if (search.found().size() > 1) // The starter alone is read in a moment.
        cache.save();

    survey.library = std::make_shared<const Library>(std::move(entries));
    for (const std::size_t index : unhashed)
        survey.unhashed.push_back(&survey.library->entries()[index]);
    return survey;
}

LibraryPtr read_library(const Preferences& preferences) {
    return survey_library(preferences, false, -1).library;
}

LibraryEntry read_entry(const std::filesystem::path& path) {
    std::filesystem::path model = absolute_path(path);
    if (std::error_code ignored;
        (model.filename() == "model_index.json" || !model.has_filename()) && std::filesystem::exists(model, ignored))
        model = model.parent_path();
    const FoundModel found = locate_model(path_to_qt(model));
    const ModelFacts facts = read_facts(found);
    return entry_from(found, facts, MarksFinder().of(found, [&] { return model_fingerprint(found.path); }).marks);
}

} // namespace tintype
