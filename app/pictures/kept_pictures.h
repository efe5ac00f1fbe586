#pragma once

#include <QDateTime>
#include <QImage>
#include <QString>

#include <filesystem>

// Copies of the pictures that others were made from, by the SHA-256 of their files. A picture's record names its
// parent, mask and control pictures by those hashes, so it can be made again after the originals have moved or changed.
namespace tintype {

/// Empty if the file cannot be read.
QString sha256_of_picture(const std::filesystem::path& file);

/// Gives its hash. Throws if it cannot be read or copied.
QString keep_picture(const std::filesystem::path& file);
/// For what was painted or pasted, and has no file yet. Gives the path of a PNG of that name.
std::filesystem::path keep_image(const QImage& image, const QString& name);
/// Deletes such a file, unless it was there before that time and may serve a picture.
void discard_kept(const std::filesystem::path& file, const QDateTime& since);

/// Empty if there is none.
std::filesystem::path kept_picture(const QString& sha256);

} // namespace tintype
