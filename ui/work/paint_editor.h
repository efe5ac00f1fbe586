#pragma once

#include "app/support/background.h"
#include "render/pipeline/settings.h"

#include <QDateTime>
#include <QWidget>

class QLabel;
class QSlider;

namespace tintype {

class PaintCanvas;

/// The canvas and its tools. What is painted goes into a kept file after every stroke.
class PaintEditor : public QWidget {
    Q_OBJECT

public:
    /// Gets the file, which is empty if nothing is painted.
    using Keep = std::function<void(const std::filesystem::path&, const Margins&)>;

    explicit PaintEditor(QWidget* parent);

    void editMask(const Source& source, const QString& hint, const Keep& keep);
    /// White lines on black, over a picture to trace unless that is empty. `drawn` may be empty too.
    void draw(QSize size, const std::filesystem::path& traced, const std::filesystem::path& drawn, const Keep& keep);

signals:
    void closed();
    void failed(const tintype::Error& error);

private:
    struct Layers {
        QImage picture, painted;
    };

    QAction* addTool(const char* name, const QString& text, const QKeySequence& keys);
    void open(const std::function<Layers()>& load, const std::optional<Margins>& margins, const Keep& keep);
    void save();

    QLayout* tools_;
    QSlider* size_;
    PaintCanvas* canvas_;
    QLabel* hint_;
    QAction *brush_, *undo_, *redo_;
    QString fileName_;
    Keep keep_;
    QDateTime opened_;
    std::filesystem::path saved_; ///< The last stroke's file.
    Background background_;
};

} // namespace tintype
