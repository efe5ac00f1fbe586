#include "ui/work/control_fold.h"

#include "ui/widgets/controls.h"

namespace tintype {

ControlFold::ControlFold(ModelLibrary& models, QWidget* parent)
    : Fold("controls", parent), models_(models), add_(addChip("addControl", tr("Add…"), tr("Add a ControlNet"))),
      hint_(make_paragraph(body_, tr("A ControlNet makes the model follow a picture's edges, a drawing or a pose."),
                           "hint")) {
    rows_->addWidget(hint_);
    connect(add_, &QPushButton::clicked, this, [this] { add({.edges = Control::Thresholds()}); });
    follow({});
}

std::vector<Control> ControlFold::controls() const {
    std::vector<Control> all(controls_.size());
    std::ranges::transform(controls_, all.begin(), &ControlRow::control);
    return all;
}

void ControlFold::fill(FormState& form) const {
    form.batch.settings.parts.controls = controls();
}

void ControlFold::setForm(const FormState& form) {
    const std::vector<Control>& wanted = form.batch.settings.parts.controls;
    setOpen(!wanted.empty());
    if (wanted == controls())
        return;
    while (!controls_.empty())
        removeRow(controls_.back());
    for (const Control& control : wanted)
        addRow(control);
}

void ControlFold::add(const Control& control) {
    addRow(control);
    setOpen(true);
    emit changed();
    emit revealed(controls_.back());
}

void ControlFold::addRow(const Control& control) {
    ControlRow* row = controls_.emplace_back(new ControlRow(models_, control, body_));
    rows_->addWidget(row);
    connect(row, &ControlRow::changed, this, &Fold::changed);
    connect(row, &ControlRow::drawRequested, this, [this, row] { emit drawRequested(row); });
    connect(row, &ControlRow::removed, this, [this, row] {
        removeRow(row);
        emit changed();
    });
}

void ControlFold::removeRow(ControlRow* row) {
    std::erase(controls_, row);
    row->hide();
    row->deleteLater();
}

void ControlFold::follow(const Settings& settings) {
    setTitle(controls_.empty() ? tr("ControlNet") : tr("ControlNet (%1)").arg(controls_.size()));
    hint_->setVisible(controls_.empty());
    add_->setEnabled(controls_.size() < ModelParts::max_controls);
    for (ControlRow* row : controls_)
        row->follow(settings);
}

} // namespace tintype
