#include "ui/create/parts_banner.h"

#include "app/library/shared_parts.h"
#include "app/support/setting_fields.h"
#include "app/support/text.h"
#include "render/weights/checkpoint.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

#include <QAbstractItemView>

namespace tintype {
namespace {

bool is_gone(const std::filesystem::path& file) {
    std::error_code ignored;
    return !std::filesystem::exists(file, ignored);
}

/// Without files that have gone, so that they are asked for again.
ModelParts parts_in_force(ModelParts chosen, const ModelParts& given, const Library& library) {
    if (!given.vae.empty())
        chosen.vae = given.vae;
    const auto is_replaced = [&](const std::filesystem::path& file) {
        const LibraryEntry* own = library.at(file);
        return std::ranges::any_of(given.text_encoders, [&](const std::filesystem::path& other) {
            const LibraryEntry* typed = library.at(other);
            return !own || !typed || std::ranges::any_of(own->info.text_encoders, [&](const TextEncoderType& type) {
                return !lends_parts(own->info) && holds(typed->info, type);
            });
        });
    };
    std::erase_if(chosen.text_encoders, is_replaced);
    chosen.text_encoders.insert(chosen.text_encoders.end(), given.text_encoders.begin(), given.text_encoders.end());
    if (chosen.vae == no_file || is_gone(chosen.vae))
        chosen.vae.clear();
    std::erase_if(chosen.text_encoders, is_gone);
    return chosen;
}

} // namespace

PartsBanner::PartsBanner(ModelLibrary& models, QWidget* parent)
    : QFrame(parent), models_(models), message_(make_paragraph(this, {}, "heading")),
      trouble_(make_paragraph(this, {}, "warning")) {
    setObjectName("missingParts");
    message_->setObjectName("missingMessage");
    trouble_->setObjectName("missingTrouble");
    trouble_->hide();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 10, 12, 12);
    column->addWidget(message_);
    column->addWidget(trouble_);
    hide();

    connect(&models, &ModelLibrary::currentChanged, trouble_, &QWidget::hide);
    connect(&models, &ModelLibrary::currentChanged, this, &PartsBanner::check);
    connect(&models, &ModelLibrary::modelsChanged, this, &PartsBanner::check);
    connect(&models, &ModelLibrary::added, this, [this](const std::filesystem::path& path) {
        if (path == browsed_)
            choose(std::exchange(browsed_, {}));
    });
}

void PartsBanner::setGiven(const ModelParts& parts) {
    const ModelParts given{.vae = parts.vae, .text_encoders = parts.text_encoders};
    if (std::exchange(given_, given) != given)
        check();
}

void PartsBanner::check() {
    if (!models_.current())
        return;
    const LibraryPtr library = models_.library();
    background_.run(
        [model = models_.current()->info, library, given = given_] {
            if (model.missing.empty())
                return Finding();
            const ModelParts chosen = library->entry_for(model.path).parts;
            return Finding{library, missing_parts(model, parts_in_force(chosen, given, *library), *library)};
        },
        [this](const Finding& finding) { showFinding(finding); },
        [this](const Error&) { showFinding({}); }); // A part that does not fit is told of beside Generate.
}

void PartsBanner::showFinding(const Finding& finding) {
    if (finding.missing.empty() && isHidden())
        return;
    if (rows_) {
        rows_->hide();
        rows_->deleteLater();
    }
    rows_ = new QWidget(this);
    (new QVBoxLayout(rows_))->setContentsMargins({});
    for (const MissingPart& part : finding.missing)
        addRow(part);
    layout()->addWidget(rows_);
    message_->setText(tr("%1 needs more before it can draw.").arg(to_qt(models_.current()->info.name)));
    setVisible(!finding.missing.empty());
    emit changed();
}

void PartsBanner::addRow(const MissingPart& part) {
    QComboBox* offers = make_combo(rows_, (part.kind + "Offers").c_str());
    offers->setAccessibleName(part.label);
    offers->addItem(part.offers.empty() ? tr("None here fits") : tr("Choose…"));
    offers->setEnabled(!part.offers.empty());
    for (const LibraryEntry* offer : part.offers) {
        const QString name = to_qt(offer->info.name);
        offers->addItem(offer->info.tiny ? tr("%1 (fast)").arg(name) : name, path_to_qt(offer->info.path));
    }
    offers->view()->setMinimumWidth(offers->view()->sizeHintForColumn(0) + 24);
    QPushButton* other = make_button(rows_, tr("Browse…"));
    other->setObjectName(to_qt(part.kind + "Browse"));

    auto* row = new QHBoxLayout;
    row->addWidget(offers, 1);
    row->addWidget(other);
    auto* column = static_cast<QVBoxLayout*>(rows_->layout());
    column->addWidget(make_label(rows_, part.label));
    column->addLayout(row);
    connect(offers, &QComboBox::activated, this, [this, offers](int index) {
        if (index > 0)
            choose(path_from_qt(offers->itemData(index).toString()));
    });
    connect(other, &QPushButton::clicked, this, [this, title = part.label] { browse(title); });
}

void PartsBanner::browse(const QString& title) {
    ask_for_path(this, QFileDialog::ExistingFile, title, {}, [this](const QString& path) {
        browsed_ = path_from_qt(path);
        models_.add(browsed_);
    });
}

void PartsBanner::choose(const std::filesystem::path& file) {
    const std::filesystem::path model = models_.current()->info.path;
    background_.run(
        [model, file] {
            ModelParts parts = parts_in_force(read_entry(model).parts, {}, {});
            if (describe_model(file).kind == "text-encoder")
                parts.text_encoders.push_back(file);
            else
                parts.vae = file;
            open_checkpoint(model, parts);
            return parts;
        },
        [this, model](const ModelParts& parts) {
            trouble_->hide();
            models_.mark(model, [&parts](ModelMarks& marks) { marks.parts = parts; });
        },
        [this](const Error& error) {
            trouble_->setText(to_qt(with_fix(error)).simplified());
            trouble_->show();
        });
}

} // namespace tintype
