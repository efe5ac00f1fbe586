#include "ui/downloads/downloads_page.h"

#include "ui/downloads/downloads_column.h"
#include "ui/downloads/link_panel.h"
#include "ui/downloads/offer_card.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"

namespace tintype {

DownloadsPage::DownloadsPage(Session& session, QWidget* parent) : QWidget(parent) {
    auto* content = new QWidget(this);
    auto* banner = new Banner(content);
    auto* link = new LinkPanel(session, content);
    auto* rows = new QVBoxLayout(content);
    rows->setContentsMargins(16, 14, 16, 14);
    rows->setSpacing(8);
    rows->addWidget(banner);
    rows->addWidget(link);
    const Catalogue& catalogue = session.downloads.catalogue();
    for (const bool whole : {true, false}) {
        rows->addSpacing(8);
        rows->addWidget(make_label(content, whole ? tr("Models") : tr("Parts and add-ons"), "heading"));
        for (const Offer& set : catalogue.sets) {
            const QString model = catalogue.model_of(set);
            if (set.is_model() != whole || catalogue.quantisations(model).front() != &set)
                continue;
            auto* card = new OfferCard(session, content);
            model == set.id ? card->setOffer(set) : card->setModel(model);
            rows->addWidget(card);
        }
    }
    rows->addStretch();

    auto* offers = new QScrollArea(this);
    offers->setWidget(content);
    offers->setWidgetResizable(true);
    offers->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    offers->setFocusPolicy(Qt::NoFocus);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(offers, 1);
    layout->addWidget(new DownloadsColumn(session.downloads, this));
    setFocusProxy(link);

    connect(&session.downloads, &Downloads::notKept, banner,
            [banner](const Error& error) { banner->showError(error); });
    if (const std::optional<Error>& error = session.downloads.catalogueError())
        banner->showError(*error);
}

} // namespace tintype
