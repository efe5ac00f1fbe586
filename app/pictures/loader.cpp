#include "app/pictures/loader.h"

#include "app/pictures/chunks/chunks.h"
#include "app/pictures/codec.h"
#include "app/support/text.h"

#include <QColorSpace>
#include <QFile>
#include <QFileInfo>
#include <QImage>

namespace tintype {
namespace {

/// The usual extension of its format; empty if that is none of ours.
std::string format_by_content(const std::filesystem::path& path) {
    QFile file(path_to_qt(path));
    const QByteArray start = QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) ? file.read(16) : QByteArray();
    if (const std::optional format = sniff_format(start))
        return describe(*format).extension;
    if (start.startsWith(QByteArrayView("II*\0", 4)) || start.startsWith(QByteArrayView("MM\0*", 4)))
        return "tif";
    return start.startsWith("BM") && start.mid(6, 4) == QByteArray(4, 0) ? "bmp" : "";
}

StoredPixels read_stored(const std::filesystem::path& file, StoredPixels::Reach reach) {
    const std::string format = format_by_content(file);
    const QFileInfo place(path_to_qt(file));
    if (!place.exists())
        throw bad_input("There is no picture " + quoted_path(file) + '.', "It may have been moved or renamed.");
    if (format.empty())
        throw bad_input(quoted_path(file) + (place.isReadable() ? " is not a PNG, JPEG, WebP, TIFF or BMP picture."
                                                                : " cannot be read."),
                        place.isReadable() ? "Save it in one of those formats." : "Check its permissions.");
    return decode_pixels(file, format, reach);
}

/// EXIF's orientations 5 to 8 exchange rows and columns.
bool is_on_its_side(const StoredPixels& stored) {
    return stored.orientation >= 5;
}

void convert_to_srgb(StoredPixels& stored) {
    constexpr qsizetype model_field = 16;
    const QByteArray profile = QByteArray::fromStdString(stored.profile);
    const QColorSpace space =
        profile.mid(model_field, 4) == "RGB " ? QColorSpace::fromIccProfile(profile) : QColorSpace();
    if (!space.isValid() || space == QColorSpace::SRgb)
        return;
    QImage image(stored.rgba.data(), stored.width, stored.height, QImage::Format_RGBA8888);
    image.setColorSpace(space);
    const QImage converted = image.convertedToColorSpace(QColorSpace::SRgb).convertToFormat(QImage::Format_RGBA8888);
    if (!converted.isNull())
        std::copy_n(converted.constBits(), stored.rgba.size(), stored.rgba.data());
}

} // namespace

bool is_picture_file(const std::filesystem::path& file) {
    return !format_by_content(file).empty();
}

QStringList picture_patterns() {
    return {"*.png", "*.jpg", "*.jpeg", "*.webp", "*.tif", "*.tiff", "*.bmp"};
}

QSize picture_size(const std::filesystem::path& file) {
    const StoredPixels stored = read_stored(file, StoredPixels::Reach::header);
    return is_on_its_side(stored) ? QSize(stored.height, stored.width) : QSize(stored.width, stored.height);
}

Pixels load_picture(const std::filesystem::path& file, std::uint32_t background) {
    StoredPixels stored = read_stored(file, StoredPixels::Reach::pixels);
    convert_to_srgb(stored);
    const int turn = stored.orientation;
    const bool mirrored = turn == 2 || turn == 3 || turn == 7 || turn == 8,
               flipped = turn == 3 || turn == 4 || turn == 6 || turn == 7;
    const bool sideways = is_on_its_side(stored);
    const std::array behind{qRed(background), qGreen(background), qBlue(background)};
    Pixels upright = sideways ? Pixels::black(stored.height, stored.width) : Pixels::black(stored.width, stored.height);
    const std::uint8_t* from = stored.rgba.data();
    for (int row = 0; row < stored.height; ++row) {
        for (int column = 0; column < stored.width; ++column, from += 4) {
            const int x = mirrored ? stored.width - 1 - column : column, y = flipped ? stored.height - 1 - row : row;
            std::uint8_t* to = sideways ? upright.at(y, x) : upright.at(x, y);
            if (const int alpha = from[3]; alpha == 255)
                to[0] = from[0], to[1] = from[1], to[2] = from[2];
            else
                for (std::size_t i = 0; i < 3; ++i)
                    to[i] = std::uint8_t((from[i] * alpha + behind[i] * (255 - alpha) + 127) / 255);
        }
    }
    return upright;
}

} // namespace tintype
