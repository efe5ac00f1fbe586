#include "app/pictures/picture_file.h"

#include "app/pictures/chunks/chunks.h"
#include "app/pictures/codec.h"
#include "app/pictures/dialects/dialects.h"
#include "app/pictures/hidden_text.h"
#include "app/pictures/parameters.h"
#include "app/support/text.h"

#include <QBuffer>
#include <QColorSpace>
#include <QFile>
#include <QFileInfo>

namespace tintype {
namespace {

constexpr qint64 sniffed_bytes = 16;
constexpr qint64 max_file_bytes = 1 << 30;

/// Looks in the likeliest and cheapest places first.
PictureRecord find_record(PictureFormat format, QIODevice& file) {
    FileHeader header = read_header(format, file, Reach::up_to_pixels);
    PictureRecord record = read_dialect(header);
    if (!record.app && format == PictureFormat::png) {
        header = read_header(format, file, Reach::whole_file);
        record = read_dialect(header);
    }
    if (!record.app && !header.damage.empty())
        throw bad_input(header.damage);
    if (!record.app && header.alpha && file.seek(0)) {
        if (const std::optional hidden = hidden_text(format, file.readAll())) {
            header.texts = {{"parameters", *hidden}};
            record = read_dialect(header);
        }
    }
    record.pixel_size = header.size;
    return record;
}

} // namespace

QByteArray encode_picture(const Picture& picture, PictureFormat format) {
    const int dpi = picture.record.dpi.value_or(0);
    const ForPrint print{dpi, dpi > 0 ? QColorSpace(QColorSpace::SRgb).iccProfile().toStdString() : ""};
    const std::vector<unsigned char> plain = encode_pixels(picture.pixels, describe(format).extension, print);
    return embed_text(format, plain, {picture.pixels.width, picture.pixels.height},
                      {write_record(picture.record), write_parameters(picture.record)});
}

std::optional<PictureRecord> read_picture_record(const std::filesystem::path& path) {
    QFile file(path_to_qt(path));
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly | QIODevice::Unbuffered))
        return {};
    const std::optional format = sniff_format(file.read(sniffed_bytes));
    if (!format)
        return {};
    try {
        if (file.size() > max_file_bytes)
            throw bad_input("it is larger than 1 GB");
        return find_record(*format, file);
    } catch (const Error& error) {
        throw bad_input("The picture " + quoted_path(path) + " cannot be read: " + error.what() + '.');
    }
}

QByteArray without_settings(const QByteArray& file) try {
    const std::optional format = sniff_format(file);
    if (!format)
        throw bad_input("it is no PNG, JPEG or WebP file");
    QBuffer buffer;
    buffer.setData(file);
    buffer.open(QIODevice::ReadOnly);
    const bool alpha = read_header(*format, buffer, Reach::up_to_pixels).alpha;
    const QByteArray cleaned = alpha ? without_hidden_text(*format, file) : QByteArray();
    return bare_file(*format, file, cleaned.isEmpty() ? file : cleaned);
} catch (const Error& error) {
    throw bad_input(std::string("The settings cannot be removed from this picture: ") + error.what() + '.');
}

} // namespace tintype
