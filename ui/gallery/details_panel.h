#pragma once

#include "app/gallery/chosen_pictures.h"
#include "app/studio/work.h"

#include <QFrame>

class QFormLayout;
class QLabel;
class QLineEdit;

namespace tintype {

class Chips;
class LineagePanel;
class PictureCommands;
class WorkBar;

/// The chosen pictures' settings and tags, and the buttons that act on them.
class DetailsPanel : public QFrame {
    Q_OBJECT

public:
    DetailsPanel(Gallery& gallery, ChosenPictures& chosen, const PictureCommands& commands, QWidget* parent);

    void focusTags();

signals:
    void workChosen(tintype::Work work);
    void relativePicked(tintype::PictureId id);

private:
    struct Row {
        QLabel* label;
        QLabel* value;
    };

    QLayout* makeButtons(const PictureCommands& commands);
    QWidget* makeSettings();
    void present();
    void presentSettings(const PictureRecord& record);

    ChosenPictures& chosen_;
    QLabel* invitation_;
    QWidget* body_;
    QLabel* title_;
    QLabel* subtitle_;
    WorkBar* work_ = nullptr;
    LineagePanel* lineage_ = nullptr;
    QLineEdit* newTag_ = nullptr;
    Chips* tags_ = nullptr;
    QLabel* noSettings_ = nullptr;
    QFormLayout* form_ = nullptr;
    std::vector<Row> rows_;
    QStringList shownTags_;
};

} // namespace tintype
