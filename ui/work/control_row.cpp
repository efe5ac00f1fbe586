#include "ui/work/control_row.h"

#include "app/pictures/loader.h"
#include "app/support/text.h"
#include "app/support/work_text.h"
#include "render/canvas/edges.h"
#include "render/canvas/resample.h"
#include "render/weights/controlnets.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/work/picture_slot.h"

#include <QGridLayout>

namespace tintype {

ControlRow::ControlRow(ModelLibrary& models, const Control& control, QWidget* parent)
    : QFrame(parent), picture_(control.picture),
      slot_(new PictureSlot("controlPicture", tr("Control picture"), 104, this)),
      network_(new PartCombo(models, "controlnet", {{tr("Choose one…"), ""}}, this)),
      mode_(make_combo(this, "controlMode")), edges_(make_check_box(this, "controlEdges", tr("Its edges (Canny)"))),
      thresholds_(new QWidget(this)), low_(make_spin_box(thresholds_, "controlLow", 0, Control::Thresholds::most)),
      high_(make_spin_box(thresholds_, "controlHigh", 0, Control::Thresholds::most)),
      strength_(make_share_box(this, "controlStrength", 1, Control::max_strength)),
      start_(make_share_box(this, "controlStart", 0)), end_(make_share_box(this, "controlEnd", 1)),
      trouble_(make_paragraph(this, {}, "warning")) {
    setObjectName("card");
    network_->setAccessibleName(tr("ControlNet"));
    network_->setFile(control.file);
    if (control.file.empty()) { // One for edges is suggested for each model, until the user chooses.
        const auto suggest = [this] { network_->chooseFirstFile("canny|union"); };
        suggest();
        auto* suggesting = new QObject(this);
        connect(&models, &ModelLibrary::currentChanged, suggesting, suggest);
        connect(&models, &ModelLibrary::modelsChanged, suggesting, suggest);
        connect(network_, &QComboBox::activated, suggesting, &QObject::deleteLater);
    }
    mode_->setAccessibleName(tr("Kind of picture"));
    mode_->setToolTip(tr("A union ControlNet must be told what it is given. Others take no notice."));
    mode_->addItem(tr("Kind of picture…"), QString());
    for (const std::string_view mode : control_modes())
        mode_->addItem(to_qt(mode).replace('-', ' '), to_qt(mode));
    mode_->setCurrentIndex(
        std::max(0, mode_->findData(control.file.empty() && control.edges ? "lines" : to_qt(control.mode))));
    edges_->setChecked(control.edges.has_value());
    low_->setValue(control.edges.value_or(Control::Thresholds()).low);
    high_->setValue(control.edges.value_or(Control::Thresholds()).high);
    set_exactly(strength_, control.strength);
    set_exactly(start_, control.start);
    set_exactly(end_, control.end);
    slot_->menu()->insertAction(slot_->menu()->actions().at(1),
                                slot_->addAction(tr("Draw one…"), this, &ControlRow::drawRequested));
    auto* remove = new QAction(named_icon("close"), tr("Remove"), this);
    QToolButton* removeButton = make_tool_button(this, remove);
    removeButton->setObjectName("removeControl");
    removeButton->setIconSize({14, 14});

    thresholds_->setLayout(titled_row({{low_, tr("Faint edges from"), tr("They count where they touch a clear one.")},
                                       {high_, tr("Clear edges from")}}));
    thresholds_->layout()->setContentsMargins({});
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(8, 8, 8, 8);
    layout->addWidget(slot_, 0, 0, 3, 1);
    layout->addWidget(network_, 0, 1);
    layout->addWidget(removeButton, 0, 2);
    layout->addWidget(mode_, 1, 1, 1, 2);
    layout->addWidget(edges_, 2, 1, 1, 2);
    layout->addWidget(thresholds_, 3, 0, 1, 3);
    layout->addLayout(titled_row({{strength_, tr("Strength")},
                                  {start_, tr("From"), tr("The share of the steps before it steers.")},
                                  {end_, tr("Until"), tr("Stop it early to keep the layout and free the details.")}}),
                      4, 0, 1, 3);
    layout->addWidget(trouble_, 5, 0, 1, 3);
    layout->setColumnStretch(1, 1);

    connect(remove, &QAction::triggered, this, &ControlRow::removed);
    connect(slot_, &PictureSlot::picked, this, [this] {
        picture_ = slot_->file();
        emit changed();
    });
    connect(slot_, &PictureSlot::loaded, this, &ControlRow::refresh);
    connect(&models, &ModelLibrary::modelsChanged, this, &ControlRow::refresh);
    connect(edges_, &QCheckBox::toggled, this, &ControlRow::changed);
    for (const QComboBox* combo : {static_cast<QComboBox*>(network_), mode_})
        connect(combo, &QComboBox::currentIndexChanged, this, &ControlRow::changed);
    for (QSpinBox* box : {low_, high_}) {
        box->setSingleStep(10);
        connect(box, &QSpinBox::valueChanged, this, &ControlRow::changed);
    }
    for (const QDoubleSpinBox* box : {strength_, start_, end_})
        connect(box, &QDoubleSpinBox::valueChanged, this, &ControlRow::changed);
}

Control ControlRow::control() const {
    return {network_->file(),
            picture_,
            edges_->isChecked() ? std::optional(Control::Thresholds{low_->value(), high_->value()}) : std::nullopt,
            mode_->currentData().toString().toStdString(),
            strength_->value(),
            start_->value(),
            end_->value()};
}

void ControlRow::setDrawing(const std::filesystem::path& file) {
    picture_ = file;
    edges_->setChecked(false);
    emit changed();
}

void ControlRow::follow(const Settings& settings) {
    size_ = {settings.width, settings.height};
    source_ = settings.source;
    refresh();
}

void ControlRow::refresh() {
    if (size_.isEmpty())
        return;
    const std::optional edges = control().edges;
    const std::uint32_t behind = edges || picture_.empty() ? source_.background : 0;
    slot_->setLook(QString("%1 %2 %3 ").arg(size_.width()).arg(size_.height()).arg(behind) +
                       (edges ? thresholds_text(*edges) : ""),
                   [=, size = size_](const std::filesystem::path& file) {
                       const Pixels picture = fitted(load_picture(file, behind), size.width(), size.height());
                       return edges ? canny_edges(picture, *edges) : picture;
                   });
    slot_->setFile(picture_.empty() ? source_.image : picture_);
    thresholds_->setVisible(edges.has_value());
    trouble_->setText(
        network_->count() > 1
            ? slot_->trouble()
            : tr("No ControlNet here fits this model. The Models page offers some for Stable Diffusion."));
    trouble_->setVisible(!trouble_->text().isEmpty());
}

} // namespace tintype
