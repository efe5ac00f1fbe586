#pragma once

#include "app/session.h"

#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QWidget>

namespace tintype {

class AdvancedFold;
class Chips;
class ModelPicker;
class PromptBox;
class ShapeButtons;

/// What to draw, and the buttons that start and stop it.
class CreateForm : public QWidget {
    Q_OBJECT

public:
    CreateForm(Session& session, QWidget* parent);

    /// Needs a current model. Throws bad_input for a seed that is no number.
    Job job() const;
    /// Fills in what the record holds, and returns what had to be left out.
    QStringList restore(const PictureRecord& record);
    void askForModel();

signals:
    void generateRequested();

private:
    void layOut();
    Job unseededJob() const;
    void adoptModel();
    void refresh();

    Session& session_;
    ModelPicker* picker_;
    QLabel* note_;
    PromptBox* prompt_;
    Chips* examples_;
    PromptBox* negative_;
    QLabel* size_;
    ShapeButtons* shapes_;
    QSpinBox* count_;
    AdvancedFold* advanced_;
    QPushButton* generate_;
    QPushButton* cancel_;
};

} // namespace tintype
