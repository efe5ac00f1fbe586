#pragma once

#include <QDialog>

#include <filesystem>

namespace tintype {

/// The version, and the licences that a folder holds: a text file for each component, named after it.
class AboutDialog : public QDialog {
    Q_OBJECT

public:
    AboutDialog(const std::filesystem::path& licences, QWidget* parent);

    /// With this installation's licences, and without blocking.
    static void present(QWidget* parent);
};

} // namespace tintype
