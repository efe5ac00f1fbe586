#include "ui/models/library_pane.h"

#include "app/library/entry_text.h"
#include "ui/models/library_filters.h"
#include "ui/models/model_details.h"
#include "ui/models/model_grid.h"
#include "ui/models/other_apps_offer.h"
#include "ui/models/places_menu.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/browser_layout.h"
#include "ui/widgets/controls.h"

#include <QShortcut>
#include <QSysInfo>

namespace tintype {

LibraryPane::LibraryPane(Session& session, QWidget* parent) : QWidget(parent), models_(session.models) {
    // In the order in which Tab visits them.
    auto* header = new QFrame(this);
    filters_ = new LibraryFilters(header);
    places_ = new PlacesMenu(session, this);
    QToolButton* placesButton = make_tool_button(header, places_->menuAction());
    auto* middle = new QFrame(this);
    auto* trouble = new Banner(middle);
    note_ = new Banner(middle);
    offer_ = new OtherAppsOffer(session, middle);
    stage_ = new QStackedWidget(middle);
    stage_->addWidget(grid_ = new ModelGrid(cards_, stage_));
    stage_->addWidget(makeEmptyState());
    QFrame* footer = makeFooter();
    details_ = new ModelDetails(models_, this);

    BrowserLayout{filters_, placesButton, {trouble, note_, offer_}, stage_, footer, details_}.apply_to(this);

    connect(&models_, &ModelLibrary::failed, trouble, [trouble](const Error& error) { trouble->showError(error); });
    connect(&models_, &ModelLibrary::added, this, &LibraryPane::announce);
    connect(&models_, &ModelLibrary::scanningChanged, this, &LibraryPane::arrange);
    connect(&models_, &ModelLibrary::modelsChanged, this, [this] {
        if (isVisible())
            follow();
    });
    connectCommands();
    arrange();
}

LibraryPane::~LibraryPane() {
    // The widgets refer to the members, which would go first.
    grid_->disconnect(this);
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* LibraryPane::makeEmptyState() {
    auto* empty = new QWidget(stage_);
    QPushButton* clear = make_button(empty, tr("Show all models"));
    clear->setObjectName("clearModelFilters");
    auto* layout = new QVBoxLayout(empty);
    layout->setSpacing(12);
    layout->addStretch();
    layout->addWidget(make_label(empty, tr("No model matches"), "title"), 0, Qt::AlignCenter);
    layout->addWidget(make_label(empty, tr("Try fewer words, or fewer filters."), "hint"), 0, Qt::AlignCenter);
    layout->addWidget(clear, 0, Qt::AlignCenter);
    layout->addStretch();
    connect(clear, &QPushButton::clicked, filters_, &LibraryFilters::clear);
    return empty;
}

QFrame* LibraryPane::makeFooter() {
    auto* footer = new QFrame(this);
    footer->setObjectName("libraryFooter");
    invitation_ = new QWidget(footer);
    invitation_->setObjectName("onlyStarter");
    QLabel* advice = make_paragraph(invitation_, tr("Only the starter is here so far. Drop checkpoints, LoRAs or whole "
                                                    "folders on the window: Tintype uses them where they are."));
    QPushButton* add = make_button(invitation_, tr("Add a folder…"));
    QPushButton* look = make_button(invitation_, tr("Find other apps' models"));
    look->setObjectName("findOtherApps");
    count_ = make_label(footer, {}, "hint");
    count_->setObjectName("modelCount");

    auto* row = new QHBoxLayout(invitation_);
    row->setContentsMargins(0, 6, 0, 6);
    row->addWidget(advice, 1);
    row->addWidget(add);
    row->addWidget(look);
    auto* layout = new QVBoxLayout(footer);
    layout->setContentsMargins(4, 0, 0, 0);
    layout->addWidget(invitation_);
    layout->addWidget(count_);
    connect(add, &QPushButton::clicked, places_, &PlacesMenu::askForFolder);
    connect(look, &QPushButton::clicked, offer_, &OtherAppsOffer::lookAgain);
    return footer;
}

void LibraryPane::connectCommands() {
    connect(filters_, &LibraryFilters::changed, this, [this] {
        cards_.setFilter(filters_->filter());
        grid_->scrollToTop();
        arrange();
    });
    connect(filters_, &LibraryFilters::resultsRequested, this, [this] {
        if (!grid_->selected())
            grid_->setCurrentIndex(cards_.index(0));
        grid_->setFocus();
    });
    connect(places_, &PlacesMenu::lookRequested, offer_, &OtherAppsOffer::lookAgain);
    connect(offer_, &OtherAppsOffer::foundNone, this, [this] {
        note_->showNote(tr("No further app's models were found in the usual places."),
                        tr("Add their folder, or drop it on the window."));
    });
    connect(grid_, &ModelGrid::selectionSettled, this, &LibraryPane::arrange);
    connect(grid_, &ModelGrid::used, this, &LibraryPane::useSelected);
    connect(details_, &ModelDetails::useRequested, this, &LibraryPane::useSelected);
    new QShortcut(QKeySequence::Find, this, filters_, &LibraryFilters::focusSearch);
    new QShortcut(Qt::CTRL | Qt::Key_D, this, details_, &ModelDetails::toggleFavourite);
}

void LibraryPane::useSelected() {
    const LibraryPtr keptAlive = followed_; // Using a model may mark it.
    if (const LibraryEntry* entry = grid_->selected(); entry && obstacle_of(*entry).isEmpty())
        emit useRequested(*entry);
}

void LibraryPane::announce(const std::filesystem::path& added) {
    follow();
    filters_->clear();
    const LibraryEntry* entry = followed_->at(added);
    note_->showNote(what_was_added(*followed_, added), entry ? obstacle_of(*entry) + still_missing(*entry) : QString());
    if (entry)
        grid_->setCurrentIndex(cards_.find(entry->info.path));
}

void LibraryPane::showEvent(QShowEvent*) {
    follow();
    models_.rescan();
    // A portable Tintype looks outside its folder only when asked. So does one on a Mac, where looking raises dialogs.
    const bool mayLook = !qEnvironmentVariableIsSet("TINTYPE_HOME") && QSysInfo::productType() != "macos";
    if (!std::exchange(shownBefore_, true) && mayLook)
        offer_->look();
}

void LibraryPane::follow() {
    if (std::exchange(followed_, models_.library()) == models_.library())
        return;
    cards_.setLibrary(followed_);
    filters_->offer(*followed_);
    arrange();
}

void LibraryPane::arrange() {
    const auto total = static_cast<int>(models_.library()->entries().size());
    const int shown = cards_.rowCount();
    const bool filtered = cards_.filter() != ModelFilter();
    stage_->setCurrentIndex(shown == 0 && filtered ? 1 : 0);
    const int unread = models_.unread();
    const bool bare = total == 1 && unread == 0;
    invitation_->setVisible(bare);
    count_->setVisible(!bare);
    const QString count = filtered ? tr("%L1 of %L2 models").arg(shown).arg(total) : tr("%L1 models").arg(total);
    count_->setText(total == 0   ? tr("Looking for models…")
                    : unread > 0 ? tr("%1, and %L2 files still to read…").arg(count).arg(unread)
                                 : count);
    details_->present(grid_->selected());
}

} // namespace tintype
