#include "ui/work/wipe_view.h"

#include "app/pictures/before.h"
#include "ui/theme/theme.h"

#include <QAction>
#include <QMouseEvent>
#include <QPainter>

namespace tintype {

WipeView::WipeView(QWidget* parent)
    : PictureView(parent), compare(new QAction(named_icon("wipe"), tr("Before and after"), this)) {
    compare->setObjectName("beforeAfter");
    compare->setCheckable(true);
    compare->setEnabled(false);
    compare->setToolTip(tr("Before and after. Drag the line, or press , and ."));
    connect(compare, &QAction::toggled, this, &WipeView::loadBefore);
}

void WipeView::setRecord(const PictureRecord& record) {
    record_ = record;
    compare->setEnabled(!image().isNull() && !kept_origin(record).empty());
    loadBefore();
}

void WipeView::loadBefore() {
    before_ = {};
    update();
    const int request = ++latest_;
    if (!compare->isChecked() || !compare->isEnabled())
        return;
    background_.run([record = record_, size = image().size()] { return image_before(record, size); },
                    [this, request](const QImage& before) {
                        if (request == latest_)
                            before_ = before;
                        update();
                    },
                    [this](const Error&) { compare->setChecked(false); });
}

void WipeView::paintEvent(QPaintEvent* event) {
    PictureView::paintEvent(event);
    if (!showsBefore())
        return;
    QPainter painter(this);
    const QRectF seen = target() & QRectF(rect());
    const double line = std::clamp(share_ * width(), seen.left(), seen.right());
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.setClipRect(QRectF(seen.topLeft(), QPointF(line, seen.bottom())));
    painter.drawImage(target(), before_);
    painter.setClipping(false);
    painter.setPen(QPen(palette().highlight(), 2));
    painter.drawLine(QPointF(line, seen.top()), QPointF(line, seen.bottom()));
    painter.setBrush(palette().window());
    painter.drawEllipse(QPointF(line, seen.center().y()), 9, 9);
}

void WipeView::wipeTo(double share) {
    share_ = std::clamp(share, 0.0, 1.0);
    update();
}

// A picture that is zoomed in is dragged to pan, except by the line itself.
void WipeView::mousePressEvent(QMouseEvent* event) {
    constexpr double grip = 16;
    wiping_ = showsBefore() && event->button() == Qt::LeftButton &&
              (allInView() || std::abs(event->position().x() - share_ * width()) < grip);
    wiping_ ? mouseMoveEvent(event) : PictureView::mousePressEvent(event);
}

void WipeView::mouseMoveEvent(QMouseEvent* event) {
    wiping_ ? wipeTo(event->position().x() / width()) : PictureView::mouseMoveEvent(event);
}

void WipeView::keyPressEvent(QKeyEvent* event) {
    const int way = int(event->key() == Qt::Key_Period) - int(event->key() == Qt::Key_Comma);
    showsBefore() && way != 0 ? wipeTo(share_ + 0.05 * way) : PictureView::keyPressEvent(event);
}

} // namespace tintype
