#include "ui/create/create_form.h"

#include "app/batch/work_resolver.h"
#include "app/prompts/completion.h"
#include "app/support/text.h"
#include "ui/create/advanced_fold.h"
#include "ui/create/lora_fold.h"
#include "ui/create/model_picker.h"
#include "ui/create/parts_banner.h"
#include "ui/create/prompt_fields.h"
#include "ui/create/seed_field.h"
#include "ui/create/shape_buttons.h"
#include "ui/widgets/controls.h"
#include "ui/work/control_fold.h"
#include "ui/work/hires_fold.h"
#include "ui/work/source_fold.h"

#include <QGridLayout>
#include <QScrollBar>
#include <QTimer>

namespace tintype {

CreateForm::CreateForm(ModelLibrary& models, Studio& studio, QWidget* parent)
    : QScrollArea(parent), models_(models), picker_(new ModelPicker(models, this)),
      parts_(new PartsBanner(models, this)), note_(make_label(this, {}, "hint")),
      prompts_(new PromptFields(models, studio, this)), size_(make_label(this, {}, "hint")),
      shapes_(new ShapeButtons(this)), count_(make_spin_box(this, "count", 1, Job::max_count)),
      seed_(new SeedField(this)), choicesTitle_(make_label(this, tr("Choices"), "heading")),
      choices_(make_combo(this, "choices")), source_(new SourceFold(this)), loras_(new LoraFold(models, this)),
      controls_(new ControlFold(models, this)), hires_(new HiresFold(models, this)), advanced_(new AdvancedFold(this)) {
    note_->setObjectName("note");
    note_->setWordWrap(true);
    size_->setObjectName("size");
    count_->setAccessibleName(tr("Pictures"));
    choices_->setAccessibleName(tr("Choices"));
    choices_->addItems({tr("Every combination"), tr("Drawn from the seed")});
    layOut();
    showChoices(false);

    connect(shapes_, &ShapeButtons::picked, advanced_, &AdvancedFold::setSize);
    connect(prompts_, &PromptFields::changed, this, &CreateForm::changed);
    connect(count_, &QSpinBox::valueChanged, this, &CreateForm::changed);
    connect(seed_, &SeedField::changed, this, &CreateForm::changed);
    connect(choices_, &QComboBox::currentIndexChanged, this, &CreateForm::changed);
    connect(parts_, &PartsBanner::changed, this, &CreateForm::changed);
    connect(loras_, &LoraFold::changed, this, &CreateForm::changed);
    connect(loras_, &LoraFold::triggerPicked, prompts_, &PromptFields::append);
    connect(&models, &ModelLibrary::modelsChanged, this, &CreateForm::followModel);
    connect(advanced_, &AdvancedFold::changed, this, &CreateForm::refresh);
    connect(&models, &ModelLibrary::currentChanged, this, &CreateForm::adoptModel);
    connect(&models, &ModelLibrary::refused, this, [this] {
        if (!models_.current() || ready())
            return;
        batch_.settings.model = models_.current()->info.path; // The settings stay, for when their model is back.
        adoptModel();
    });
    // The fold is the last field, and the range grows only once the layout has caught up with the click.
    connect(advanced_, &AdvancedFold::foldClicked, this, [bar = verticalScrollBar()] {
        QTimer::singleShot(std::chrono::milliseconds(50), bar, [bar] { bar->setValue(bar->maximum()); });
    });
    connect(loras_, &LoraFold::rowAdded, this, &CreateForm::reveal);
    for (const Fold* fold : std::initializer_list<Fold*>{source_, controls_, hires_}) {
        connect(fold, &Fold::changed, this, &CreateForm::refresh);
        connect(fold, &Fold::revealed, this, &CreateForm::reveal);
    }
    connect(source_, &SourceFold::pictureArrived, this, &CreateForm::followPicture);
    connect(controls_, &ControlFold::drawRequested, this, &CreateForm::drawRequested);
}

void CreateForm::reveal(QWidget* part) {
    QTimer::singleShot(std::chrono::milliseconds(50), part, [this, part] { ensureWidgetVisible(part, 0, 8); });
}

void CreateForm::revealWork() {
    reveal(state().batch.settings.parts.controls.empty() ? static_cast<QWidget*>(source_) : controls_);
}

void CreateForm::followPicture() {
    if (models_.current() && !source_->pictureSize().isEmpty())
        advanced_->setSize(drawing_size(source_->pictureSize(), source_->source(), models_.current()->info));
}

void CreateForm::layOut() {
    auto* content = new QWidget(this);
    auto* fields = new QVBoxLayout(content);
    fields->setContentsMargins(16, 16, 16, 4);
    fields->setSpacing(7);
    fields->addWidget(picker_);
    fields->addWidget(parts_);
    fields->addWidget(note_);
    fields->addSpacing(2);
    fields->addWidget(prompts_);
    fields->addSpacing(6);
    auto* shapeTitle = new QHBoxLayout;
    shapeTitle->addWidget(make_label(this, tr("Shape"), "heading"), 1);
    shapeTitle->addWidget(size_);
    fields->addLayout(shapeTitle);
    fields->addWidget(shapes_);
    fields->addSpacing(6);

    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(10);
    grid->addWidget(make_label(this, tr("Pictures"), "heading"), 0, 0);
    grid->addWidget(make_label(this, tr("Seed"), "heading"), 0, 1);
    grid->addWidget(count_, 1, 0);
    grid->addWidget(seed_, 1, 1);
    grid->addWidget(choicesTitle_, 2, 0);
    grid->addWidget(choices_, 2, 1);
    grid->setColumnStretch(1, 1);
    fields->addLayout(grid);
    for (QWidget* fold : QWidgetList{source_, loras_, controls_, hires_})
        fields->addWidget(fold);
    fields->addWidget(advanced_);
    fields->addStretch();

    setWidget(content);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    setFocusProxy(prompts_);
}

FormState CreateForm::state() const {
    FormState state{.batch = batch_, .seed = seed_->text()};
    advanced_->fill(state);
    source_->fill(state);
    loras_->fill(state);
    controls_->fill(state);
    hires_->fill(state);
    prompts_->fill(state);
    state.batch.settings.model = batch_.settings.model;
    state.batch.count = count_->value();
    state.batch.draw_choices = choices_->currentIndex() == 1;
    return state;
}

void CreateForm::setState(const FormState& state) {
    batch_ = state.batch;
    prompts_->setForm(state);
    advanced_->setForm(state);
    source_->setForm(state);
    loras_->setForm(state);
    controls_->setForm(state);
    hires_->setForm(state);
    seed_->setText(state.seed);
    count_->setValue(state.batch.count);
    choices_->setCurrentIndex(state.batch.draw_choices ? 1 : 0);
    modelOwed_ = !models_.current();
    if (!modelOwed_ && !ready())
        models_.choose(state.batch.settings.model);
    refresh();
}

bool CreateForm::ready() const {
    return models_.current() && models_.current()->info.path == batch_.settings.model;
}

bool CreateForm::lacksParts() const {
    return parts_->lacksParts();
}

void CreateForm::use(const LibraryEntry& entry) {
    if (entry.is_model())
        models_.choose(entry.info.path);
    else if (entry.info.kind == "lora")
        loras_->add(entry);
    else if (entry.info.kind == "controlnet")
        controls_->add({entry.info.path});
    else if (entry.info.kind == "upscaler")
        hires_->useUpscaler(entry.info.path);
    else if (entry.info.kind == "embedding")
        prompts_->append(prompt_text_for(entry, *models_.library()));
    else
        advanced_->usePart(entry);
}

void CreateForm::showTagged(const Run& run) {
    loras_->showTagged(run);
}

void CreateForm::placeUnderModel(QWidget* widget) {
    auto* fields = static_cast<QVBoxLayout*>(note_->parentWidget()->layout());
    fields->insertWidget(fields->indexOf(note_) + 1, widget);
}

void CreateForm::askForModel() {
    picker_->askForFile();
}

void CreateForm::offerSeed(std::optional<std::uint64_t> seed) {
    seed_->offer(seed);
}

void CreateForm::showChoices(bool shown) {
    choicesTitle_->setVisible(shown);
    choices_->setVisible(shown);
}

// A model brings its own settings, unless the form was filled in for it.
void CreateForm::adoptModel() {
    if (std::exchange(modelOwed_, false) && !ready())
        return models_.choose(batch_.settings.model);
    const ModelInfo& model = models_.current()->info;
    note_->setText(to_qt(model.note));
    note_->setVisible(!model.note.empty());
    batch_.model_name = model.name;
    const bool another = std::exchange(batch_.settings.model, model.path) != model.path;
    followModel();
    if (!another)
        return;
    advanced_->reset();
    followPicture();
}

// The library changes with the folders, and when a model's defaults or parts are edited.
void CreateForm::followModel() {
    if (!ready())
        return;
    const ModelInfo& model = models_.current()->info;
    shapes_->setModelSide(model.defaults.side, model.size_multiple);
    advanced_->suit(model);
    source_->suit(model);
    advanced_->setDefaults(default_settings(model));
    advanced_->offerVaes(*models_.library(), model);
    refresh();
}

void CreateForm::refresh() {
    const Settings settings = state().batch.settings;
    size_->setText(QString("%1 × %2").arg(settings.width).arg(settings.height));
    shapes_->showSize({settings.width, settings.height});
    prompts_->setSettings(settings);
    parts_->setGiven(settings.parts);
    source_->showFitting(settings);
    controls_->follow(settings);
    hires_->showResult(settings);
    emit changed();
}

} // namespace tintype
