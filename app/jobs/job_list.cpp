#include "app/jobs/job_list.h"

#include "app/support/text.h"

namespace tintype {
namespace {

constexpr qsizetype max_title_length = 300;

QString job_title(const Job& job) {
    const QString title = job.title.isEmpty() ? to_qt(job.runs.front().settings.prompt) : job.title;
    return title.trimmed().isEmpty() ? JobList::tr("No prompt") : title.left(max_title_length).simplified();
}

} // namespace

const QueueEntry* JobList::entry(JobId id) const {
    const int row = rowOf(id);
    return row < rowCount() ? &entries_[row] : nullptr;
}

qint64 JobList::picturesLeft() const {
    qint64 left = 0;
    for (const QueueEntry& entry : entries_)
        left += entry.set_aside ? 0 : entry.count() - entry.saved_count();
    return left;
}

int JobList::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant JobList::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const QueueEntry& entry = entries_.at(index.row());
    const Place* place = inHand() && inHand()->job == entry.id() ? inHand() : nullptr;
    switch (role) {
    case Qt::DisplayRole:
        return job_title(entry.job());
    case Qt::AccessibleDescriptionRole:
        return entry.set_aside ? tr("Set aside: %1").arg(to_qt(entry.set_aside->what()))
                               : tr("%1 of %2 done").arg(entry.saved_count()).arg(entry.count());
    case IdRole:
        return qint64(entry.id());
    case CountRole:
        return entry.count();
    case DoneRole:
        return entry.saved_count();
    case RunningRole:
        return place != nullptr;
    case StepRole:
        return place ? place->step : entry.snapshot ? entry.snapshot->paused.step : 0;
    case StepsRole:
        return entry.picture(place ? place->number : std::min(entry.next(), entry.count() - 1)).settings.total_steps();
    case ReasonRole:
        return entry.set_aside ? to_qt(with_fix(*entry.set_aside)) : QString();
    default:
        return {};
    }
}

Qt::ItemFlags JobList::flags(const QModelIndex& index) const {
    return index.isValid() ? QAbstractListModel::flags(index) | Qt::ItemIsDragEnabled : Qt::ItemIsDropEnabled;
}

bool JobList::moveRows(const QModelIndex& from, int first, int count, const QModelIndex& to, int before) {
    if (from.isValid() || to.isValid() || first < 0 || count < 1 || first + count > rowCount() || before < 0 ||
        before > rowCount() || !beginMoveRows({}, first, first + count - 1, {}, before))
        return false;
    const auto at = [this](int row) { return entries_.begin() + row; };
    if (before < first)
        std::rotate(at(before), at(first), at(first + count));
    else
        std::rotate(at(first), at(first + count), at(before));
    endMoveRows();
    return true;
}

int JobList::rowOf(JobId id) const {
    return int(std::ranges::find(entries_, id, &QueueEntry::id) - entries_.begin());
}

void JobList::insert(int row, std::vector<QueueEntry> entries) {
    if (entries.empty())
        return;
    beginInsertRows({}, row, row + int(entries.size()) - 1);
    std::ranges::move(entries, std::inserter(entries_, entries_.begin() + row));
    endInsertRows();
}

void JobList::erase(int first, int count) {
    if (count == 0 || first >= rowCount())
        return;
    beginRemoveRows({}, first, first + count - 1);
    entries_.erase(entries_.begin() + first, entries_.begin() + first + count);
    endRemoveRows();
}

void JobList::change(JobId id, const std::function<void(QueueEntry&)>& edit) {
    const int row = rowOf(id);
    if (row == rowCount())
        return;
    if (edit)
        edit(entries_[row]);
    emit dataChanged(index(row), index(row));
}

} // namespace tintype
