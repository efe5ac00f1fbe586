#include "ui/models/model_editor.h"

#include "app/library/lineages.h"
#include "app/support/text.h"
#include "render/pipeline/settings.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"
#include "render/weights/fittings.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QFileInfo>
#include <QScopedValueRollback>

namespace tintype {
namespace {

using Options = QList<std::pair<QString, QString>>; ///< Labels and values.

Options options_of(const auto& table) {
    Options options;
    for (const auto& row : table)
        options.emplace_back(to_qt(row.label), to_qt(row.name));
    return options;
}

/// A value that is not among the options, such as a file that has gone, is shown all the same.
void fill(QComboBox* combo, const Options& options, const QString& value) {
    if (combo->view()->isVisible())
        return;
    combo->clear();
    for (const auto& [label, own] : options)
        combo->addItem(label, own);
    if (combo->findData(value) < 0)
        combo->addItem(QFileInfo(value).fileName(), value);
    combo->setCurrentIndex(combo->findData(value));
}

std::string value_of(const QComboBox* combo) {
    return combo->currentData().toString().toStdString();
}

Options part_options(const Library& library, std::string_view kind, const ModelInfo& model) {
    const bool lacking = std::ranges::count(model.missing, kind) > 0;
    const QString unchosen = is_unet_family(model.family) ? ModelEditor::tr("None") : ModelEditor::tr("Any that fits");
    Options options{{lacking ? unchosen : ModelEditor::tr("Its own"), {}}};
    for (const LibraryEntry* part : library.fitting(kind, model))
        options.emplace_back(to_qt(part->info.name), path_to_qt(part->info.path));
    return options;
}

} // namespace

ModelEditor::ModelEditor(ModelLibrary& models, QWidget* parent)
    : QWidget(parent), models_(models), rows_(new QFormLayout(this)), lineage_(make_combo(this, "modelLineage")),
      triggers_(new QLineEdit(this)),
      weight_(make_decimal_box(this, "modelWeight", -ModelParts::max_lora_weight, ModelParts::max_lora_weight)),
      side_(make_spin_box(this, "modelSide", Settings::min_side, Settings::max_side)),
      steps_(make_spin_box(this, "modelSteps", 1, Settings::max_steps)),
      guidance_(make_decimal_box(this, "modelGuidance", 0, Settings::max_cfg)),
      sampler_(make_combo(this, "modelSampler")), schedule_(make_combo(this, "modelSchedule")),
      clipSkip_(make_spin_box(this, "modelClipSkip", 1, Settings::max_clip_skip)), vae_(make_combo(this, "modelVae")),
      encoders_{make_combo(this, "modelEncoder"), make_combo(this, "modelSecondEncoder")},
      prediction_(make_combo(this, "modelPrediction")), reset_(make_button(this, tr("Undo my changes"))) {
    rows_->setContentsMargins({});
    rows_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    addRow(tr("Lineage"), lineage_);
    connect(lineage_, &QComboBox::activated, this,
            [this] { mark([this](ModelMarks& marks) { marks.lineage = lineage_->currentData().toString(); }); });
    addAdapterRows();
    addDefaultRows();
    addPartRows();
    reset_->setObjectName("resetModel");
    rows_->addRow(reset_);
    connect(reset_, &QPushButton::clicked, this,
            [this] { mark([](ModelMarks& marks) { marks = {.favourite = marks.favourite}; }); });
    for (QAbstractSpinBox* box : findChildren<QAbstractSpinBox*>())
        box->setKeyboardTracking(false);
}

void ModelEditor::addRow(const QString& title, QWidget* field) {
    field->setAccessibleName(title);
    QLabel* label = make_label(this, title, "hint");
    label->setContentsMargins(0, 5, 4, 0);
    rows_->addRow(label, field);
}

void ModelEditor::addAdapterRows() {
    triggers_->setObjectName("modelTriggers");
    triggers_->setPlaceholderText(tr("None known"));
    QAction* copy = triggers_->addAction(named_icon("copy"), QLineEdit::TrailingPosition);
    copy->setObjectName("copyTriggers");
    copy->setText(tr("Copy the trigger words"));
    weight_->setSingleStep(0.05);
    addRow(tr("Triggers"), triggers_);
    addRow(tr("Weight"), weight_);
    connect(copy, &QAction::triggered, this, [this] { QApplication::clipboard()->setText(triggers_->text()); });
    connect(triggers_, &QLineEdit::editingFinished, this, [this] {
        if (!triggers_->isModified())
            return;
        triggers_->setModified(false);
        mark([this](ModelMarks& marks) { marks.triggers = split_triggers(triggers_->text()); });
    });
    connect(weight_, &QDoubleSpinBox::valueChanged, this,
            [this](double weight) { mark([weight](ModelMarks& marks) { marks.weight = weight; }); });
}

void ModelEditor::addDefaultRows() {
    side_->setSingleStep(64);
    side_->setToolTip(tr("The side of a square picture, in pixels"));
    guidance_->setSingleStep(0.5);
    addRow(tr("Size"), side_);
    addRow(tr("Steps"), steps_);
    addRow(tr("Guidance"), guidance_);
    addRow(tr("Sampler"), sampler_);
    addRow(tr("Schedule"), schedule_);
    addRow(tr("CLIP skip"), clipSkip_);
    for (QSpinBox* box : {side_, steps_, clipSkip_})
        connect(box, &QSpinBox::valueChanged, this, &ModelEditor::markDefaults);
    connect(guidance_, &QDoubleSpinBox::valueChanged, this, &ModelEditor::markDefaults);
    for (QComboBox* combo : {sampler_, schedule_})
        connect(combo, &QComboBox::activated, this, &ModelEditor::markDefaults);
}

void ModelEditor::addPartRows() {
    addRow(tr("VAE"), vae_);
    addRow(tr("Text encoder"), encoders_[0]);
    addRow(tr("Second one"), encoders_[1]);
    addRow(tr("Prediction"), prediction_);
    for (QComboBox* combo : {vae_, encoders_[0], encoders_[1], prediction_})
        connect(combo, &QComboBox::activated, this, &ModelEditor::markParts);
}

void ModelEditor::present(const LibraryEntry& entry) {
    const bool another = std::exchange(path_, entry.info.path) != entry.info.path;
    if (std::exchange(library_, models_.library()) == models_.library() && !another)
        return;
    const QScopedValueRollback quiet(filling_, true);
    // A change elsewhere in the library must not wipe out what is being typed.
    const auto setNumber = [another](auto* box, auto value) {
        if (another || box->value() != value)
            box->setValue(value);
    };
    Options descents{{tr("None, or unknown"), {}}};
    for (const Lineage& lineage : lineages())
        if (lineage.family == entry.info.family)
            descents.emplace_back(to_qt(lineage.label), to_qt(lineage.name));
    fill(lineage_, descents, entry.lineage);
    if (another || !triggers_->isModified()) {
        triggers_->setText(entry.triggers.join(", "));
        triggers_->setCursorPosition(0);
        triggers_->setToolTip(entry.triggers.isEmpty() ? QString() : plain_tip(triggers_->text()));
    }
    setNumber(weight_, entry.weight);
    const ModelDefaults& defaults = entry.info.defaults;
    setNumber(side_, defaults.side);
    setNumber(steps_, defaults.steps);
    setNumber(guidance_, defaults.cfg);
    setNumber(clipSkip_, defaults.clip_skip);
    fill(sampler_, options_of(samplers()), to_qt(defaults.sampler));
    fill(schedule_, options_of(schedules()), to_qt(defaults.schedule));
    presentParts(entry);

    const bool lora = entry.info.kind == "lora", prompted = lora || entry.is_model() || entry.info.kind == "embedding";
    rows_->setRowVisible(lineage_, prompted && descents.size() > 1);
    rows_->setRowVisible(triggers_, lora || (prompted && !entry.triggers.isEmpty()));
    rows_->setRowVisible(weight_, lora);
    for (QWidget* field : QWidgetList{side_, steps_, guidance_, sampler_, schedule_, vae_})
        rows_->setRowVisible(field, entry.is_model());
    for (QWidget* field : QWidgetList{clipSkip_, prediction_})
        rows_->setRowVisible(field, entry.is_model() && is_unet_family(entry.info.family));
    const ModelMarks& marks = entry.marks;
    rows_->setRowVisible(reset_, marks.lineage || marks.triggers || marks.weight || marks.defaults ||
                                     marks.parts != ModelParts());
}

void ModelEditor::presentParts(const LibraryEntry& entry) {
    fill(vae_, part_options(*library_, "vae", entry.info), path_to_qt(entry.marks.parts.vae));
    const Options encoders = part_options(*library_, "text-encoder", entry.info);
    const std::vector<std::filesystem::path>& chosen = entry.marks.parts.text_encoders;
    const bool wanted =
        encoders.size() > 1 || !chosen.empty() || std::ranges::count(entry.info.missing, "text-encoder");
    for (std::size_t i = 0; i < encoders_.size(); ++i) {
        fill(encoders_[i], encoders, i < chosen.size() ? path_to_qt(chosen[i]) : QString());
        rows_->setRowVisible(encoders_[i], entry.is_model() && wanted && i < entry.info.text_encoders.size());
    }
    fill(prediction_,
         {{tr("Detect"), {}}, {tr("Epsilon"), "epsilon"}, {tr("v"), "v"}, {tr("v, zero terminal SNR"), "v-ztsnr"}},
         to_qt(entry.parts.prediction));
}

void ModelEditor::markDefaults() {
    mark([this](ModelMarks& marks) {
        marks.defaults = {.side = side_->value() / Settings::size_multiple * Settings::size_multiple,
                          .steps = steps_->value(),
                          .cfg = guidance_->value(),
                          .sampler = value_of(sampler_),
                          .schedule = value_of(schedule_),
                          .clip_skip = clipSkip_->value()};
    });
}

void ModelEditor::markParts() {
    mark([this](ModelMarks& marks) {
        marks.parts = {.vae = path_from_utf8(value_of(vae_)), .prediction = value_of(prediction_)};
        for (const QComboBox* encoder : encoders_)
            if (!value_of(encoder).empty())
                marks.parts.text_encoders.push_back(path_from_utf8(value_of(encoder)));
    });
}

void ModelEditor::mark(const ModelMarksChange& change) {
    if (!filling_)
        models_.mark(path_, change);
}

} // namespace tintype
