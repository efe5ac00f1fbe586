#pragma once

#include "app/library/model_library.h"

#include <QComboBox>
#include <QWidget>

namespace tintype {

/// Lists the library's models, then the ways to open another.
class ModelPicker : public QWidget {
    Q_OBJECT

public:
    ModelPicker(ModelLibrary& library, QWidget* parent);

    void askForFile();

private:
    void refill();
    void activate(int row);

    ModelLibrary& library_;
    QComboBox* combo_;
};

} // namespace tintype
