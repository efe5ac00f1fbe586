#include "app/pictures/chunks/exif.h"

#include "app/pictures/chunks/bytes.h"

#include <QStringDecoder>
#include <QStringEncoder>

namespace tintype {
namespace {

constexpr QByteArrayView unicode_marker("UNICODE\0", 8);
constexpr int exif_directory_tag = 0x8769;
constexpr int user_comment_tag = 0x9286;
constexpr int type_long = 4;
constexpr int type_undefined = 7;
constexpr int header_bytes = 8;
constexpr int one_entry_directory_bytes = 18;

struct Entry {
    qint64 count = 0;
    qint64 offset = 0;
};

QByteArray one_entry_directory(int tag, int type, Entry entry) {
    return number_bytes(1, 2) + number_bytes(tag, 2) + number_bytes(type, 2) + number_bytes(entry.count, 4) +
           number_bytes(entry.offset, 4) + number_bytes(0, 4);
}

ByteReader at(QByteArrayView tiff, qint64 offset) {
    ByteReader reader(tiff, tiff.startsWith("II") ? std::endian::little : std::endian::big);
    reader.take(offset);
    return reader;
}

Entry find_entry(QByteArrayView tiff, qint64 directory, int tag) {
    ByteReader reader = at(tiff, directory);
    for (qint64 left = reader.number(2); left > 0; --left) {
        const qint64 found = reader.number(2);
        reader.take(2);
        const Entry entry{reader.number(4), reader.number(4)};
        if (found == tag)
            return entry;
    }
    throw bad_input("it has no such EXIF entry");
}

} // namespace

QByteArray exif_with_comment(const QString& comment) {
    const QByteArray encoded = QStringEncoder(QStringEncoder::Utf16BE)(comment);
    const QByteArray value = unicode_marker.toByteArray() + encoded;
    constexpr int second_directory = header_bytes + one_entry_directory_bytes;
    return "MM" + number_bytes(42, 2) + number_bytes(header_bytes, 4) +
           one_entry_directory(exif_directory_tag, type_long, {1, second_directory}) +
           one_entry_directory(user_comment_tag, type_undefined,
                               {value.size(), second_directory + one_entry_directory_bytes}) +
           value;
}

QString exif_comment(QByteArrayView exif) try {
    const QByteArrayView tiff = exif.startsWith(exif_marker) ? exif.sliced(exif_marker.size()) : exif;
    const Entry directory = find_entry(tiff, at(tiff, 4).number(4), exif_directory_tag);
    const Entry entry = find_entry(tiff, directory.offset, user_comment_tag);
    ByteReader value(at(tiff, entry.offset).take(entry.count));
    // A1111 writes big-endian text whatever the byte order of the structure around it.
    const bool unicode = value.take(unicode_marker.size()) == unicode_marker;
    return QStringDecoder(unicode ? QStringDecoder::Utf16BE : QStringDecoder::Utf8)(value.rest());
} catch (const Error&) {
    return {};
}

} // namespace tintype
