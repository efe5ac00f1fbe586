#include "ui/work/source_fold.h"

#include "app/batch/work_resolver.h"
#include "app/pictures/loader.h"
#include "app/support/text.h"
#include "app/support/work_text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/work/picture_slot.h"

#include <QColorDialog>
#include <QGridLayout>

namespace tintype {

SourceFold::SourceFold(QWidget* parent)
    : Fold("source", parent), picture_(new PictureSlot("sourcePicture", tr("Picture to start from"), 72, body_)),
      name_(new ElidedLabel(body_)), paint_(make_button(body_, {}, "chip")),
      background_(make_button(body_, tr("Background…"), "chip")), settings_(new QWidget(body_)),
      strength_(make_share_box(settings_, "strength", Source().strength)),
      feather_(make_spin_box(settings_, "feather", 0, Source::max_feather)),
      onlyMasked_(make_check_box(settings_, "onlyMasked", tr("Only the masked area, in more detail"))),
      fitting_(make_paragraph(body_, {}, "hint")), referenceBox_(new QWidget(body_)) {
    paint_->setObjectName("paintMask");
    background_->setToolTip(tr("The colour behind a transparent picture."));
    fitting_->setObjectName("fitting");
    feather_->setValue(Source().feather);
    picture_->menu()->insertAction(picture_->menu()->actions().at(1),
                                   picture_->addAction(tr("Choose a folder of pictures…"), [this] {
                                       ask_for_path(this, QFileDialog::Directory, tr("Start from each picture in"), {},
                                                    [this](const QString& folder) {
                                                        picture_->setFile(path_from_qt(folder));
                                                        emit picture_->picked();
                                                    });
                                   }));

    auto* head = new QGridLayout;
    head->setHorizontalSpacing(8);
    head->addWidget(picture_, 0, 0, 2, 1);
    head->addWidget(name_, 0, 1, 1, 3);
    head->addWidget(paint_, 1, 1, Qt::AlignTop);
    head->addWidget(background_, 1, 2, Qt::AlignTop);
    head->setColumnStretch(3, 1);
    auto* settings = new QVBoxLayout(settings_);
    settings->setContentsMargins({});
    settings->addLayout(titled_row(
        {{strength_, tr("Strength"), tr("How much changes: 0.3 keeps the picture, and 0.9 only its layout.")},
         {feather_, tr("Feather"), tr("How many pixels outside the mask the change fades out.")}}));
    settings->addWidget(onlyMasked_);
    auto* references = new QGridLayout(referenceBox_);
    references->setContentsMargins({});
    constexpr int across = 4;
    references->addWidget(make_label(referenceBox_, tr("Pictures that the prompt speaks of"), "hint"), 0, 0, 1,
                          across + 1);
    references->setColumnStretch(across, 1);
    for (int i = 0; std::cmp_less(i, Settings::max_references); ++i) {
        PictureSlot* slot = references_.emplace_back(
            new PictureSlot("reference", tr("Reference picture %1").arg(i + 1), 56, referenceBox_));
        references->addWidget(slot, 1 + i / across, i % across);
        connect(slot, &PictureSlot::picked, this, [this] {
            setReferences(this->references());
            emit changed();
        });
    }
    rows_->addLayout(head);
    rows_->addWidget(settings_);
    rows_->addWidget(fitting_);
    rows_->addWidget(referenceBox_);

    connect(addChip("chooseSource", tr("Choose…"), tr("Choose a picture to start from")), &QPushButton::clicked,
            picture_, &PictureSlot::askForFile);
    connect(picture_, &PictureSlot::picked, this, [this] {
        arriving_ = true;
        setOpen(true);
        setRepainted({}, {});
    });
    connect(picture_, &PictureSlot::loaded, this, [this] {
        if (std::exchange(arriving_, false))
            emit pictureArrived();
        emit changed();
    });
    connect(paint_, &QPushButton::clicked, this, &SourceFold::paintRequested);
    connect(background_, &QPushButton::clicked, this, [this] {
        auto* dialog = new QColorDialog(QColor(unseen_.background), this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &QColorDialog::colorSelected, this, [this](const QColor& colour) {
            unseen_.background = colour.rgb() & RGB_MASK;
            emit changed();
        });
        dialog->open();
    });
    connect(strength_, &QDoubleSpinBox::valueChanged, this, &Fold::changed);
    connect(feather_, &QSpinBox::valueChanged, this, &Fold::changed);
    connect(onlyMasked_, &QCheckBox::toggled, this, [this] {
        emit pictureArrived();
        emit changed();
    });
    connect(this, &Fold::changed, this, &SourceFold::refresh);
    refresh();
}

Source SourceFold::source() const {
    if (picture_->file().empty())
        return {};
    return {picture_->file(),  strength_->value(),       unseen_.mask,      unseen_.margins,
            feather_->value(), onlyMasked_->isChecked(), unseen_.background};
}

void SourceFold::setRepainted(const std::filesystem::path& mask, const Margins& margins) {
    unseen_.mask = mask;
    if (std::exchange(unseen_.margins, margins) != margins)
        emit pictureArrived();
    emit changed();
}

QSize SourceFold::pictureSize() const {
    return picture_->pictureSize();
}

std::vector<std::filesystem::path> SourceFold::references() const {
    std::vector<std::filesystem::path> files;
    for (const PictureSlot* slot : references_)
        if (!slot->file().empty())
            files.push_back(slot->file());
    return files;
}

void SourceFold::setReferences(const std::vector<std::filesystem::path>& files) {
    for (std::size_t i = 0; i < references_.size(); ++i)
        references_[i]->setFile(i < files.size() ? files[i] : "");
}

void SourceFold::fill(FormState& form) const {
    form.batch.settings.source = source();
    form.batch.settings.references = references();
    form.batch.size_follows_picture = QFileInfo(path_to_qt(picture_->file())).isDir();
}

void SourceFold::setForm(const FormState& form) {
    const Settings& settings = form.batch.settings;
    const QSignalBlocker quiet(this);
    arriving_ = false;
    unseen_ = settings.source;
    picture_->setFile(unseen_.image);
    set_exactly(strength_, unseen_.strength);
    feather_->setValue(unseen_.feather);
    onlyMasked_->setChecked(unseen_.only_masked);
    setReferences(settings.references);
    setOpen(!unseen_.image.empty() || !settings.references.empty());
    refresh();
}

void SourceFold::suit(const ModelInfo& model) {
    readsReferences_ = model.reads_references;
    refresh();
}

void SourceFold::showFitting(const Settings& settings) {
    const bool troubled = !picture_->trouble().isEmpty();
    const QString text = troubled                   ? picture_->trouble()
                         : picture_->file().empty() ? QString()
                         : !pictureSize().isEmpty() ? fitting_text(pictureSize(), settings)
                         : QFileInfo(path_to_qt(picture_->file())).isDir()
                             ? tr("Each of its pictures is drawn over at its own size.")
                             : QString();
    fitting_->setText(text);
    fitting_->setVisible(!text.isEmpty());
    set_role(fitting_, troubled ? "warning" : "hint");
}

void SourceFold::refresh() {
    const Source now = source();
    const std::size_t referenceCount = references().size();
    const bool present = !now.image.empty();
    setTitle(now.repaints()                  ? tr("Picture (repainted in part)")
             : present || referenceCount > 0 ? tr("Picture (in use)")
                                             : tr("Picture"));
    name_->setText(present ? path_to_qt(now.image.filename()) : tr("Drop or paste one to start from."));
    set_role(name_, present ? "heading" : "hint");
    paint_->setText(now.repaints() ? tr("Edit the mask") : tr("Paint a mask"));
    paint_->setVisible(!pictureSize().isEmpty());
    background_->setVisible(present);
    settings_->setVisible(present);
    feather_->setEnabled(now.repaints());
    onlyMasked_->setVisible(now.repaints());
    picture_->setLook(colour_text(now.background),
                      [behind = now.background](const auto& file) { return load_picture(file, behind); });
    referenceBox_->setVisible(readsReferences_ || referenceCount > 0);
    for (std::size_t i = 0; i < references_.size(); ++i)
        references_[i]->setVisible(i <= referenceCount);
}

} // namespace tintype
