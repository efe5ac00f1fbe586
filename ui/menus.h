#pragma once

#include <QList>

class QAction;

namespace tintype {

class MainWindow;

/// The menus that macOS shows above every app. The last of `pages` is Settings.
void add_menus(MainWindow& window, const QList<QAction*>& pages);

} // namespace tintype
