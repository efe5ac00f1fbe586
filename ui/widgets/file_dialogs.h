#pragma once

#include <QFileDialog>

#include <functional>

namespace tintype {

/// Asks for a file or a folder without blocking, and calls `chosen` unless the user backs out.
inline void ask_for_path(QWidget* parent, QFileDialog::FileMode mode, const QString& title, const QString& start,
                         const std::function<void(const QString&)>& chosen, const QString& filter = {}) {
    auto* dialog = new QFileDialog(parent, title, start, filter);
    dialog->setFileMode(mode);
    dialog->setOption(QFileDialog::ShowDirsOnly, mode == QFileDialog::Directory);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

} // namespace tintype
