#include "app/pictures/before.h"

#include "app/pictures/image.h"
#include "app/pictures/kept_pictures.h"
#include "app/pictures/loader.h"
#include "app/support/work_text.h"
#include "render/canvas/resample.h"

namespace tintype {

std::filesystem::path kept_origin(const PictureRecord& record) {
    return kept_picture(record.origin() ? record.origin()->hash.value_or("") : "");
}

QImage image_before(const PictureRecord& record, QSize result) {
    const Pixels origin = load_picture(kept_origin(record));
    if (const std::optional margins = read_margins(record.margins.value_or("")))
        return to_image(origin).copy({QPoint(-margins->left, -margins->top), result});
    return to_image(cropped(origin, middle_part(whole(origin), result.width(), result.height())));
}

} // namespace tintype
