#pragma once

#include "ui/work/fields.h"

#include <QFrame>

class QLabel;

namespace tintype {

class PictureSlot;

/// One ControlNet, with a live view of what it will follow.
class ControlRow : public QFrame {
    Q_OBJECT

public:
    ControlRow(ModelLibrary& models, const Control& control, QWidget* parent);

    Control control() const;
    void setDrawing(const std::filesystem::path& file);
    /// The size of the picture to be drawn, and the one that it starts from.
    void follow(const Settings& settings);

signals:
    void changed();
    void removed();
    void drawRequested();

private:
    void refresh();

    QSize size_;
    Source source_;
    std::filesystem::path picture_; ///< Empty while the slot shows the source.
    PictureSlot* slot_;
    PartCombo* network_;
    QComboBox* mode_;
    QCheckBox* edges_;
    QWidget* thresholds_;
    QSpinBox *low_, *high_;
    QDoubleSpinBox *strength_, *start_, *end_;
    QLabel* trouble_;
};

} // namespace tintype
