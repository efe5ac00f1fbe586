#pragma once

#include "app/gallery/chosen_pictures.h"

#include <QWidget>

#include <array>

class QLabel;
class QScrollArea;

namespace tintype {

class WipeView;

/// One picture at full size, or two side by side above their settings.
class PictureViewer : public QWidget {
    Q_OBJECT

public:
    explicit PictureViewer(QWidget* parent);

    void present(const std::vector<OpenedPicture>& pictures);
    void setPosition(int row, int count);

signals:
    void closed();
    void rowRequested(int row);
    void draggedOut();

private:
    struct Pane {
        QWidget* box;
        WipeView* view;
        QLabel* trouble;
        QLabel* name;
    };

    Pane makePane(const char* name);
    QAction* makeAction(const char* name, const QString& text, const QList<QKeySequence>& keys);

    std::array<Pane, 2> panes_{};
    QScrollArea* settings_;
    QLabel* position_;
    QAction* previous_;
    QAction* next_;
    std::vector<OpenedPicture> shown_;
    int row_ = 0;
    int count_ = 0;
};

} // namespace tintype
