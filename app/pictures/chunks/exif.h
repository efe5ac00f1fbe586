#pragma once

#include <QByteArray>
#include <QString>

namespace tintype {

inline constexpr QByteArrayView exif_marker("Exif\0\0", 6);

/// A TIFF structure that holds only a UserComment, written as A1111 writes it.
QByteArray exif_with_comment(const QString& comment);

/// The UserComment; empty if there is none or the structure is damaged. `exif` may start with the marker.
QString exif_comment(QByteArrayView exif);

} // namespace tintype
