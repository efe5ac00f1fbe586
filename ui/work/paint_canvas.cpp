#include "ui/work/paint_canvas.h"

#include <QMouseEvent>
#include <QPainter>

namespace tintype {
namespace {

/// Of the layer. A larger picture has its mask stretched, which keeps strokes quick and the history small.
constexpr int max_layer_side = 2048;
constexpr std::size_t max_history = 30;
constexpr int margin_step = 8;
constexpr double handle_length = 44, handle_reach = 14;
constexpr QRgb mask_colour = 0x5b3cf0; // Few pictures have it.

/// Each side of an area, by the middle of a handle just outside it.
std::array<std::pair<int Margins::*, QPointF>, 4> handles_of(QRectF area) {
    area.adjust(-7, -7, 7, 7);
    const QPointF middle = area.center();
    return {{{&Margins::left, {area.left(), middle.y()}},
             {&Margins::top, {middle.x(), area.top()}},
             {&Margins::right, {area.right(), middle.y()}},
             {&Margins::bottom, {middle.x(), area.bottom()}}}};
}

bool is_upright(int Margins::* edge) {
    return edge == &Margins::left || edge == &Margins::right;
}

} // namespace

PaintCanvas::PaintCanvas(QWidget* parent) : PictureView(parent) {
    setObjectName("canvas");
    setAccessibleName(tr("Canvas"));
    setMouseTracking(true);
}

void PaintCanvas::open(const QImage& picture, const QImage& painted, const std::optional<Margins>& margins) {
    pictureSize_ = picture.size();
    const QSize size =
        pictureSize_.scaled(pictureSize_.boundedTo({max_layer_side, max_layer_side}), Qt::KeepAspectRatio)
            .expandedTo({1, 1});
    picture_ = picture.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    isMask_ = margins.has_value();
    now_ = {QImage(size, QImage::Format_ARGB32_Premultiplied), margins.value_or(Margins())};
    now_.layer.fill(painted.isNull() ? Qt::transparent : isMask_ ? QColor(mask_colour) : Qt::white);
    if (!painted.isNull())
        now_.layer.setAlphaChannel(painted.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
    done_.clear();
    undone_.clear();
    gesture_.reset();
    refit();
}

QImage PaintCanvas::painted() const {
    QImage shares = now_.layer.convertToFormat(QImage::Format_Alpha8);
    shares.reinterpretAsFormat(QImage::Format_Grayscale8);
    for (int y = 0; y < shares.height(); ++y)
        if (std::ranges::max(std::span(shares.constScanLine(y), shares.width())) > 127)
            return shares;
    return {};
}

void PaintCanvas::refit() {
    const Margins& margins = now_.margins;
    const QSize extended = pictureSize_.grownBy({margins.left, margins.top, margins.right, margins.bottom});
    const int room = isMask_ ? std::max(extended.width(), extended.height()) / 12 : 0;
    origin_ = {room + margins.left, room + margins.top};
    stage_ = extended.grownBy({room, room, room, room});
    setImage({}, stage_);
}

QRectF PaintCanvas::pictureArea() const {
    const double scale = target().width() / stage_.width();
    return {target().topLeft() + QPointF(origin_) * scale, QSizeF(pictureSize_) * scale};
}

QRectF PaintCanvas::extendedArea() const {
    const Margins& margins = now_.margins;
    return pictureArea() +
           QMarginsF(margins.left, margins.top, margins.right, margins.bottom) * (target().width() / stage_.width());
}

void PaintCanvas::setBrush(int width) {
    brush_ = width;
    update();
}

void PaintCanvas::remember() {
    if (done_.size() == max_history)
        done_.erase(done_.begin());
    done_.push_back(now_);
    undone_.clear();
}

void PaintCanvas::travel(std::vector<State>& to, std::vector<State>& from) {
    if (from.empty() || gesture_)
        return;
    to.push_back(std::exchange(now_, from.back()));
    from.pop_back();
    refit();
    emit edited();
}

void PaintCanvas::fillLayer(QPainter::CompositionMode mode) {
    QPainter painter(&now_.layer);
    painter.setCompositionMode(mode);
    painter.fillRect(now_.layer.rect(), isMask_ ? QColor(mask_colour) : Qt::white);
    painter.end();
    refit();
    emit edited();
}

void PaintCanvas::invert() {
    remember();
    fillLayer(QPainter::CompositionMode_Xor);
}

void PaintCanvas::clear() {
    remember();
    now_.margins = {};
    fillLayer(QPainter::CompositionMode_Clear);
}

int Margins::* PaintCanvas::edgeAt(QPointF point) const {
    for (const auto& [edge, middle] : handles_of(extendedArea())) {
        const QPointF away = is_upright(edge) ? point - middle : (point - middle).transposed();
        if (isMask_ && std::abs(away.x()) < handle_reach / 2 && std::abs(away.y()) < handle_length)
            return edge;
    }
    return nullptr;
}

void PaintCanvas::press(QPointF point, double pressure, bool erases) {
    if (picture_.isNull() || gesture_)
        return;
    remember();
    gesture_ = {point, edgeAt(point), erases || erasing_};
    moveTo(point, pressure);
}

void PaintCanvas::dragEdge(QPointF point) {
    const QRectF area = pictureArea().adjusted(-7, -7, 7, 7);
    const auto edge = gesture_->edge;
    const double beyond = edge == &Margins::left    ? area.left() - point.x()
                          : edge == &Margins::top   ? area.top() - point.y()
                          : edge == &Margins::right ? point.x() - area.right()
                                                    : point.y() - area.bottom();
    const double pixels = beyond * stage_.width() / target().width();
    now_.margins.*edge = std::clamp(qRound(pixels / margin_step) * margin_step, 0, Source::max_margin);
}

void PaintCanvas::moveTo(QPointF point, double pressure) {
    pointer_ = point;
    update();
    if (!gesture_) {
        const auto edge = picture_.isNull() ? nullptr : edgeAt(point);
        return setCursor(!edge ? Qt::CrossCursor : is_upright(edge) ? Qt::SizeHorCursor : Qt::SizeVerCursor);
    }
    if (gesture_->edge)
        return dragEdge(point);
    const QRectF area = pictureArea();
    QPainter painter(&now_.layer);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setCompositionMode(gesture_->erases ? QPainter::CompositionMode_Clear
                                                : QPainter::CompositionMode_SourceOver);
    painter.scale(now_.layer.width() / area.width(), now_.layer.height() / area.height());
    painter.translate(-area.topLeft());
    painter.setPen(
        QPen(isMask_ ? QColor(mask_colour) : Qt::white, std::max(1.0, brush_ * pressure), Qt::SolidLine, Qt::RoundCap));
    point == gesture_->last ? painter.drawPoint(point) : painter.drawLine(gesture_->last, point);
    gesture_->last = point;
}

void PaintCanvas::release() {
    if (!std::exchange(gesture_, {}))
        return;
    refit();
    emit edited();
}

void PaintCanvas::mousePressEvent(QMouseEvent* event) {
    pointer_ = event->position();
    if (event->button() == Qt::LeftButton)
        press(event->position(), 1, false);
}

void PaintCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (!gesture_ && pointer_ && event->buttons() & (Qt::RightButton | Qt::MiddleButton))
        panBy(event->position() - *pointer_);
    moveTo(event->position(), 1);
}

void PaintCanvas::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        release();
}

// Its other buttons are left to come back as a mouse's.
void PaintCanvas::tabletEvent(QTabletEvent* event) {
    const bool begins = event->type() == QEvent::TabletPress && event->button() == Qt::LeftButton;
    event->setAccepted(begins || gesture_);
    if (begins)
        press(event->position(), event->pressure(), event->pointerType() == QPointingDevice::PointerType::Eraser);
    else if (event->type() == QEvent::TabletRelease)
        release();
    else if (gesture_)
        moveTo(event->position(), event->pressure());
}

void PaintCanvas::leaveEvent(QEvent*) {
    pointer_.reset();
    update();
}

void PaintCanvas::paintEvent(QPaintEvent*) {
    if (picture_.isNull())
        return;
    QPainter painter(this);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    const double opacity = isMask_ ? 0.6 : 1;
    const QRectF area = pictureArea(), extended = extendedArea();
    painter.setOpacity(opacity);
    painter.fillRect(extended, isMask_ ? QColor(mask_colour) : Qt::black);
    painter.setOpacity(isMask_ ? 1 : 0.35); // Under a drawing it is only there to be traced.
    painter.drawImage(area, picture_);
    painter.setOpacity(opacity);
    painter.drawImage(area, now_.layer);
    painter.setOpacity(1);

    painter.setPen(QPen(palette().placeholderText(), 5, Qt::SolidLine, Qt::RoundCap));
    for (const auto& [edge, middle] : handles_of(extended)) {
        const QPointF half = is_upright(edge) ? QPointF(0, handle_length / 2) : QPointF(handle_length / 2, 0);
        if (isMask_)
            painter.drawLine(middle - half, middle + half);
    }
    if (!pointer_ || (gesture_ ? gesture_->edge : edgeAt(*pointer_)))
        return;
    for (const auto& [colour, extra] : {std::pair{Qt::black, 1.0}, {Qt::white, 0.0}}) {
        painter.setPen(colour);
        painter.drawEllipse(*pointer_, brush_ / 2.0 + extra, brush_ / 2.0 + extra);
    }
}

} // namespace tintype
