#include "ui/create/recent_strip.h"

#include <QApplication>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

namespace tintype {
namespace {

constexpr int cell = 76;

class ThumbnailDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return {cell, cell}; }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const auto image = index.data(Qt::DecorationRole).value<QImage>();
        const QRectF frame = QRectF(option.rect.topLeft(), QSizeF(cell, cell)).adjusted(4, 4, -4, -4);
        const double scale = frame.width() / std::max(1, std::min(image.width(), image.height()));
        QBrush brush(image);
        brush.setTransform(QTransform::fromTranslate(frame.center().x(), frame.center().y())
                               .scale(scale, scale)
                               .translate(-image.width() / 2.0, -image.height() / 2.0));

        const QPalette palette = QApplication::palette();
        painter->save();
        painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
        painter->setPen(Qt::NoPen);
        painter->setBrush(brush);
        painter->drawRoundedRect(frame, 6, 6);
        if (option.state & QStyle::State_Selected) {
            painter->setPen(QPen(palette.highlight(), 2));
            painter->setBrush(Qt::NoBrush);
            painter->drawRoundedRect(frame.adjusted(-3, -3, 3, 3), 8, 8);
        }
        if (index.data(RecentPictures::UnsavedRole).toBool()) {
            const QRectF label = frame.adjusted(0, frame.height() - option.fontMetrics.height(), 0, 0);
            painter->fillRect(label, palette.brightText());
            painter->setPen(palette.highlightedText().color());
            painter->drawText(label, Qt::AlignCenter, RecentStrip::tr("unsaved"));
        }
        painter->restore();
    }
};

} // namespace

RecentStrip::RecentStrip(RecentPictures& pictures, QWidget* parent) : QListView(parent) {
    setObjectName("recent");
    setAccessibleName(tr("Recent pictures"));
    setModel(&pictures);
    setItemDelegate(new ThumbnailDelegate(this));
    setFlow(LeftToRight);
    setUniformItemSizes(true);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFixedHeight(cell + 10);
    hide();

    connect(&pictures, &RecentPictures::rowsInserted, this, &QWidget::show);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& selected) {
        if (!marking_ && !selected.isEmpty())
            emit picked(selected.first().top());
    });
}

void RecentStrip::mark(int row) {
    const QScopedValueRollback marking(marking_, true);
    selectionModel()->setCurrentIndex(model()->index(row, 0), QItemSelectionModel::ClearAndSelect);
    if (row < 0)
        clearSelection();
}

} // namespace tintype
