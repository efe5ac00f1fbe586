#include "ui/create/model_picker.h"

#include "app/support/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

#include <QBoxLayout>

namespace tintype {

ModelPicker::ModelPicker(ModelLibrary& library, QWidget* parent)
    : QWidget(parent), library_(library), combo_(make_combo(this, "model")) {
    combo_->setAccessibleName(tr("Model"));
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(14);
    layout->addWidget(make_label(this, tr("Model"), "heading"));
    layout->addWidget(combo_, 1);

    connect(combo_, &QComboBox::activated, this, &ModelPicker::activate);
    connect(&library, &ModelLibrary::modelsChanged, this, &ModelPicker::refill);
    connect(&library, &ModelLibrary::currentChanged, this, &ModelPicker::refill);
    connect(&library, &ModelLibrary::refused, this, &ModelPicker::refill);
    refill();
}

void ModelPicker::refill() {
    combo_->clear();
    const auto add = [this](const QString& name, const std::filesystem::path& path) {
        if (combo_->findData(path_to_qt(path)) >= 0)
            return;
        combo_->addItem(name, path_to_qt(path));
        combo_->setItemData(combo_->count() - 1, plain_tip(path_to_qt(path)), Qt::ToolTipRole);
    };
    for (const KnownModel& model : library_.models())
        add(model.name, model.path);
    const std::optional<OpenModel>& current = library_.current();
    if (current)
        add(to_qt(current->info.name), current->info.path);
    combo_->addItem(tr("Open a file…"));
    combo_->addItem(tr("Open a folder…"));
    combo_->setCurrentIndex(current ? combo_->findData(path_to_qt(current->info.path)) : -1);
}

void ModelPicker::activate(int row) {
    if (const QVariant path = combo_->itemData(row); path.isValid())
        return library_.choose(path_from_qt(path.toString()));
    const bool folder = row == combo_->count() - 1;
    refill();
    if (!folder)
        return askForFile();
    ask_for_path(this, QFileDialog::Directory, tr("Open a diffusers folder"), {},
                 [this](const QString& path) { library_.choose(path_from_qt(path)); });
}

void ModelPicker::askForFile() {
    ask_for_path(
        this, QFileDialog::ExistingFile, tr("Open a model"), {},
        [this](const QString& path) { library_.choose(path_from_qt(path)); },
        tr("Models (*.safetensors);;All files (*)"));
}

} // namespace tintype
