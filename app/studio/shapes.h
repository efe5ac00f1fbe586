#pragma once

#include <QSize>

#include <array>

namespace tintype {

constexpr std::array<QSize, 7> common_shapes{{{1, 1}, {3, 4}, {2, 3}, {9, 16}, {4, 3}, {3, 2}, {16, 9}}};

/// The size of about that shape which suits a model whose square has that side. It has no more pixels than the square,
/// and for a side of 1024 it is one of the sizes that SDXL was trained on.
QSize size_of_shape(QSize shape, int side, int multiple = 8);

} // namespace tintype
