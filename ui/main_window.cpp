#include "ui/main_window.h"

#include "app/library/entry_text.h"
#include "app/library/model_search.h"
#include "app/pictures/loader.h"
#include "app/support/text.h"
#include "backends/platform/system.h"
#include "ui/create/create_page.h"
#include "ui/devices/devices_page.h"
#include "ui/gallery/gallery_page.h"
#include "ui/menus.h"
#include "ui/models/models_page.h"
#include "ui/settings/settings_page.h"
#include "ui/status_bar.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QDropEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QToolButton>

namespace tintype {
namespace {

constexpr int message_ms = 8000;

// Qt would hand each thumbnail's few rows to other threads and wait for them, which triples a frame's time.
void paint_on_one_thread() {
    qputenv("QT_NO_GUI_THREADPOOL", "1");
}

} // namespace

Q_COREAPP_STARTUP_FUNCTION(paint_on_one_thread)

MainWindow::MainWindow(Session& session)
    : session_(session), theme_(session.preferences), create_(new CreatePage(session, this)) {
    auto* central = new QWidget(this);
    auto* rail = new QFrame(central);
    rail->setObjectName("rail");
    auto* buttons = new QVBoxLayout(rail);
    buttons->setContentsMargins(6, 12, 6, 12);
    pages_ = new QStackedWidget(central);
    QList<QAction*> pageActions;
    const auto addPage = [&](const char* icon, const QString& title, QWidget* page) {
        auto* button = new QToolButton(rail);
        button->setObjectName(icon + QString("Page"));
        button->setIcon(named_icon(icon));
        button->setIconSize({24, 24});
        button->setText(title);
        button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
        button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        button->setFocusPolicy(Qt::TabFocus);
        button->setCheckable(true);
        rail_.addButton(button, pages_->addWidget(page));
        buttons->addWidget(button);
        const QKeySequence keys(Qt::CTRL | Qt::Key(Qt::Key_0 + pages_->count()));
        button->setToolTip(keys.toString(QKeySequence::NativeText));
        pageActions << addAction(title, keys, button, [button, page] {
            button->click();
            page->setFocus();
        });
        pageActions.last()->setMenuRole(QAction::NoRole); // Qt would guess one from "Settings".
        return button;
    };
    QToolButton* create = addPage("create", tr("Create"), create_);
    auto* gallery = new GalleryPage(session, this);
    addPage("gallery", tr("Gallery"), gallery);
    connect(gallery, &GalleryPage::reuseRequested, this, [this, create](const PictureRecord& record) {
        create->click();
        create_->restore(record);
    });
    connect(gallery, &GalleryPage::variationsRequested, this, [this, create](const PictureRecord& record) {
        create->click();
        create_->moreLike(record);
    });
    connect(gallery, &GalleryPage::workRequested, this,
            [this, create](Work work, const std::vector<std::filesystem::path>& pictures) {
                create->click();
                create_->work(work, pictures);
            });
    addPage("models", tr("Models"), models_ = new ModelsPage(session, this));
    connectModels();
    buttons->addStretch();
    QToolButton* devices = addPage("devices", tr("Devices"), new DevicesPage(session, this));
    addPage("settings", tr("Settings"), new SettingsPage(session, this));
    connect(&rail_, &QButtonGroup::idClicked, pages_, &QStackedWidget::setCurrentIndex);
    rail_.button(0)->setChecked(true);

    auto* layout = new QHBoxLayout(central);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(rail);
    layout->addWidget(pages_, 1);
    setCentralWidget(central);
    auto* status = new StatusBar(session, this);
    connect(status, &StatusBar::devicesRequested, devices, &QToolButton::click);
    setStatusBar(status);
    if (this_system == System::macos)
        add_menus(*this, pageActions);
    setWindowIcon(named_icon("tintype"));
    setAcceptDrops(true);
    resize(1280, 720);
    create_->setFocus();

    session.models.chooseUsual();
    session.recent.scan(session.preferences.get().pictures());
}

void MainWindow::connectModels() {
    ModelLibrary& models = session_.models;
    connect(models_, &ModelsPage::useRequested, this, [this](const LibraryEntry& entry) {
        showPage(create_);
        create_->use(entry);
    });
    connect(&models, &ModelLibrary::added, this, [this](const std::filesystem::path& path) {
        if (!std::exchange(opening_, false))
            return;
        const LibraryPtr library = session_.models.library();
        const LibraryEntry* entry = library->at(path);
        if (!entry || !entry->is_model() || !obstacle_of(*entry).isEmpty() || pages_->currentWidget() == models_)
            return showPage(models_);
        showPage(create_);
        create_->use(*entry);
        statusBar()->showMessage(what_was_added(*library, path), message_ms);
    });
    connect(&models, &ModelLibrary::failed, this, [this] {
        if (std::exchange(opening_, false))
            showPage(models_);
    });
    // Reading other files would push the model out of the system's cache, and keep the disk from loading it.
    const auto hashWhileIdle = [this] { session_.models.setHashing(!session_.queue.running()); };
    connect(&session_.queue, &JobQueue::stateChanged, this, hashWhileIdle);
    hashWhileIdle();
}

void MainWindow::showPage(QWidget* page) {
    rail_.button(pages_->indexOf(page))->click();
    if (page == models_)
        models_->showLibrary();
}

void MainWindow::open(const std::filesystem::path& path) {
    const auto add = [this, path] {
        opening_ = true;
        session_.models.add(path);
    };
    background_.run([path] { return is_picture_file(path); },
                    [this, path, add](bool picture) {
                        if (!picture)
                            return add();
                        showPage(create_);
                        create_->open(path);
                    },
                    [add](const Error&) { add(); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // A drag out of this window that ends on it is a slip of the hand.
    if (!event->source() && event->mimeData()->urls().value(0).isLocalFile())
        event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction); // After a move, the file manager would delete the file.
    event->accept();
    const QList<QUrl> urls = event->mimeData()->urls();
    // Models are often dragged together with their previews and notes.
    QList<QUrl> models = urls;
    models.removeIf([&](const QUrl& url) { return !url.isLocalFile() || is_passed_over(url.fileName()); });
    if (models.size() <= 1)
        return open(path_from_qt(models.value(0, urls.value(0)).toLocalFile()));
    showPage(models_);
    for (const QUrl& url : models)
        session_.models.add(path_from_qt(url.toLocalFile()));
}

// The user may be back from putting a model into its folder.
void MainWindow::changeEvent(QEvent* event) {
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        session_.models.rescan();
    QMainWindow::changeEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    const bool orphans = session_.queue.holdsOrphans();
    if (!orphans && (session_.queue.kept() || session_.queue.picturesLeft() == 0))
        return;
    const QString question =
        orphans ? tr("A picture is not saved, and would be lost. Close anyway?")
                : tr("The queue could not be written to the disk, and its latest changes would be lost. Close anyway?");
    event->setAccepted(QMessageBox::question(this, {}, question, QMessageBox::Close | QMessageBox::Cancel,
                                             QMessageBox::Cancel) == QMessageBox::Close);
}

} // namespace tintype
