#pragma once

#include <QImage>
#include <QWidget>

#include <optional>

namespace tintype {

/// Shows one picture. The wheel zooms, a double click fits it again, and dragging pans, or where the whole picture
/// is in view, takes it out of the window. The keys + and - zoom, 0 fits, 1 shows actual pixels, and arrows pan.
class PictureView : public QWidget {
    Q_OBJECT

public:
    explicit PictureView(QWidget* parent);

    const QImage& image() const { return image_; }
    /// `size` is the finished picture's, to which a small preview is stretched.
    void setImage(const QImage& image, QSize size);
    /// From 0 to 1; empty when nothing is forming.
    void setProgress(std::optional<double> progress);

signals:
    void draggedOut();

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

    /// Where the picture lies.
    QRectF target() const;
    bool allInView() const;
    void panBy(QPointF distance);

private:
    double fitScale() const;
    void zoomAbout(QPointF point, double zoom);
    void paintInvitation(QPainter& painter) const;

    QImage image_;
    QImage reduced_; ///< Cached, since a painter's own filter skips pixels when it shrinks.
    QSize size_;
    std::optional<double> progress_;
    double zoom_ = 1; ///< Relative to the fitted size.
    QPointF pan_;
    QPointF grip_;
};

} // namespace tintype
