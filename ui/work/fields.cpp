#include "ui/work/fields.h"

#include "app/support/text.h"
#include "ui/widgets/controls.h"

#include <QAbstractItemView>
#include <QGridLayout>
#include <QRegularExpression>

namespace tintype {

QLayout* titled_row(std::initializer_list<TitledField> fields) {
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(10);
    grid->setVerticalSpacing(4);
    for (int column = 0; const auto& [widget, title, tip] : fields) {
        widget->setAccessibleName(title);
        widget->setToolTip(tip);
        widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid->addWidget(make_label(widget->parentWidget(), title, "hint"), 0, column);
        grid->addWidget(widget, 1, column);
        grid->setColumnStretch(column++, 1);
    }
    return grid;
}

QDoubleSpinBox* make_share_box(QWidget* parent, const char* name, double value, double most) {
    QDoubleSpinBox* box = make_decimal_box(parent, name, 0, most);
    box->setSingleStep(0.05);
    box->setValue(value);
    return box;
}

QCheckBox* make_check_box(QWidget* parent, const char* name, const QString& text) {
    auto* box = new QCheckBox(text, parent);
    box->setObjectName(name);
    return box;
}

PartCombo::PartCombo(ModelLibrary& models, const char* kind, Fixed fixed, QWidget* parent)
    : QComboBox(parent), models_(models), kind_(kind), fixed_(std::move(fixed)) {
    dress_combo(this, kind);
    connect(&models, &ModelLibrary::modelsChanged, this, &PartCombo::offer);
    connect(&models, &ModelLibrary::currentChanged, this, &PartCombo::offer);
    offer();
}

std::filesystem::path PartCombo::file() const {
    return path_from_qt(currentData().toString());
}

void PartCombo::setFile(const std::filesystem::path& file) {
    if (findData(path_to_qt(file)) < 0)
        addItem(path_to_qt(file.stem()), path_to_qt(file));
    setCurrentIndex(findData(path_to_qt(file)));
}

void PartCombo::chooseFirstFile(const QString& pattern) {
    setCurrentIndex(0);
    offer();
    const QRegularExpression wanted(pattern, QRegularExpression::CaseInsensitiveOption);
    for (int index = int(fixed_.size()); index < count() && currentIndex() == 0; ++index)
        if (itemText(index).contains(wanted))
            setCurrentIndex(index);
}

void PartCombo::offer() {
    const QSignalBlocker quiet(this);
    const std::filesystem::path chosen = file();
    clear();
    for (const auto& [label, meaning] : fixed_)
        addItem(label, meaning);
    const LibraryPtr library = models_.library();
    for (const LibraryEntry* entry : library->fitting(kind_, models_.current() ? models_.current()->info : ModelInfo()))
        if (entry->info.unsupported.empty())
            addItem(to_qt(entry->info.name), path_to_qt(entry->info.path));
    setFile(chosen);
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + 24);
}

PartCombo* make_upscaler_combo(ModelLibrary& models, QWidget* parent) {
    return new PartCombo(models, "upscaler",
                         {{PartCombo::tr("Lanczos"), ""}, {PartCombo::tr("Latent"), to_qt(Settings::latent_upscaler)}},
                         parent);
}

} // namespace tintype
