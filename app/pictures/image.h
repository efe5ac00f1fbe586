#pragma once

#include "render/pipeline/settings.h"

#include <QImage>

namespace tintype {

inline QImage to_image(const Pixels& pixels) {
    return QImage(pixels.rgb.data(), pixels.width, pixels.height, qsizetype(pixels.width) * 3, QImage::Format_RGB888)
        .convertToFormat(QImage::Format_RGB32);
}

} // namespace tintype
