#include "app/batch/contact_sheet.h"

#include "app/pictures/image.h"
#include "app/pictures/loader.h"
#include "app/support/text.h"

#include <QGuiApplication>
#include <QImageReader>
#include <QPainter>

#include <algorithm>

namespace tintype {
namespace {

/// Tiny pictures still leave room for a label.
constexpr int min_cell_side = 96;
constexpr QRgb paper = 0xfff6f4f0;
constexpr QRgb gap_colour = 0xffdedad3;
constexpr QRgb ink = 0xff1e1c1a;
constexpr QRgb faint_ink = 0xff6b665f;

/// Lengths are in pixels, and the margins in lines of text.
struct SheetLayout {
    int columns;
    int rows;
    double scale; ///< The same for all pictures, so that their sizes can be compared.
    QSize cell;
    int line;
    int left_lines;
    int top_lines;

    int gap() const { return std::max(2, std::min(cell.width(), cell.height()) / 64); }
    QRect place(int column, int row) const {
        return {QPoint(left_lines * line + column * (cell.width() + gap()),
                       top_lines * line + row * (cell.height() + gap())),
                cell};
    }
    QSize size() const { return {place(columns, rows).x() - gap() + line, place(columns, rows).y() - gap() + line}; }
};

SheetLayout lay_out_sheet(const Sheet& sheet, int columns, int rows, QSize largest) {
    const auto longest = [](const QStringList& labels) {
        return labels.isEmpty() ? 0 : int(std::ranges::max(labels, {}, &QString::size).size());
    };
    // A letter is about half a line wide.
    const int left_lines = sheet.down_title.isEmpty() ? 1 : 3 + std::clamp((longest(sheet.down) + 1) / 2, 2, 10);
    const QSize full = largest.expandedTo({min_cell_side, min_cell_side});
    for (double scale = 1;; scale *= 0.97) {
        const QSize cell = (full * scale).expandedTo({1, 1});
        const int line = std::clamp(std::min(cell.width(), cell.height()) / 14, 14, 64);
        const int label_lines = std::min(4, 1 + longest(sheet.across) * line * 2 / 3 / cell.width());
        const int top_lines = sheet.across_title.isEmpty() ? 1 : 3 + label_lines * 4 / 3;
        const SheetLayout layout{columns, rows, scale, cell, line, left_lines, top_lines};
        if (std::max(layout.size().width(), layout.size().height()) <= max_sheet_side)
            return layout;
    }
}

/// Wraps, and ends in an ellipsis where even that leaves no room.
void draw_label(QPainter& painter, const QRect& box, int alignment, const QString& label) {
    constexpr qsizetype max_letters = 200;
    const auto fits = [&](const QString& text, int flags) {
        const QSize needed = painter.boundingRect(box, flags, text).size();
        return needed.width() <= box.width() && needed.height() <= box.height();
    };
    QString text = label.simplified().left(max_letters).replace(u'_', "_\u200b"); // A line may end there.
    const int flags = alignment | (fits(text, Qt::TextWordWrap) ? Qt::TextWordWrap : Qt::TextWrapAnywhere);
    while (text.size() > 1 && !fits(text, flags))
        text = text.left(text.size() * 9 / 10 - 1) + u'…';
    painter.drawText(box, flags, text);
}

QString axis_caption(const QString& title, qsizetype values) {
    if (values <= max_sheet_values)
        return title;
    return QCoreApplication::translate("Batch", "%1 (the first %2 of %3)")
        .arg(title, QString::number(max_sheet_values), QString::number(values));
}

void draw_labels(QPainter& painter, const Sheet& sheet, const SheetLayout& layout) {
    const int line = layout.line;
    const QRect pictures = layout.place(0, 0) | layout.place(layout.columns - 1, layout.rows - 1);
    QFont font;
    font.setPixelSize(line);
    font.setWeight(QFont::DemiBold);
    painter.setFont(font);
    painter.setPen(ink);
    for (int column = 0; column < layout.columns && !sheet.across_title.isEmpty(); ++column)
        draw_label(painter, {layout.place(column, 0).x(), 2 * line, layout.cell.width(), pictures.y() - line * 7 / 3},
                   Qt::AlignHCenter | Qt::AlignBottom, sheet.across.value(column));
    for (int row = 0; row < layout.rows && !sheet.down_title.isEmpty(); ++row)
        draw_label(painter, {2 * line, layout.place(0, row).y(), pictures.x() - line * 5 / 2, layout.cell.height()},
                   Qt::AlignRight | Qt::AlignVCenter, sheet.down.value(row));

    font.setWeight(QFont::Normal);
    painter.setFont(font);
    painter.setPen(faint_ink);
    constexpr int centred = Qt::AlignCenter | int(Qt::TextDontClip);
    painter.drawText(QRect(pictures.x(), line / 2, pictures.width(), line * 3 / 2), centred,
                     axis_caption(sheet.across_title, sheet.across.size()));
    painter.rotate(-90);
    painter.drawText(QRect(-pictures.bottom(), line / 3, pictures.height(), line * 3 / 2), centred,
                     axis_caption(sheet.down_title, sheet.down.size()));
}

QImage cell_picture(const std::filesystem::path& path) {
    try {
        return path.empty() ? QImage() : to_image(load_picture(path));
    } catch (const Error&) {
        return {};
    }
}

} // namespace

QImage contact_sheet(const Sheet& sheet, const std::vector<std::filesystem::path>& one_page) {
    const qsizetype stride = std::max<qsizetype>(1, sheet.across.size());
    const int columns = int(std::min<qsizetype>(stride, max_sheet_values));
    const int rows = int(std::clamp<qsizetype>(sheet.down.size(), 1, max_sheet_values));
    const auto path = [&](int cell) {
        const std::size_t index = cell / columns * stride + cell % columns;
        return index < one_page.size() ? one_page[index] : std::filesystem::path();
    };
    QSize largest;
    for (int cell = 0; cell < columns * rows; ++cell)
        if (!path(cell).empty())
            largest = largest.expandedTo(QImageReader(path_to_qt(path(cell))).size());

    const SheetLayout layout = lay_out_sheet(sheet, columns, rows, largest);
    QImage image(layout.size(), QImage::Format_RGB32);
    image.fill(paper);
    QPainter painter(&image);
    for (int cell = 0; cell < columns * rows; ++cell) {
        const QRect place = layout.place(cell % columns, cell / columns);
        const QImage picture = cell_picture(path(cell));
        if (picture.isNull()) {
            painter.fillRect(place, gap_colour);
            continue;
        }
        const QSize size = (picture.size() * layout.scale).boundedTo(layout.cell).expandedTo({1, 1});
        const QSize margin = layout.cell - size;
        painter.drawImage(place.topLeft() + QPoint(margin.width() / 2, margin.height() / 2),
                          picture.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
    }
    if (qobject_cast<QGuiApplication*>(QCoreApplication::instance())) // Qt has no fonts without one.
        draw_labels(painter, sheet, layout);
    painter.end();
    return image;
}

} // namespace tintype
