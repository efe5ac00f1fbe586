#include "app/batch/wildcards.h"

#include "app/batch/near_name.h"
#include "app/batch/template_marks.h"
#include "app/batch/text_file.h"
#include "app/preferences/preferences.h"
#include "app/support/text.h"

#include <QCoreApplication>
#include <QDirIterator>
#include <QRegularExpression>
#include <QSaveFile>

namespace tintype {
namespace {

constexpr qsizetype max_folder_files = 200'000;
constexpr QStringView wildcard_suffix = u".txt";

/// Relative paths, sorted, without hidden files and without links to anything outside the folder.
QStringList files_inside(const QDir& folder) {
    const QString inside = folder.canonicalPath() + '/';
    QStringList files;
    for (QDirIterator next(folder.path(), QDir::Files, QDirIterator::Subdirectories); next.hasNext();) {
        const QFileInfo file = next.nextFileInfo();
        if (!file.isSymLink() || file.canonicalFilePath().startsWith(inside))
            files << folder.relativeFilePath(file.filePath());
        if (files.size() > max_folder_files)
            throw bad_input(in_quotes(folder.path().toStdString()) + " holds more than 200,000 files.",
                            "Choose the folder that holds just the wildcards.");
    }
    files.sort();
    return files;
}

/// macOS stores an accent apart from its letter, and keyboards do not.
QString wildcard_name(QString path) {
    if (path.endsWith(wildcard_suffix, Qt::CaseInsensitive))
        path.chop(wildcard_suffix.size());
    return path.replace(u'\\', u'/').normalized(QString::NormalizationForm_C);
}

QString glob_pattern(const QString& name) {
    return QRegularExpression::escape(name)
        .replace(R"(\*\*\/)", "(?:.*/)?")
        .replace(R"(\*\*)", ".*")
        .replace(R"(\*)", "[^/]*");
}

bool can_be_named(const QString& name) {
    const std::vector<TemplateMark> marks = template_marks("__" + name + "__");
    return marks.size() == 1 && marks[0].length == name.size() + 4;
}

/// Whether it had to be written. Throws bad_input with the reason to skip the file.
bool copy_wildcard(const QDir& from, const QDir& into, const QString& file) {
    const auto skip = [](const QString& reason) { return bad_input(reason.toStdString()); };
    if (!file.endsWith(wildcard_suffix, Qt::CaseInsensitive))
        throw skip(QCoreApplication::translate("Wildcards", "Only .txt files are wildcards."));
    if (!can_be_named(wildcard_name(file)))
        throw skip(QCoreApplication::translate("Wildcards",
                                               "No prompt could name it. Rename it without stray underscores "
                                               "or signs such as [ ] { } # and =."));
    const QString text = read_text_file(path_from_qt(from.filePath(file)));
    const QFileInfo target(into.filePath(file));
    if (target.exists() || target.isSymLink()) {
        if (with_plain_line_ends(read_text_file(path_from_qt(target.filePath()))) != with_plain_line_ends(text))
            throw skip(QCoreApplication::translate("Wildcards", "A different file of that name is there already."));
        return false;
    }
    QDir().mkpath(target.path());
    QSaveFile copy(target.filePath());
    if (!copy.open(QIODevice::WriteOnly) || copy.write(text.toUtf8()) < 0 || !copy.commit())
        throw skip(QCoreApplication::translate("Wildcards", "It could not be copied: %1.").arg(copy.errorString()));
    return true;
}

} // namespace

const std::map<QString, std::filesystem::path>& WildcardFolder::files() {
    if (!files_) {
        const QDir folder(path_to_qt(absolute_path(folder_)));
        const QStringList found = files_inside(folder);
        files_.emplace();
        for (const QString& file : found)
            if (file.endsWith(wildcard_suffix, Qt::CaseInsensitive))
                files_->emplace(wildcard_name(file), path_from_qt(folder.filePath(file)));
    }
    return *files_;
}

QStringList WildcardFolder::names() {
    QStringList names;
    for (const auto& [name, path] : files())
        names << name;
    return names;
}

std::vector<std::filesystem::path> WildcardFolder::find(const QString& name, const QString& named_by) {
    const QString wanted = wildcard_name(name.startsWith(u'~') || name.startsWith(u'@') ? name.sliced(1) : name);
    if (const auto exact = files().find(wanted); exact != files().end())
        return {exact->second};

    // Collections are often put in a subfolder, while their files go on naming each other without it.
    for (const char* any_folder : {"", "(?:.*/)"}) {
        const QRegularExpression pattern(QRegularExpression::anchoredPattern(any_folder + glob_pattern(wanted)),
                                         QRegularExpression::CaseInsensitiveOption);
        std::vector<std::filesystem::path> matches;
        for (const auto& [known, path] : files())
            if (pattern.match(known).hasMatch())
                matches.push_back(path);
        if (!matches.empty())
            return matches;
    }

    const std::string near = near_name(wanted, names()).toStdString();
    throw bad_input("There is no wildcard __" + name.toStdString() + "__" +
                        (named_by.isEmpty() ? "" : ", which " + named_by.toStdString() + " names") + '.',
                    near.empty() ? "Wildcards are the .txt files inside " + quoted_path(folder_) +
                                       ". For the text itself, write \\__" + name.toStdString() + "__."
                                 : "Did you mean __" + near + "__?");
}

QString WildcardImport::summary() const {
    QStringList sentences{QCoreApplication::translate("Wildcards", "Wildcards imported: %1.").arg(copied)};
    if (already_there > 0)
        sentences << QCoreApplication::translate("Wildcards", "There already: %1.").arg(already_there);
    if (!skipped.isEmpty())
        sentences << QCoreApplication::translate("Wildcards", "Skipped: %1.").arg(skipped.size());
    return sentences.join(' ');
}

WildcardImport import_wildcards(const std::filesystem::path& folder) {
    const QDir from(path_to_qt(absolute_path(folder)));
    if (!from.exists() || !from.isReadable())
        throw bad_input(quoted_path(folder) + " is not a folder that can be read.",
                        "Choose the folder that holds the .txt files.");
    const QDir into(path_to_qt(load_preferences().wildcards()));
    WildcardImport report;
    for (const QString& file : files_inside(from)) {
        try {
            ++(copy_wildcard(from, into, file) ? report.copied : report.already_there);
        } catch (const Error& error) {
            report.skipped << file + ": " + to_qt(with_fix(error)).replace(u'\n', u' ');
        }
    }
    return report;
}

} // namespace tintype
