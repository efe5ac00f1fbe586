#include "ui/gallery/gallery_page.h"

#include "app/support/text.h"
#include "ui/gallery/details_panel.h"
#include "ui/gallery/empty_gallery.h"
#include "ui/gallery/filter_bar.h"
#include "ui/gallery/folder_menu.h"
#include "ui/gallery/gallery_footer.h"
#include "ui/gallery/picture_commands.h"
#include "ui/gallery/picture_grid.h"
#include "ui/gallery/picture_viewer.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/browser_layout.h"
#include "ui/widgets/controls.h"

#include <QApplication>
#include <QShortcut>
#include <QSlider>
#include <QStackedWidget>

namespace tintype {

GalleryPage::GalleryPage(Session& session, QWidget* parent) : QWidget(parent), gallery_(session.preferences) {
    // In the order in which Tab visits them.
    auto* header = new QFrame(this);
    auto* filters = new FilterBar(gallery_, header);
    auto* folders = new FolderMenu(gallery_, this);
    QToolButton* foldersButton = make_tool_button(header, folders->menuAction());
    auto* middle = new QFrame(this);
    auto* banner = new Banner(middle);
    stage_ = new QStackedWidget(middle);
    stage_->addWidget(empty_ = new EmptyGallery(stage_));
    stage_->addWidget(grid_ = new PictureGrid(gallery_.model(), stage_));
    stage_->addWidget(viewer_ = new PictureViewer(stage_));
    footer_ = new GalleryFooter(gallery_, middle);
    auto* commands = new PictureCommands(gallery_, chosen_, *banner, stage_);
    details_ = new DetailsPanel(gallery_, chosen_, *commands, this);

    BrowserLayout{filters, foldersButton, {banner}, stage_, footer_, details_}.apply_to(this);

    connect(&gallery_, &Gallery::failed, banner, [banner](const Error& error) { banner->showError(error); });
    connect(empty_, &EmptyGallery::addFolderRequested, folders, &FolderMenu::askForFolder);
    connect(empty_, &EmptyGallery::clearRequested, filters, &FilterBar::clear);
    connect(filters, &FilterBar::resultsRequested, this, [this] {
        if (chosen_.ids().empty())
            grid_->pick(0);
        setViewing(false);
    });
    new QShortcut(QKeySequence::Find, this, filters, &FilterBar::focusSearch);
    new QShortcut(Qt::Key_T, stage_, details_, &DetailsPanel::focusTags, Qt::WidgetWithChildrenShortcut);
    connect(details_, &DetailsPanel::workChosen, this, [this](Work work) {
        gallery_.lookUp(chosen_.ids(), [this, work](const GalleryEntries& entries) {
            std::vector<std::filesystem::path> pictures(entries.size());
            std::ranges::transform(entries, pictures.begin(),
                                   [](const GalleryEntry& entry) { return path_from_qt(entry.path); });
            emit workRequested(work, pictures);
        });
    });
    connect(details_, &DetailsPanel::relativePicked, this, [this, filters](PictureId id) {
        wanted_ = id;
        if (!goToWanted())
            filters->clear();
    });
    connect(&gallery_.model(), &GalleryModel::updated, this, &GalleryPage::goToWanted, Qt::QueuedConnection);
    connectCommands(*commands);
    connectViews();
    followQueue(session.queue);
    arrange();
}

GalleryPage::~GalleryPage() {
    // The widgets refer to the members, which would go first.
    grid_->disconnect(this);
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void GalleryPage::connectCommands(PictureCommands& commands) {
    connect(&commands, &PictureCommands::reuseRequested, this, &GalleryPage::reuseRequested);
    connect(&commands, &PictureCommands::variationsRequested, this, &GalleryPage::variationsRequested);
    connect(&commands, &PictureCommands::done, footer_, &GalleryFooter::say);
    connect(commands.compare, &QAction::triggered, this, [this] { setViewing(true); });
    connect(commands.view, &QAction::triggered, this, [this] {
        if (!viewing_ && chosen_.ids().size() > 1)
            grid_->pick(grid_->currentIndex().row());
        setViewing(!viewing_);
    });
    connect(grid_, &PictureGrid::draggedOut, &commands, &PictureCommands::dragOut);
    connect(viewer_, &PictureViewer::draggedOut, &commands, &PictureCommands::dragOut);
}

void GalleryPage::connectViews() {
    QSlider* size = &footer_->cellSize();
    grid_->setCellSize(size->value());
    connect(size, &QSlider::valueChanged, grid_, &PictureGrid::setCellSize);
    connect(grid_, &PictureGrid::zoomed, size,
            [size](double notches) { size->setValue(size->value() + qRound(notches * size->singleStep())); });
    connect(grid_, &PictureGrid::doubleClicked, this, [this](const QModelIndex& index) {
        grid_->pick(index.row());
        setViewing(true);
    });
    connect(grid_, &PictureGrid::selectionSettled, this, [this] {
        chosen_.choose(grid_->selectedIds());
        arrange();
    });
    connect(viewer_, &PictureViewer::rowRequested, grid_, &PictureGrid::pick);
    connect(viewer_, &PictureViewer::closed, this, [this] { setViewing(false); });
    connect(&chosen_, &ChosenPictures::loaded, this, [this] {
        if (viewing_)
            viewer_->present(chosen_.opened());
    });
    connect(&gallery_, &Gallery::progressed, this, &GalleryPage::arrange);
    connect(&gallery_.model(), &GalleryModel::updated, this, [this](bool afresh) {
        viewing_ = viewing_ && !afresh;
        arrange();
    });
}

void GalleryPage::followQueue(const JobQueue& queue) {
    connect(&queue, &JobQueue::stateChanged, this, [this, &queue] { gallery_.setDrawing(queue.running()); });
    connect(&queue, &JobQueue::saved, this,
            [this](const SharedPicture&, const Saved& file) { gallery_.recheck({path_to_qt(file.path)}); });
    connect(&queue, &JobQueue::sheetSaved, this,
            [this](const std::filesystem::path& path) { gallery_.recheck({path_to_qt(path)}); });
}

bool GalleryPage::goToWanted() {
    const GalleryModel& model = gallery_.model();
    const int row = model.rowNear(wanted_);
    const bool found = row < model.rowCount() && model.id(row) == wanted_;
    if (found) {
        wanted_ = 0;
        grid_->pick(row);
    }
    return found;
}

void GalleryPage::setViewing(bool viewing) {
    viewing_ = viewing;
    viewer_->present(viewing && chosen_.current() ? chosen_.opened() : std::vector<OpenedPicture>());
    arrange();
    if (stage_->currentWidget() != empty_)
        stage_->currentWidget()->setFocus();
}

void GalleryPage::arrange() {
    const GalleryModel& model = gallery_.model();
    const std::size_t chosen = chosen_.ids().size();
    const bool none = model.rowCount() == 0;
    viewing_ = viewing_ && (chosen == 1 || chosen == 2);
    if (model.filter() != GalleryFilter())
        empty_->explain(EmptyGallery::Cause::no_matches);
    else
        empty_->explain(gallery_.busy() || !model.settled() ? EmptyGallery::Cause::looking
                                                            : EmptyGallery::Cause::no_pictures);
    viewer_->setPosition(grid_->currentIndex().row(), model.rowCount());
    stage_->setCurrentWidget(viewing_ ? viewer_ : none ? static_cast<QWidget*>(empty_) : grid_);
    details_->setVisible(!(viewing_ && chosen == 2) && (!none || model.filter() != GalleryFilter()));
    footer_->cellSize().setVisible(!viewing_ && !none);
}

} // namespace tintype
