#include "app/pictures/kept_pictures.h"

#include "app/pictures/saving.h"
#include "app/preferences/folders.h"
#include "app/support/text.h"

#include <QBuffer>
#include <QCryptographicHash>
#include <QDir>
#include <QRegularExpression>

namespace tintype {
namespace {

// A folder for each lets the file keep its name. Another layout would get another number.
std::filesystem::path folder_for_kept(const QString& sha256) {
    return folders::data() / "sources-1" / path_from_qt(sha256);
}

QString keep_bytes(const QByteArray& bytes, const std::filesystem::path& name) {
    const QString sha256 = QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex();
    if (kept_picture(sha256).empty()) // A hidden name would be taken for a save that never ended.
        save_file(bytes,
                  folder_for_kept(sha256) / path_from_qt(path_to_qt(name).replace(QRegularExpression("^\\."), "_")));
    return sha256;
}

} // namespace

QString sha256_of_picture(const std::filesystem::path& file) {
    QFile stored(path_to_qt(file));
    QCryptographicHash hash(QCryptographicHash::Sha256);
    return stored.open(QIODevice::ReadOnly) && hash.addData(&stored) ? hash.result().toHex() : QByteArray();
}

QString keep_picture(const std::filesystem::path& file) {
    QFile stored(path_to_qt(file));
    if (!stored.open(QIODevice::ReadOnly))
        throw bad_input(quoted_path(file) + " cannot be read: " + stored.errorString().toStdString() + '.');
    return keep_bytes(stored.readAll(), file.filename());
}

std::filesystem::path keep_image(const QImage& image, const QString& name) {
    QBuffer png;
    if (!png.open(QIODevice::WriteOnly) || !image.save(&png, "PNG"))
        throw failure("The picture could not be encoded.");
    return kept_picture(keep_bytes(png.data(), path_from_qt(name + ".png")));
}

void discard_kept(const std::filesystem::path& file, const QDateTime& since) {
    if (const QFileInfo kept(path_to_qt(file)); kept.lastModified() > since && QFile::remove(kept.filePath()))
        QDir().rmdir(kept.path());
}

std::filesystem::path kept_picture(const QString& sha256) {
    static const QRegularExpression digits(R"(\A[0-9a-f]{64}\z)"); // It may come from a stranger's file.
    if (!sha256.contains(digits))
        return {};
    const QStringList names = QDir(path_to_qt(folder_for_kept(sha256))).entryList(QDir::Files);
    const auto found = std::ranges::find_if(names, [](const QString& name) { return !name.startsWith(u'.'); });
    return found == names.end() ? std::filesystem::path() : folder_for_kept(sha256) / path_from_qt(*found);
}

} // namespace tintype
