#include "ui/downloads/offer_card.h"

#include "ui/widgets/controls.h"

#include <QBoxLayout>
#include <QDesktopServices>

namespace tintype {

OfferCard::OfferCard(Session& session, QWidget* parent)
    : QFrame(parent), session_(session), title_(make_paragraph(this, {}, "heading")),
      kind_(make_label(this, {}, "hint")), best_(make_label(this, tr("Best for this computer"))),
      about_(make_paragraph(this)), facts_(make_paragraph(this, {}, "hint")),
      warning_(make_paragraph(this, {}, "warning")), quantisation_(new QComboBox(this)),
      get_(make_button(this, tr("Download"))) {
    setObjectName("card");
    best_->setObjectName("badge");
    quantisation_->setObjectName("quantisation");
    quantisation_->setAccessibleName(tr("Quantisation"));
    quantisation_->setToolTip(tr("Fewer bits take less memory, and lose a little detail."));
    quantisation_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    quantisation_->hide();
    get_->setObjectName("getOffer");
    get_->setMinimumWidth(8 * fontMetrics().height());
    QPushButton* page = make_button(this, tr("Licence…"));
    page->setToolTip(tr("Open the model's page in your browser."));

    auto* header = new QHBoxLayout;
    header->setSpacing(10);
    header->addWidget(title_, 1);
    header->addWidget(best_);
    header->addWidget(kind_);
    header->addWidget(quantisation_);
    auto* text = new QVBoxLayout;
    text->setSpacing(3);
    text->addLayout(header);
    for (QLabel* label : {about_, facts_, warning_})
        text->addWidget(label);
    text->addStretch();
    auto* buttons = new QVBoxLayout;
    buttons->addWidget(get_);
    buttons->addWidget(page);
    buttons->addStretch();
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 10, 10, 10);
    layout->setSpacing(14);
    layout->addLayout(text, 1);
    layout->addLayout(buttons);

    connect(get_, &QPushButton::clicked, this, [this] { session_.downloads.start(offer_); });
    connect(page, &QPushButton::clicked, this, [this] { QDesktopServices::openUrl(offer_.page); });
    connect(quantisation_, &QComboBox::activated, this, [this] {
        chosen_ = true;
        refresh();
    });
    connect(&session.forecasts, &Forecasts::changed, this, &OfferCard::refresh);
    connect(&session.downloads, &Downloads::changed, this, &OfferCard::refresh);
    connect(&session.models, &ModelLibrary::modelsChanged, this, &OfferCard::refresh);
    connect(&session.devices, &DeviceList::changed, this, &OfferCard::refresh);
    connect(&session.preferences, &PreferenceStore::changed, this, &OfferCard::refresh);
}

void OfferCard::setOffer(const Offer& offer) {
    display(offer);
    refresh();
}

void OfferCard::setModel(const QString& id) {
    model_ = id;
    const std::vector<const Offer*> offers = session_.downloads.catalogue().quantisations(id);
    for (const Offer* offer : offers)
        quantisation_->addItem(offer->title, offer->id);
    quantisation_->setCurrentIndex(quantisation_->count() - 1);
    quantisation_->show();
    setOffer(*offers.back());
}

void OfferCard::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    refresh();
}

// A set's title is that of its model, a comma, and its quantisation.
void OfferCard::display(const Offer& offer) {
    offer_ = offer;
    setAccessibleName(offer.title);
    title_->setText(model_.isEmpty() ? offer.title : offer.title.section(", ", 0, 0));
    kind_->setText(kind_text(session_.downloads.catalogue(), offer));
    about_->setText(offer.about);
    warning_->setText(offer.warning);
    warning_->setVisible(!offer.warning.isEmpty());
}

// One that is here or on its way comes before the one that suits.
void OfferCard::suggest(const Computer& computer) {
    const Catalogue& catalogue = session_.downloads.catalogue();
    const Offer* suited = computer.device ? suited_offer(catalogue, model_, computer).offer : nullptr;
    const Offer* start = suited;
    for (int index = 0; const Offer* offer : catalogue.quantisations(model_)) {
        const QString name = offer->title.section(", ", -1);
        quantisation_->setItemText(index++, offer == suited ? tr("%1 (suggested)").arg(name) : name);
        if (session_.downloads.find(offer->id) || library_copy(*session_.models.library(), offer->files.front()))
            start = offer;
    }
    if (start && !chosen_)
        quantisation_->setCurrentIndex(quantisation_->findData(start->id));
    display(*catalogue.find(quantisation_->currentData().toString()));
}

void OfferCard::refresh() {
    if (offer_.files.empty())
        return;
    const Catalogue& catalogue = session_.downloads.catalogue();
    const Computer computer = isVisible() ? session_.computer() : Computer(); // Forecasts take the device's time.
    if (!model_.isEmpty())
        suggest(computer);
    facts_->setText(offer_facts(catalogue, offer_, computer, session_.models.library().get()).join("  ·  "));
    const Offer* best = best_offer(catalogue, computer).offer;
    best_->setVisible(best && best->id == offer_.id);

    using enum Download::State;
    const Download* download = session_.downloads.find(offer_.id);
    const bool coming = download && (download->state == waiting || download->state == running);
    const bool installed = installed_copy(catalogue, *session_.models.library(), offer_) != nullptr;
    get_->setText(coming                                ? tr("Downloading…")
                  : installed                           ? tr("Installed")
                  : download && download->state != done ? tr("Resume")
                                                        : tr("Download"));
    get_->setAccessibleName(get_->text() + ' ' + offer_.title);
    get_->setEnabled(!coming && !installed);
}

} // namespace tintype
