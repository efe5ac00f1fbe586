#include "app/pictures/saving.h"

#include "app/support/text.h"

#include <QFile>
#include <QFileInfo>
#include <QRegularExpression>
#include <QSaveFile>
#include <QUuid>

#include <cerrno>

namespace tintype {
namespace {

namespace fs = std::filesystem;

constexpr qsizetype max_name_bytes = 255;
constexpr qsizetype max_prompt_bytes_in_name = 48;
constexpr const char* choose_another = "Choose another folder.";

/// The longest start of `text` that takes at most `limit` bytes of UTF-8.
QString cut(const QString& text, qsizetype limit) {
    const QByteArray bytes = text.toUtf8();
    if (bytes.size() <= limit)
        return text;
    while ((bytes[limit] & 0xc0) == 0x80)
        --limit;
    return QString::fromUtf8(bytes.first(limit));
}

std::string cannot_save(const fs::path& folder, const std::string& cause) {
    return "Pictures cannot be saved in " + quoted_path(folder) + ": " + cause + '.';
}

/// A hidden file that holds the bytes, synced to the disk, for as long as this object lives.
class StagedFile {
public:
    StagedFile(const fs::path& folder, const QByteArray& bytes)
        : path_(folder / path_from_qt(".tintype-" + QUuid::createUuid().toString(QUuid::Id128))) {
        std::error_code error;
        fs::create_directories(folder, error);
        if (error) {
            const bool blocked = error == std::errc::not_a_directory || error == std::errc::file_exists;
            throw bad_input(cannot_save(folder, blocked ? "a file is in the place of a folder" : error.message()),
                            choose_another);
        }
        QSaveFile file(path_to_qt(path_));
        if (!file.open(QIODevice::WriteOnly))
            throw bad_input(cannot_save(folder, file.errorString().toStdString()), choose_another);
        // Qt loses the cause of a buffered write that stops part of the way.
        if (file.write(bytes) != bytes.size() || !file.flush() || !file.commit())
            throw failure(cannot_save(folder, std::generic_category().message(errno)),
                          "Make room on that disk, or choose another folder.");
    }
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;
    ~StagedFile() { QFile::remove(path_to_qt(path_)); }

    /// Gives the bytes a second name. Returns false if that name is taken.
    bool publish(const fs::path& target) const {
        std::error_code error;
        fs::create_hard_link(path_, target, error);
        if (!error || error == std::errc::file_exists)
            return !error;

        // FAT and some network drives have no links. There the name is claimed first, then the claim is replaced.
        QFile claim(path_to_qt(target));
        if (!claim.open(QIODevice::NewOnly)) {
            if (claim.exists())
                return false;
            throw failure(quoted_path(target) + " cannot be created: " + claim.errorString().toStdString() + '.',
                          "Choose another name or folder.");
        }
        claim.close();
        fs::rename(path_, target, error);
        if (error) {
            claim.remove();
            throw failure(cannot_save(target.parent_path(), error.message()), choose_another);
        }
        return true;
    }

private:
    fs::path path_;
};

} // namespace

Destination destination_file(const fs::path& file) {
    const QFileInfo info(path_to_qt(file.empty() ? file : fs::absolute(file))); // To Qt, ":x.png" is a resource.
    const std::optional format = format_of_extension(info.suffix());
    if (!format)
        throw bad_input("The name " + quoted_path(file) + " does not say which picture format to write.",
                        "End it in .png, .jpg or .webp, or in / for a folder.");
    return {path_from_qt(info.absolutePath()), *format, info.fileName()};
}

QString default_stem(const PictureRecord& record) {
    QString words = record.prompt.value_or("").toLower();
    words.replace(QRegularExpression(R"([^\p{L}\p{M}\p{N}]+)"), " ");
    words = cut(words.trimmed(), max_prompt_bytes_in_name).trimmed().replace(' ', '-');
    // The seed also keeps the name clear of those that Windows reserves, such as CON.
    return (words.isEmpty() ? "picture" : words) + '-' + QString::number(record.seed.value_or(0));
}

void prepare_folder(const fs::path& folder) {
    const StagedFile probe(folder, "?");
}

Saved save_picture(const Picture& picture, const Destination& destination) {
    const QFileInfo wanted(destination.file_name.isEmpty()
                               ? default_stem(picture.record) + '.' + describe(destination.format).extension
                               : destination.file_name);
    const StagedFile staged(destination.folder, encode_picture(picture, destination.format));
    for (int number = 1;; ++number) {
        const QString ending = (number == 1 ? "." : QString("-%1.").arg(number)) + wanted.suffix();
        const QString name = cut(wanted.completeBaseName(), max_name_bytes - ending.size()) + ending;
        const fs::path path = destination.folder / path_from_qt(name);
        if (!staged.publish(path))
            continue;
        if (name == wanted.fileName())
            return {path, {}};
        return {path, in_quotes(wanted.fileName().toStdString()) +
                          (number == 1 ? " is too long a name" : " already exists") + ", so this picture is " +
                          in_quotes(name.toStdString()) + '.'};
    }
}

} // namespace tintype
