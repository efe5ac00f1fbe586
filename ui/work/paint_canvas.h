#pragma once

#include "render/pipeline/settings.h"
#include "ui/create/picture_view.h"

#include <QPainter>

namespace tintype {

/// A layer to paint on with the mouse or a pen, over a picture whose edges can be dragged outwards. The wheel zooms,
/// and the right or middle button pans.
class PaintCanvas : public PictureView {
    Q_OBJECT

public:
    explicit PaintCanvas(QWidget* parent);

    /// `painted` is white on black, and may be null. With margins the layer is a mask, and else a drawing.
    void open(const QImage& picture, const QImage& painted, const std::optional<Margins>& margins);
    /// White on black; null if nothing is painted.
    QImage painted() const;
    Margins margins() const { return now_.margins; }

    /// Its width on the screen, at a pen's full pressure.
    void setBrush(int width);
    void setErasing(bool erasing) { erasing_ = erasing; }
    void invert();
    void clear();
    void undo() { travel(undone_, done_); }
    void redo() { travel(done_, undone_); }
    bool canUndo() const { return !done_.empty(); }
    bool canRedo() const { return !undone_.empty(); }

    /// Where the picture itself is in this widget.
    QRectF pictureArea() const;

signals:
    /// After each stroke or other change.
    void edited();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override { mousePressEvent(event); }
    void tabletEvent(QTabletEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct State {
        QImage layer;
        Margins margins;
    };
    /// What the pointer is doing.
    struct Gesture {
        QPointF last;
        int Margins::* edge = nullptr; ///< Else it paints.
        bool erases = false;
    };

    void refit();
    void remember();
    void travel(std::vector<State>& to, std::vector<State>& from);
    void fillLayer(QPainter::CompositionMode mode);
    QRectF extendedArea() const;
    int Margins::* edgeAt(QPointF point) const;
    void press(QPointF point, double pressure, bool erases);
    void moveTo(QPointF point, double pressure);
    void dragEdge(QPointF point);
    void release();

    QImage picture_;
    QSize pictureSize_;
    QPoint origin_; ///< Of the picture on the stage, which has room to drag its edges.
    QSize stage_;
    bool isMask_ = true;
    State now_;
    std::vector<State> done_, undone_;
    int brush_ = 40;
    bool erasing_ = false;
    std::optional<Gesture> gesture_;
    std::optional<QPointF> pointer_;
};

} // namespace tintype
