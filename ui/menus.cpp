#include "ui/menus.h"

#include "app/support/text.h"
#include "ui/about/about_dialog.h"
#include "ui/main_window.h"
#include "ui/widgets/file_dialogs.h"

#include <QApplication>
#include <QMenuBar>

namespace tintype {
namespace {

/// The keys are left to the widgets, some of which copy a picture with them.
void add_edit_menu(QMenu& menu) {
    for (const auto& [title, slot] : {std::pair{QMenu::tr("Undo"), "undo"},
                                      {QMenu::tr("Redo"), "redo"},
                                      {QMenu::tr("Cut"), "cut"},
                                      {QMenu::tr("Copy"), "copy"},
                                      {QMenu::tr("Paste"), "paste"},
                                      {QMenu::tr("Select All"), "selectAll"}}) {
        const auto target = [signature = QByteArray(slot) + "()"]() -> QWidget* {
            QWidget* widget = QApplication::focusWidget();
            return widget && widget->metaObject()->indexOfSlot(signature) >= 0 ? widget : nullptr;
        };
        QAction* action = menu.addAction(title, &menu, [target, slot] { QMetaObject::invokeMethod(target(), slot); });
        QObject::connect(&menu, &QMenu::aboutToShow, action, [action, target] { action->setEnabled(target()); });
    }
}

} // namespace

void add_menus(MainWindow& window, const QList<QAction*>& pages) {
    QMenuBar& bar = *window.menuBar();
    QMenu* file = bar.addMenu(QMenu::tr("File"));
    file->addAction(QMenu::tr("Open…"), QKeySequence::Open, &window, [&window] {
        ask_for_path(&window, QFileDialog::ExistingFile, QMenu::tr("Open a picture or a model"), {},
                     [&window](const QString& path) { window.open(path_from_qt(path)); });
    });
    file->addAction(QMenu::tr("Close"), QKeySequence::Close, &window, &QWidget::close);
    // A role moves its item to the app's own menu, where Qt also puts Quit.
    file->addAction(QMenu::tr("About Tintype"), &window, [&window] { AboutDialog::present(&window); })
        ->setMenuRole(QAction::AboutRole);
    file->addAction(QMenu::tr("Settings…"), QKeySequence::Preferences, pages.last(), &QAction::trigger)
        ->setMenuRole(QAction::PreferencesRole);

    add_edit_menu(*bar.addMenu(QMenu::tr("Edit")));
    bar.addMenu(QMenu::tr("View"))->addActions(pages);

    QMenu* windows = bar.addMenu(QMenu::tr("Window"));
    windows->addAction(QMenu::tr("Minimize"), Qt::CTRL | Qt::Key_M, &window, &QWidget::showMinimized);
    windows->addAction(QMenu::tr("Zoom"), &window,
                       [&window] { window.setWindowState(window.windowState() ^ Qt::WindowMaximized); });
}

} // namespace tintype
