#include "ui/create/lora_fold.h"

#include "app/support/text.h"
#include "render/adapters/lora.h"
#include "ui/create/lora_row.h"
#include "ui/create/search_popup.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QGridLayout>
#include <QPointer>

namespace tintype {

LoraFold::LoraFold(ModelLibrary& models, QWidget* parent)
    : QWidget(parent), models_(models), toggle_(make_button(this, {}, "fold")),
      add_(make_button(this, tr("Add…"), "chip")), body_(new QWidget(this)), list_(new QVBoxLayout(body_)),
      hint_(make_paragraph(body_,
                           tr("A LoRA teaches the model a style or a subject. Add one here, or type <lora: in "
                              "the prompt."),
                           "hint")),
      tagged_(make_paragraph(this, {}, "hint")) {
    toggle_->setObjectName("loras");
    toggle_->setCheckable(true);
    toggle_->setIconSize({13, 13});
    add_->setObjectName("addLora");
    add_->setAccessibleName(tr("Add a LoRA"));
    tagged_->setObjectName("taggedLoras");
    tagged_->hide();
    list_->setContentsMargins({});
    list_->setSpacing(6);
    list_->addWidget(hint_);

    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(4);
    layout->addWidget(toggle_, 0, 0);
    layout->addWidget(add_, 0, 1);
    layout->addWidget(body_, 1, 0, 1, 2);
    layout->addWidget(tagged_, 2, 0, 1, 2);
    layout->setColumnStretch(0, 1);

    connect(toggle_, &QPushButton::toggled, this, &LoraFold::changed);
    connect(add_, &QPushButton::clicked, this, &LoraFold::offer);
    connect(this, &LoraFold::changed, this, &LoraFold::refresh);
    connect(&models, &ModelLibrary::currentChanged, this, &LoraFold::checkAll);
    connect(&models, &ModelLibrary::modelsChanged, this, &LoraFold::checkAll);
    refresh();
}

void LoraFold::fill(FormState& form) const {
    for (const LoraRow* row : rows_) {
        form.batch.settings.parts.loras.push_back(row->lora());
        if (!row->isOn())
            form.loras_off << path_to_qt(row->lora().file);
    }
    form.loras_open = toggle_->isChecked();
}

void LoraFold::setForm(const FormState& form) {
    toggle_->setChecked(form.loras_open);
    FormState shown;
    fill(shown);
    if (shown.batch.settings.parts.loras == form.batch.settings.parts.loras && shown.loras_off == form.loras_off)
        return;
    while (!rows_.empty())
        removeRow(rows_.back());
    for (const Lora& lora : form.batch.settings.parts.loras)
        addRow(lora, !form.loras_off.contains(path_to_qt(lora.file)));
}

void LoraFold::add(const LibraryEntry& entry) {
    toggle_->setChecked(true);
    const auto row = std::ranges::find(rows_, entry.info.path, [](const LoraRow* each) { return each->lora().file; });
    if (row != rows_.end())
        return (*row)->switchOn();
    addRow({entry.info.path, entry.weight, entry.weight}, true);
    emit rowAdded(rows_.back());
}

void LoraFold::offer() {
    if (!models_.current())
        return;
    const LibraryPtr library = models_.library();
    const std::vector fitting = library->fitting("lora", models_.current()->info);
    std::vector<SearchPopup::Row> rows;
    rows.reserve(fitting.size());
    for (const LibraryEntry* entry : fitting) {
        QStringList about{entry->title, entry->lineage, entry->triggers.mid(0, 20).join(", ")};
        about.removeAll(QString());
        rows.push_back({to_qt(entry->info.name), entry->subfolder, about.join('\n'), entry->favourite});
    }
    auto* popup = new SearchPopup(tr("Search LoRAs"), rows, 0,
                                  tr("The library has no LoRA for %1. Drop one on the window to add it.")
                                      .arg(to_qt(models_.current()->info.name)),
                                  toggle_);
    connect(popup, &SearchPopup::picked, this, [this, library, fitting](int row) { add(*fitting[row]); });
}

void LoraFold::addRow(const Lora& lora, bool on) {
    auto* row = new LoraRow(lora, on, body_);
    rows_.push_back(row);
    list_->addWidget(row);
    connect(row, &LoraRow::changed, this, &LoraFold::changed);
    connect(row, &LoraRow::triggerPicked, this, &LoraFold::triggerPicked);
    connect(row, &LoraRow::removed, this, [this, row] { removeRow(row); });
    check(row);
    emit changed();
}

void LoraFold::removeRow(LoraRow* row) {
    std::erase(rows_, row);
    row->hide();
    row->deleteLater();
    emit changed();
}

QString LoraFold::lineageWarning(const std::filesystem::path& file) const {
    const LibraryEntry* lora = models_.library()->at(file);
    const LibraryEntry* model = models_.current() ? models_.library()->at(models_.current()->info.path) : nullptr;
    return lora && model ? lineage_warning(*lora, *model) : QString();
}

void LoraFold::check(LoraRow* row) {
    const std::filesystem::path file = row->lora().file;
    row->describe(models_.library()->at(file), lineageWarning(file));
    if (!models_.current())
        return;
    const auto show = [row = QPointer(row)](const QString& text, bool trouble) {
        if (row)
            row->showFit(text, trouble);
    };
    background_.run(
        [file, model = models_.current()->info.path, library = models_.library()] {
            const ModelParts parts{.text_encoders = library->entry_for(model).parts.text_encoders};
            return check_lora(open_checkpoint(model, parts), file);
        },
        [show](const LoraReport& report) {
            show(tr("Applied %1 of %2").arg(report.applied).arg(report.total), report.applied < report.total);
        },
        [show](const Error& error) { show(to_qt(with_fix(error)).simplified(), true); });
}

void LoraFold::checkAll() {
    for (LoraRow* row : rows_)
        check(row);
}

void LoraFold::showTagged(const Run& run) {
    QStringList lines;
    for (const Lora& lora : run.settings.parts.loras) {
        if (std::ranges::any_of(rows_, [&](const LoraRow* row) { return row->isOn() && row->lora() == lora; }))
            continue;
        const FileFacts facts = run.files.value(path_to_qt(lora.file));
        lines << tr("From the prompt: %1, applied %2 of %3. %4")
                     .arg(facts.name, QString::number(facts.applied), QString::number(facts.total),
                          lineageWarning(lora.file))
                     .trimmed();
    }
    tagged_->setText(lines.join('\n'));
    tagged_->setVisible(!lines.isEmpty());
}

void LoraFold::refresh() {
    const auto on = std::ranges::count_if(rows_, &LoraRow::isOn);
    body_->setVisible(toggle_->isChecked());
    hint_->setVisible(rows_.empty());
    toggle_->setIcon(named_icon(toggle_->isChecked() ? "down" : "right"));
    toggle_->setText(on == 0 ? tr("LoRAs") : tr("LoRAs (%1 on)").arg(on));
}

} // namespace tintype
