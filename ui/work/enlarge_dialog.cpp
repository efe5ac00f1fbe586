#include "ui/work/enlarge_dialog.h"

#include "app/support/text.h"
#include "ui/downloads/offer_card.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>

namespace tintype {

EnlargeDialog::EnlargeDialog(Session& session, std::vector<std::filesystem::path> pictures, QWidget* parent)
    : QDialog(parent), session_(session), pictures_(std::move(pictures)), target_(make_combo(this, "enlargeTo")),
      scale_(make_decimal_box(this, "enlargeScale", 1, Enlargement::max_scale)),
      dpi_(make_spin_box(this, "enlargeDpi", 36, Settings::max_dpi)),
      upscaler_(make_upscaler_combo(session.models, this)),
      detail_(make_check_box(this, "enlargeDetail", tr("Add detail, with each picture's own prompt and seed"))),
      strength_(make_share_box(this, "enlargeStrength", 0.3)),
      steps_(make_spin_box(this, "enlargeSteps", 0, Settings::max_steps)), outlook_(make_paragraph(this)),
      go_(make_button(this, tr("Enlarge"), "primary")) {
    setWindowTitle(pictures_.size() == 1 ? tr("Enlarge the picture")
                                         : tr("Enlarge %L1 pictures").arg(pictures_.size()));
    target_->addItem(tr("By a factor"));
    for (const QPageSize& paper : usual_papers())
        target_->addItem(tr("To print on %1").arg(paper.key()));
    scale_->setValue(2);
    scale_->setSingleStep(0.5);
    dpi_->setValue(300);
    dpi_->setSingleStep(50);
    upscaler_->chooseFirstFile();
    steps_->setSpecialValueText(tr("Its own"));
    outlook_->setObjectName("enlargeOutlook");
    go_->setObjectName("enlargeGo");
    go_->setDefault(true);
    QPushButton* cancel = make_button(this, tr("Cancel"));

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(outlook_, 1);
    buttons->addWidget(cancel);
    buttons->addWidget(go_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 16, 18, 16);
    layout->setSpacing(10);
    layout->addLayout(titled_row({{target_, tr("How large")},
                                  {scale_, tr("Factor")},
                                  {dpi_, tr("DPI"), tr("300 for the hand, 150 for a wall.")}}));
    layout->addLayout(titled_row({{upscaler_, tr("Upscaler")}}));
    layout->addWidget(makeOffers());
    layout->addWidget(detail_);
    layout->addLayout(
        titled_row({{strength_, tr("Strength"), tr("Above 0.4, tiles begin to draw subjects of their own.")},
                    {steps_, tr("Steps")}}));
    layout->addStretch();
    layout->addLayout(buttons);
    setMinimumWidth(560);

    for (const QComboBox* combo : {target_, static_cast<QComboBox*>(upscaler_)})
        connect(combo, &QComboBox::currentIndexChanged, this, &EnlargeDialog::refresh);
    for (const QDoubleSpinBox* box : {scale_, strength_})
        connect(box, &QDoubleSpinBox::valueChanged, this, &EnlargeDialog::refresh);
    connect(dpi_, &QSpinBox::valueChanged, this, &EnlargeDialog::refresh);
    connect(detail_, &QCheckBox::toggled, this, &EnlargeDialog::refresh);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(go_, &QPushButton::clicked, this, [this] {
        go_->setEnabled(false);
        plan(pictures_.size(), [this](const Job& job) {
            emit queued(job);
            accept();
        });
    });
    refresh();
}

// Those of the catalogue that are not here yet. One that arrives is chosen.
QWidget* EnlargeDialog::makeOffers() {
    auto* box = new QWidget(this);
    auto* cards = new QVBoxLayout(box);
    cards->setContentsMargins({});
    for (const Offer& offer : session_.downloads.catalogue().sets) {
        const auto installed = [this, &offer] { return library_copy(*session_.models.library(), offer.files.front()); };
        if (offer.kind != "upscaler" || installed())
            continue;
        auto* card = new OfferCard(session_, box);
        card->setOffer(offer);
        cards->addWidget(card);
        connect(&session_.models, &ModelLibrary::modelsChanged, card, [this, card, installed] {
            if (const LibraryEntry* file = installed(); file && !card->isHidden()) {
                card->hide();
                upscaler_->setFile(file->info.path);
            }
        });
    }
    return box;
}

Enlargement EnlargeDialog::enlargement() const {
    const int paper = target_->currentIndex() - 1;
    return {upscaler_->file(),
            scale_->value(),
            paper < 0 ? std::nullopt : std::optional(usual_papers().at(paper)),
            paper < 0 ? 0 : dpi_->value(),
            detail_->isChecked() ? strength_->value() : 0,
            steps_->value()};
}

void EnlargeDialog::plan(std::size_t most, const std::function<void(const Job&)>& done) {
    background_.run(
        [pictures = std::vector(pictures_.begin(), pictures_.begin() + std::ptrdiff_t(most)), wanted = enlargement(),
         model = session_.models.current()->info.path, preferences = session_.preferences.get(),
         library = session_.models.library()] {
            ModelFinder finder(preferences, library);
            return enlargement_job(pictures, wanted, model, finder);
        },
        done,
        [this](const Error& error) {
            outlook_->setText(to_qt(with_fix(error)).simplified());
            set_role(outlook_, "warning");
            go_->setEnabled(false);
        });
}

void EnlargeDialog::refresh() {
    const bool onPaper = target_->currentIndex() > 0;
    scale_->setEnabled(!onPaper);
    dpi_->setEnabled(onPaper);
    strength_->setEnabled(detail_->isChecked());
    steps_->setEnabled(detail_->isChecked());
    plan(1, [this](const Job& job) {
        const Settings& first = job.runs.front().settings;
        const QString size = (pictures_.size() == 1 ? tr("It becomes %1 × %2.") : tr("The first becomes %1 × %2."))
                                 .arg(first.width)
                                 .arg(first.height);
        outlook_->setText((QStringList{size, first.tile > 0 ? tr("It is drawn over in tiles.") : ""} + job.warnings)
                              .join(' ')
                              .simplified());
        set_role(outlook_, "hint");
        go_->setEnabled(true);
    });
}

} // namespace tintype
