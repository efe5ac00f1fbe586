#include "ui/downloads/first_model_offer.h"

#include "app/library/entry_text.h"
#include "backends/platform/install.h"
#include "ui/downloads/download_status.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>

namespace tintype {

FirstModelOffer::FirstModelOffer(Session& session, QWidget* parent)
    : QFrame(parent), session_(session), title_(make_paragraph(this, {}, "heading")),
      facts_(make_paragraph(this, {}, "hint")), get_(make_button(this, tr("Download"))),
      status_(new DownloadStatus(session.downloads, this)) {
    setObjectName("card");
    get_->setObjectName("getFirstModel");
    auto* header = new QHBoxLayout;
    header->addWidget(title_, 1);
    header->addWidget(get_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 8, 8, 10);
    layout->setSpacing(4);
    layout->addLayout(header);
    layout->addWidget(facts_);
    layout->addWidget(status_);

    connect(get_, &QPushButton::clicked, this, [this] { session_.downloads.start(*offer().offer, true); });
    connect(&session.forecasts, &Forecasts::changed, this, &FirstModelOffer::refresh);
    connect(&session.downloads, &Downloads::changed, this, &FirstModelOffer::refresh);
    connect(&session.models, &ModelLibrary::modelsChanged, this, &FirstModelOffer::refresh);
    connect(&session.devices, &DeviceList::changed, this, &FirstModelOffer::refresh);
    connect(&session.preferences, &PreferenceStore::changed, this, &FirstModelOffer::refresh);
    refresh();
}

Suggestion FirstModelOffer::offer() const {
    const std::vector<Download>& list = session_.downloads.list();
    const auto accepted = std::ranges::find(list, true, &Download::choose);
    if (accepted != list.end())
        return {&accepted->offer};
    return needed() ? best_offer(session_.downloads.catalogue(), session_.computer()) : Suggestion();
}

bool FirstModelOffer::needed() const {
    const auto is_full = [starter = install::starter_model()](const LibraryEntry& entry) {
        return entry.is_model() && still_missing(entry).isEmpty() && entry.info.unsupported.empty() &&
               entry.info.path != starter;
    };
    // Before the first look through the folders, not even the starter is there.
    const LibraryPtr library = session_.models.library();
    return !library->entries().empty() && std::ranges::none_of(library->entries(), is_full);
}

void FirstModelOffer::refresh() {
    const auto [offered, pending] = offer();
    const Download* download = offered ? session_.downloads.find(offered->id) : nullptr;
    const bool coming = download && download->state != Download::State::done;
    // The model of a set is in the library a little before the set is done.
    setVisible(pending || (offered && (needed() || (coming && download->choose))));
    get_->setVisible(offered && !coming);
    status_->follow(coming ? offered->id : QString());
    if (!offered) {
        title_->setText(tr("For real pictures"));
        facts_->setText(tr("Finding the model that suits this computer…"));
        return;
    }
    title_->setText(tr("For real pictures: %1").arg(offered->title));
    facts_->setText(
        offer_facts(session_.downloads.catalogue(), *offered, session_.computer(), session_.models.library().get())
            .join("  ·  "));
    setToolTip(plain_tip(offered->about));
    get_->setAccessibleName(tr("Download %1").arg(offered->title));
}

} // namespace tintype
