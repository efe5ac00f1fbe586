#pragma once

#include "app/studio/form_state.h"
#include "ui/work/control_row.h"
#include "ui/work/fold.h"

namespace tintype {

/// The ControlNets that steer the model.
class ControlFold : public Fold {
    Q_OBJECT

public:
    ControlFold(ModelLibrary& models, QWidget* parent);

    void fill(FormState& form) const;
    void setForm(const FormState& form);
    void add(const Control& control);
    /// As ControlRow::follow().
    void follow(const Settings& settings);

signals:
    void drawRequested(tintype::ControlRow* row);

private:
    std::vector<Control> controls() const;
    void addRow(const Control& control);
    void removeRow(ControlRow* row);

    ModelLibrary& models_;
    QPushButton* add_;
    QLabel* hint_;
    std::vector<ControlRow*> controls_;
};

} // namespace tintype
