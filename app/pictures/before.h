#pragma once

#include "app/pictures/record.h"

#include <QImage>

namespace tintype {

/// The kept copy of what a picture was made from: its parent, or else its first reference. Empty if there is none.
std::filesystem::path kept_origin(const PictureRecord& record);

/// That picture as it lies under a result of this size: cropped as it was, or within its margins. Throws bad_input.
QImage image_before(const PictureRecord& record, QSize result);

} // namespace tintype
