#include "app/studio/shapes.h"

#include "app/support/numbers.h"

#include <bit>
#include <cmath>

namespace tintype {

QSize size_of_shape(QSize shape, int side, int multiple) {
    if (shape.width() > shape.height())
        return size_of_shape(shape.transposed(), side, multiple).transposed();
    if (shape.width() == shape.height())
        return nearest_size({side, side}, multiple);
    const int unit = std::max(multiple, static_cast<int>(std::bit_floor(side / 16U)));
    const double narrow = side * std::sqrt(static_cast<double>(shape.width()) / shape.height());
    const int width = unit * std::max(1, qRound(narrow / unit));
    return nearest_size({width, side * side / width / unit * unit}, multiple);
}

} // namespace tintype
